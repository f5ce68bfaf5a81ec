//! `/exit`.

use super::{DuringTurn, SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "exit",
    aliases: &["quit"],
    arguments: "",
    about: "Exit; the session is saved",
    complete: nothing,
    during_turn: DuringTurn::Interrupts,
    run: |shell, _| {
        shell.leaving = true;
        Box::pin(async { Ok(()) })
    },
};
