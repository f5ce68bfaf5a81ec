//! A transcript's tool calls, as events of a bounded size.

use std::path::Path;

use crate::event::{ChangeKind, Event, FileChange, ToolEnd, ToolKind, ToolStatus};
use crate::{files, text};

/// The agent's own transcript has the rest.
const MAX_TEXT: usize = 16 << 10;

pub fn started(id: &str, kind: ToolKind, title: &str) -> Event {
    let title = text::abridge(title, MAX_TEXT);
    Event::ToolStarted { id: id.to_owned(), kind, title, parent: None }
}

pub fn finished(id: &str, has_failed: bool, output: &str) -> ToolEnd {
    let status = if has_failed { ToolStatus::Failed } else { ToolStatus::Completed };
    ToolEnd {
        id: id.to_owned(),
        status,
        output: text::abridge(output, MAX_TEXT),
        ..ToolEnd::default()
    }
}

pub fn change(workspace: &Path, path: &str, kind: ChangeKind) -> FileChange {
    FileChange { path: files::relative(workspace, path), kind, diff: String::new() }
}
