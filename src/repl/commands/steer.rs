//! `/steer`.

use super::{DuringTurn, SlashCommand, misuse, nothing};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "steer",
    aliases: &[],
    arguments: "TEXT",
    about: "Send more instructions to the running turn",
    complete: nothing,
    during_turn: DuringTurn::Steers,
    run: |shell, text| Box::pin(steer(shell, text)),
};

async fn steer(shell: &mut Shell<'_>, text: &str) -> Result<()> {
    if text.is_empty() {
        return Err(misuse("steer", text));
    }
    shell.console.out.print("No turn is running, so this goes as a prompt.")?;
    shell.prompt(text).await
}
