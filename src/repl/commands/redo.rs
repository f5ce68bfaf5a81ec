//! `/redo`.

use super::undo::restore;
use super::{SlashCommand, nothing, parse_args};
use crate::error::Result;
use crate::harness::undo::{Direction, Target};
use crate::repl::Shell;
use crate::repl::args::ConfirmArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "redo",
    aliases: &[],
    arguments: "[--yes]",
    about: "Reverse the last undo",
    complete: nothing,
    run: |shell, typed| Box::pin(redo(shell, typed)),
};

async fn redo(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: ConfirmArgs = parse_args("redo", typed)?;
    restore(shell, Direction::Redo, Target::default(), args.choice()).await
}
