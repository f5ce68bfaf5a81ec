//! `/runtime`.

use super::SlashCommand;
use super::permissions::{SETTINGS, change, complete};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "runtime",
    aliases: &[],
    arguments: "[service-tier | personality | ...] [VALUE]",
    about: "Like /permissions, plus Codex's service tier and personality",
    complete: |typed| complete(typed, &SETTINGS),
    run: |shell, arguments| Box::pin(change(shell, "runtime", &SETTINGS, arguments)),
};
