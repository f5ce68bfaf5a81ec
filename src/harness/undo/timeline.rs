//! A session's turns as the user counts them: a run with its repairs is one.

use crate::config::Config;
use crate::error::Result;
use crate::event::run::RunEvent;
use crate::event::{Event, TurnId};
use crate::policy::Mode;
use crate::store::rewinds::Part;
use crate::store::sessions::Sessions;

pub struct Step {
    pub turns: Vec<TurnId>,
    pub prompt: String,
    /// The slash command that the prompt came from.
    pub command: Option<String>,
    /// What the user sent along with it, by label.
    pub context: Vec<(String, String)>,
    pub provider: String,
    pub at: String,
    pub checkpoints: Vec<String>,
    /// How many files it changed.
    pub files: usize,
    may_write: bool,
    has_reached_agent: bool,
    has_snapshot: bool,
}

impl Step {
    /// Whether an agent could write during it, with no checkpoint.
    pub(super) fn is_unsaved(&self) -> bool {
        self.may_write && self.has_reached_agent && !self.has_snapshot
    }

    fn add_checkpoint(&mut self, id: Option<String>) {
        self.checkpoints.extend(id.filter(|id| !self.checkpoints.contains(id)));
    }
}

/// Oldest first, without those that have been rewound.
pub fn steps(config: &Config, session: &str) -> Result<Vec<Step>> {
    let sessions = Sessions::new(&config.paths);
    let mut steps: Vec<Step> = Vec::new();
    let mut rewinds = sessions.rewinds(session)?;
    let mut context = Vec::new();
    let mut is_in_run = false;
    let mut joins_run = false;
    let mut is_plain_turn_open = false;
    for record in sessions.records(session)? {
        if rewinds.part_of(&record.event) == Part::Rewound {
            context.clear();
            is_in_run = false;
            joins_run = false;
            continue;
        }
        match (record.event, steps.last_mut()) {
            (Event::Context { label, text }, _) => context.push((label, text)),
            (Event::Run(RunEvent::RunStarted { .. }), _) => {
                is_in_run = true;
                // Under `/verify on`, the run starts after its first turn.
                joins_run = std::mem::take(&mut is_plain_turn_open);
            }
            (Event::Result { .. }, _) => is_plain_turn_open = false,
            (Event::Run(RunEvent::RunFinished { .. }) | Event::Resumed { .. }, _) => {
                is_plain_turn_open = false;
                is_in_run = false;
                joins_run = false;
            }
            (Event::TurnStarted { .. }, Some(step)) if joins_run => {
                step.turns.push(rewinds.latest_turn())
            }
            (Event::TurnStarted { turn, provider, mode, prompt, command, .. }, _) => {
                joins_run = is_in_run;
                is_plain_turn_open = !is_in_run && turn.is_some();
                steps.push(Step {
                    turns: vec![rewinds.latest_turn()],
                    prompt,
                    command,
                    context: std::mem::take(&mut context),
                    provider,
                    at: record.at,
                    checkpoints: Vec::new(),
                    files: 0,
                    may_write: mode != Mode::Suggest,
                    has_reached_agent: false,
                    // A log of 0.1.0, whose turns have no id, does not say.
                    has_snapshot: turn.is_none(),
                });
            }
            (Event::Thread { .. }, Some(step)) => step.has_reached_agent = true,
            (Event::Snapshot { checkpoint, .. }, Some(step)) => {
                step.has_snapshot = checkpoint.is_some();
                step.add_checkpoint(checkpoint);
            }
            (Event::Run(RunEvent::FilesChanged { checkpoint, changes }), Some(step)) => {
                step.files += changes.file_count;
                step.add_checkpoint(checkpoint);
            }
            _ => {}
        }
    }
    Ok(steps)
}
