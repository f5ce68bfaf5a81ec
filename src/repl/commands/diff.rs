//! `/diff`.

use super::undo::checkpoint_or_path;
use super::{SlashCommand, parse_args};
use crate::error::Result;
use crate::harness::undo::{self, Diff};
use crate::repl::Shell;
use crate::repl::args::DiffArgs;
use crate::session::frontend::interruptible;
use crate::store::checkpoint::Store;
use crate::term::Console;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "diff",
    aliases: &[],
    arguments: "[CHECKPOINT | --all] [--only PATH] [--skip PATH] [--stat]",
    about: "Show what the last turn changed, or with --all the whole session",
    complete: checkpoint_or_path,
    run: |shell, name| Box::pin(diff(shell, name)),
};

async fn diff(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: DiffArgs = parse_args("diff", typed)?;
    let config = shell.session.config();
    let target = args.target().in_session(shell.session.id());
    let diff =
        interruptible(shell.console, undo::diff(config, &target, args.paths.filter(config)?))
            .await??;
    if diff.summary.file_count == 0 {
        return shell.console.out.print("There is no change to show.");
    }
    show_diff(shell.console, &diff, &args).await
}

/// A terminal gets a patch to read, and a pipe or file gets one that applies.
pub async fn show_diff(console: &mut Console, diff: &Diff, args: &DiffArgs) -> Result<()> {
    if args.stat {
        return console.out.print(&diff.stat());
    }
    let is_empty = if console.out.prints_to_terminal() {
        let patch = interruptible(console, diff.patch(Store::patch)).await??;
        if !patch.is_empty() {
            console.out.print_diff(&patch)?;
        }
        patch.is_empty()
    } else {
        let patch = diff.patch(Store::exact_patch).await?;
        console.out.print_bytes(&patch)?;
        patch.is_empty()
    };
    // As when only a folder or a mode has changed.
    if is_empty {
        console.out.note(diff.stat().trim_start());
    }
    if let Some(omission) = diff.omission() {
        console.out.note(&omission);
    }
    Ok(())
}
