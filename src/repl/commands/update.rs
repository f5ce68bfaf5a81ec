//! `/update`.

use super::{DuringTurn, SlashCommand, misuse};
use crate::error::Result;
use crate::repl::Shell;
use crate::session::frontend::interruptible;
use crate::update;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "update",
    aliases: &[],
    arguments: "[check | status]",
    about: "Look for a newer Codexa",
    complete: |typed| typed.first(&["check", "status"]),
    during_turn: DuringTurn::Waits,
    run: |shell, argument| Box::pin(look_for_update(shell, argument)),
};

async fn look_for_update(shell: &mut Shell<'_>, argument: &str) -> Result<()> {
    let status = match argument {
        "" | "check" => {
            interruptible(shell.console, update::check(shell.session.config())).await??
        }
        "status" => update::last_result(shell.session.config())?,
        _ => return Err(misuse("update", argument)),
    };
    shell.console.out.print(&status.to_string())
}
