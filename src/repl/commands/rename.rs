//! `/rename`.

use super::{DuringTurn, SlashCommand, misuse, nothing};
use crate::error::Result;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "rename",
    aliases: &[],
    arguments: "TITLE",
    about: "Give this session a title",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(async move { rename(shell, typed) }),
};

fn rename(shell: &mut Shell, typed: &str) -> Result<()> {
    let title = super::verify::without_quotes(typed);
    if title.trim().is_empty() {
        return Err(misuse("rename", ""));
    }
    let title = shell.session.rename(&title)?;
    shell.console.out.print(&format!("This session is now called {title:?}."))
}
