//! `/edit`.

use super::{DuringTurn, SlashCommand, nothing};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "edit",
    aliases: &["editor"],
    arguments: "[TEXT]",
    about: "Write the prompt in $EDITOR",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, text| Box::pin(edit(shell, text)),
};

async fn edit(shell: &mut Shell<'_>, text: &str) -> Result<()> {
    if !shell.console.is_interactive() {
        return Err(Error::usage(Code::NoTerminal, "/edit needs a terminal")
            .hint("put the prompt in the script"));
    }
    let draft = if text.is_empty() { shell.console.take_draft() } else { text.to_owned() };
    let prompt =
        shell.console.edit(&draft).await.inspect_err(|_| shell.console.set_draft(draft.clone()))?;
    if prompt.trim().is_empty() {
        return shell.console.out.print("The text is empty, so nothing was sent.");
    }
    shell.console.out.tell(Role::Prompt, prompt.trim_end());
    shell.console.remember(prompt.trim_end());
    shell.prompt(prompt.trim_end()).await
}
