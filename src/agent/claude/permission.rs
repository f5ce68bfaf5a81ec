//! Answers Claude Code's `can_use_tool` requests.

use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::tools::{COMMANDS, EDITS, ToolInput, WEB};
use super::{hooks, settings};
use crate::agent::consent::{Action, Verdict};
use crate::agent::inbox::PendingRequest;
use crate::agent::question::Choice;
use crate::agent::{Choices, Outlet, Question, Setup, consent};
use crate::event::{Approval, ApprovalKind, Denial, Denier, FileChange, ToolKind};
use crate::files;
use crate::policy::{ApprovalPolicy, resolve_links};
use crate::process::sandbox::Access;

#[derive(Deserialize)]
pub struct ToolRequest {
    tool_name: String,
    #[serde(default)]
    input: Map<String, Value>,
    #[serde(default)]
    decision_reason_type: Cause,
    decision_reason: Option<String>,
    /// Set when an `ask` rule matches as well as the main cause.
    matched_ask_rule: Option<IgnoredAny>,
    /// Set when a hook asks as well as the main cause.
    hook_ask_reason: Option<String>,
    /// Set, to either value, when a safety check has a part in it.
    classifier_approvable: Option<bool>,
}

/// Why Claude Code asks.
#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Cause {
    Rule,
    Hook,
    SafetyCheck,
    SandboxOverride,
    /// No rule allows it, so it falls to the permission mode, which we chose.
    #[default]
    #[serde(other)]
    Mode,
}

impl ToolRequest {
    /// Why the user is to be asked, if our own mode is not the cause. `rule` is the `ask` rule that seems meant.
    /// `was_allowed` says that our hook has allowed the call, which leaves our mode no part in the question.
    fn their_reason(&self, rule: Option<&str>, was_allowed: bool) -> Option<String> {
        let cause = &self.decision_reason_type;
        let words = self.decision_reason.as_deref().unwrap_or("no reason given");
        let mut reasons = Vec::new();
        if *cause == Cause::SafetyCheck || self.classifier_approvable.is_some() {
            reasons.push(format!("Claude Code's safety check: {}", words.trim_end_matches('.')));
        }
        if *cause == Cause::SandboxOverride {
            reasons.push("it would leave Claude Code's own sandbox".to_owned());
        }
        let by_rule = || match rule {
            Some(rule) => format!("the ask rule {rule} matches"),
            None => "an ask rule matches".to_owned(),
        };
        if *cause == Cause::Rule || self.matched_ask_rule.is_some() {
            reasons.push(by_rule());
        }
        let hook =
            if *cause == Cause::Hook { Some(words) } else { self.hook_ask_reason.as_deref() };
        if let Some(words) = hook.filter(|words| *words != hooks::OUR_REASON) {
            reasons.push(format!("a hook asks: {words}"));
        }
        if reasons.is_empty() && was_allowed {
            reasons.push(match (rule, &self.decision_reason) {
                (None, Some(words)) => format!("Claude Code asks: {words}"),
                _ => by_rule(),
            });
        }
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }
}

#[derive(Deserialize)]
struct AskedQuestion {
    question: String,
    #[serde(default)]
    options: Vec<Choice>,
    #[serde(default, rename = "multiSelect")]
    multi_select: bool,
}

pub fn answer(
    setup: &Setup,
    out: &Outlet,
    request: ToolRequest,
    ask_rules: &[String],
) -> PendingRequest<Value> {
    let answer = if request.tool_name == "AskUserQuestion" {
        ask(out.clone(), request.input).boxed()
    } else {
        decide(setup, out, request, ask_rules)
    };
    PendingRequest { answer, otherwise: deny("The turn was interrupted.") }
}

/// What a call to the tool `name` does.
pub fn action(setup: &Setup, name: &str, input: &Value) -> Action {
    let arguments = ToolInput::read(input);
    let paths: Vec<PathBuf> = arguments.path().map(PathBuf::from).into_iter().collect();
    match name {
        _ if COMMANDS.contains(&name) => Action::Command,
        _ if EDITS.contains(&name) && paths.iter().any(|path| is_memory(setup, path)) => {
            Action::OwnNotes
        }
        _ if EDITS.contains(&name) => Action::Edit(paths),
        _ if WEB.contains(&name) => Action::Web,
        _ if name.starts_with("mcp__") => Action::ServerTool,
        "Read" => Action::Read(paths),
        _ => Action::Other,
    }
}

/// Whether it is a command that does not ask to leave Claude Code's own sandbox.
pub fn is_plain_command(name: &str, input: &Value) -> bool {
    COMMANDS.contains(&name) && input.get("dangerouslyDisableSandbox").is_none_or(|on| on == false)
}

/// Whether it edits only temporary files. Claude Code keeps a scratch folder there, and asks about any other.
pub fn is_scratch(setup: &Setup, action: &Action) -> bool {
    let Action::Edit(paths) = action else { return false };
    let is_temporary = |path: &PathBuf| {
        let Some(real) = resolve_links(path) else { return false };
        let is_writable =
            setup.sandbox_rules().is_ok_and(|rules| rules.access(&real) == Access::Write);
        let top = std::env::temp_dir().canonicalize().unwrap_or_default();
        let folder = real.strip_prefix(top).ok().and_then(|inside| inside.iter().next());
        is_writable && folder.is_some_and(|name| name.to_string_lossy().starts_with("claude-"))
    };
    setup.policy.approval != ApprovalPolicy::Untrusted
        && !paths.is_empty()
        && paths.iter().all(is_temporary)
}

fn decide(
    setup: &Setup,
    out: &Outlet,
    request: ToolRequest,
    ask_rules: &[String],
) -> BoxFuture<'static, Value> {
    let name = request.tool_name.clone();
    let input = Value::from(request.input.clone());
    let arguments = ToolInput::read(&input);
    let (tool, subject) = arguments.describe(setup.workspace(), &name);
    let action = action(setup, &name, &input);
    let rule = settings::rule_for(ask_rules, &name, &subject);
    let was_allowed =
        is_plain_command(&name, &input) && consent::judge(setup, &action) == Verdict::Free;
    let their_reason = request.their_reason(rule, was_allowed);
    let approval = match (tool, arguments.path()) {
        (ToolKind::Command, _) => Approval::new(ApprovalKind::Command, subject),
        (ToolKind::Edit, Some(path)) => Approval {
            changes: vec![proposed(&setup.workspace().join(path), subject.clone(), &arguments)],
            ..Approval::new(ApprovalKind::Edit, subject)
        },
        _ => Approval::new(ApprovalKind::Tool, format!("{name} {input}")),
    };
    let answer = |decided: Result<(), Denial>, input| match decided {
        Ok(()) => allow(input),
        Err(Denial { by: Denier::User, .. }) => deny("The user did not allow this."),
        Err(denial) => deny(&format!("This was denied {denial}.")),
    };
    consent::decide(setup, out, approval, &action, their_reason)
        .map(move |decided| answer(decided, input))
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
    for AskedQuestion { question, options, multi_select } in questions {
        let choices = if multi_select { Choices::Several } else { Choices::One };
        let Some(answer) = out.ask(Question { text: question.clone(), options, choices }).await
        else {
            break;
        };
        if !answer.is_empty() {
            answers.insert(question, answer.join(", ").into());
        }
    }
    input.insert("answers".to_owned(), answers.into());
    allow(input.into())
}
