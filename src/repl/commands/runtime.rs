//! `/runtime`.

use super::permissions::{SETTINGS, change, complete};
use super::{DuringTurn, SlashCommand};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "runtime",
    aliases: &[],
    arguments: "[service-tier | personality | ...] [VALUE]",
    about: "Like /permissions, plus Codex's service tier and personality",
    complete: |typed| complete(typed, &SETTINGS),
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(change(shell, "runtime", &SETTINGS, arguments)),
};
