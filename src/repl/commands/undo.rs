//! `/undo`.

use super::checkpoints::checkpoint_ids;
use super::{SlashCommand, parse_args};
use crate::error::Result;
use crate::harness::undo::{self, Confirm, Direction, Target};
use crate::repl::Shell;
use crate::repl::args::UndoArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "undo",
    aliases: &[],
    arguments: "[CHECKPOINT] [--yes]",
    about: "Undo what the last turn changed",
    complete: checkpoint_ids,
    run: |shell, typed| Box::pin(undo(shell, typed)),
};

async fn undo(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: UndoArgs = parse_args("undo", typed)?;
    restore(shell, Direction::Undo, args.target(), args.confirm.choice()).await
}

pub(super) async fn restore(
    shell: &mut Shell<'_>,
    direction: Direction,
    target: Target,
    confirm: Confirm,
) -> Result<()> {
    let target = target.in_session(shell.session.id());
    let restored =
        undo::restore(shell.session.config(), direction, &target, confirm, shell.console).await?;
    shell.console.out.print(&restored.to_string())
}
