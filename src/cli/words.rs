//! Tells commands, flags and prompts apart before clap parses them, so that a typo never starts a turn.

use std::ffi::OsString;

use clap::Command;

use super::other_tools;
use crate::error::{Code, Error, Result};
use crate::{repl, text};

pub const AS_A_PROMPT: &str =
    "to send the words as a prompt, use `codexa exec WORDS` or `codexa -- WORDS`";

/// `words` starts with the program's name. Returns them as clap should see them.
pub fn arrange(definition: &mut Command, mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    refuse_other_tools(definition, &words)?;
    if let Some(at) = first_positional(definition, &words) {
        interpret_first(definition, &mut words, at)?;
    }
    if words
        .iter()
        .filter_map(|word| word.to_str())
        .any(|word| looks_like_a_sentence(definition, word))
    {
        definition.build();
        words = positionals_last(definition, words);
    }
    Ok(words)
}

/// Finds the line's first words, and the flags that its command lacks, and looks them up in `other_tools`.
fn refuse_other_tools(definition: &Command, line: &[OsString]) -> Result<()> {
    let mut command = definition;
    let mut words = Vec::new();
    let mut unknown_flags = Vec::new();
    let mut rest = line.iter().skip(1).peekable();
    while let Some(word) = rest.next() {
        let word = word.to_str().unwrap_or_default();
        if word == "--" {
            // No row has this word, so what follows it stays a prompt.
            words.push(word);
            break;
        }
        if !word.starts_with('-') || word == "-" || looks_like_a_sentence(definition, word) {
            // After a flag that we do not know, a word may be its value.
            if unknown_flags.is_empty() {
                command = command.find_subcommand(word).unwrap_or(command);
                words.push(word);
            }
            continue;
        }
        let flag = word.split_once('=').map_or(word, |(flag, _)| flag);
        let is_global = flag_named(definition, flag).is_some_and(clap::Arg::is_global_set);
        let owner = if is_global { definition } else { command };
        if flag_named(owner, flag).is_none() {
            unknown_flags.push(flag);
        } else if takes_next(owner, word, rest.peek().copied()) {
            rest.next();
        }
    }
    match other_tools::refusal(&words, &unknown_flags) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// Whether words that did not parse could have been meant as a prompt.
pub fn may_be_prose(words: &[OsString]) -> bool {
    words.len() > 2 && words[1..3].iter().all(|word| !word.as_encoded_bytes().starts_with(b"-"))
}

fn flag_named<'a>(command: &'a Command, word: &str) -> Option<&'a clap::Arg> {
    command.get_arguments().find(|arg| match word.strip_prefix("--") {
        Some(long) => arg.get_long_and_visible_aliases().is_some_and(|names| names.contains(&long)),
        None => arg.get_short().is_some_and(|short| word == format!("-{short}")),
    })
}

fn takes_value(command: &Command, word: &str) -> bool {
    flag_named(command, word).is_some_and(|arg| arg.get_action().takes_values())
}

/// A flag whose value is optional does not take another flag for it.
fn takes_next(command: &Command, word: &str, next: Option<&OsString>) -> bool {
    let is_optional = flag_named(command, word)
        .and_then(clap::Arg::get_num_args)
        .is_some_and(|count| count.min_values() == 0);
    let is_flag_next = next.is_some_and(|next| next.as_encoded_bytes().starts_with(b"-"));
    takes_value(command, word) && !(is_optional && is_flag_next)
}

/// It starts with a dash, and is not `--flag=a value`, `-cKEY=a value` or `-C/a path`.
fn looks_like_a_sentence(definition: &Command, word: &str) -> bool {
    let Some(rest) = word.strip_prefix('-') else { return false };
    // Some languages put no spaces between words.
    if rest.starts_with(|letter: char| !letter.is_ascii()) {
        return true;
    }
    let Some((first, _)) = word.split_once(char::is_whitespace) else { return false };
    let flag = match first.split_once('=') {
        Some((long, _)) if long.starts_with("--") => long,
        _ if first.contains(['=', '/']) => &first[..2],
        _ => return true,
    };
    !takes_value_anywhere(definition, flag)
}

fn takes_value_anywhere(command: &Command, flag: &str) -> bool {
    takes_value(command, flag)
        || command.get_subcommands().any(|child| takes_value_anywhere(child, flag))
}

/// The place of the first word that is no flag or flag's value, unless `--` comes before it.
fn first_positional(definition: &Command, words: &[OsString]) -> Option<usize> {
    let mut at = 1;
    loop {
        let word = words.get(at)?.to_str()?;
        if word == "--" {
            return None;
        }
        if !word.starts_with('-') || word == HEADLESS || looks_like_a_sentence(definition, word) {
            return Some(at);
        }
        at += if takes_next(definition, word, words.get(at + 1)) { 2 } else { 1 };
    }
}

/// The original Codexa's other name for `exec`.
const HEADLESS: &str = "--headless-benchmark";

/// Moves a command's name ahead of the flags before it, so that flags mean the same on either side.
fn interpret_first(definition: &Command, words: &mut Vec<OsString>, at: usize) -> Result<()> {
    let word = words[at].to_string_lossy().into_owned();
    let is_flag = |word: &&OsString| word.as_encoded_bytes().starts_with(b"-");
    let following = words[at + 1..].iter().take_while(|word| !is_flag(word)).count();
    let name = if word == HEADLESS { "exec" } else { &word };
    if definition.find_subcommand(name).is_some() {
        words[at] = name.into();
        words[1..=at].rotate_right(1);
        return Ok(());
    }
    let refuse = |hint: &str| {
        let message = format!("there is no command `codexa {}`", text::escape(&word));
        Err(Error::usage(Code::UnknownCommand, message).hint(format!("{hint}, {AS_A_PROMPT}")))
    };
    match name {
        "help" if following == 0 || definition.find_subcommand(&words[at + 1]).is_some() => {
            let command = words.drain(at..=at + following).skip(1).collect::<Vec<_>>();
            words.truncate(1);
            words.extend(command);
            words.push("--help".into());
        }
        "version" if following == 0 => words[at] = "--version".into(),
        "help" | "version" => {
            let message = format!("`codexa {name}` does not take these words");
            return Err(Error::usage(Code::Usage, message).hint(AS_A_PROMPT));
        }
        _ => {
            if let Some(meant) = misspelt(definition, name, following) {
                return refuse(&format!("did you mean `codexa {meant}`? If not"));
            }
            if following == 0 && repl::commands::find(name).is_some() {
                return refuse(&format!("start `codexa` and type /{name}. Or"));
            }
        }
    }
    Ok(())
}

/// At the start of a sentence only one slip counts, since many verbs lie two from a command, as `rename` from `resume`.
fn misspelt<'a>(definition: &'a Command, word: &str, following: usize) -> Option<&'a str> {
    if word.contains(char::is_whitespace) {
        return None;
    }
    let listed = definition.get_subcommands().filter(|command| !command.is_hide_set());
    let names = listed.map(Command::get_name).chain(["help", "version"]);
    let word = word.to_lowercase();
    let meant = text::nearest(&word, names)?;
    (following == 0 || strsim::osa_distance(&word, meant) <= 1).then_some(meant)
}

/// Puts the positional words behind `--`, and joins each flag to its value, so that no sentence is read as a flag.
fn positionals_last(definition: &Command, words: Vec<OsString>) -> Vec<OsString> {
    let mut command = definition;
    let mut words = words.into_iter();
    let mut front: Vec<OsString> = words.next().into_iter().collect();
    let mut positionals = Vec::new();
    while let Some(mut word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        if text == "--" {
            positionals.extend(words.by_ref());
        } else if takes_next(command, &text, words.as_slice().first()) {
            if let Some(value) = words.next() {
                word.push("=");
                word.push(value);
            }
            front.push(word);
        } else if text.starts_with('-') && text != "-" && !looks_like_a_sentence(definition, &text)
        {
            front.push(word);
        } else if positionals.is_empty()
            && let Some(child) = command.find_subcommand(&text)
        {
            command = child;
            front.push(word);
        } else {
            positionals.push(word);
        }
    }
    front.push("--".into());
    front.extend(positionals);
    front
}
