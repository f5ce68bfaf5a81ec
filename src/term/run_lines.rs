//! Checkpoints, checks and runs as lines for a person.

use std::time::Duration;

use super::printer::Printer;
use super::style::Role;
use super::tool_lines::{ToolLines, Tracing, one_line, output_lines};
use crate::error::{Outcome, Result};
use crate::event::run::{Basis, CheckResult, Entrant, RunEvent};
use crate::event::tree::one_line_name;
use crate::text;

const LISTED_FILES: usize = 12;
const ORIGINAL_OUTPUT: usize = 2000;
const NEXT_STEP: &str =
    "  `diff` shows the changes, `undo` takes them back, and `verify --accept` accepts them.";

pub(super) fn render(
    out: &mut Printer,
    tracing: Tracing,
    tools: &mut ToolLines,
    event: &RunEvent,
) -> Result<()> {
    let activity = &mut tools.activity;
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
            activity.clear();
            if !check.has_passed() || tracing == Tracing::Full {
                output_lines(out, tracing, "  ", &check.output, tools.keeps_output);
            }
            let role = if check.has_passed() { Role::Success } else { Role::Error };
            out.aside(role, &format!("  {}", check.ending()));
        }
        RunEvent::RecheckStarted { basis, files } => {
            let how = match (basis, &files[..]) {
                (Basis::OriginalCode, _) => "on the original code, to count its tests".to_owned(),
                (_, [only]) => format!("with {} as it was", one_line_name(only)),
                (_, all) => format!("with {} files as they were", all.len()),
            };
            out.labelled(Role::Command, "check again", &how);
            "the original checks".clone_into(activity);
        }
        RunEvent::RecheckFinished { checks } => {
            activity.clear();
            for check in checks {
                out.aside(Role::Muted, &format!("  {}", check.ending()));
            }
        }
        RunEvent::ConcernsAccepted { paths } => {
            let names: Vec<String> = paths.iter().map(|path| one_line_name(path)).collect();
            let names = if names.is_empty() {
                "the tests as they are".to_owned()
            } else {
                names.join(", ")
            };
            out.labelled(Role::Info, "accepted", &one_line(&names, 300));
        }
        RunEvent::Escalated { from, to } => {
            out.labelled(Role::Warning, "escalate", &format!("from {from} to {to}"))
        }
        RunEvent::RepairStarted { round, of } => {
            out.labelled(Role::Warning, "repair", &format!("{round} of {of}"))
        }
        RunEvent::RaceFinished { entrants } => out.print(&table(entrants, "won"))?,
        RunEvent::EscalationFinished { entrants } => out.print(&table(entrants, "finished"))?,
        RunEvent::RunFinished { id, outcome, summary, concerns, original_check, .. } => {
            let role = match outcome {
                Outcome::Complete => Role::Success,
                Outcome::Unverified | Outcome::NeedsReview | Outcome::Cancelled => Role::Warning,
                _ => Role::Error,
            };
            let label = out.paint(role, &format!("{outcome}:"));
            let summary = out.paint(Role::Strong, &one_line(summary, 300));
            let id = out.paint(Role::Muted, &format!("(run {id})"));
            out.print_styled(&format!("{label} {summary} {id}"))?;
            for concern in concerns {
                out.print(&format!("  {concern}"))?;
            }
            if let Some(check) = original_check {
                out.print(&original_output(check))?;
            }
            if *outcome == Outcome::NeedsReview && !concerns.is_empty() {
                out.aside(Role::Muted, NEXT_STEP);
            }
        }
        _ => {}
    }
    Ok(())
}

fn original_output(check: &CheckResult) -> String {
    let command = one_line(&text::redact(&check.command), 200);
    let output = text::abridge(check.output.trim_end(), ORIGINAL_OUTPUT);
    let lines: String = output.lines().map(|line| format!("\n    {line}")).collect();
    format!(
        "  As it was, `{command}` {}{}{lines}",
        check.ending(),
        if lines.is_empty() { "" } else { ":" }
    )
}

/// Not every agent reports a cost.
fn table(entrants: &[Entrant], success: &str) -> String {
    let row = |entrant: &Entrant| {
        let result = match entrant.outcome {
            _ if entrant.won => success.to_owned(),
            Outcome::Cancelled => "stopped".to_owned(),
            outcome => outcome.to_string(),
        };
        let tokens = entrant.usage.input_tokens.saturating_add(entrant.usage.output_tokens);
        let cost = entrant.usage.cost_usd.map_or("-".to_owned(), |cost| format!("${cost:.4}"));
        let took = text::duration(Duration::from_millis(entrant.duration_ms));
        [
            entrant.provider.clone(),
            result,
            took,
            tokens.to_string(),
            cost,
            entrant.changes.to_string(),
        ]
    };
    let heading = ["agent", "result", "time", "tokens", "cost", "diff"].map(str::to_owned);
    text::table(&[heading].into_iter().chain(entrants.iter().map(row)).collect::<Vec<_>>())
}
