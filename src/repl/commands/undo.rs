//! `/undo`.

use std::sync::Arc;

use super::checkpoints::checkpoint_ids;
use super::jobs::open_job_ids;
use super::{DuringTurn, SlashCommand, Typed, parse_args};
use crate::error::Result;
use crate::harness::undo::{Confirm, Restored, Restorer};
use crate::repl::Shell;
use crate::repl::args::UndoArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "undo",
    aliases: &[],
    arguments: "[CHECKPOINT] [--only PATH] [--skip PATH] [--yes]",
    about: "Undo what the last turn changed",
    complete: checkpoint_or_path,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(undo(shell, typed)),
};

pub(super) fn checkpoint_or_path(typed: &Typed) -> Vec<String> {
    match typed.before.last() {
        Some(&("--only" | "--skip")) => typed.paths(),
        _ => [open_job_ids(typed), checkpoint_ids(typed)].concat(),
    }
}

async fn undo(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: UndoArgs = parse_args("undo", typed)?;
    let paths = args.paths.filter(shell.session.config())?;
    let undo = async |restorer: Restorer| restorer.undo(args.target(), paths).await;
    restore(shell, args.confirm.choice(), undo).await.map(drop)
}

/// Returns whether it was done, which it is unless the user said no.
pub(super) async fn restore(
    shell: &mut Shell<'_>,
    confirm: Confirm,
    work: impl AsyncFnOnce(Restorer) -> Result<Restored>,
) -> Result<bool> {
    let config = Arc::clone(shell.session.config());
    let restored =
        work(Restorer::new(&config, confirm, shell.console, Some(&mut shell.session))?).await?;
    shell.console.out.print(&restored.to_string())?;
    if restored.has_changed_conversation() {
        shell.session.warm_early();
        super::recall_plan(shell)?;
    }
    Ok(restored.is_done())
}
