//! `codexa cancel`.

use std::time::Duration;

use serde_json::json;

use crate::cli::context::Context;
use crate::cli::flags::Stored;
use crate::error::{Code, Error, Outcome, Result};
use crate::repl::follow::POLL;
use crate::text;

/// How many of the newest sessions `cancel` looks through for one that is running.
const SEARCHED: usize = 100;
const MAX_WAIT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct CancelArgs {
    #[command(flatten)]
    stored: Stored,
    /// A reason to record in the log
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    reason: String,
}

pub async fn run(args: CancelArgs, cx: &mut Context) -> Result<u8> {
    let (_, sessions, mut id) = args.stored.find(cx)?;
    if args.stored.id.is_none() {
        let mut recent = sessions.list(None, SEARCHED).into_iter();
        id = recent.find(|one| one.outcome == Outcome::Running).map_or(id, |running| running.id);
    }
    let mut outcome = sessions.summary(&id)?.outcome;
    let was_running = outcome == Outcome::Running;
    if was_running {
        sessions.request_cancel(&id, &args.reason)?;
        let asked = std::time::Instant::now();
        while outcome == Outcome::Running && asked.elapsed() < MAX_WAIT {
            tokio::time::sleep(POLL).await;
            outcome = sessions.summary(&id)?.outcome;
        }
    }
    if outcome == Outcome::Running {
        let message = format!(
            "{id} has been asked to stop, and is still running after {}",
            text::duration(MAX_WAIT)
        );
        return Err(Error::failed(Code::StillRunning, message)
            .hint("if its process is suspended, it stops once it is continued"));
    }
    // A request that came too late must not stop a shell's next turn.
    sessions.take_cancel_request(&id);
    let message = if was_running && outcome == Outcome::Cancelled {
        format!("{id} is cancelled")
    } else {
        format!("{id} had already ended as {outcome}")
    };
    cx.console.out.report(&json!({"id": id, "outcome": outcome}), message)?;
    Ok(0)
}
