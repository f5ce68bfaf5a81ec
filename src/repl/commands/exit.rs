//! `/exit`.

use super::{SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "exit",
    aliases: &["quit"],
    arguments: "",
    about: "Exit; the session is saved",
    complete: nothing,
    run: |shell, _| {
        shell.leaving = true;
        Box::pin(async { Ok(()) })
    },
};
