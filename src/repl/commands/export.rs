//! `/export`.

use super::copy::CopyScope;
use super::{DuringTurn, SlashCommand, save};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "export",
    aliases: &[],
    arguments: "[FILE]",
    about: "Write the conversation as Markdown, by default to codexa-ID.md",
    complete: |typed| typed.paths(),
    during_turn: DuringTurn::Waits,
    run: |shell, file| Box::pin(export(shell, file)),
};

async fn export(shell: &mut Shell<'_>, file: &str) -> Result<()> {
    let usual = format!("codexa-{}.md", shell.session.id());
    save::write(shell, CopyScope::Conversation, if file.is_empty() { &usual } else { file }).await
}
