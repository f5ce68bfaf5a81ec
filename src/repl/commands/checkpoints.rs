//! `/checkpoints`.

use super::{DuringTurn, SlashCommand, Typed, at_once, nothing, parse_args};
use crate::config::Config;
use crate::error::Result;
use crate::harness::undo;
use crate::repl::args::ListArgs;
use crate::term::Printer;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "checkpoints",
    aliases: &[],
    arguments: "[--limit N]",
    about: "List the checkpoints",
    complete: nothing,
    during_turn: DuringTurn::Shows(|view, typed| {
        at_once(move |out| print_checkpoints(out, &view.setup.config, &typed))
    }),
    run: |shell, typed| {
        Box::pin(
            async move { print_checkpoints(&mut shell.console.out, shell.session.config(), typed) },
        )
    },
};

const COMPLETED: usize = 20;

fn print_checkpoints(out: &mut Printer, config: &Config, typed: &str) -> Result<()> {
    let args: ListArgs = parse_args("checkpoints", typed)?;
    out.print(&undo::table(&undo::list(config, args.limit)?))
}

pub(super) fn checkpoint_ids(typed: &Typed) -> Vec<String> {
    undo::list(typed.config, COMPLETED).into_iter().flatten().map(|entry| entry.id).collect()
}
