//! The command line: parsing, dispatch, and the one place where an error becomes an exit code.

mod args;
mod context;
mod evidence;
mod exec;
#[cfg(test)]
mod generated;
mod knowledge;
mod sessions;
mod setup;
mod shell;
mod structured;
mod timing;

use std::ffi::OsString;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::args::GlobalArgs;
pub use self::args::TurnArgs;
pub use self::context::Context;
use crate::error::{Code, Error, Result};
use crate::term::{self, Console, ConsoleOptions};

/// One shell for Codex, Claude Code, Mistral Vibe, Antigravity and local models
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
    command: Option<Command>,
    #[command(flatten)]
    shell: shell::ShellArgs,
    #[command(flatten)]
    global: GlobalArgs,
}

// Only the chosen command is built. A doc comment on an `Args` struct would replace its summary.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run one turn and exit
    Exec(exec::ExecArgs),
    #[command(flatten)]
    Evidence(evidence::Command),
    #[command(flatten)]
    Structured(structured::Command),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    /// List, read, search, export and prune this folder's conversations
    Sessions(sessions::SessionsArgs),
    #[command(flatten)]
    Setup(setup::Command),
}

/// Returns the exit code.
pub async fn run(launched: Instant) -> u8 {
    term::signals::install();
    let mut definition = Cli::command();
    let words = command_first(&definition, std::env::args_os().collect());
    let parsed = definition
        .try_get_matches_from_mut(&words)
        .and_then(|matches| Cli::from_arg_matches(&matches));
    let Cli { command, shell, global } = match parsed {
        Ok(cli) => cli,
        Err(problem) => {
            return report_usage(
                &problem,
                words.iter().take_while(|word| *word != "--").any(|word| word == "--json"),
            );
        }
    };
    drop(definition);
    let console = Console::new(ConsoleOptions {
        plain: global.plain,
        color: global.color,
        json: global.json,
    });
    let cx = &mut Context { console, global, launched };
    dispatch(command, shell, cx).await.unwrap_or_else(|error| {
        let error = knowledge::explain_sandbox(error, cx);
        cx.console.error(&error);
        error.exit_code()
    })
}

async fn dispatch(
    command: Option<Command>,
    shell: shell::ShellArgs,
    cx: &mut Context,
) -> Result<u8> {
    match command {
        None => shell.run(cx).await,
        Some(Command::Exec(args)) => args.run(cx).await,
        Some(Command::Evidence(command)) => command.run(cx).await,
        Some(Command::Structured(command)) => command.run(cx).await,
        Some(Command::Knowledge(command)) => command.run(cx).await,
        Some(Command::Sessions(args)) => args.run(cx).await,
        Some(Command::Setup(command)) => command.run(cx).await,
    }
}

/// Moves a command's name ahead of the flags before it, so that flags mean the same on either side.
fn command_first(definition: &clap::Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let takes_value = |word: &str| {
        let is_named = |arg: &&clap::Arg| match word.strip_prefix("--") {
            Some(long) => {
                arg.get_long_and_visible_aliases().is_some_and(|names| names.contains(&long))
            }
            None => arg.get_short().is_some_and(|short| word == format!("-{short}")),
        };
        definition.get_arguments().find(is_named).is_some_and(|arg| arg.get_action().takes_values())
    };
    let mut at = 1;
    while let Some(word) = words.get(at).and_then(|word| word.to_str()).filter(|word| *word != "--")
    {
        // The original Codexa's other name for `exec`.
        let word = if word == "--headless-benchmark" { "exec" } else { word };
        if !word.starts_with('-') {
            if let Some(command) = definition.find_subcommand(word) {
                words[at] = command.get_name().into();
                words[1..=at].rotate_right(1);
            }
            break;
        }
        at += if takes_value(word) { 2 } else { 1 };
    }
    words
}

fn report_usage(problem: &clap::Error, json: bool) -> u8 {
    let mut console = Console::new(ConsoleOptions { json, ..ConsoleOptions::default() });
    let text = problem.render().to_string();
    if problem.kind() == clap::error::ErrorKind::DisplayVersion {
        return console
            .report(
                &serde_json::json!({"version": env!("CARGO_PKG_VERSION")}),
                concat!("codexa ", env!("CARGO_PKG_VERSION")),
            )
            .map_or_else(|error| error.exit_code(), |()| 0);
    }
    if !problem.use_stderr() {
        return console.print(&text).map_or_else(|error| error.exit_code(), |()| 0);
    }
    let message = text
        .trim_start_matches("error: ")
        .split("\n\nFor more information")
        .next()
        .unwrap_or_default();
    let error = Error::usage(Code::Usage, message.trim_end().replace("\n\n", "\n"))
        .hint("add --help to see what is accepted");
    console.error(&error);
    error.exit_code()
}
