//! Checkpoints, checks and runs as lines for a person.

use std::time::Duration;

use super::style::Role;
use super::{Console, Tracing, one_line};
use crate::error::{Outcome, Result};
use crate::event::run::{ChangeSummary, CheckStatus, Entrant, RunEvent};
use crate::text;

const LISTED_FILES: usize = 12;

pub(super) fn render(console: &mut Console, event: &RunEvent) -> Result<()> {
    match event {
        RunEvent::FilesChanged { checkpoint, changes } if console.tracing > Tracing::Off => {
            let undo =
                checkpoint.as_ref().map(|id| format!(" (checkpoint {id})")).unwrap_or_default();
            console.labelled(Role::Info, "changed", &format!("{changes}{undo}"));
            console.aside(Role::Muted, &changes.listing(LISTED_FILES));
        }
        RunEvent::CheckStarted { command } => {
            let command = text::redact(command);
            console.labelled(Role::Command, "check", &one_line(&command, 300));
            console.transcript.activity = command;
        }
        RunEvent::CheckFinished(check) => {
            let passed = check.status == CheckStatus::Passed;
            console.transcript.activity.clear();
            if !passed || console.tracing == Tracing::Full {
                console.output_lines("  ", &check.output);
            }
            console.aside(
                if passed { Role::Success } else { Role::Error },
                &format!("  {}", check.ending()),
            );
        }
        RunEvent::RepairStarted { round, of } => {
            console.labelled(Role::Warning, "repair", &format!("{round} of {of}"))
        }
        RunEvent::RaceFinished { entrants } => console.print(&race_table(entrants))?,
        RunEvent::RunFinished { id, outcome, summary, concerns, .. } => {
            let role = match outcome {
                Outcome::Complete => Role::Success,
                Outcome::Unverified | Outcome::NeedsReview | Outcome::Cancelled => Role::Warning,
                _ => Role::Error,
            };
            let [outcome, summary, id] = [
                (role, format!("{outcome}:")),
                (Role::Strong, one_line(summary, 300)),
                (Role::Muted, format!("(run {id})")),
            ]
            .map(|(role, text)| console.paint(role, &text));
            console.print_styled(&format!("{outcome} {summary} {id}"))?;
            concerns.iter().try_for_each(|concern| console.print(&format!("  {concern}")))?;
        }
        _ => {}
    }
    Ok(())
}

fn race_table(entrants: &[Entrant]) -> String {
    let row = |entrant: &Entrant| {
        let result = match entrant.outcome {
            _ if entrant.won => "won".to_owned(),
            Outcome::Cancelled => "stopped".to_owned(),
            outcome => outcome.to_string(),
        };
        let tokens = entrant.usage.input_tokens.saturating_add(entrant.usage.output_tokens);
        let took = text::duration(Duration::from_millis(entrant.duration_ms));
        [entrant.provider.clone(), result, took, tokens.to_string(), entrant.changes.to_string()]
    };
    let heading = ["agent", "result", "time", "tokens", "diff"].map(str::to_owned);
    text::table(&[heading].into_iter().chain(entrants.iter().map(row)).collect::<Vec<_>>())
}

impl Console {
    /// A checkpoint's patch, or with `stat` a line for each file.
    pub fn print_changes(
        &mut self,
        changes: &ChangeSummary,
        patch: &str,
        stat: bool,
    ) -> Result<()> {
        match changes.file_count {
            0 if self.is_interactive() || self.watch.unattended => {
                self.print("There is no change to show.")
            }
            0 => {
                self.note("there is no change to show");
                Ok(())
            }
            _ if stat => self.print(&format!("{}\n{changes}", changes.listing(usize::MAX))),
            _ => self.print_diff(patch),
        }
    }
}
