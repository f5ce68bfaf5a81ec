//! `/output`.

use super::{DuringTurn, SlashCommand, at_once, misuse, nothing};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::repl::View;
use crate::store::outputs;
use crate::store::sessions::Sessions;
use crate::term::Printer;
use crate::term::style::Role;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "output",
    aliases: &[],
    arguments: "[N]",
    about: "Print all the output of the last command or check, or of the Nth from last",
    complete: nothing,
    during_turn: DuringTurn::Shows(|view, typed| {
        at_once(move |out| print_in_turn(out, &view, &typed))
    }),
    run: |shell, typed| {
        Box::pin(async move {
            print_output(&mut shell.console.out, shell.session.config(), shell.session.id(), typed)
        })
    },
};

fn print_in_turn(out: &mut Printer, view: &View, typed: &str) -> Result<()> {
    match &view.running {
        Some(running) if typed.is_empty() => {
            print(out, &format!("{}  # still running", running.command), &running.output)
        }
        _ => print_output(out, &view.setup.config, &view.session_id, typed),
    }
}

fn print_output(out: &mut Printer, config: &Config, session: &str, typed: &str) -> Result<()> {
    let back = match typed {
        "" => 1,
        _ => typed.parse().ok().filter(|n| *n > 0).ok_or_else(|| misuse("output", typed))?,
    };
    if config.invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "--ephemeral keeps no output")
            .hint("/verbose shows all of it as it comes"));
    }
    let ran = outputs::from_last(&Sessions::new(&config.paths), session, back)?;
    print(out, &ran.command, &ran.output)
}

fn print(out: &mut Printer, command: &str, output: &str) -> Result<()> {
    out.aside(Role::Command, &text::redact(&format!("$ {command}")));
    match output.trim_end() {
        "" => out.print("(no output)"),
        output => out.print(&text::redact(&text::clean(output))),
    }
}
