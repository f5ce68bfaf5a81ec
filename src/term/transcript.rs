//! Events as lines for a person: each printed once, labelled in words.

use std::time::Duration;

use super::printer::Printer;
use super::run_lines;
use super::style::Role;
use super::tool_lines::{ToolLines, Tracing, one_line};
use crate::error::{Code, Outcome, Result};
use crate::event::{AbandonReason, Decision, Denier, Event, Level, StepStatus, StoryStatus, Usage};
use crate::text;

#[derive(Default)]
pub struct Transcript {
    pub tracing: Tracing,
    /// A blank line then ends each turn.
    pub is_in_shell: bool,
    pub in_turn: bool,
    pub tools: ToolLines,
    /// Whether the coming message has been shown through its deltas.
    streamed: bool,
    /// Steering cuts the message that is streaming, which is then no news.
    was_steered: bool,
}

impl Transcript {
    /// For a turn of another process that was not watched to its end.
    pub(super) fn forget_turn(&mut self) {
        self.in_turn = false;
        self.streamed = false;
    }

    pub(super) fn render(&mut self, out: &mut Printer, event: &Event) -> Result<()> {
        let whole_messages_only = out.screen.out_is_file;
        match event {
            Event::TextDelta { text } if !whole_messages_only => {
                self.streamed = true;
                self.tools.latest.clear();
                out.stream_answer(text)?;
            }
            // A stored log has no deltas.
            Event::Message { text } if !std::mem::take(&mut self.streamed) => {
                out.print_markdown(text)?
            }
            Event::Message { .. } => out.end_text()?,
            Event::MessageAbandoned { reason } => {
                self.streamed = false;
                out.end_text()?;
                let is_expected = match reason {
                    AbandonReason::Failure(code) => {
                        matches!(code, Code::Cancelled | Code::BrokenPipe)
                    }
                    AbandonReason::Restart(_) => self.was_steered,
                };
                self.was_steered = false;
                if !is_expected {
                    out.warn("the agent abandoned an unfinished message");
                }
            }
            Event::ReasoningDelta { text } if self.tracing >= Tracing::Moderate => {
                out.stream_reasoning(text)?
            }
            Event::TurnStarted { .. } => {
                self.in_turn = true;
                self.was_steered = false;
                out.follows_activity = false;
            }
            Event::ToolStarted { id, kind, title, parent } => {
                self.tools.started(out, self.tracing, id, *kind, title, parent.as_deref())
            }
            Event::ToolOutput { id, text } => self.tools.output(out, self.tracing, id, text)?,
            Event::ToolFinished(end) => self.tools.finished(out, self.tracing, end),
            Event::Plan { steps } if self.tracing > Tracing::Off => {
                let done = steps.iter().filter(|step| step.status == StepStatus::Completed).count();
                out.labelled(Role::Info, "plan", &format!("{done} of {} done", steps.len()));
                for step in steps {
                    let role = if step.status == StepStatus::InProgress {
                        Role::Accent
                    } else {
                        Role::Muted
                    };
                    out.aside(role, &format!("  [{}] {}", step.status.label(), step.text));
                }
            }
            Event::Approval { subject, decision, reason, .. } => {
                approval(out, subject, *decision, reason.as_deref())
            }
            Event::Steered { text } => {
                self.was_steered = true;
                out.labelled(Role::Info, "steer", text);
            }
            // These come only from a stored log; the user who is asked sees the question itself.
            Event::ApprovalRequested(approval) => {
                out.labelled(Role::Info, "asked", &text::redact(&text::escape(&approval.subject)))
            }
            Event::QuestionAsked { text, .. } => out.labelled(Role::Info, "asked", text),
            Event::SteeringBlocked { reason } => {
                out.warn(&format!("the steering was blocked: {reason}"))
            }
            Event::Recalled { entries } => {
                for entry in entries {
                    let label = format!("memory {}", entry.id);
                    out.labelled(Role::Info, &label, &one_line(&entry.text, 100));
                }
            }
            Event::Notice { level: Level::Warning, text } => out.warn(text),
            Event::Notice { level, text }
                if *level == Level::Info || self.tracing == Tracing::Full =>
            {
                out.note(text)
            }
            Event::Handoff { .. } => out.labelled(Role::Info, "handoff", &describe_handoff(event)),
            Event::Failover { from, to, reason } => {
                let why = match reason {
                    Code::Outage => "is unavailable",
                    Code::OutOfCredit => "is out of credit",
                    _ => "is rate limited",
                };
                out.labelled(
                    Role::Warning,
                    "failover",
                    &format!("{from} {why}, so {to} takes over"),
                );
            }
            Event::Compacted { provider, .. } => {
                out.print(&format!("Compacted the conversation for {provider}."))?
            }
            // These come only from a stored log.
            Event::Rewound { turns } => {
                out.labelled(Role::Info, "rewound", &text::count(turns.len(), "turn"))
            }
            Event::Redone { turns } => {
                out.labelled(Role::Info, "brought back", &text::count(turns.len(), "turn"))
            }
            Event::Forked { from } => out.labelled(Role::Info, "forked from", from),
            Event::TurnFinished { provider, model, outcome, usage, duration_ms, .. } => {
                self.turn_finished(out, provider, model.as_deref(), *outcome, usage, *duration_ms)?
            }
            Event::StoriesStarted { name, total, open, .. } => {
                out.labelled(Role::Info, "stories", &format!("{name}, {open} of {total} to do"))
            }
            Event::Story { id, title, status } => {
                let role = match status {
                    StoryStatus::Started => Role::Heading,
                    StoryStatus::Passed => Role::Success,
                    _ => Role::Warning,
                };
                let story = one_line(&format!("{id} {title}"), 200);
                out.labelled(role, &format!("story {status}"), &story);
            }
            Event::Error(error) => out.error(error),
            Event::Run(event) => run_lines::render(out, self.tracing, &mut self.tools, event)?,
            _ => {}
        }
        Ok(())
    }

    fn turn_finished(
        &mut self,
        out: &mut Printer,
        provider: &str,
        model: Option<&str>,
        outcome: Outcome,
        usage: &Usage,
        duration_ms: u64,
    ) -> Result<()> {
        out.end_text()?;
        self.in_turn = false;
        self.tools.forget_open();
        if outcome == Outcome::Complete && self.tracing > Tracing::Off {
            let model = model.map(|model| format!(" {model}")).unwrap_or_default();
            let took = text::duration(Duration::from_millis(duration_ms));
            let has_usage = usage.input_tokens + usage.output_tokens > 0;
            let used = if has_usage { format!(", {usage}") } else { String::new() };
            out.aside(Role::Muted, &format!("({provider}{model}, {took}{used})"));
        }
        if self.is_in_shell {
            out.leave_a_gap();
        }
        Ok(())
    }
}

/// The user has seen an approval that they answered themselves.
fn approval(out: &mut Printer, subject: &str, decision: Decision, reason: Option<&str>) {
    let Some(denial) = decision.denial().filter(|denial| denial.by != Denier::User) else { return };
    let asked = reason.map(|reason| format!("{reason}; ")).unwrap_or_default();
    let line = format!("{subject} ({asked}{})", denial.reason);
    out.labelled(Role::Warning, "denied", &text::redact(&text::escape(&line)));
}

pub fn describe_handoff(event: &Event) -> String {
    let Event::Handoff { to, turns, omitted, bytes } = event else { return String::new() };
    let left = if *omitted > 0 { format!("; {omitted} older did not fit") } else { String::new() };
    format!(
        "{} ({:.1} KiB) carried to {to}{left}",
        text::count(*turns, "earlier turn"),
        *bytes as f64 / 1024.0
    )
}
