//! Events as lines for a person: each printed once, labelled in words.

use std::time::Duration;

use super::screen::Sink;
use super::style::{Markdown, Role, shorten};
use super::{Console, Tracing};
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::{
    AbandonReason, Decision, Event, FileChange, Level, StepStatus, StoryStatus, ToolEnd, ToolKind,
    ToolStatus, Usage,
};
use crate::text::{self, Filter};

/// Below `full`, a command shows this many of its last lines, and a diff this many of its first.
const OUTPUT_LINES: usize = 6;
const DIFF_LINES: usize = 60;

enum Flow {
    Answer(Filter, Option<Box<Markdown>>),
    Reasoning(Filter),
    Output(Filter),
}

struct Tool {
    id: String,
    kind: ToolKind,
    title: String,
    depth: usize,
    /// How many bytes of its output have been shown as they came.
    output_shown: usize,
}

#[derive(Default)]
pub(super) struct State {
    pub in_turn: bool,
    /// For the status line.
    pub activity: String,
    pub shown_for_approval: Vec<FileChange>,
    /// Whether the latest line in this turn was not part of an answer.
    pub follows_activity: bool,
    flow: Option<Flow>,
    /// Whether the coming message has been shown through its deltas.
    streamed: bool,
    tools: Vec<Tool>,
    /// The tool whose line was printed last.
    latest_tool: String,
}

impl State {
    pub fn is_mid_message(&self) -> bool {
        matches!(self.flow, Some(Flow::Answer(..)))
    }
}

impl Console {
    /// Ends whatever text is streaming, so that something else can be printed.
    pub(super) fn end_text(&mut self) -> Result<()> {
        match self.transcript.flow.take() {
            Some(Flow::Answer(_, writer)) => {
                let mut rest = String::new();
                writer.into_iter().for_each(|mut writer| writer.finish(&mut rest));
                self.screen.write(Sink::Out, &rest)?;
                self.screen.end_line(Sink::Out)
            }
            Some(_) => self.screen.end_line(Sink::Aside).or(Ok(())),
            None => Ok(()),
        }
    }

    pub(super) fn render(&mut self, event: &Event) -> Result<()> {
        let whole_messages_only = self.screen.out_is_file;
        match event {
            Event::TextDelta { text } if !whole_messages_only => self.stream_answer(text)?,
            // A stored log has no deltas.
            Event::Message { text } if !std::mem::take(&mut self.transcript.streamed) => {
                self.print_markdown(text)?
            }
            Event::Message { .. } => self.end_text()?,
            Event::MessageAbandoned { reason } => {
                self.transcript.streamed = false;
                self.end_text()?;
                if !matches!(reason, AbandonReason::Failure(Code::Cancelled | Code::BrokenPipe)) {
                    self.warn("the agent abandoned an unfinished message");
                }
            }
            Event::ReasoningDelta { text } if self.tracing >= Tracing::Moderate => {
                self.stream_reasoning(text)?
            }
            Event::TurnStarted { .. } => self.transcript.in_turn = true,
            Event::ToolStarted { id, kind, title, parent } => {
                self.tool_started(id, *kind, title, parent.as_deref())
            }
            Event::ToolOutput { id, text } => self.tool_output(id, text)?,
            Event::ToolFinished(end) => self.tool_finished(end),
            Event::Plan { steps } if self.tracing > Tracing::Off => {
                let done = steps.iter().filter(|step| step.status == StepStatus::Completed).count();
                self.labelled(Role::Info, "plan", &format!("{done} of {} done", steps.len()));
                for step in steps {
                    let role = if step.status == StepStatus::InProgress {
                        Role::Accent
                    } else {
                        Role::Muted
                    };
                    self.aside(role, &format!("  [{}] {}", step.status.label(), step.text));
                }
            }
            Event::Approval { subject, decision, .. } => self.approval(subject, *decision),
            Event::Steered { text } => self.labelled(Role::Info, "steer", text),
            Event::Recalled { entries } => {
                entries.iter().for_each(|entry| {
                    self.labelled(
                        Role::Info,
                        &format!("memory {}", entry.id),
                        &one_line(&entry.text, 100),
                    )
                });
            }
            Event::Notice { level: Level::Warning, text } => self.warn(text),
            Event::Notice { level, text }
                if *level == Level::Info || self.tracing == Tracing::Full =>
            {
                self.note(text)
            }
            Event::Handoff { .. } => self.labelled(Role::Info, "handoff", &describe_handoff(event)),
            Event::Failover { from, to, reason } => {
                let why = match reason {
                    Code::Outage => "is unavailable",
                    Code::OutOfCredit => "is out of credit",
                    _ => "is rate limited",
                };
                self.labelled(
                    Role::Warning,
                    "failover",
                    &format!("{from} {why}, so {to} takes over"),
                );
            }
            Event::Compacted { provider, .. } => {
                self.print(&format!("Compacted the conversation for {provider}."))?
            }
            Event::TurnFinished { provider, model, outcome, usage, duration_ms } => {
                self.turn_finished(provider, model.as_deref(), *outcome, usage, *duration_ms)?
            }
            Event::StoriesStarted { name, total, open, .. } => {
                self.labelled(Role::Info, "stories", &format!("{name}, {open} of {total} to do"))
            }
            Event::Story { id, title, status } => {
                let role = match status {
                    StoryStatus::Started => Role::Heading,
                    StoryStatus::Passed => Role::Success,
                    _ => Role::Warning,
                };
                let story = one_line(&format!("{id} {title}"), 200);
                self.labelled(role, &format!("story {status}"), &story);
            }
            Event::Error(error) => self.render_error(error),
            Event::Run(event) => super::run_lines::render(self, event)?,
            _ => {}
        }
        Ok(())
    }

    fn stream_answer(&mut self, text: &str) -> Result<()> {
        self.transcript.streamed = true;
        if !self.transcript.is_mid_message() {
            self.end_text()?;
            self.screen.end_line(Sink::Out)?;
            if std::mem::take(&mut self.transcript.follows_activity) {
                self.leave_a_gap();
            }
            self.transcript.flow =
                Some(Flow::Answer(Filter::default(), self.markdown().map(Box::new)));
            self.transcript.latest_tool.clear();
        }
        let Some(Flow::Answer(filter, writer)) = &mut self.transcript.flow else { return Ok(()) };
        let mut shown = filter.push(text);
        if let Some(writer) = writer {
            writer.push(&std::mem::take(&mut shown), &mut shown);
        }
        self.screen.write(Sink::Out, &shown)
    }

    /// A blank line, where answers and activity share the screen.
    fn leave_a_gap(&mut self) {
        if self.screen.is_terminal(Sink::Out) && self.screen.is_terminal(Sink::Aside) {
            let _ = self.screen.line(Sink::Aside, "");
        }
    }

    fn stream_reasoning(&mut self, text: &str) -> Result<()> {
        let mut label = "";
        if !matches!(self.transcript.flow, Some(Flow::Reasoning(_))) {
            self.end_text()?;
            self.transcript.flow = Some(Flow::Reasoning(Filter::default()));
            (label, self.transcript.follows_activity) = ("thinking: ", true);
        }
        if let Some(Flow::Reasoning(filter)) = &mut self.transcript.flow {
            let shown =
                self.aside_theme.paint(Role::Muted, &format!("{label}{}", filter.push(text)));
            let _ = self.screen.write(Sink::Aside, &shown);
        }
        Ok(())
    }

    fn tool_started(&mut self, id: &str, kind: ToolKind, title: &str, parent: Option<&str>) {
        let tools = &self.transcript.tools;
        let depth = parent.map_or(0, |parent| {
            tools.iter().find(|tool| tool.id == parent).map_or(1, |tool| tool.depth + 1)
        });
        let title = text::redact(&text::clean(title));
        if self.tracing > Tracing::Off {
            let shown =
                if self.tracing == Tracing::Full { title.clone() } else { one_line(&title, 300) };
            self.labelled(Role::Command, &format!("{}{}", "  ".repeat(depth), kind.verb()), &shown);
        }
        id.clone_into(&mut self.transcript.latest_tool);
        self.transcript.activity.clear();
        self.transcript.tools.push(Tool { id: id.to_owned(), kind, title, depth, output_shown: 0 });
    }

    fn tool_output(&mut self, id: &str, output: &str) -> Result<()> {
        if let Some(line) = text::tail(output, 400).lines().rfind(|line| !line.trim().is_empty()) {
            self.transcript.activity =
                text::redact(line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or(line));
        }
        let Some(tool) = self
            .transcript
            .tools
            .iter_mut()
            .find(|tool| tool.id == id)
            .filter(|_| self.tracing == Tracing::Full)
        else {
            return Ok(());
        };
        tool.output_shown += output.len();
        if !matches!(self.transcript.flow, Some(Flow::Output(_))) {
            self.end_text()?;
            self.transcript.flow = Some(Flow::Output(Filter::default()));
        }
        if let Some(Flow::Output(filter)) = &mut self.transcript.flow {
            let _ = self.screen.write(
                Sink::Aside,
                &self.aside_theme.paint(Role::Muted, &text::redact(&filter.push(output))),
            );
        }
        Ok(())
    }

    fn tool_finished(&mut self, end: &ToolEnd) {
        let Some(at) = self.transcript.tools.iter().position(|tool| tool.id == end.id) else {
            return;
        };
        let tool = self.transcript.tools.remove(at);
        self.transcript.activity.clear();
        let failed =
            end.status == ToolStatus::Failed || end.exit_code.is_some_and(|code| code != 0);
        let routine = matches!(tool.kind, ToolKind::Read | ToolKind::Search)
            && end.status == ToolStatus::Completed;
        if self.tracing == Tracing::Off || (routine && self.tracing == Tracing::Moderate) {
            return;
        }
        let indent = "  ".repeat(tool.depth + 1);
        let wants_output = self.tracing == Tracing::Full
            || (self.tracing == Tracing::Moderate && (failed || tool.kind == ToolKind::Command));
        // Codex often streams all but the start.
        let unshown = &end.output
            [..end.output.floor_char_boundary(end.output.len().saturating_sub(tool.output_shown))];
        if wants_output && !unshown.trim().is_empty() && end.status != ToolStatus::Declined {
            if tool.output_shown > 0 {
                self.aside(Role::Muted, &format!("{indent}before that:"));
            }
            self.output_lines(&indent, unshown);
        }
        if self.tracing >= Tracing::Moderate && end.status == ToolStatus::Completed {
            let approved = std::mem::take(&mut self.transcript.shown_for_approval);
            let unseen = end.changes.iter().filter(|change| !approved.contains(change));
            unseen.for_each(|change| self.diff_lines(change, end.changes.len() > 1));
        }
        let (role, word) = match end.status {
            ToolStatus::Declined => (Role::Warning, "denied"),
            ToolStatus::Interrupted => (Role::Warning, "stopped"),
            _ if failed => (Role::Error, "failed"),
            _ => (Role::Success, "ok"),
        };
        let exit = end.exit_code.filter(|code| *code != 0).map(|code| format!("exit {code}"));
        let took = end
            .duration_ms
            .filter(|_| self.tracing >= Tracing::Moderate)
            .map(|ms| text::duration(Duration::from_millis(ms)));
        let which = (self.transcript.latest_tool != end.id).then(|| one_line(&tool.title, 60));
        let changed =
            end.changes.iter().filter(|_| end.status == ToolStatus::Completed).map(describe_change);
        let details: Vec<String> =
            [which, exit].into_iter().flatten().chain(changed).chain(took).collect();
        let details = if details.is_empty() {
            String::new()
        } else {
            format!(" ({})", text::clean(&details.join(", ")))
        };
        self.aside_styled(&format!(
            "{indent}{}{}",
            self.aside_theme.paint(role, word),
            self.aside_theme.paint(Role::Muted, &details)
        ));
        self.transcript.latest_tool.clear();
    }

    pub(super) fn output_lines(&mut self, indent: &str, output: &str) {
        let output = text::redact(&text::clean(output));
        let lines: Vec<&str> = output.trim_end().lines().collect();
        let full = self.tracing == Tracing::Full;
        let hidden =
            if full || lines.len() <= OUTPUT_LINES + 1 { 0 } else { lines.len() - OUTPUT_LINES };
        if hidden > 0 {
            self.aside(Role::Muted, &format!("{indent}... {} before", text::count(hidden, "line")));
        }
        for line in &lines[hidden..] {
            self.aside(
                Role::Muted,
                &format!("{indent}{}", shorten(line, if full { usize::MAX } else { 400 })),
            );
        }
    }

    fn diff_lines(&mut self, change: &FileChange, named: bool) {
        let diff = text::redact(&text::clean(&change.diff));
        let limit = if self.tracing == Tracing::Full { usize::MAX } else { DIFF_LINES };
        let name = named.then(|| format!("--- {}\n", one_line(&change.path, 200)));
        let shown: String = name
            .into_iter()
            .chain(diff.lines().take(limit).map(|line| format!("{line}\n")))
            .collect();
        if !shown.is_empty() {
            self.aside_styled(&self.aside_theme.diff(&shown));
        }
        if let Some(hidden) = diff.lines().count().checked_sub(limit).filter(|hidden| *hidden > 0) {
            self.aside(
                Role::Muted,
                &format!("... {} more; /diff shows all", text::count(hidden, "line")),
            );
        }
    }

    fn approval(&mut self, subject: &str, decision: Decision) {
        let why = match decision {
            Decision::Unattended => "it needs approval and there is nobody to ask",
            Decision::Forbidden => "the mode or approval policy does not allow it",
            _ => return,
        };
        self.labelled(
            Role::Warning,
            "denied",
            &format!("{} ({why})", text::redact(&text::escape(subject))),
        );
    }

    fn turn_finished(
        &mut self,
        provider: &str,
        model: Option<&str>,
        outcome: Outcome,
        usage: &Usage,
        duration_ms: u64,
    ) -> Result<()> {
        self.end_text()?;
        self.transcript.in_turn = false;
        self.transcript.tools.clear();
        if outcome == Outcome::Complete && self.tracing > Tracing::Off {
            let model = model.map(|model| format!(" {model}")).unwrap_or_default();
            let took = text::duration(Duration::from_millis(duration_ms));
            let used = Some(usage)
                .filter(|usage| usage.input_tokens + usage.output_tokens > 0)
                .map(|usage| format!(", {usage}"));
            self.aside(
                Role::Muted,
                &format!("({provider}{model}, {took}{})", used.unwrap_or_default()),
            );
        }
        if self.is_interactive() {
            self.leave_a_gap();
        }
        Ok(())
    }

    fn render_error(&mut self, error: &Error) {
        let _ = self.end_text();
        match error.kind {
            ErrorKind::BrokenPipe => {}
            ErrorKind::Cancelled => self.aside(Role::Warning, &error.message),
            _ => {
                self.labelled(Role::Error, "error", &error.message);
                error.hint.iter().for_each(|hint| self.labelled(Role::Muted, "hint", hint));
            }
        }
    }
}

/// The first line, cut to `width`.
pub fn one_line(text: &str, width: usize) -> String {
    let mut lines = text.trim().lines();
    let first = shorten(&text::clean(lines.next().unwrap_or_default()), width);
    match lines.count() {
        0 => first,
        more => format!("{first} (+{})", text::count(more, "line")),
    }
}

fn describe_change(change: &FileChange) -> String {
    let count = |sign: char| change.diff.lines().filter(|line| line.starts_with(sign)).count();
    format!(
        "{} {} +{} -{}",
        change.kind.past_tense(),
        one_line(&change.path, 200),
        count('+'),
        count('-')
    )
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
