//! `/redo`.

use super::undo::restore;
use super::{DuringTurn, SlashCommand, nothing, parse_args};
use crate::error::Result;
use crate::repl::Shell;
use crate::repl::args::RedoArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "redo",
    aliases: &[],
    arguments: "[--skip PATH] [--yes]",
    about: "Reverse the last undo or rewind",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(redo(shell, typed)),
};

async fn redo(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: RedoArgs = parse_args("redo", typed)?;
    let paths = args.skip.filter(shell.session.config())?;
    restore(shell, args.confirm.choice(), async |restorer| restorer.redo(paths).await)
        .await
        .map(drop)
}
