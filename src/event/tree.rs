//! Snapshots of the workspace, and what differs between two of them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::tool::ChangeKind;
use crate::text;

/// Names a snapshot, or a file in one, by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ObjectId(pub [u8; 32]);

impl ObjectId {
    /// Stands for no content, and for no snapshot.
    pub const NONE: Self = Self([0; 32]);
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ObjectId {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes: Option<Vec<u8>> = hex.as_bytes().chunks(2).map(byte).collect();
        bytes.and_then(|bytes| bytes.try_into().ok()).map(Self).ok_or("not an object's id")
    }
}

/// A file's name, which cannot pass for further lines or hide part of itself.
pub fn one_line_name(path: &str) -> String {
    text::escape(path).replace('\n', "\\n")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileStat {
    pub path: String,
    pub kind: ChangeKind,
    pub added: usize,
    pub removed: usize,
    /// Whether git ignores it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeSummary {
    pub file_count: usize,
    /// The first of them, when there are very many.
    pub files: Vec<FileStat>,
}

impl ChangeSummary {
    /// A line for each of the first `limit` files.
    pub fn listing(&self, limit: usize) -> String {
        let row = |file: &FileStat| {
            let note = if file.ignored { " (ignored)" } else { "" };
            let lines = format!("+{} -{}{note}", file.added, file.removed);
            [format!("  {}", file.kind.past_tense()), one_line_name(&file.path), lines]
        };
        let rows: Vec<_> = self.files.iter().take(limit).map(row).collect();
        match self.file_count.saturating_sub(rows.len()) {
            0 => text::table(&rows),
            more => format!("{}\n  and {more} more", text::table(&rows)),
        }
    }
}

/// `2 files, +5 -1`.
impl fmt::Display for ChangeSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let added: usize = self.files.iter().map(|file| file.added).sum();
        let removed: usize = self.files.iter().map(|file| file.removed).sum();
        write!(f, "{}, +{added} -{removed}", text::count(self.file_count, "file"))
    }
}
