//! `/auth`.

use super::{DuringTurn, SlashCommand, misuse};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "auth",
    aliases: &[],
    arguments: "[status]",
    about: "Show how the agent is signed in",
    complete: |typed| typed.first(&["status"]),
    during_turn: DuringTurn::Waits,
    run: |shell, argument| Box::pin(auth(shell, argument)),
};

async fn auth(shell: &mut Shell<'_>, argument: &str) -> Result<()> {
    if !["", "status"].contains(&argument) {
        return Err(misuse("auth", argument));
    }
    let account = shell.session.ready(shell.console).await?.account();
    shell.console.out.print(&format!("{}: {account}", shell.session.provider().name))
}
