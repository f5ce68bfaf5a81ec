//! Answers Claude Code's `can_use_tool` requests.

use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};

use super::tools;
use crate::agent::hosted::{consent, items, string};
use crate::agent::{Outlet, Question, Setup};
use crate::event::{Approval, ApprovalKind, FileChange, ToolKind};
use crate::files;
use crate::policy::{ApprovalPolicy, resolve_links};

pub fn answer(setup: &Setup, out: &Outlet, request: &Value) -> BoxFuture<'static, Value> {
    let (name, input) = (string(&request["tool_name"]), request["input"].clone());
    if name == "AskUserQuestion" {
        return ask(out.clone(), input).boxed();
    }
    let (kind, title) = tools::describe(setup.workspace(), &name, &input);
    let path = tools::path_in(&input).filter(|_| kind == ToolKind::Edit).map(PathBuf::from);
    let (kind, subject, changes) = match (kind, &path) {
        (ToolKind::Command, _) => (ApprovalKind::Command, title, Vec::new()),
        (_, Some(path)) if is_memory(setup, path) => return async { allow(input) }.boxed(),
        (_, Some(path)) => {
            let change = proposed(&setup.workspace().join(path), title.clone(), &input);
            (ApprovalKind::Edit, title, vec![change])
        }
        _ => (ApprovalKind::Tool, format!("{name} {input}"), Vec::new()),
    };
    let approval = Approval { kind, subject, changes, reason: None };
    let refusal = json!({"behavior": "deny", "message": "The user did not allow this."});
    consent::decide(setup, out, approval, path.as_slice())
        .map(|allowed| if allowed { allow(input) } else { refusal })
        .boxed()
}

fn allow(input: Value) -> Value {
    json!({"behavior": "allow", "updatedInput": input})
}

/// Claude Code keeps notes of its own in `projects/NAME/memory`, named after the project, as freely as it keeps a transcript.
fn is_memory(setup: &Setup, path: &Path) -> bool {
    let inside = || {
        let projects = setup.config.paths.claude_home().join("projects").canonicalize().ok()?;
        let (path, folders) = (resolve_links(path)?, setup.config.project_folders());
        let name = |folder: &Path| {
            folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
        };
        Some(
            folders
                .into_iter()
                .any(|folder| path.starts_with(projects.join(name(folder)).join("memory"))),
        )
    };
    let policy = &setup.policy;
    policy.may_write() && policy.approval != ApprovalPolicy::Untrusted && inside() == Some(true)
}

/// What an edit would do to the file as it is now.
fn proposed(file: &Path, name: String, input: &Value) -> FileChange {
    let now = file.is_file().then(|| files::read_text(file).ok().flatten().unwrap_or_default());
    let Some(old) = input["old_string"].as_str() else {
        let new = input["content"].as_str().or(input["new_source"].as_str());
        let now = if input["content"].is_string() { now } else { Some(String::new()) };
        return FileChange::between(name, now.as_deref(), new.or(Some("")));
    };
    let new = string(&input["new_string"]);
    match now.filter(|text| !old.is_empty() && text.contains(old)) {
        Some(text) => {
            let times = if input["replace_all"] == true { usize::MAX } else { 1 };
            FileChange::between(name, Some(&text), Some(&text.replacen(old, &new, times)))
        }
        None => FileChange::between(name, Some(old), Some(&new)),
    }
}

async fn ask(out: Outlet, input: Value) -> Value {
    let read = |question: &Value| Question {
        text: string(&question["question"]),
        options: items(&question["options"]).map(|option| string(&option["label"])).collect(),
    };
    let mut answers = Map::new();
    for question in items(&input["questions"]).map(read).collect::<Vec<_>>() {
        let text = question.text.clone();
        let Some(answer) = out.ask(question).await else { break };
        answers.insert(text, answer.into());
    }
    let mut input = input.as_object().cloned().unwrap_or_default();
    input.insert("answers".to_owned(), answers.into());
    allow(input.into())
}
