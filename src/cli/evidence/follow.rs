//! `codexa events`, `attach` and `cancel`: a run as another process sees it.

use std::time::Duration;

use serde_json::json;

use super::Stored;
use crate::cli::Context;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::session::{Frontend, frontend};
use crate::store::log::Record;
use crate::store::sessions::Sessions;
use crate::term::Console;
use crate::text;

const POLL: Duration = Duration::from_millis(50);
/// How many of the newest sessions `cancel` looks through for one that is running.
const SEARCHED: usize = 100;
const CANCEL_PATIENCE: Duration = Duration::from_secs(30);

/// Passes on every record, and with `waits` each new one until the work ends. Returns the outcome by then.
async fn replay(
    (sessions, id): &(Sessions, String),
    waits: bool,
    console: &mut Console,
    mut show: impl FnMut(&mut Console, Record) -> Result<()>,
) -> Result<Outcome> {
    let mut records = sessions.records(id)?;
    loop {
        // Asked first, so that nothing that was written before the end is missed.
        let outcome = sessions.summary(id)?.outcome;
        records.try_for_each(|record| show(console, record))?;
        if outcome != Outcome::Running || !waits {
            return Ok(outcome);
        }
        if frontend::interruptible(console, tokio::time::sleep(POLL)).await.is_err() {
            return Err(Error {
                message: format!("no longer watching; {id} goes on"),
                ..Error::cancelled()
            });
        }
    }
}

#[derive(clap::Args)]
pub struct EventsArgs {
    #[command(flatten)]
    stored: Stored,
    /// Wait for new events until the run ends
    #[arg(short, long)]
    follow: bool,
}

impl EventsArgs {
    pub async fn run(self, cx: &mut Context) -> Result<()> {
        let stored = self.stored.find(&cx.config()?)?;
        replay(&stored, self.follow, &mut cx.console, |console, record| console.print_json(&record))
            .await
            .map(drop)
    }
}

/// Exits as the run did.
pub async fn attach(stored: &Stored, cx: &mut Context) -> Result<u8> {
    let stored = stored.find(&cx.config()?)?;
    let outcome = replay(&stored, true, &mut cx.console, |console, Record { event, .. }| {
        if let Event::TurnStarted { prompt, .. } = &event
            && !console.json()
        {
            console.labelled(
                crate::term::style::Role::Prompt,
                "prompt",
                &crate::term::one_line(&text::redact(prompt), 200),
            );
        }
        console.show(&event)
    })
    .await?;
    if outcome == Outcome::Crashed {
        let id = stored.1;
        return Err(Error::failed(Code::Crashed, format!("{id} crashed: its process has gone"))
            .hint(format!("`codexa resume {id}` goes on with it")));
    }
    Ok(outcome.exit_code())
}

#[derive(clap::Args)]
pub struct CancelArgs {
    #[command(flatten)]
    stored: Stored,
    /// Why, for the log
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    reason: String,
}

impl CancelArgs {
    pub async fn run(self, cx: &mut Context) -> Result<()> {
        let (sessions, mut id) = self.stored.find(&cx.config()?)?;
        if self.stored.id.is_none() {
            let mut recent = sessions.list(None, SEARCHED).into_iter();
            id =
                recent.find(|one| one.outcome == Outcome::Running).map_or(id, |running| running.id);
        }
        let mut outcome = sessions.summary(&id)?.outcome;
        let was_running = outcome == Outcome::Running;
        if was_running {
            sessions.request_cancel(&id, &self.reason)?;
            let asked = std::time::Instant::now();
            while outcome == Outcome::Running && asked.elapsed() < CANCEL_PATIENCE {
                tokio::time::sleep(POLL).await;
                outcome = sessions.summary(&id)?.outcome;
            }
        }
        if outcome == Outcome::Running {
            let message = format!(
                "{id} has been asked to stop, and is still running after {}",
                text::duration(CANCEL_PATIENCE)
            );
            return Err(Error::failed(Code::StillRunning, message)
                .hint("if its process is suspended, it stops once it is continued"));
        }
        // One that came too late must not stop a shell's next turn.
        sessions.take_cancel_request(&id);
        let told = if was_running && outcome == Outcome::Cancelled {
            format!("{id} is cancelled")
        } else {
            format!("{id} had already ended as {outcome}")
        };
        cx.console.report(&json!({"id": id, "outcome": outcome}), told)
    }
}
