//! Slash commands, each in a file of its name. Parsing, completion, `/help` and the reference page come from its `COMMAND`.

mod add_dir;
mod apply;
mod attach;
mod auth;
mod backend;
mod bg;
mod bisect;
mod checkpoint;
mod checkpoints;
mod clear;
mod commit;
mod compact;
mod config;
mod context;
mod copy;
mod diagnose;
mod diff;
mod discard;
mod discuss;
mod edit;
mod exit;
mod export;
mod fork;
mod help;
mod init;
mod jobs;
mod login;
mod logout;
mod mcp;
mod memory;
mod mode;
mod model;
mod mouse;
mod output;
mod permissions;
mod plan;
mod provider;
mod race;
mod reasoning;
mod redo;
mod remember;
mod rename;
mod resume;
mod retry;
mod review;
mod rewind;
mod route;
mod run;
mod runtime;
mod save;
mod setting;
mod status;
mod steer;
mod theme;
mod undo;
mod update;
mod usage;
mod verbose;
mod verify;
mod workspace;

use futures_util::future::LocalBoxFuture;

pub use self::diff::diff_printout;
pub use self::help::hidden_by;
pub use self::login::sign_in;
pub use self::mode::next_mode;
pub use self::permissions::offer_to_allow;
pub use self::plan::{plan_prompt, recall_plan};
pub use self::rewind::pick_turns;
pub use self::verify::{TurnChecks, rules_for_turn};
use super::{Shell, View};
use crate::config::{Config, Provider};
use crate::error::{Code, Error, Result};
use crate::term::{Printer, Printout, Showing};

/// Clears a choice, so that the config files or the agent decide again.
const INHERIT: &str = "inherit";

pub struct SlashCommand {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub arguments: &'static str,
    pub about: &'static str,
    /// Returns every candidate for the word at the cursor; the caller keeps those that match.
    pub complete: fn(&Typed) -> Vec<String>,
    pub during_turn: DuringTurn,
    /// Takes the text after the name, trimmed, and prints at least one line. The shell shows an `Err`.
    pub run: for<'a> fn(&'a mut Shell<'_>, &'a str) -> LocalBoxFuture<'a, Result<()>>,
}

/// What a command does when it is typed while a turn has the session.
pub enum DuringTurn {
    Waits,
    Steers,
    /// It stops the turn, and runs next.
    Interrupts,
    /// It takes the text after the name, as `run` does.
    Shows(fn(View, String) -> Showing),
}

fn at_once(print: impl FnOnce(&mut Printer) -> Result<()> + 'static) -> Showing {
    Box::pin(std::future::ready(Ok(Box::new(print) as Printout)))
}

pub const GROUPS: &[(&str, &[SlashCommand])] = &[
    (
        "Conversation",
        &[
            help::COMMAND,
            exit::COMMAND,
            clear::COMMAND,
            resume::COMMAND,
            rename::COMMAND,
            rewind::COMMAND,
            retry::COMMAND,
            fork::COMMAND,
            steer::COMMAND,
            edit::COMMAND,
            compact::COMMAND,
            output::COMMAND,
            discuss::COMMAND,
        ],
    ),
    (
        "Agents",
        &[
            provider::COMMAND,
            route::COMMAND,
            model::COMMAND,
            reasoning::COMMAND,
            usage::COMMAND,
            backend::COMMAND,
            auth::COMMAND,
            login::COMMAND,
            logout::COMMAND,
        ],
    ),
    ("Permissions", &[mode::COMMAND, permissions::COMMAND, add_dir::COMMAND, runtime::COMMAND]),
    (
        "Checks and undo",
        &[
            verify::COMMAND,
            run::COMMAND,
            race::COMMAND,
            diff::COMMAND,
            undo::COMMAND,
            redo::COMMAND,
            checkpoint::COMMAND,
            checkpoints::COMMAND,
            bisect::COMMAND,
        ],
    ),
    ("Jobs", &[bg::COMMAND, jobs::COMMAND, attach::COMMAND, apply::COMMAND, discard::COMMAND]),
    ("Plans, reviews and commits", &[plan::COMMAND, review::COMMAND, commit::COMMAND]),
    (
        "Instructions and tools",
        &[context::COMMAND, init::COMMAND, mcp::COMMAND, memory::COMMAND, remember::COMMAND],
    ),
    ("Copying", &[copy::COMMAND, save::COMMAND, export::COMMAND]),
    ("Appearance", &[theme::COMMAND, setting::COMMAND, verbose::COMMAND, mouse::COMMAND]),
    (
        "Set-up",
        &[status::COMMAND, config::COMMAND, workspace::COMMAND, diagnose::COMMAND, update::COMMAND],
    ),
];

pub fn all() -> impl Iterator<Item = &'static SlashCommand> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

pub fn find(name: &str) -> Option<&'static SlashCommand> {
    all().find(|command| command.names().any(|known| known == name))
}

pub fn is_ours(name: &str) -> bool {
    find(name).is_some()
}

impl SlashCommand {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    pub fn usage(&self) -> String {
        let names: Vec<String> = self.names().map(|name| format!("/{name}")).collect();
        format!("{} {}", names.join(", "), self.arguments).trim_end().to_owned()
    }
}

/// The error for arguments that the command `name` does not take.
pub fn misuse(name: &str, arguments: &str) -> Error {
    let usage = find(name).map(SlashCommand::usage).unwrap_or_default();
    let message = if arguments.is_empty() {
        format!("/{name} needs an argument")
    } else {
        format!("/{name} does not take {arguments:?}")
    };
    Error::usage(Code::Usage, message).hint(format!("usage: {usage}"))
}

/// Parses `typed` as the command line parses the arguments of the command of the same name.
pub fn parse_args<T: clap::Args>(name: &'static str, typed: &str) -> Result<T> {
    // A label may hold `#`, `\` or a lone apostrophe, so only text in quotes is read as a shell would.
    let quoted = if typed.contains(['"', '\'']) { shlex::split(typed) } else { None };
    let words = quoted.unwrap_or_else(|| typed.split_whitespace().map(str::to_owned).collect());
    let definition = T::augment_args(clap::Command::new(name).no_binary_name(true));
    let parsed =
        definition.try_get_matches_from(words).and_then(|matches| T::from_arg_matches(&matches));
    parsed.map_err(|_| misuse(name, typed))
}

/// The first word, and the rest.
pub fn split(arguments: &str) -> (&str, &str) {
    arguments
        .split_once(char::is_whitespace)
        .map_or((arguments, ""), |(first, rest)| (first, rest.trim()))
}

/// A completer for a command whose arguments have no fixed words.
pub fn nothing(_: &Typed) -> Vec<String> {
    Vec::new()
}

/// What a command's completer may look at.
pub struct Typed<'a> {
    pub config: &'a Config,
    pub provider: &'a Provider,
    /// The finished arguments before the cursor.
    pub before: &'a [&'a str],
    pub word: &'a str,
}

impl Typed<'_> {
    /// `words`, if the cursor is at the first argument.
    pub fn first(&self, words: &[&str]) -> Vec<String> {
        if !self.before.is_empty() {
            return Vec::new();
        }
        words.iter().map(|word| (*word).to_owned()).collect()
    }

    pub fn paths(&self) -> Vec<String> {
        super::find_files::in_folder(self.config, self.word)
    }
}

/// A path as typed after a command: perhaps quoted, perhaps from `~`, and otherwise relative to the workspace.
pub fn path_argument(config: &Config, typed: &str) -> std::path::PathBuf {
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
    config.paths.expand(unquoted.unwrap_or(typed), &config.workspace)
}
