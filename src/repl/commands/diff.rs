//! `/diff`.

use super::checkpoints::checkpoint_ids;
use super::{SlashCommand, parse_args};
use crate::error::Result;
use crate::harness::undo;
use crate::repl::Shell;
use crate::repl::args::DiffArgs;
use crate::session::frontend::interruptible;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "diff",
    aliases: &[],
    arguments: "[CHECKPOINT] [--stat]",
    about: "Show what the last turn changed",
    complete: checkpoint_ids,
    run: |shell, name| Box::pin(diff(shell, name)),
};

async fn diff(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: DiffArgs = parse_args("diff", typed)?;
    let target = args.target().in_session(shell.session.id());
    let diff = interruptible(shell.console, undo::diff(shell.session.config(), &target)).await??;
    if diff.changes.file_count == 0 {
        shell.console.out.print("There is no change to show.")
    } else if args.stat {
        shell.console.out.print(&diff.stat())
    } else {
        shell.console.out.print_diff(&diff.patch)
    }
}
