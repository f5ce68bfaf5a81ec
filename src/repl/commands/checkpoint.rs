//! `/checkpoint`.

use super::{DuringTurn, SlashCommand, nothing, parse_args};
use crate::error::Result;
use crate::harness::undo;
use crate::repl::Shell;
use crate::repl::args::CheckpointArgs;
use crate::session::frontend::interruptible;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "checkpoint",
    aliases: &[],
    arguments: "[LABEL]",
    about: "Save the working tree, to compare with or restore later",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(checkpoint(shell, typed)),
};

async fn checkpoint(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let label = parse_args::<CheckpointArgs>("checkpoint", typed)?.label();
    let checkpoint =
        interruptible(shell.console, undo::save(shell.session.config(), &label)).await??;
    shell.console.out.print(&checkpoint.saved())
}
