//! Decides what an input is.

use super::commands::{self, SlashCommand};
use crate::error::{Code, Error, Result};
use crate::text;

pub enum Line<'a> {
    Blank,
    Prompt(&'a str),
    /// `shared` is `!!`: the output goes with the next prompt.
    Bang {
        command: &'a str,
        shared: bool,
    },
    Command(&'static SlashCommand, &'a str),
    /// It starts with a slash and is none of ours. If it is not the user's or the agent's either, see `unknown`.
    Other(&'a str),
}

pub fn line(input: &str) -> Result<Line<'_>> {
    let trimmed = input.trim();
    if trimmed.is_empty() {
        return Ok(Line::Blank);
    }
    // Several lines are a paste, which must run nothing.
    if input.trim_end().contains('\n') {
        return Ok(Line::Prompt(input.trim_end()));
    }
    if let Some(command) = trimmed.strip_prefix('!') {
        let shared = command.strip_prefix('!');
        return Ok(Line::Bang {
            command: shared.unwrap_or(command).trim(),
            shared: shared.is_some(),
        });
    }
    let rest = match trimmed.strip_prefix('/') {
        Some(rest) => rest,
        None if trimmed == "?" => "",
        None => return Ok(Line::Prompt(trimmed)),
    };
    let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let name = if rest.is_empty() { "help".to_owned() } else { name.to_lowercase() };
    if let Some(command) = commands::find(&name) {
        return match arguments.split_whitespace().count() {
            1 if command.arguments.is_empty() => {
                Err(commands::misuse(command.name, arguments.trim()))
            }
            2.. if command.arguments.is_empty() => Ok(Line::Prompt(trimmed)),
            _ => Ok(Line::Command(command, arguments.trim())),
        };
    }
    Ok(Line::Other(trimmed))
}

pub fn is_farewell(input: &str) -> bool {
    ["exit", "quit"].contains(&input.trim_matches(' '))
}

/// The error for an input that names no command, unless it is a path or prose. `theirs` are the names beside ours.
pub fn unknown(input: &str, theirs: &[String]) -> Option<Error> {
    let (name, arguments) = commands::split(input.strip_prefix('/')?);
    let name = name.to_lowercase();
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    if !is_word || std::path::Path::new("/").join(&name).exists() {
        return None;
    }
    let unknown = Error::usage(Code::UnknownCommand, format!("there is no command /{name}"));
    let mut names: Vec<&str> = commands::all().flat_map(SlashCommand::names).collect();
    names.extend(theirs.iter().map(String::as_str));
    let begun =
        || names.iter().copied().find(|known| arguments.is_empty() && known.starts_with(&name));
    match text::nearest(&name, names.iter().copied()).or_else(begun) {
        Some(meant) => {
            Some(unknown.hint(format!(
                "did you mean /{meant}? To send it to the agent, put a word before it"
            )))
        }
        None if arguments.is_empty() => Some(unknown.hint("/help lists the commands")),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(input: &str) -> String {
        let hint = |error: Error| error.hint.unwrap().split('?').next().unwrap().to_owned();
        match line(input) {
            Ok(Line::Other(input)) => {
                unknown(input, &["standup".to_owned()]).map_or("prompt".to_owned(), hint)
            }
            Ok(Line::Blank) => "blank".to_owned(),
            Ok(Line::Prompt(_)) => "prompt".to_owned(),
            Ok(Line::Bang { command, shared }) => format!("bang {command} {shared}"),
            Ok(Line::Command(command, arguments)) => format!("{} {arguments}", command.name),
            Err(error) => hint(error),
        }
    }

    #[test]
    fn paths_and_prose_are_prompts_and_near_misses_are_not() {
        for (input, expected) in [
            ("/api/users returns 404", "prompt"),
            ("/health is slow today", "prompt"),
            ("/main.rs", "prompt"),
            ("/new endpoint returns 404", "prompt"),
            ("/clear all", "usage: /clear, /new"),
            ("/quit\n!touch x", "prompt"),
            ("!ls\nand more", "prompt"),
            ("\n!ls", "prompt"),
            ("/QUIT", "exit "),
            (" /mode  ask ", "mode ask"),
            ("/hlep", "did you mean /help"),
            ("/mdoe suggest", "did you mean /mode"),
            ("/stnadup today", "did you mean /standup"),
            ("/xyzzy", "/help lists the commands"),
            ("!! git status", "bang git status true"),
            ("  ", "blank"),
        ] {
            assert_eq!(kind(input), expected, "{input:?}");
        }
    }
}
