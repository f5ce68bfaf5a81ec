//! `/compact`.

use super::{SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "compact",
    aliases: &[],
    arguments: "",
    about: "Summarise the conversation to free context",
    complete: nothing,
    run: |shell, _| Box::pin(shell.session.compact(shell.console)),
};
