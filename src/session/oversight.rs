//! How much of a session's work its checks have seen.

use serde::{Deserialize, Serialize};

use crate::error::Outcome;
use crate::event::run::RunEvent;
use crate::event::{Event, ToolKind};
use crate::policy::Mode;

#[derive(Default, Serialize, Deserialize)]
pub struct Oversight {
    /// Whether an agent may have written with neither a checkpoint nor a run's guard, since the last pass.
    pub has_unseen_work: bool,
    /// What the latest checks say of the session as it is now. `None` if there were none.
    verdict: Option<Outcome>,
    run: Option<Run>,
    is_turn_unseen: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Run {
    Checked,
    Unchecked,
}

impl Oversight {
    pub(super) fn apply(&mut self, event: &Event) {
        match event {
            // Logs of 0.1.0, whose turns have no id, do not tell of snapshots.
            Event::TurnStarted { turn, mode, .. } => {
                self.is_turn_unseen =
                    turn.is_some() && *mode != Mode::Suggest && self.run != Some(Run::Checked);
            }
            Event::Snapshot { checkpoint, .. } => {
                self.is_turn_unseen &= checkpoint.is_none() && self.run == Some(Run::Unchecked);
            }
            Event::ToolStarted { kind, .. }
                if self.is_turn_unseen
                    && !matches!(kind, ToolKind::Read | ToolKind::Search | ToolKind::Web) =>
            {
                self.has_unseen_work = true;
                self.outdate_verdict();
            }
            Event::Run(event) => self.apply_run(event),
            Event::Resumed { .. } => self.run = None,
            _ => {}
        }
    }

    fn apply_run(&mut self, event: &RunEvent) {
        match event {
            RunEvent::RunStarted { rules, .. } => {
                self.run =
                    Some(if rules.checks.is_empty() { Run::Unchecked } else { Run::Checked });
                self.outdate_verdict();
            }
            RunEvent::FilesChanged { changes, .. }
                if changes.files.iter().any(|one| !one.ignored) =>
            {
                self.outdate_verdict();
            }
            RunEvent::ConcernsAccepted { .. } => self.has_unseen_work = false,
            RunEvent::RunFinished { outcome, .. } => {
                self.run = None;
                self.has_unseen_work &= *outcome != Outcome::Complete;
                self.verdict = Some(match outcome {
                    Outcome::Complete | Outcome::NeedsReview | Outcome::ChecksFailed => *outcome,
                    _ => Outcome::Unverified,
                });
            }
            _ => {}
        }
    }

    fn outdate_verdict(&mut self) {
        if self.verdict.is_some_and(|verdict| verdict != Outcome::NeedsReview) {
            self.verdict = Some(Outcome::Unverified);
        }
    }

    /// What the session is, where its latest work ended well and the checks do not say so.
    pub fn session_outcome(&self, of_work: Outcome) -> Option<Outcome> {
        self.verdict.filter(|verdict| of_work == Outcome::Complete && *verdict != of_work)
    }
}
