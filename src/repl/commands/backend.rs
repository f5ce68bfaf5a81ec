//! `/backend`.

use super::{DuringTurn, SlashCommand};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "backend",
    aliases: &["backends"],
    arguments: "[NAME]",
    about: "Show how Codex is run",
    complete: |typed| typed.first(&["codex-subprocess"]),
    during_turn: DuringTurn::Waits,
    run: |shell, name| Box::pin(async move { backend(shell, name) }),
};

fn backend(shell: &mut Shell, name: &str) -> Result<()> {
    if !["", "codex-subprocess"].contains(&name.to_lowercase().as_str()) {
        let hint = "the only backend is codex-subprocess; \
                    /provider local talks to an OpenAI-compatible server directly";
        return Err(Error::usage(Code::Usage, format!("there is no backend {name}")).hint(hint));
    }
    shell.console.out.print(
        "backend: codex-subprocess, one warm `codex app-server`. \
         It is the only one; /providers lists the other providers.",
    )
}
