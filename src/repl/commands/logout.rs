//! `/logout`.

use super::login::offer;
use super::provider::provider_names;
use super::{DuringTurn, SlashCommand};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "logout",
    aliases: &[],
    arguments: "[PROVIDER]",
    about: "Run the agent's own sign-out",
    complete: provider_names,
    during_turn: DuringTurn::Waits,
    run: |shell, name| Box::pin(offer(shell, name, |driver| driver.logout)),
};
