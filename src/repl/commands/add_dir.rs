//! `/add-dir`.

use super::permissions::{self, ROOTS, SETTINGS};
use super::{DuringTurn, SlashCommand};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "add-dir",
    aliases: &[],
    arguments: "[PATH]",
    about: "Let the agent write in another folder, for this session",
    complete: |typed| typed.paths(),
    during_turn: DuringTurn::Waits,
    run: |shell, path| Box::pin(add_dir(shell, path)),
};

async fn add_dir(shell: &mut Shell<'_>, path: &str) -> Result<()> {
    let action = if path.is_empty() { "list" } else { "add" };
    permissions::change(shell, "permissions", &SETTINGS, &format!("{ROOTS} {action} {path}")).await
}
