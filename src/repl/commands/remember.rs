//! `/remember`.

use super::{DuringTurn, SlashCommand, misuse, nothing};
use crate::error::{Code, Error, Result};
use crate::harness::memory;
use crate::repl::Shell;
use crate::store::memory::Note;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "remember",
    aliases: &[],
    arguments: "TEXT",
    about: "Save a fact about this folder, for the agent to get when it is relevant",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, text| Box::pin(async move { remember(shell, text) }),
};

fn remember(shell: &mut Shell, text: &str) -> Result<()> {
    if text.is_empty() {
        return Err(misuse("remember", text));
    }
    let config = shell.session.config();
    if config.invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "nothing is saved under --ephemeral")
            .hint("start Codexa without --ephemeral, or type `!codexa memory add TEXT`"));
    }
    let entry = memory::remember(&config.paths, Note::new(text, None, &[], None)?)?;
    shell.console.out.print(&format!("Remembered as {entry}"))
}
