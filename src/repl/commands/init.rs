//! `/init`.

use super::{DuringTurn, SlashCommand, nothing};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::session::{Request, TypedCommand};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "init",
    aliases: &[],
    arguments: "[NOTES]",
    about: "Have the agent write this project's AGENTS.md",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, notes| Box::pin(init(shell, notes)),
};

const WRITE: &str = "Study this project, and write a file AGENTS.md in the current folder.";
const IMPROVE: &str = "Study this project, and improve the file AGENTS.md in the current folder. \
                       Keep all of it that is still true.";
const CONTENT: &str = "Coding agents read that file before every task. Give the commands that build, test and lint, \
                       the layout, and the conventions that the code alone does not show. State only what you have \
                       checked, and keep it under a page. They also get CLAUDE.md and .claude/rules, so do not repeat \
                       those. Change no other file.";

async fn init(shell: &mut Shell<'_>, notes: &str) -> Result<()> {
    if !shell.session.route().setup().policy.may_write() {
        return Err(Error::usage(Code::ReadOnly, "AGENTS.md cannot be written in suggest mode")
            .hint("change /mode or the read-only sandbox"));
    }
    let file = shell.session.config().workspace.join("AGENTS.md");
    let before = std::fs::read(&file).ok();
    let task = if before.is_some() { IMPROVE } else { WRITE };
    let prompt = format!("{task} {CONTENT}\n\n{notes}").trim_end().to_owned();
    let typed = format!("/init {notes}").trim_end().to_owned();
    let command = Some(TypedCommand { typed, native: None });
    shell.send(Request { command, ..Request::new(prompt) }).await;
    if std::fs::read(&file).ok() == before {
        return shell.console.out.print("The agent did not write AGENTS.md.");
    }
    // An agent reads its instructions as it starts.
    shell.session.end_agent();
    shell.console.out.print("AGENTS.md goes to every agent from the next prompt.")
}
