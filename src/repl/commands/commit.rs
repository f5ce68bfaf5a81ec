//! `/commit`.

use super::{DuringTurn, SlashCommand, misuse, split};
use crate::error::{Outcome, Result};
use crate::harness::commit::{self, Committed};
use crate::harness::undo::Confirm;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "commit",
    aliases: &[],
    arguments: "[--yes] [NOTES]",
    about: "Commit this session's changes, with a message by the agent",
    complete: |typed| typed.first(&["--yes"]),
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(commit(shell, typed)),
};

async fn commit(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let (confirm, notes) = match split(typed) {
        ("--yes" | "-y", notes) => (Confirm::Skip, notes),
        (flag, _) if flag.starts_with('-') => return Err(misuse("commit", flag)),
        _ => (Confirm::Ask, typed),
    };
    let Some(changes) = commit::session_changes(&shell.session, shell.console).await? else {
        return shell.console.out.print(&Committed::Nothing.to_string());
    };
    let mut committed = None;
    shell
        .work(async |work, ui| {
            committed = Some(changes.commit(work, notes, confirm, ui).await?);
            Ok(Outcome::Complete)
        })
        .await;
    match committed {
        Some(committed) => shell.console.out.print(&committed.to_string()),
        None => Ok(()),
    }
}
