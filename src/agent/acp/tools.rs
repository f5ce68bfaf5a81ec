//! ACP tool calls, as events and as approvals.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    ContentBlock, ToolCall, ToolCallContent, ToolCallStatus, ToolKind as Kind,
};
use serde_json::Value;

use super::vibe;
use crate::agent::consent::Action;
use crate::agent::json::items;
use crate::event::{Approval, ApprovalKind, FileChange, ToolEnd, ToolKind, ToolStatus};
use crate::files;

fn is_edit(call: &ToolCall) -> bool {
    let has_diff = call.content.iter().any(|content| matches!(content, ToolCallContent::Diff(_)));
    call.kind != Kind::Execute
        && (has_diff || matches!(call.kind, Kind::Edit | Kind::Delete | Kind::Move))
}

/// Every file that a call names.
fn paths(call: &ToolCall) -> Vec<PathBuf> {
    let changed = call.content.iter().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(diff.path.clone()),
        _ => None,
    });
    call.locations.iter().map(|location| location.path.clone()).chain(changed).collect()
}

fn command_line(input: &Value) -> Option<String> {
    // `CommandLine` is Antigravity's name.
    match ["command", "cmd", "CommandLine"].iter().find_map(|key| input.get(key))? {
        Value::String(line) => Some(line.clone()),
        words => {
            let words: Vec<&str> = items(words).filter_map(Value::as_str).collect();
            shlex::try_join(words).ok().filter(|line| !line.is_empty())
        }
    }
}

/// The kind and title of a call.
pub fn describe(workspace: &Path, call: &ToolCall) -> (ToolKind, String) {
    let names = || {
        let mut names: Vec<String> =
            paths(call).iter().map(|path| files::relative(workspace, path)).collect();
        names.sort();
        names.dedup();
        (!names.is_empty()).then(|| names.join(", "))
    };
    let (kind, title) = match call.kind {
        _ if is_edit(call) => (ToolKind::Edit, names()),
        Kind::Execute => (ToolKind::Command, call.raw_input.as_ref().and_then(command_line)),
        Kind::Read => (ToolKind::Read, names()),
        Kind::Search => (ToolKind::Search, None),
        Kind::Fetch => (ToolKind::Web, None),
        _ => (ToolKind::Other, None),
    };
    (kind, title.unwrap_or_else(|| call.title.clone()))
}

/// `before` gives a file's whole text where it is known, because Vibe's diffs hold only what is new or replaced.
fn changes(
    workspace: &Path,
    call: &ToolCall,
    before: impl Fn(&Path) -> Option<String>,
) -> Vec<FileChange> {
    let read = |content: &ToolCallContent| {
        let ToolCallContent::Diff(diff) = content else { return None };
        let name = files::relative(workspace, &diff.path);
        let new = diff.new_text.as_str();
        Some(match (before(&diff.path), diff.old_text.as_deref()) {
            (whole, old) if call.kind == Kind::Delete => {
                FileChange::between(name, old.or(whole.as_deref()).or(Some("")), None)
            }
            (Some(whole), Some(old)) if !old.is_empty() && whole.contains(old) => {
                FileChange::between(name, Some(&whole), Some(&whole.replace(old, new)))
            }
            (whole, old) => FileChange::between(name, old.or(whole.as_deref()), Some(new)),
        })
    };
    call.content.iter().filter_map(read).collect()
}

/// The end of a call, once it has one.
pub fn finished(workspace: &Path, call: &ToolCall) -> Option<ToolEnd> {
    let status = match call.status {
        ToolCallStatus::Completed => ToolStatus::Completed,
        ToolCallStatus::Failed => ToolStatus::Failed,
        _ => return None,
    };
    let raw = call.raw_output.as_ref().unwrap_or(&Value::Null);
    let code = ["exitCode", "exit_code"].iter().find_map(|key| raw[key].as_i64()?.try_into().ok());
    let mut end = ToolEnd {
        id: call.tool_call_id.to_string(),
        status,
        exit_code: code,
        ..ToolEnd::default()
    };
    if status == ToolStatus::Completed {
        let before = |_: &Path| raw["previousContent"].as_str().map(str::to_owned);
        end.changes = changes(workspace, call, before);
    }
    if status == ToolStatus::Failed
        && let Some(denial) = vibe::denial(tool_name(call), raw)
    {
        end.status = ToolStatus::Declined;
        end.denial = Some(denial);
    }
    if end.changes.is_empty() {
        let texts = call.content.iter().filter_map(|content| match content {
            ToolCallContent::Content(part) => text_of(&part.content),
            _ => None,
        });
        end.output = texts.collect::<Vec<_>>().join("\n");
    }
    Some(end)
}

pub fn text_of(block: &ContentBlock) -> Option<&str> {
    match block {
        ContentBlock::Text(content) => Some(&content.text),
        _ => None,
    }
}

/// Vibe's name for the tool.
pub fn tool_name(call: &ToolCall) -> &str {
    call.meta.as_ref().and_then(|meta| meta.get("tool_name")?.as_str()).unwrap_or_default()
}

/// What the user is shown, and what the call would do.
pub fn approval(
    workspace: &Path,
    call: &ToolCall,
    before: impl Fn(&Path) -> Option<String>,
) -> (Approval, Action) {
    let (kind, title) = describe(workspace, call);
    match (kind, &call.raw_input) {
        (ToolKind::Edit, _) => {
            let changes = changes(workspace, call, before);
            (
                Approval { changes, ..Approval::new(ApprovalKind::Edit, title) },
                Action::Edit(paths(call)),
            )
        }
        (ToolKind::Command, None) => (Approval::new(ApprovalKind::Command, title), Action::Command),
        (ToolKind::Command, Some(input)) => {
            let mut line = command_line(input).unwrap_or_else(|| format!("{title} {input}"));
            if let Some(variables) = input["env"].as_object().filter(|all| !all.is_empty()) {
                line += &format!("\n(with the variables {})", Value::from(variables.clone()));
            }
            (Approval::new(ApprovalKind::Command, line), Action::Command)
        }
        (_, input) => {
            let arguments = input.as_ref().map(|input| format!(" {input}")).unwrap_or_default();
            let action = match kind {
                ToolKind::Read | ToolKind::Search => Action::Read(paths(call)),
                ToolKind::Web => Action::Web,
                _ if call.kind == Kind::Other => Action::ServerTool,
                _ => Action::Other,
            };
            (Approval::new(ApprovalKind::Tool, call.title.clone() + &arguments), action)
        }
    }
}
