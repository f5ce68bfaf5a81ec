//! The parts of the story loop's events.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoryStatus {
    Started,
    Passed,
    /// The answer lacks the completion token.
    Unfinished,
    Failed,
    /// It failed, and is left out of this run.
    Skipped,
    /// The loop ends for a reason that is not the story's, such as an interrupt or a missing agent.
    Stopped,
}

impl std::fmt::Display for StoryStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What follows a story that fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum OnError {
    Skip,
    Retry,
    Abort,
}

/// The settings that a flag can give, which a resumed loop keeps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoopOptions {
    /// 0 is no limit.
    pub iterations: u64,
    pub delay_ms: u64,
    pub on_error: OnError,
    pub commit: bool,
}
