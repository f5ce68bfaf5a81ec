//! `codexa rewind`.

use super::undo::restore;
use crate::cli::context::Context;
use crate::cli::place::Needs;
use crate::error::{Code, Error, Result};
use crate::harness::undo;
use crate::repl::args::RewindArgs;
use crate::repl::commands::pick_turns;
use crate::store::jobs::Job;
use crate::store::sessions::Sessions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rewind: RewindArgs,
    /// The session's id, or any unique prefix of it [default: the newest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub async fn run(Args { rewind, session }: Args, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(session.as_deref(), Needs::Files)?;
    let config = cx.config()?;
    let sessions = Sessions::new(&config.paths);
    let session = match &session {
        Some(prefix) => sessions.find(Some(prefix))?,
        None => sessions.newest_in_workspace()?,
    };
    if let Some(job) = Job::of(&config.paths.workspace_data, &session)?.filter(Job::is_apart) {
        return Err(job.refusal());
    }
    let steps = undo::steps(&config, &session)?;
    let files = rewind.files.choice(&config)?;
    let count = match rewind.count {
        Some(count) => count,
        None if cx.console.out.json() => return Err(no_count()),
        None => match pick_turns(&mut cx.console, &steps).await? {
            Some(count) => count,
            None if cx.console.can_ask() => return Ok(0),
            None => return Err(no_count()),
        },
    };
    let confirm = rewind.confirm.choice();
    restore(&config, confirm, cx, async |restorer| {
        restorer.rewind(&session, &steps, count, files).await
    })
    .await
}

fn no_count() -> Error {
    Error::usage(Code::Usage, "there is nobody to pick a turn")
        .hint("say how many turns to take back, as in `codexa rewind 1`")
}
