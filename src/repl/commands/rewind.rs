//! `/rewind`.

use super::undo::restore;
use super::{DuringTurn, SlashCommand, nothing, parse_args};
use crate::error::Result;
use crate::harness::undo::{self, Restorer, Step};
use crate::repl::Shell;
use crate::repl::args::RewindArgs;
use crate::term::Console;
use crate::term::style::Role;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "rewind",
    aliases: &[],
    arguments: "[N] [--keep-files] [--skip PATH] [--yes]",
    about: "Take back the last N turns: their files, and the conversation",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(rewind(shell, typed)),
};

const LISTED_TURNS: usize = 20;

async fn rewind(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: RewindArgs = parse_args("rewind", typed)?;
    let steps = steps_so_far(shell)?;
    let files = args.files.choice(shell.session.config())?;
    let count = match args.count {
        Some(count) => count,
        None => match pick_turns(shell.console, &steps).await? {
            Some(count) => count,
            None => return Ok(()),
        },
    };
    let session = shell.session.id().to_owned();
    let rewind = async |restorer: Restorer| restorer.rewind(&session, &steps, count, files).await;
    restore(shell, args.confirm.choice(), rewind).await.map(drop)
}

pub(super) fn steps_so_far(shell: &Shell) -> Result<Vec<Step>> {
    match shell.session.recorder().folder() {
        Some(_) => undo::steps(shell.session.config(), shell.session.id()),
        None => Ok(Vec::new()),
    }
}

/// How many turns to take back. The newest is first, so a turn's number is that count.
pub async fn pick_turns(console: &mut Console, steps: &[Step]) -> Result<Option<usize>> {
    if steps.is_empty() {
        // The rewind says that there is none.
        return Ok(Some(1));
    }
    let option = |step: &Step| {
        let files = text::count(step.files, "file");
        let detail = format!("{}, {}, {files}", text::local_time(&step.at), step.provider);
        (step.title(), console.out.paint(Role::Muted, &detail))
    };
    let options: Vec<_> = steps.iter().rev().take(LISTED_TURNS).map(option).collect();
    Ok(console.pick("go back to before", &options).await?.map(|picked| picked + 1))
}
