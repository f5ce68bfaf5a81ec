//! `/exit`.

use super::{SlashCommand, nothing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "exit",
    aliases: &["quit"],
    arguments: "",
    about: "Leave; the conversation is saved",
    complete: nothing,
    run: |shell, _| {
        shell.leaving = true;
        Box::pin(async { Ok(()) })
    },
};
