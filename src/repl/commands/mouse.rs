//! `/mouse`.

use super::{SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "mouse",
    aliases: &[],
    arguments: "",
    about: "Explain why there is no mouse mode",
    complete: nothing,
    run: |shell, _| {
        Box::pin(async {
            shell.console.out.print("Codexa never captures the mouse, so your terminal keeps both the wheel and selection.")
        })
    },
};
