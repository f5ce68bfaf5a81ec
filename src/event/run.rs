//! Events of checkpoints, checks and supervised runs.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::tree::{ChangeSummary, ObjectId, one_line_name};
use super::usage::Usage;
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
    /// The user has accepted every concern so far.
    ConcernsAccepted {
        paths: Vec<String>,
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
    /// The checks run again in a scratch copy, with `files` as they were.
    RecheckStarted {
        basis: Basis,
        files: Vec<String>,
    },
    RecheckFinished {
        checks: Vec<CheckResult>,
    },
    RepairStarted {
        round: u32,
        of: u32,
    },
    RaceFinished {
        entrants: Vec<Entrant>,
    },
    /// The tree is back at its start, and a new conversation begins.
    Escalated {
        from: String,
        to: String,
    },
    EscalationFinished {
        entrants: Vec<Entrant>,
    },
    /// `concerns` are what makes a pass `needs_review`, and `original_check` is the one that failed as it was.
    RunFinished {
        id: String,
        outcome: Outcome,
        summary: String,
        repairs: u32,
        concerns: Vec<Concern>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        original_check: Option<Box<CheckResult>>,
    },
}

/// Whose product code a recheck runs on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    AgentsCode,
    /// Only to count the tests.
    OriginalCode,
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
    /// `--sandbox-checks`: a check never runs unconfined, and has no more network than the agent.
    pub sandbox_checks: bool,
    /// `--no-sandbox-checks`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_sandbox_checks: bool,
    pub review_with: Option<String>,
    /// `--commit`, for one run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub commit: bool,
    /// It is not stored, since the user cannot accept what has not happened yet.
    #[serde(skip)]
    pub acceptance: Option<Acceptance>,
}

impl Rules {
    /// What was granted to a run does not hold for the turns after it.
    #[must_use]
    pub fn without_grants(self) -> Self {
        Self { allow_test_changes: false, commit: false, ..self }
    }
}

/// Which of the agents' edits so far the user accepts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Acceptance {
    /// `--allow-test-changes`.
    AllButProtectedPaths,
    /// `--accept`.
    Everything,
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
    /// From the summary of a runner that Codexa knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestCounts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub false_pass: Option<FalsePass>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

impl TestCounts {
    pub fn ran(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }
}

impl fmt::Display for TestCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ran", text::count(self.ran() as usize, "test"))?;
        if self.failed > 0 {
            write!(f, ", {} failed", self.failed)?;
        }
        if self.skipped > 0 { write!(f, ", {} skipped", self.skipped) } else { Ok(()) }
    }
}

/// Why a check failed although it exited with 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FalsePass {
    NoTests,
    FailedTests,
    CutShort,
}

impl fmt::Display for FalsePass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoTests => "no test ran",
            Self::FailedTests => "it reports failed tests",
            Self::CutShort => "its tests did not run to the end",
        })
    }
}

impl CheckResult {
    pub fn has_passed(&self) -> bool {
        self.status == CheckStatus::Passed
    }

    /// Whether it passed, or only found no test to run.
    pub fn found_no_fault(&self) -> bool {
        self.has_passed() || self.false_pass == Some(FalsePass::NoTests)
    }

    /// `passed`, `failed (exit 1)` or `timed out`, and how long it took.
    pub fn ending(&self) -> String {
        let took = text::duration(Duration::from_millis(self.duration_ms));
        if let Some(why) = self.false_pass {
            return format!("exited with 0 in {took}, but {why}");
        }
        match (self.status, self.exit_code) {
            (CheckStatus::Passed, _) => match self.tests {
                Some(tests) => format!("passed in {took} ({tests})"),
                None => format!("passed in {took}"),
            },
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
        self.checks.iter().find(|check| !check.has_passed())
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

/// One agent's part in a race or an escalation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub provider: String,
    pub outcome: Outcome,
    pub won: bool,
    pub duration_ms: u64,
    pub usage: Usage,
    pub changes: ChangeSummary,
}
