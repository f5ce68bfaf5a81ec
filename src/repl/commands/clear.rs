//! `/clear`.

use super::{DuringTurn, SlashCommand, nothing};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "clear",
    aliases: &["new"],
    arguments: "",
    about: "Start a new session; /resume brings the old one back",
    complete: nothing,
    during_turn: DuringTurn::Interrupts,
    run: |shell, _| Box::pin(async { clear(shell) }),
};

fn clear(shell: &mut Shell) -> Result<()> {
    let old = shell
        .session
        .recorder()
        .folder()
        .map(|_| format!(" /resume {} brings the last one back.", shell.session.id()));
    shell.replace_session(shell.session.successor());
    shell.console.out.print(&format!("New session.{}", old.unwrap_or_default()))
}
