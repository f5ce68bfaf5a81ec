//! Tool calls as lines for a person.

use std::time::Duration;

use clap::ValueEnum;

use super::printer::Printer;
use super::style::{Role, shorten};
use crate::error::Result;
use crate::event::{FileChange, ToolEnd, ToolKind, ToolStatus};
use crate::text;

/// Below `full`, a command shows this many of its last lines, and a diff this many of its first.
const OUTPUT_LINES: usize = 6;
const DIFF_LINES: usize = 60;

/// How much tool activity is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Tracing {
    Off,
    Minimal,
    #[default]
    Moderate,
    Full,
}

struct RunningTool {
    id: String,
    kind: ToolKind,
    title: String,
    depth: usize,
    /// How many bytes of its output have been shown as they came.
    output_shown: usize,
}

#[derive(Default)]
pub struct ToolLines {
    /// For the status line.
    pub activity: String,
    pub shown_for_approval: Vec<FileChange>,
    /// The tool whose line was printed last.
    pub latest: String,
    /// Whether `/output` can show what is left out here.
    pub keeps_output: bool,
    open: Vec<RunningTool>,
}

impl ToolLines {
    pub fn forget_open(&mut self) {
        self.open.clear();
    }

    pub fn started(
        &mut self,
        out: &mut Printer,
        tracing: Tracing,
        id: &str,
        kind: ToolKind,
        title: &str,
        parent: Option<&str>,
    ) {
        let tools = &self.open;
        let depth = parent.map_or(0, |parent| {
            tools.iter().find(|tool| tool.id == parent).map_or(1, |tool| tool.depth + 1)
        });
        let title = text::redact(&text::clean(title));
        if tracing > Tracing::Off {
            let shown =
                if tracing == Tracing::Full { title.clone() } else { one_line(&title, 300) };
            out.labelled(Role::Command, &format!("{}{}", "  ".repeat(depth), kind.verb()), &shown);
        }
        id.clone_into(&mut self.latest);
        self.activity.clear();
        self.open.push(RunningTool { id: id.to_owned(), kind, title, depth, output_shown: 0 });
    }

    pub fn output(
        &mut self,
        out: &mut Printer,
        tracing: Tracing,
        id: &str,
        output: &str,
    ) -> Result<()> {
        if let Some(line) = text::tail(output, 400).lines().rfind(|line| !line.trim().is_empty()) {
            self.activity =
                text::redact(line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or(line));
        }
        if tracing != Tracing::Full {
            return Ok(());
        }
        let Some(tool) = self.open.iter_mut().find(|tool| tool.id == id) else {
            return Ok(());
        };
        tool.output_shown += output.len();
        out.stream_output(output)
    }

    pub fn finished(&mut self, out: &mut Printer, tracing: Tracing, end: &ToolEnd) {
        let Some(at) = self.open.iter().position(|tool| tool.id == end.id) else {
            return;
        };
        let tool = self.open.remove(at);
        self.activity.clear();
        let failed =
            end.status == ToolStatus::Failed || end.exit_code.is_some_and(|code| code != 0);
        let routine = matches!(tool.kind, ToolKind::Read | ToolKind::Search)
            && end.status == ToolStatus::Completed;
        if tracing == Tracing::Off || (routine && tracing == Tracing::Moderate) {
            return;
        }
        let indent = "  ".repeat(tool.depth + 1);
        let wants_output = tracing == Tracing::Full
            || (tracing == Tracing::Moderate && (failed || tool.kind == ToolKind::Command));
        // Codex often streams all but the start.
        let unshown = &end.output
            [..end.output.floor_char_boundary(end.output.len().saturating_sub(tool.output_shown))];
        if wants_output && !unshown.trim().is_empty() && end.status != ToolStatus::Declined {
            if tool.output_shown > 0 {
                out.aside(Role::Muted, &format!("{indent}before that:"));
            }
            let can_show_all = self.keeps_output && tool.kind == ToolKind::Command;
            output_lines(out, tracing, &indent, unshown, can_show_all);
        }
        if tracing >= Tracing::Moderate && end.status == ToolStatus::Completed {
            let approved = std::mem::take(&mut self.shown_for_approval);
            let unseen = end.changes.iter().filter(|change| !approved.contains(change));
            for change in unseen {
                diff_lines(out, tracing, change, end.changes.len() > 1);
            }
        }
        let (role, word) = match end.status {
            ToolStatus::Declined => (Role::Warning, "denied"),
            ToolStatus::Interrupted => (Role::Warning, "stopped"),
            _ if failed => (Role::Error, "failed"),
            _ => (Role::Success, "ok"),
        };
        let word = match &end.denial {
            Some(denial) => one_line(&text::redact(&format!("{word} {denial}")), 400),
            None => word.to_owned(),
        };
        let mut details = Vec::new();
        if self.latest != end.id {
            details.push(one_line(&tool.title, 60));
        }
        if let Some(code) = end.exit_code
            && code != 0
        {
            details.push(format!("exit {code}"));
        }
        if end.status == ToolStatus::Completed {
            details.extend(end.changes.iter().map(describe_change));
        }
        if tracing >= Tracing::Moderate
            && let Some(ms) = end.duration_ms
        {
            details.push(text::duration(Duration::from_millis(ms)));
        }
        let details = if details.is_empty() {
            String::new()
        } else {
            format!(" ({})", text::clean(&details.join(", ")))
        };
        out.aside_styled(&format!(
            "{indent}{}{}",
            out.aside_theme.paint(role, &word),
            out.aside_theme.paint(Role::Muted, &details)
        ));
        self.latest.clear();
    }
}

pub fn output_lines(
    out: &mut Printer,
    tracing: Tracing,
    indent: &str,
    output: &str,
    can_show_all: bool,
) {
    let output = text::redact(&text::clean(output));
    let lines: Vec<&str> = output.trim_end().lines().collect();
    let full = tracing == Tracing::Full;
    let hidden =
        if full || lines.len() <= OUTPUT_LINES + 1 { 0 } else { lines.len() - OUTPUT_LINES };
    if hidden > 0 {
        let hint = if can_show_all { "; /output shows all" } else { "" };
        out.aside(
            Role::Muted,
            &format!("{indent}... {} before{hint}", text::count(hidden, "line")),
        );
    }
    for line in &lines[hidden..] {
        out.aside(
            Role::Muted,
            &format!("{indent}{}", shorten(line, if full { usize::MAX } else { 400 })),
        );
    }
}

fn diff_lines(out: &mut Printer, tracing: Tracing, change: &FileChange, named: bool) {
    let diff = text::redact(&text::clean(&change.diff));
    let limit = if tracing == Tracing::Full { usize::MAX } else { DIFF_LINES };
    let mut shown = String::new();
    if named {
        shown = format!("--- {}\n", one_line(&change.path, 200));
    }
    shown.extend(diff.lines().take(limit).map(|line| format!("{line}\n")));
    if !shown.is_empty() {
        out.aside_styled(&out.aside_theme.diff(&shown));
    }
    let hidden = diff.lines().count().saturating_sub(limit);
    if hidden > 0 {
        out.aside(
            Role::Muted,
            &format!("... {} more; /diff shows all", text::count(hidden, "line")),
        );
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
