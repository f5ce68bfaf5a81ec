//! Events of checkpoints, checks and supervised runs.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ChangeKind, Event, Usage};
use crate::error::Outcome;
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    /// `tree` is the workspace as the run found it. It `continues` when it resumes or checks earlier work.
    RunStarted {
        task: String,
        #[serde(flatten)]
        rules: Rules,
        tree: Option<ObjectId>,
        #[serde(default)]
        continues: bool,
    },
    /// What a turn or a whole run changed, which `undo CHECKPOINT` takes back.
    FilesChanged {
        checkpoint: Option<String>,
        changes: ChangeSummary,
    },
    CheckStarted {
        command: String,
    },
    CheckFinished(CheckResult),
    /// One round of checks has ended.
    Verified(Verification),
    RepairStarted {
        round: u32,
        of: u32,
    },
    RaceFinished {
        entrants: Vec<Entrant>,
    },
    /// `concerns` are what makes a pass `needs_review`.
    RunFinished {
        id: String,
        outcome: Outcome,
        summary: String,
        repairs: u32,
        concerns: Vec<Concern>,
    },
}

impl RunEvent {
    pub fn begins_work(&self) -> bool {
        matches!(self, Self::RunStarted { .. })
    }

    pub fn title(&self) -> Option<&str> {
        match self {
            Self::RunStarted { task, .. } => Some(task),
            _ => None,
        }
    }
}

impl From<RunEvent> for Event {
    fn from(event: RunEvent) -> Self {
        Self::Run(event)
    }
}

/// Names a snapshot, or a file in one, by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ObjectId(pub [u8; 32]);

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

/// What a run is held to. It is fixed before the first turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub checks: Vec<String>,
    pub max_repairs: u32,
    pub protect: Vec<String>,
    pub allow_test_changes: bool,
    /// In seconds, for each check. 0 is no limit.
    pub check_timeout: u64,
    pub sandbox_checks: bool,
    pub review_with: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub command: String,
    pub status: CheckStatus,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    /// Its start and end, with secrets removed. More is in `output_file`, if it was cut.
    pub output: String,
    pub output_file: Option<String>,
}

impl CheckResult {
    /// `passed`, `failed (exit 1)` or `timed out`, and how long it took.
    pub fn ending(&self) -> String {
        let took = text::duration(Duration::from_millis(self.duration_ms));
        match (self.status, self.exit_code) {
            (CheckStatus::Passed, _) => format!("passed in {took}"),
            (CheckStatus::TimedOut, _) => format!("timed out after {took}"),
            (CheckStatus::Failed, code) => {
                format!("failed with exit code {} in {took}", code.unwrap_or(1))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub passed: bool,
    /// The content that the checks vouch for.
    pub tree: Option<ObjectId>,
    /// Up to the first that did not pass.
    pub checks: Vec<CheckResult>,
}

impl Verification {
    pub fn failure(&self) -> Option<&CheckResult> {
        self.checks.iter().find(|check| check.status != CheckStatus::Passed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub path: String,
    pub reason: String,
}

impl fmt::Display for Concern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", one_line_name(&self.path), self.reason)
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
            let lines = format!("+{} -{}", file.added, file.removed);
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

/// One agent's part in a race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub provider: String,
    pub outcome: Outcome,
    pub won: bool,
    pub duration_ms: u64,
    pub usage: Usage,
    pub changes: ChangeSummary,
}
