//! `/mouse`.

use super::{DuringTurn, SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "mouse",
    aliases: &[],
    arguments: "",
    about: "Explain why there is no mouse mode",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, _| {
        Box::pin(async {
            let why = "Codexa never captures the mouse, so scrolling and selection work as usual.";
            shell.console.out.print(why)
        })
    },
};
