//! `/attach`.

use super::jobs::open_job_ids;
use super::{DuringTurn, SlashCommand, parse_args};
use crate::error::Result;
use crate::repl::args::JobArgs;
use crate::repl::{self, Shell};
use crate::store::sessions::Sessions;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "attach",
    aliases: &[],
    arguments: "ID",
    about: "Watch a job or a run until it ends, and answer its questions; Esc leaves it running",
    complete: open_job_ids,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(attach(shell, typed)),
};

async fn attach(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let JobArgs { id } = parse_args("attach", typed)?;
    let sessions = Sessions::new(&shell.session.config().paths);
    let id = sessions.find(Some(&id))?;
    let outcome = repl::attach(shell.console, &sessions, &id).await?;
    shell.note_exit_code(outcome.exit_code());
    Ok(())
}
