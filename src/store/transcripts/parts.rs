//! What both agents' transcripts hold: blocks of text, and tool calls, which become events of a bounded size.

use std::path::Path;

use serde_json::Value;

use crate::event::{ChangeKind, Event, FileChange, ToolEnd, ToolKind, ToolStatus};
use crate::text::json::items;
use crate::{files, text};

/// The agent's own transcript has the rest.
const MAX_TEXT: usize = 16 << 10;

pub fn text_of(content: &Value) -> String {
    let parts = items(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
}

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
