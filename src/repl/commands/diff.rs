//! `/diff`.

use std::sync::Arc;

use super::undo::checkpoint_or_path;
use super::{DuringTurn, SlashCommand, parse_args};
use crate::config::Config;
use crate::error::Result;
use crate::harness::undo::{self, Diff};
use crate::repl::Shell;
use crate::repl::args::DiffArgs;
use crate::session::frontend::interruptible;
use crate::store::checkpoint::Store;
use crate::term::{self, Printer, Printout, Showing};
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "diff",
    aliases: &[],
    arguments: "[CHECKPOINT | JOB | --all] [--only PATH] [--skip PATH] [--stat]",
    about: "Show what the last turn changed, or with --all the whole session",
    complete: checkpoint_or_path,
    during_turn: DuringTurn::Shows(|view, typed| {
        diff_showing(view.setup.config, view.session_id, typed)
    }),
    run: |shell, name| Box::pin(diff(shell, name)),
};

async fn diff(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let config = Arc::clone(shell.session.config());
    let showing = diff_showing(config, shell.session.id().to_owned(), typed.to_owned());
    let print = interruptible(shell.console, showing).await??;
    print(&mut shell.console.out)
}

/// During a turn, it shows what that turn has changed so far.
fn diff_showing(config: Arc<Config>, session: String, typed: String) -> Showing {
    Box::pin(async move {
        let args: DiffArgs = parse_args("diff", &typed)?;
        let target = args.target().in_session(&session);
        let diff = undo::diff(&config, &target, args.paths.filter(&config)?).await?;
        if diff.summary.file_count == 0 {
            return Ok(
                Box::new(|out: &mut Printer| out.print("There is no change to show.")) as Printout
            );
        }
        diff_printout(diff, &args).await
    })
}

/// A terminal gets a patch to read, and a pipe or file gets one that applies.
pub async fn diff_printout(diff: Diff, args: &DiffArgs) -> Result<Printout> {
    if args.stat {
        return Ok(Box::new(move |out| out.print(&diff.stat())));
    }
    let patch = if term::stdout_is_terminal() {
        diff.patch(Store::patch).await?.into_bytes()
    } else {
        diff.patch(Store::exact_patch).await?
    };
    Ok(Box::new(move |out| {
        if patch.is_empty() {
            // As when only a folder or a mode has changed.
            out.note(diff.stat().trim_start());
        } else if out.prints_to_terminal() {
            out.print_diff(&text::decode(&patch))?;
        } else {
            out.print_bytes(&patch)?;
        }
        if let Some(omission) = diff.omission() {
            out.note(&omission);
        }
        Ok(())
    }))
}
