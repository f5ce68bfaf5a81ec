//! `/fork`.

use super::{DuringTurn, SlashCommand, misuse, nothing};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "fork",
    aliases: &[],
    arguments: "",
    about: "Go on in a copy of the conversation; /resume brings the original back",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(async { fork(shell, typed) }),
};

fn fork(shell: &mut Shell, typed: &str) -> Result<()> {
    if !typed.is_empty() {
        return Err(misuse("fork", typed));
    }
    let original = shell.session.id().to_owned();
    let copy = shell.session.fork()?;
    let plan = shell.plan.take();
    shell.replace_session(copy);
    shell.plan = plan;
    let copy = shell.session.id();
    shell.console.out.print(&format!(
        "Forked into session {copy}, with the same files. /resume {original} brings the original back."
    ))
}
