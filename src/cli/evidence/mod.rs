//! Verified runs, their ledger, and undo.

mod detach;
mod follow;
mod rules;
mod run;
mod status;
mod undo;

use super::Context;
use crate::config::Config;
use crate::error::Result;
use crate::harness::undo::Direction;
use crate::store::sessions::Sessions;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Hand a task to an agent, and repair it until your checks pass
    Run(run::RunArgs),
    /// Go on with a run, on the same agent thread
    Resume(run::ResumeArgs),
    /// Run a session's checks again, with no agent
    Verify(run::VerifyArgs),
    /// List this folder's runs and conversations, newest first
    Runs(status::RunsArgs),
    /// Show a run's outcome and evidence
    Status(status::StatusArgs),
    /// Print a run's log, one event a line
    Events(follow::EventsArgs),
    /// Watch a run until it ends; Ctrl-C leaves it running
    Attach(Stored),
    /// Stop a run from another terminal
    Cancel(follow::CancelArgs),
    /// Save the working tree, to compare with or go back to
    Checkpoint(undo::CheckpointArgs),
    /// List the checkpoints, newest first
    Checkpoints(undo::ListArgs),
    /// Show what the last turn or run changed
    Diff(undo::DiffArgs),
    /// Take back what the last turn or run changed
    Undo(undo::UndoArgs),
    /// Take back the last undo
    Redo(undo::Consent),
}

impl Command {
    /// Returns the exit code.
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        match self {
            Self::Run(args) => return args.run(cx).await,
            Self::Resume(args) => return args.run(cx).await,
            Self::Verify(args) => return args.run(cx).await,
            Self::Attach(stored) => return follow::attach(&stored, cx).await,
            Self::Runs(args) => args.run(cx),
            Self::Status(args) => args.run(cx).await,
            Self::Events(args) => args.run(cx).await,
            Self::Cancel(args) => args.run(cx).await,
            Self::Checkpoint(args) => args.run(cx).await,
            Self::Checkpoints(args) => args.run(cx),
            Self::Diff(args) => args.run(cx).await,
            Self::Undo(args) => {
                args.consent.restore(Direction::Undo, args.checkpoint.as_deref(), cx).await
            }
            Self::Redo(consent) => consent.restore(Direction::Redo, None, cx).await,
        }
        .map(|()| 0)
    }
}

#[derive(clap::Args)]
pub struct Stored {
    /// Any unique start of its id [default: the newest in this folder]
    id: Option<String>,
}

impl Stored {
    fn find(&self, config: &Config) -> Result<(Sessions, String)> {
        let sessions = Sessions::new(&config.paths);
        sessions.find(self.id.as_deref()).map(|id| (sessions, id))
    }
}
