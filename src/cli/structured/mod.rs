//! Plans, reviews and stories.

mod plan;
mod review;
mod stories;

pub use self::stories::StoryArgs;
use super::{Context, TurnArgs};
use crate::error::Result;
use crate::event::{Event, SessionKind};
use crate::session::{Report, Session, Sieve};
use crate::term::Console;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Plan a task without changing anything, as Markdown, JSON or stories
    Plan(plan::PlanArgs),
    /// Review the uncommitted changes, a branch, or a diff on stdin
    Review(review::ReviewArgs),
}

impl Command {
    /// Returns the exit code.
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        match self {
            Self::Plan(args) => args.run(cx).await,
            Self::Review(args) => args.run(cx).await,
        }
    }
}

/// A new session whose warnings go to stderr, under `--json` too.
fn open(cx: &mut Context, turn: &TurnArgs) -> Result<Session> {
    let session = Session::new(cx.turn_config(turn)?, SessionKind::Chat)?;
    for notice in session.opening_notices() {
        if let Event::Notice { text, .. } = notice {
            cx.console.warn(&text);
        }
    }
    Ok(session)
}

/// Under `--json` these commands print one value, so the only event shown is an error.
fn progress(console: &mut Console) -> Sieve<'_, impl FnMut(&Event) -> bool> {
    let json = console.json();
    Sieve::new(console, move |event| !json || matches!(event, Event::Error(_)))
}

/// Logs the result, ends the agent, and returns the exit code.
async fn close(mut session: Session, report: &Report, console: &mut Console) -> Result<u8> {
    let finished = session.finish(report.outcome, &report.text, &mut progress(console));
    session.close().await;
    if report.error.is_none() {
        finished?;
    }
    Ok(report.exit_code())
}
