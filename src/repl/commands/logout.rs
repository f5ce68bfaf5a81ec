//! `/logout`.

use super::SlashCommand;
use super::login::offer;
use super::provider::provider_names;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "logout",
    aliases: &[],
    arguments: "[PROVIDER]",
    about: "Run the agent's own sign-out",
    complete: provider_names,
    run: |shell, name| Box::pin(offer(shell, name, |driver| driver.logout)),
};
