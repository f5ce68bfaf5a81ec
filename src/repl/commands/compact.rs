//! `/compact`.

use super::{DuringTurn, SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "compact",
    aliases: &[],
    arguments: "[WHAT TO KEEP]",
    about: "Summarise the conversation to free context",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, focus| Box::pin(shell.session.compact(focus, shell.console)),
};
