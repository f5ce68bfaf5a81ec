//! The model's tools: one table, from which the request, the text form and the dispatch all come.

mod arguments;
mod edit;
mod read;
mod shell;

use std::path::PathBuf;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use self::arguments::Arguments;
pub use self::read::names_in;
use super::decode::Call;
use crate::agent::{Outlet, Setup, consent};
use crate::error::Error;
use crate::event::{Approval, Event, ToolEnd, ToolKind, ToolStatus};
use crate::policy::{Policy, resolve_links};
use crate::text;

/// A failure is a sentence for the model.
type ToolOutcome = Result<ToolEnd, String>;

pub struct Tool {
    pub name: &'static str,
    kind: ToolKind,
    about: &'static str,
    /// Names and JSON types. The first is the call's title.
    parameters: &'static [(&'static str, &'static str)],
    /// How many of them must be given.
    required: usize,
    run: for<'a> fn(&'a ToolContext<'a>, Arguments<'a>) -> BoxFuture<'a, ToolOutcome>,
}

pub static ALL: [Tool; 6] = [
    Tool {
        name: "list_files",
        kind: ToolKind::Read,
        about: "Lists a folder, to a depth of 1 unless you ask for more.",
        parameters: &[("path", "string"), ("depth", "integer")],
        required: 0,
        run: |context, arguments| Box::pin(read::list_files(context, arguments)),
    },
    Tool {
        name: "read_file",
        kind: ToolKind::Read,
        about: "Reads a text file.",
        parameters: &[("path", "string"), ("start_line", "integer"), ("line_count", "integer")],
        required: 1,
        run: |context, arguments| Box::pin(read::read_file(context, arguments)),
    },
    Tool {
        name: "search",
        kind: ToolKind::Search,
        about: "Finds the lines that match a regular expression, in a folder or file.",
        parameters: &[("pattern", "string"), ("path", "string")],
        required: 1,
        run: |context, arguments| Box::pin(read::search(context, arguments)),
    },
    Tool {
        name: "write_file",
        kind: ToolKind::Edit,
        about: "Creates a file, or replaces all of it.",
        parameters: &[("path", "string"), ("content", "string")],
        required: 2,
        run: |context, arguments| Box::pin(edit::write_file(context, arguments)),
    },
    Tool {
        name: "edit_file",
        kind: ToolKind::Edit,
        about: "Replaces old_text, which must occur exactly once unless replace_all is true.",
        parameters: &[
            ("path", "string"),
            ("old_text", "string"),
            ("new_text", "string"),
            ("replace_all", "boolean"),
        ],
        required: 3,
        run: |context, arguments| Box::pin(edit::edit_file(context, arguments)),
    },
    Tool {
        name: "run_shell",
        kind: ToolKind::Command,
        about: "Runs a shell command with no input. If the sandbox stops it, set outside_sandbox and give a reason; the user is asked.",
        parameters: &[
            ("command", "string"),
            ("timeout_seconds", "integer"),
            ("outside_sandbox", "boolean"),
            ("reason", "string"),
        ],
        required: 1,
        run: |context, arguments| Box::pin(shell::run_shell(context, arguments)),
    },
];

fn offered(policy: &Policy) -> impl Iterator<Item = &'static Tool> {
    ALL.iter().filter(|tool| policy.may_write() || tool.kind != ToolKind::Edit)
}

pub fn as_json(policy: &Policy) -> Value {
    let describe = |tool: &Tool| {
        let properties: Value =
            tool.parameters.iter().map(|(name, kind)| (*name, json!({"type": kind}))).collect();
        let required: Value =
            tool.parameters[..tool.required].iter().map(|(name, _)| *name).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        json!({"type": "function", "function": {"name": tool.name, "description": tool.about, "parameters": parameters}})
    };
    offered(policy).map(describe).collect()
}

pub fn as_text(policy: &Policy) -> String {
    let describe = |tool: &Tool| {
        let mark = |index| if index < tool.required { "" } else { "?" };
        let names: Vec<String> = tool
            .parameters
            .iter()
            .enumerate()
            .map(|(index, (name, _))| format!("{name}{}", mark(index)))
            .collect();
        format!("- {}({}): {}", tool.name, names.join(", "), tool.about)
    };
    offered(policy).map(describe).collect::<Vec<_>>().join("\n")
}

pub struct ToolContext<'a> {
    pub setup: &'a Setup,
    pub out: &'a Outlet,
    /// Of the call, in events.
    pub id: String,
    /// The most that the model is told of a result, in bytes.
    pub room: usize,
}

impl ToolContext<'_> {
    /// Where `typed` really is, if file tools may go there.
    fn locate(&self, typed: &str) -> Result<PathBuf, String> {
        let policy = &self.setup.policy;
        let workspace = self.setup.workspace();
        let path = self.setup.config.paths.expand(typed, workspace);
        resolve_links(&path)
            .filter(|real| policy.yolo || policy.covers(workspace, real))
            .ok_or_else(|| format!("{typed} is outside the workspace and its writable roots."))
    }

    /// The session reports the request and its answer. Under `suggest`, no answer lets it run.
    async fn is_allowed(&self, approval: Approval) -> bool {
        self.out.approve(approval).await.allows() && self.setup.policy.may_write()
    }
}

fn done(output: String) -> ToolOutcome {
    Ok(ToolEnd { output, ..ToolEnd::default() })
}

fn names_denied_path(setup: &Setup, arguments: Arguments) -> bool {
    arguments.text("path").is_ok_and(|typed| setup.denies_reading(typed.as_ref()))
}

fn declined() -> ToolEnd {
    let output =
        "This was not allowed, so nothing was done. Do not try another way around it.".to_owned();
    ToolEnd { status: ToolStatus::Declined, output, ..ToolEnd::default() }
}

fn explain(error: Error) -> String {
    error.message
}

/// Runs and reports one call, and returns what the model is told.
pub async fn call(context: &ToolContext<'_>, call: &Call) -> String {
    let tool = ALL.iter().find(|tool| tool.name == call.name);
    let ready = tool.zip(call.arguments.as_ref().map(Arguments));
    let (kind, title) = match ready {
        Some((tool, arguments)) => {
            let absent = if tool.required == 0 { "." } else { tool.name };
            (tool.kind, arguments.text(tool.parameters[0].0).unwrap_or(absent))
        }
        None => (ToolKind::Other, call.name.as_str()),
    };
    let id = context.id.clone();
    context
        .out
        .emit(Event::ToolStarted { id: id.clone(), kind, title: title.to_owned(), parent: None })
        .await;
    let outcome = match ready {
        Some((_, arguments)) if names_denied_path(context.setup, arguments) => Ok(ToolEnd {
            denial: Some(consent::denied_read()),
            ..declined()
        }),
        Some((tool, arguments)) => (tool.run)(context, arguments).await,
        None if call.arguments.is_none() => {
            Err("The arguments were cut off or are not a JSON object, so nothing was run. Send the call again, shorter if it was long.".to_owned())
        }
        None => {
            let names: Vec<&str> = offered(&context.setup.policy).map(|tool| tool.name).collect();
            Err(format!("There is no tool named {}. The tools are {}.", call.name, names.join(", ")))
        }
    };
    let end = outcome.unwrap_or_else(|problem| ToolEnd {
        status: ToolStatus::Failed,
        output: format!("Error: {problem}"),
        ..ToolEnd::default()
    });
    let mut told = text::abridge(&end.output, context.room + read::NOTE_BYTES);
    if let Some(code) = end.exit_code {
        told = format!("Exit code {code}\n{told}");
    }
    context.out.emit(Event::ToolFinished(ToolEnd { id, ..end })).await;
    told
}
