//! The model's tools: one table, from which the request, the text form and the dispatch all come.

mod arguments;
mod edit;
mod line_endings;
mod offered;
mod read;
mod servers;
mod shell;

use std::path::PathBuf;

use futures_util::future::BoxFuture;

use self::arguments::Arguments;
pub use self::offered::Offered;
pub use self::read::names_in;
pub use self::servers::Servers;
use super::decode::Call;
use crate::agent::{Briefing, Outlet, Setup, consent};
use crate::error::Error;
use crate::event::{Approval, Event, ToolEnd, ToolKind, ToolStatus};
use crate::policy::resolve_links;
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

pub struct ToolContext<'a> {
    pub setup: &'a Setup,
    pub briefing: &'a Briefing,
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

    /// The same for reading, which also reaches the skills that the model was told of.
    fn locate_to_read(&self, typed: &str) -> Result<PathBuf, String> {
        let path = self.setup.config.paths.expand(typed, self.setup.workspace());
        let is_in_a_skill = |real: &PathBuf| {
            let mut folders =
                self.briefing.skills.iter().filter_map(|(_, folder)| resolve_links(folder));
            folders.any(|folder| real.starts_with(folder))
        };
        self.locate(typed)
            .or_else(|refusal| resolve_links(&path).filter(is_in_a_skill).ok_or(refusal))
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
pub async fn call(context: &ToolContext<'_>, servers: &mut Servers, call: &Call) -> String {
    let tool = ALL.iter().find(|tool| tool.name == call.name);
    let ready = tool.zip(call.arguments.as_ref().map(Arguments));
    let of_a_server = servers.title_of(&call.name);
    let (kind, title) = match ready {
        Some((tool, arguments)) => {
            let absent = if tool.required == 0 { "." } else { tool.name };
            (tool.kind, arguments.text(tool.parameters[0].0).unwrap_or(absent))
        }
        None => (ToolKind::Other, of_a_server.as_deref().unwrap_or(&call.name)),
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
        None => match &call.arguments {
            None => {
                Err("The arguments were cut off or are not a JSON object, so nothing was run. Send the call again, shorter if it was long.".to_owned())
            }
            Some(arguments) if of_a_server.is_some() => servers.call(context, &call.name, arguments).await,
            Some(_) => {
                let names = Offered::new(&context.setup.policy, servers, usize::MAX).names().join(", ");
                Err(format!("There is no tool named {}. The tools are {names}.", call.name))
            }
        },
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
