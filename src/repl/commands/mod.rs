//! Slash commands. Each is one row, from which parsing, completion, `/help` and the reference page all come.

mod conversation;
mod copy;
mod evidence;
mod knowledge;
mod looks;
mod models;
mod permissions;
mod providers;
mod setup;
mod sign_in;
mod structured;

use futures_util::future::LocalBoxFuture;

pub use self::permissions::next_mode;
pub use self::sign_in::sign_in;
pub use self::structured::plan_prompt;
use super::Shell;
pub use super::complete::Typed;
use crate::error::{Code, Error, Result};

pub struct Command {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub arguments: &'static str,
    pub about: &'static str,
    /// Whatever could stand at the cursor; the caller keeps what matches.
    pub complete: fn(&Typed) -> Vec<String>,
    /// Takes the text after the name, trimmed, and prints at least one line. The shell shows an `Err`.
    pub run: for<'a> fn(&'a mut Shell<'_>, &'a str) -> LocalBoxFuture<'a, Result<()>>,
}

pub const GROUPS: &[(&str, &[Command])] = &[
    ("Conversation", conversation::COMMANDS),
    ("Agents", providers::COMMANDS),
    ("Permissions", permissions::COMMANDS),
    ("Checks and undo", evidence::COMMANDS),
    ("Plans and reviews", structured::COMMANDS),
    ("Memory", knowledge::COMMANDS),
    ("Copying", copy::COMMANDS),
    ("Looks", looks::COMMANDS),
    ("Set-up", setup::COMMANDS),
];

pub fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

pub fn find(name: &str) -> Option<&'static Command> {
    all().find(|command| command.names().any(|known| known == name))
}

impl Command {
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
    let usage = find(name).map(Command::usage).unwrap_or_default();
    let message = if arguments.is_empty() {
        format!("/{name} needs an argument")
    } else {
        format!("/{name} does not take {arguments:?}")
    };
    Error::usage(Code::Usage, message).hint(format!("usage: {usage}"))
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

impl Typed<'_> {
    /// `words`, if the cursor is at the first argument.
    pub fn first(&self, words: &[&str]) -> Vec<String> {
        words.iter().filter(|_| self.before.is_empty()).map(|word| (*word).to_owned()).collect()
    }

    pub fn paths(&self) -> Vec<String> {
        super::complete::paths(self.config, self.word)
    }
}

/// A path as typed after a command: perhaps quoted, perhaps from `~`, and otherwise relative to the workspace.
pub fn path_argument(config: &crate::config::Config, typed: &str) -> std::path::PathBuf {
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
    config.paths.expand(unquoted.unwrap_or(typed), &config.workspace)
}
