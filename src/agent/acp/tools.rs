//! ACP tool calls, as events and as approvals.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    ContentBlock, Diff, EmbeddedResourceResource, ToolCall, ToolCallContent, ToolCallStatus,
    ToolCallUpdateFields, ToolKind as Kind,
};
use serde_json::Value;

use super::vibe;
use crate::agent::consent::Action;
use crate::agent::json::{items, string};
use crate::event::{
    Approval, ApprovalKind, Denial, Denier, FileChange, ToolEnd, ToolKind, ToolStatus,
};
use crate::files;

const PATH_KEYS: [&str; 3] = ["path", "filePath", "file_path"];
/// Where agents put a command's exit code, in its raw output.
const EXIT_CODES: [&str; 4] = ["/exitCode", "/exit_code", "/metadata/exit", "/contents/0/exitCode"];

fn is_diff(content: &ToolCallContent) -> bool {
    matches!(content, ToolCallContent::Diff(_))
}

fn is_edit(call: &ToolCall) -> bool {
    call.kind != Kind::Execute
        && (call.content.iter().any(is_diff)
            || matches!(call.kind, Kind::Edit | Kind::Delete | Kind::Move))
}

/// Every file that a call names.
pub fn paths(call: &ToolCall) -> Vec<PathBuf> {
    let changed = diffs(call).into_iter().map(|diff| diff.path);
    let mut paths: Vec<PathBuf> =
        call.locations.iter().map(|location| location.path.clone()).chain(changed).collect();
    if paths.is_empty() {
        paths.extend(argument(call, &PATH_KEYS).map(PathBuf::from));
    }
    // OpenCode 1 names a file's folder as well.
    let folder = argument(call, &["parentDir"]).map(Path::new);
    if paths.len() > 1 {
        paths.retain(|path| Some(path.as_path()) != folder);
    }
    paths
}

fn argument<'a>(call: &'a ToolCall, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| call.raw_input.as_ref()?[key].as_str())
}

/// Those that the agent sends, or else the one that the arguments of an edit make.
fn diffs(call: &ToolCall) -> Vec<Diff> {
    let sent = call.content.iter().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(diff.clone()),
        _ => None,
    });
    let mut diffs: Vec<Diff> = sent.collect();
    if diffs.is_empty()
        && call.kind == Kind::Edit
        && let Some(path) = argument(call, &PATH_KEYS)
        && let Some(new) = argument(call, &["content", "new_string", "newString"])
    {
        let old = argument(call, &["old_string", "oldString"]).map(str::to_owned);
        diffs.push(Diff::new(path, new).old_text(old));
    }
    diffs
}

/// The arguments that a call has as JSON text in its content.
pub fn arguments_in_content(call: &ToolCall) -> Option<Value> {
    crate::text::parse_json(&text_in(call)).ok().filter(Value::is_object)
}

fn text_in(call: &ToolCall) -> String {
    let texts = call.content.iter().filter_map(|content| match content {
        ToolCallContent::Content(part) => text_of(&part.content),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// Applies `fields`. Agents replace a call's diff with words about it, and the diff is still wanted.
pub fn update(call: &mut ToolCall, mut fields: ToolCallUpdateFields) {
    if let Some(content) = &mut fields.content
        && !content.iter().any(is_diff)
    {
        content.extend(call.content.drain(..).filter(is_diff));
    }
    // A request for permission can have the kind of the permission, and not that of the call.
    let is_vaguer = |kind: &mut Kind| {
        *kind == Kind::Other
            || (*kind == Kind::Read && matches!(call.kind, Kind::Edit | Kind::Execute))
    };
    fields.kind.take_if(is_vaguer);
    if let (Some(Value::Object(new)), Some(Value::Object(old))) =
        (&mut fields.raw_input, &call.raw_input)
        && call.kind == Kind::Execute
        && let Some(command) = old.get("command")
    {
        new.entry("command").or_insert_with(|| command.clone());
    }
    call.update(fields);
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
    match title.unwrap_or_else(|| call.title.clone()) {
        // Gemini says nothing more of a call that it refuses by itself.
        none if none.is_empty() && call.status == ToolCallStatus::Failed => {
            (kind, "(not named)".to_owned())
        }
        title => (kind, title),
    }
}

/// `before` gives a file's whole text where it is known, because Vibe's diffs hold only what is new or replaced.
fn changes(
    workspace: &Path,
    call: &ToolCall,
    before: impl Fn(&Path) -> Option<String>,
) -> Vec<FileChange> {
    let read = |diff: &Diff| {
        let name = files::relative(workspace, &diff.path);
        let new = diff.new_text.as_str();
        // For a new file, some agents give an empty text.
        let old = diff.old_text.as_deref().filter(|old| !old.is_empty());
        match (before(&diff.path), old) {
            (whole, old) if call.kind == Kind::Delete => {
                FileChange::between(name, old.or(whole.as_deref()).or(Some("")), None)
            }
            (Some(whole), Some(old)) if whole.contains(old) => {
                FileChange::between(name, Some(&whole), Some(&whole.replace(old, new)))
            }
            (whole, old) => FileChange::between(name, old.or(whole.as_deref()), Some(new)),
        }
    };
    diffs(call).iter().map(read).collect()
}

/// The end of a call, once it has one.
pub fn finished(workspace: &Path, call: &ToolCall) -> Option<ToolEnd> {
    let raw = call.raw_output.as_ref().unwrap_or(&Value::Null);
    let exit_code = exit_code(raw);
    let status = match call.status {
        ToolCallStatus::Completed if exit_code.is_none_or(|code| code == 0) => {
            ToolStatus::Completed
        }
        ToolCallStatus::Completed | ToolCallStatus::Failed => ToolStatus::Failed,
        _ => return None,
    };
    let mut end =
        ToolEnd { id: call.tool_call_id.to_string(), status, exit_code, ..ToolEnd::default() };
    if status == ToolStatus::Completed {
        end.changes = changes(workspace, call, |_| text_before(call, raw));
    }
    if status == ToolStatus::Failed
        && let Some(denial) = vibe::denial(tool_name(call), raw).or_else(|| copilots_denial(raw))
    {
        end.status = ToolStatus::Declined;
        end.denial = Some(denial);
    }
    if end.changes.is_empty() {
        end.output = match text_in(call) {
            // Qwen's text is a report around the output.
            _ if raw["type"] == "shell_result" => string(&raw["output"]),
            none if none.is_empty() => string(&raw["message"]),
            text => text,
        };
    }
    Some(end)
}

fn exit_code(output: &Value) -> Option<i32> {
    // Kimi has it only in the text.
    if let Some(text) = output.as_str() {
        return text
            .rsplit_once("Command failed with exit code: ")?
            .1
            .trim_end_matches('.')
            .parse()
            .ok();
    }
    EXIT_CODES.iter().find_map(|place| output.pointer(place)?.as_i64()?.try_into().ok())
}

/// What a finished edit has replaced. It is empty for a file that the agent does not say is new, and sends no diff of.
fn text_before(call: &ToolCall, output: &Value) -> Option<String> {
    if let Some(text) = output["previousContent"].as_str() {
        return Some(text.to_owned());
    }
    let is_new = output["metadata"]["exists"] == false || text_in(call).starts_with("Created file");
    (!is_new && !call.content.iter().any(is_diff)).then(String::new)
}

fn copilots_denial(output: &Value) -> Option<Denial> {
    let reason = output["message"].as_str().filter(|_| output["code"] == "denied")?;
    Some(Denial::new(if reason.contains(" hook") { Denier::Hook } else { Denier::Rule }, reason))
}

/// A block as text. What is no text gets a line that names it.
pub fn text_of(block: &ContentBlock) -> Option<Cow<'_, str>> {
    Some(match block {
        ContentBlock::Text(content) => content.text.as_str().into(),
        ContentBlock::ResourceLink(link) => format!("[{}]({})", link.name, link.uri).into(),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            EmbeddedResourceResource::TextResourceContents(file) => file.text.as_str().into(),
            EmbeddedResourceResource::BlobResourceContents(file) => {
                format!("(the file {})", file.uri).into()
            }
            _ => return None,
        },
        ContentBlock::Image(image) => format!("(an image, {})", image.mime_type).into(),
        ContentBlock::Audio(audio) => format!("(a recording, {})", audio.mime_type).into(),
        _ => return None,
    })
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
