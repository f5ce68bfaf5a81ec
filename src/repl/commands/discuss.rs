//! `/discuss`.

use super::{DuringTurn, SlashCommand, nothing};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::term::Console;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "discuss",
    aliases: &[],
    arguments: "",
    about: "Go on in the agent's own interface, and come back",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, _| Box::pin(discuss(shell)),
};

async fn discuss(shell: &mut Shell<'_>) -> Result<()> {
    if !shell.console.is_interactive() {
        return Err(Error::usage(Code::NoTerminal, "an agent's own interface needs a terminal")
            .hint("leave /discuss out of a script"));
    }
    let ended = shell.session.discuss(None, shell.console, Console::run_foreground).await;
    shell.session.warm_early();
    shell.console.out.print(&format!("Back in Codexa (exit {}).", ended?))
}
