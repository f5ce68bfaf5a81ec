//! `/commit`.

use clap::Args;

use super::{SlashCommand, help, parse_args};
use crate::error::{Outcome, Result};
use crate::harness::commit::{self, Committed};
use crate::repl::Shell;
use crate::repl::args::ConfirmArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "commit",
    aliases: &[],
    arguments: "[--yes] [NOTES]",
    about: "Commit this session's changes, with a message by the agent",
    complete: |typed| typed.first(&["--yes"]),
    run: |shell, typed| Box::pin(commit(shell, typed)),
};

#[derive(Args)]
struct CommitArgs {
    #[command(flatten)]
    confirm: ConfirmArgs,
    notes: Vec<String>,
}

async fn commit(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: CommitArgs = parse_args("commit", typed)?;
    for line in help::hidden_by("commit", &shell.catalog().list(&[], "", super::is_ours)) {
        shell.console.out.note(&format!("This is Codexa's /commit. {line}"));
    }
    let Some(changes) = commit::session_changes(&shell.session, shell.console).await? else {
        return shell.console.out.print(&Committed::Nothing.to_string());
    };
    let notes = args.notes.join(" ");
    let mut committed = None;
    shell
        .work(async |work, ui| {
            committed = Some(changes.commit(work, &notes, args.confirm.choice(), ui).await?);
            Ok(Outcome::Complete)
        })
        .await;
    match committed {
        Some(committed) => shell.console.out.print(&committed.to_string()),
        None => Ok(()),
    }
}
