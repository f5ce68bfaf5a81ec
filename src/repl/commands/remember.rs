//! `/remember`.

use super::{SlashCommand, misuse, nothing};
use crate::error::{Code, Error, Result};
use crate::harness::memory;
use crate::repl::Shell;
use crate::store::memory::Note;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "remember",
    aliases: &[],
    arguments: "TEXT",
    about: "Keep a fact about this folder, for any agent whose prompt bears on it",
    complete: nothing,
    run: |shell, text| Box::pin(async move { remember(shell, text) }),
};

fn remember(shell: &mut Shell, text: &str) -> Result<()> {
    if text.is_empty() {
        return Err(misuse("remember", text));
    }
    let config = shell.session.config();
    if config.invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "nothing is saved under --ephemeral")
            .hint("`codexa memory add` stores it"));
    }
    let entry = memory::remember(&config.paths, Note::new(text, None, &[], None)?)?;
    shell.console.out.print(&format!("Remembered as {entry}"))
}
