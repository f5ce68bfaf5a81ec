//! Checkpoints, checks and runs as lines for a person.

use std::time::Duration;

use super::printer::Printer;
use super::style::Role;
use super::tool_lines::{Tracing, one_line, output_lines};
use crate::error::{Outcome, Result};
use crate::event::run::{CheckStatus, Entrant, RunEvent};
use crate::text;

const LISTED_FILES: usize = 12;

pub(super) fn render(
    out: &mut Printer,
    tracing: Tracing,
    activity: &mut String,
    event: &RunEvent,
) -> Result<()> {
    match event {
        RunEvent::FilesChanged { checkpoint, changes } if tracing > Tracing::Off => {
            let undo =
                checkpoint.as_ref().map(|id| format!(" (checkpoint {id})")).unwrap_or_default();
            out.labelled(Role::Info, "changed", &format!("{changes}{undo}"));
            out.aside(Role::Muted, &changes.listing(LISTED_FILES));
        }
        RunEvent::CheckStarted { command } => {
            let command = text::redact(command);
            out.labelled(Role::Command, "check", &one_line(&command, 300));
            *activity = command;
        }
        RunEvent::CheckFinished(check) => {
            let passed = check.status == CheckStatus::Passed;
            activity.clear();
            if !passed || tracing == Tracing::Full {
                output_lines(out, tracing, "  ", &check.output);
            }
            out.aside(
                if passed { Role::Success } else { Role::Error },
                &format!("  {}", check.ending()),
            );
        }
        RunEvent::RepairStarted { round, of } => {
            out.labelled(Role::Warning, "repair", &format!("{round} of {of}"))
        }
        RunEvent::RaceFinished { entrants } => out.print(&race_table(entrants))?,
        RunEvent::RunFinished { id, outcome, summary, concerns, .. } => {
            let role = match outcome {
                Outcome::Complete => Role::Success,
                Outcome::Unverified | Outcome::NeedsReview | Outcome::Cancelled => Role::Warning,
                _ => Role::Error,
            };
            let outcome = out.paint(role, &format!("{outcome}:"));
            let summary = out.paint(Role::Strong, &one_line(summary, 300));
            let id = out.paint(Role::Muted, &format!("(run {id})"));
            out.print_styled(&format!("{outcome} {summary} {id}"))?;
            for concern in concerns {
                out.print(&format!("  {concern}"))?;
            }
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
