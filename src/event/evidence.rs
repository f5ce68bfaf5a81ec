//! Events of checkpoints, checks and supervised runs.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ChangeKind, Usage};
use crate::error::Outcome;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Evidence {
    /// `tree` is the workspace as the run found it.
    RunStarted {
        task: String,
        #[serde(flatten)]
        rules: Rules,
        tree: Option<Id>,
    },
    /// What a turn or a whole run changed, which `undo CHECKPOINT` takes back.
    FilesChanged { checkpoint: Option<String>, changes: ChangeSummary },
    CheckStarted { command: String },
    CheckFinished(CheckResult),
    /// One round of checks has ended.
    Verified(Verification),
    RepairStarted { round: u32, of: u32 },
    RaceFinished { entrants: Vec<Entrant> },
    /// `concerns` are why the outcome is `needs_review`.
    RunFinished { outcome: Outcome, repairs: u32, concerns: Vec<Concern> },
}

impl Evidence {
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

/// Names a snapshot, or a file in one, by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id(pub [u8; 32]);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub passed: bool,
    /// The content that the checks vouch for.
    pub tree: Option<Id>,
    /// Up to the first that did not pass.
    pub checks: Vec<CheckResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub path: String,
    pub reason: String,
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
    /// Lines added and removed in `files`.
    pub fn lines(&self) -> (usize, usize) {
        self.files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed))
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
