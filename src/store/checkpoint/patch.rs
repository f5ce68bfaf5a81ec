//! Changes as text: their two sides, their size and their patch.

use std::fmt::Write;
use std::io::Read;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::tree::{Node, SYMLINK};
use super::{Change, Store};
use crate::error::Result;
use crate::event::tree::{ChangeSummary, FileStat};

/// A larger file is treated as binary.
const MAX_TEXT: u64 = 4 << 20;
const MAX_SUMMARY: usize = 500;

impl Store {
    /// A file's bytes. They are empty if the file is absent, and `None` if it is binary or too large.
    fn bytes(&self, node: Option<Node>) -> Result<Option<Vec<u8>>> {
        let Some(node) = node else { return Ok(Some(Vec::new())) };
        let (length, mut reader) = self.objects.open(node.id)?;
        if length > MAX_TEXT {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|cause| self.objects.unreadable(node.id, &cause))?;
        Ok(Some(bytes).filter(|bytes| !crate::text::is_binary(bytes)))
    }

    /// The file's exact text, if it is UTF-8.
    pub(super) fn exact_text(&self, node: Node) -> Result<Option<String>> {
        Ok(self.bytes(Some(node))?.and_then(|bytes| String::from_utf8(bytes).ok()))
    }

    /// A file's text, to read and not to write back. It is empty if the file is absent, and `None` if binary.
    pub fn text(&self, node: Option<Node>) -> Result<Option<String>> {
        Ok(self.bytes(node)?.map(|bytes| crate::text::decode(&bytes).into_owned()))
    }

    /// The old and the new `text`.
    pub fn texts(&self, change: &Change) -> Result<Option<(String, String)>> {
        Ok(self.text(change.old)?.zip(self.text(change.new)?))
    }

    /// Like `texts`, with a byte-order mark kept, since a patch must apply to the file as it is.
    fn diffed_texts(&self, change: &Change) -> Result<Option<(String, String)>> {
        self.stop_if_abandoned()?;
        let lossy = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Ok(self.bytes(change.old)?.map(lossy).zip(self.bytes(change.new)?.map(lossy)))
    }

    /// Lines are counted in the first `MAX_SUMMARY` files.
    pub fn summary(&self, changes: &[Change]) -> Result<ChangeSummary> {
        let files = changes.iter().take(MAX_SUMMARY).map(|change| self.stat(change));
        Ok(ChangeSummary { file_count: changes.len(), files: files.collect::<Result<_>>()? })
    }

    fn stat(&self, change: &Change) -> Result<FileStat> {
        let (old, new) = self.diffed_texts(change)?.unwrap_or_default();
        let diff = compare(&old, &new);
        let count = |tag| diff.iter_all_changes().filter(|line| line.tag() == tag).count();
        let added = count(ChangeTag::Insert);
        let removed = count(ChangeTag::Delete);
        Ok(FileStat { path: change.name(), kind: change.kind(), added, removed })
    }

    /// In the form of `git diff`.
    pub fn patch(&self, changes: &[Change]) -> Result<String> {
        let mut patch = String::new();
        for change in changes {
            let [old_name, new_name] =
                ["a", "b"].map(|side| quoted(&format!("{side}/{}", change.name())));
            let _ = writeln!(patch, "diff --git {old_name} {new_name}");
            let _ = match [change.old, change.new].map(|side| side.map(git_mode)) {
                [None, Some(mode)] => writeln!(patch, "new file mode {mode:o}"),
                [Some(mode), None] => writeln!(patch, "deleted file mode {mode:o}"),
                [Some(old), Some(new)] if old != new => {
                    writeln!(patch, "old mode {old:o}\nnew mode {new:o}")
                }
                _ => Ok(()),
            };
            if change.old.map(|node| node.id) == change.new.map(|node| node.id) {
                continue;
            }
            let from = if change.old.is_some() { &old_name } else { "/dev/null" };
            let to = if change.new.is_some() { &new_name } else { "/dev/null" };
            let _ = match self.diffed_texts(change)? {
                Some((old, new)) => {
                    write!(patch, "{}", compare(&old, &new).unified_diff().header(from, to))
                }
                None => writeln!(patch, "Binary files {from} and {to} differ"),
            };
        }
        Ok(patch)
    }
}

fn compare<'a>(old: &'a str, new: &'a str) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().timeout(Duration::from_millis(500)).diff_lines(old, new)
}

fn git_mode(node: Node) -> u32 {
    match node.permissions() & 0o100 {
        _ if node.is(SYMLINK) => SYMLINK,
        0 => 0o100_644,
        _ => 0o100_755,
    }
}

/// A name that could pass for more lines of the patch is quoted.
fn quoted(name: &str) -> String {
    if name.contains(|c: char| c.is_control() || c == '"') {
        format!("{name:?}")
    } else {
        name.to_owned()
    }
}
