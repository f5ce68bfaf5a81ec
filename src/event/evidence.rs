//! Events of checkpoints, checks and supervised runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Evidence {
    RunStarted { task: String, checks: Vec<String> },
}

impl Evidence {
    pub fn begins_work(&self) -> bool {
        matches!(self, Self::RunStarted { .. })
    }

    pub fn title(&self) -> Option<&str> {
        match self {
            Self::RunStarted { task, .. } => Some(task),
        }
    }
}
