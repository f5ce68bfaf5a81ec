//! `/discard`.

use super::jobs::open_job_ids;
use super::{DuringTurn, SlashCommand, parse_args};
use crate::error::Result;
use crate::harness::jobs;
use crate::repl::Shell;
use crate::repl::args::JobArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "discard",
    aliases: &[],
    arguments: "ID",
    about: "Stop a job, and delete its work",
    complete: open_job_ids,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(discard(shell, typed)),
};

async fn discard(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let JobArgs { id } = parse_args("discard", typed)?;
    let discarded = jobs::discard(shell.session.config(), &id, shell.console).await?;
    shell.console.out.print(&discarded.to_string())
}
