//! `codexa completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, CommandFactory, ValueHint};
use clap_complete::Shell;
use serde_json::json;

use crate::cli::Cli;
use crate::cli::context::Context;
use crate::config::{Plugin, keys};
use crate::error::Result;

pub fn run(shell: Shell, cx: &mut Context) -> Result<u8> {
    let script = script(shell);
    cx.console.out.report(&json!({"shell": shell.to_string(), "script": script}), &script)?;
    Ok(0)
}

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "codexa", &mut script);
    let script = String::from_utf8_lossy(&script);
    // Fish's script gives up when a flag's value has yet to be typed, which is when it is to be completed.
    script.replace("2>/dev/null\n    or return\n", "2>/dev/null\n    or return 0\n")
}

/// It leaves out the shell's PROMPT, which zsh would take every word for, commands too.
fn definition() -> Command {
    let mut whole = Cli::command();
    whole.build();
    let flags = whole.get_arguments().filter(|argument| !argument.is_positional());
    let listed = whole.get_subcommands().filter(|command| !command.is_hide_set());
    let without_prompt = Command::new("codexa")
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_flag(true)
        .disable_version_flag(true)
        .disable_help_subcommand(true)
        .args(flags.cloned())
        .subcommands(listed.cloned());
    with_suggestions(without_prompt)
}

fn with_suggestions(command: Command) -> Command {
    command.mut_args(suggesting).mut_subcommands(with_suggestions)
}

/// The parser takes other words too, such as a name from `[[agents]]`.
fn suggesting(argument: Arg) -> Arg {
    let words = |words: Vec<&'static str>| PossibleValuesParser::new(words);
    match argument.get_long() {
        Some("provider" | "fallback" | "race" | "escalate" | "review-with") => {
            argument.value_parser(words(Plugin::BUILT_IN.map(Plugin::name).into()))
        }
        Some("reasoning") => argument.value_parser(words(keys::LEVELS.into())),
        Some("cd" | "add-dir") => argument.value_hint(ValueHint::DirPath),
        Some("model" | "profile" | "config" | "timeout" | "resume" | "instructions") => {
            argument.value_hint(ValueHint::Other)
        }
        _ => argument,
    }
}
