//! Answers Claude Code's `can_use_tool` requests.

use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::tools::ToolInput;
use crate::agent::inbox::PendingRequest;
use crate::agent::{Outlet, Question, Setup, consent};
use crate::event::{Approval, ApprovalKind, FileChange, ToolKind};
use crate::files;
use crate::policy::{ApprovalPolicy, resolve_links};

#[derive(Deserialize)]
pub struct ToolRequest {
    tool_name: String,
    #[serde(default)]
    input: Map<String, Value>,
}

#[derive(Deserialize)]
struct AskedQuestion {
    question: String,
    #[serde(default)]
    options: Vec<AskedOption>,
}

#[derive(Deserialize)]
struct AskedOption {
    label: String,
}

pub fn answer(setup: &Setup, out: &Outlet, request: ToolRequest) -> PendingRequest<Value> {
    let answer = if request.tool_name == "AskUserQuestion" {
        ask(out.clone(), request.input).boxed()
    } else {
        decide(setup, out, &request.tool_name, request.input.into())
    };
    PendingRequest { answer, otherwise: deny("The turn was interrupted.") }
}

fn decide(setup: &Setup, out: &Outlet, name: &str, input: Value) -> BoxFuture<'static, Value> {
    let arguments = ToolInput::read(&input);
    let (tool, subject) = arguments.describe(setup.workspace(), name);
    let mut approval =
        Approval { kind: ApprovalKind::Command, subject, changes: Vec::new(), reason: None };
    let mut paths = Vec::new();
    match (tool, arguments.path().map(PathBuf::from)) {
        (ToolKind::Command, _) => {}
        (ToolKind::Edit, Some(path)) if is_memory(setup, &path) => {
            return async { allow(input) }.boxed();
        }
        (ToolKind::Edit, Some(path)) => {
            let file = setup.workspace().join(&path);
            approval.kind = ApprovalKind::Edit;
            approval.changes.push(proposed(&file, approval.subject.clone(), &arguments));
            paths.push(path);
        }
        _ => {
            approval.kind = ApprovalKind::Tool;
            approval.subject = format!("{name} {input}");
        }
    }
    consent::decide(setup, out, approval, &paths)
        .map(|allowed| if allowed { allow(input) } else { deny("The user did not allow this.") })
        .boxed()
}

fn allow(input: Value) -> Value {
    json!({"behavior": "allow", "updatedInput": input})
}

fn deny(message: &str) -> Value {
    json!({"behavior": "deny", "message": message})
}

/// Whether `path` is among Claude Code's own notes for this project, which it writes as freely as its transcript.
fn is_memory(setup: &Setup, path: &Path) -> bool {
    if !setup.policy.may_write() || setup.policy.approval == ApprovalPolicy::Untrusted {
        return false;
    }
    let Ok(projects) = setup.config.paths.claude_home().join("projects").canonicalize() else {
        return false;
    };
    let Some(path) = resolve_links(path) else { return false };
    setup.config.project_folders().into_iter().any(|folder| {
        let name = folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        path.starts_with(projects.join(name).join("memory"))
    })
}

/// What an edit would do to the file as it is now.
fn proposed(file: &Path, name: String, edit: &ToolInput) -> FileChange {
    let now = file.is_file().then(|| files::read_text(file).ok().flatten().unwrap_or_default());
    if let Some(old) = &edit.old_string {
        let new = edit.new_string.as_deref().unwrap_or_default();
        return match now.filter(|text| !old.is_empty() && text.contains(old)) {
            Some(text) => {
                let times = if edit.replace_all { usize::MAX } else { 1 };
                FileChange::between(name, Some(&text), Some(&text.replacen(old, new, times)))
            }
            None => FileChange::between(name, Some(old), Some(new)),
        };
    }
    match &edit.content {
        Some(content) => FileChange::between(name, now.as_deref(), Some(content)),
        None => {
            let cell = edit.new_source.as_deref().unwrap_or_default();
            FileChange::between(name, Some(""), Some(cell))
        }
    }
}

async fn ask(out: Outlet, mut input: Map<String, Value>) -> Value {
    let questions = input.get("questions").unwrap_or(&Value::Null);
    let questions = match Vec::<AskedQuestion>::deserialize(questions) {
        Ok(questions) => questions,
        Err(cause) => return deny(&format!("The questions could not be shown: {cause}")),
    };
    let mut answers = Map::new();
    for AskedQuestion { question, options } in questions {
        let options = options.into_iter().map(|option| option.label).collect();
        let Some(answer) = out.ask(Question { text: question.clone(), options }).await else {
            break;
        };
        answers.insert(question, answer.into());
    }
    input.insert("answers".to_owned(), answers.into());
    allow(input.into())
}
