//! `/runtime`.

use super::SlashCommand;
use super::permissions::{SETTINGS, change, complete};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "runtime",
    aliases: &[],
    arguments: "[service-tier | personality | ...] [VALUE]",
    about: "The same, with Codex's service tier and the tone of answers",
    complete: |typed| complete(typed, &SETTINGS),
    run: |shell, arguments| Box::pin(async move { change(shell, "runtime", &SETTINGS, arguments) }),
};
