//! `/checkpoints`.

use super::{SlashCommand, Typed, nothing, parse_args};
use crate::error::Result;
use crate::harness::undo;
use crate::repl::Shell;
use crate::repl::args::ListArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "checkpoints",
    aliases: &[],
    arguments: "[--limit N]",
    about: "List the checkpoints",
    complete: nothing,
    run: |shell, typed| Box::pin(async move { checkpoints(shell, typed) }),
};

const COMPLETED: usize = 20;

fn checkpoints(shell: &mut Shell, typed: &str) -> Result<()> {
    let args: ListArgs = parse_args("checkpoints", typed)?;
    shell.console.out.print(&undo::table(&undo::list(shell.session.config(), args.limit)?))
}

pub(super) fn checkpoint_ids(typed: &Typed) -> Vec<String> {
    undo::list(typed.config, COMPLETED).into_iter().flatten().map(|entry| entry.id).collect()
}
