//! The command line: parsing, dispatch, and the one place where an error becomes an exit code.

mod commands;
mod context;
mod detach;
mod flags;
#[cfg(test)]
mod generated;
mod help;
mod other_tools;
mod place;
mod shell;
mod story_args;
mod timing;
mod words;

use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::commands::Subcommand;
use self::context::Context;
use self::flags::GlobalArgs;
use crate::error::{Code, Error, Result};
use crate::harness::integration;
use crate::paths::{self, Paths};
use crate::store::workspaces;
use crate::term::{self, Console, ConsoleOptions};

/// One shell for Codex, Claude Code, other coding agents and local models
#[derive(Parser)]
#[command(
    name = "codexa",
    bin_name = "codexa",
    version,
    propagate_version = true,
    disable_version_flag = true
)]
#[command(
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    disable_help_subcommand = true
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Subcommand>,
    #[command(flatten)]
    shell: shell::ShellArgs,
    #[command(flatten)]
    global: GlobalArgs,
}

/// Returns the exit code.
pub async fn run(launched: Instant) -> u8 {
    term::signals::install();
    let typed: Vec<_> = std::env::args_os().collect();
    let json = typed.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let Cli { command, shell, global } = match parse(typed) {
        Ok(cli) => cli,
        Err(refusal) => {
            let mut console = Console::new(ConsoleOptions { json, ..ConsoleOptions::default() });
            return exit_code(refusal.answer(&mut console).map(|()| 0), &mut console);
        }
    };
    let options = ConsoleOptions {
        plain: global.plain,
        color: global.color,
        json: global.json,
        quiet: global.quiet,
    };
    let cx = &mut Context {
        console: Console::new(options),
        global,
        launched,
        place: None,
        used_folder: None,
    };
    let result = match command {
        Some(command) => command.run(cx).await,
        None => shell.run(cx).await,
    };
    if let Some((paths, workspace)) = &cx.used_folder {
        workspaces::remember(paths, workspace);
    }
    exit_code(
        result.map_err(|error| explain_sandbox(point_elsewhere(error, cx), cx)),
        &mut cx.console,
    )
}

/// What was not found may be stored for a folder nearby.
fn point_elsewhere(error: Error, cx: &Context) -> Error {
    use Code::{NoSessions, UnknownCheckpoint, UnknownMemory, UnknownSession, UnknownSkill};
    let hint = match (&cx.used_folder, error.code) {
        (
            Some((paths, workspace)),
            NoSessions | UnknownSession | UnknownCheckpoint | UnknownMemory | UnknownSkill,
        ) => workspaces::elsewhere(paths, workspace),
        _ => None,
    };
    Error { hint: hint.or(error.hint), ..error }
}

fn exit_code(result: Result<u8>, console: &mut Console) -> u8 {
    result.unwrap_or_else(|error| {
        console.error(&error);
        error.exit_code()
    })
}

/// A command line that runs no command.
enum NotRun {
    Version,
    Help(String),
    Refused(Error),
}

impl NotRun {
    fn answer(self, console: &mut Console) -> Result<()> {
        let version = env!("CARGO_PKG_VERSION");
        match self {
            Self::Version => console
                .out
                .report(&serde_json::json!({"version": version}), format!("codexa {version}")),
            Self::Help(text) => console.out.print(&text),
            Self::Refused(error) => Err(error),
        }
    }
}

fn parse(typed: Vec<std::ffi::OsString>) -> std::result::Result<Cli, NotRun> {
    let mut definition = Cli::command();
    let words = words::arrange(&mut definition, typed).map_err(NotRun::Refused)?;
    let matches = definition.try_get_matches_from_mut(&words);
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).map_err(|problem| {
        let text = problem.render().to_string();
        if problem.kind() == clap::error::ErrorKind::DisplayVersion {
            return NotRun::Version;
        }
        if !problem.use_stderr() {
            let is_of_a_command =
                words.get(1).is_some_and(|word| definition.find_subcommand(word).is_some());
            return NotRun::Help(if is_of_a_command { text } else { help::page(Cli::command()) });
        }
        let message = text.trim_start_matches("error: ").split("\n\nFor more information").next();
        let message = message.unwrap_or_default().trim_end().replace("\n\n", "\n");
        let mut hint = "add --help to see what is accepted".to_owned();
        if words::may_be_prose(&words) {
            hint = format!("{hint}; {}", words::AS_A_PROMPT);
        }
        NotRun::Refused(Error::usage(Code::Usage, message).hint(hint))
    })
}

/// Adds a hint that names what to allow, if a sandbox around Codexa caused the error.
fn explain_sandbox(error: Error, cx: &Context) -> Error {
    match paths::existing_folder(cx.folder(), "--cd").and_then(|found| Paths::new(&found)) {
        Ok(paths) => integration::explain_sandbox(error, &paths),
        Err(_) => error,
    }
}
