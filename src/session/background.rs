//! The checkpoint for what a turn's commands write after the turn has ended.

use std::time::{Duration, Instant};

use tokio::task::JoinHandle;

use crate::agent::RunningCommands;
use crate::error::Result;
use crate::process;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store};

/// A job that ends this soon counts as part of its turn. The user has time to edit beside a longer one.
const BRIEF: Duration = Duration::from_secs(60);
const CLOSING_TIME: Duration = Duration::from_secs(5);

/// Ends the checkpoint when the commands end.
pub struct BackgroundCheckpoint(JoinHandle<Result<()>>);

impl BackgroundCheckpoint {
    /// `store` has not been used, so it keeps nothing from being pruned while this waits.
    pub fn begin(store: Store, checkpoint: Checkpoint, commands: RunningCommands) -> Result<Self> {
        store.save(&checkpoint)?;
        Ok(Self(tokio::spawn(async move {
            let began = Instant::now();
            let was_brief = commands.all_end().await && began.elapsed() < BRIEF;
            let kind = if was_brief { CheckpointKind::Sequel } else { checkpoint.kind };
            let after = store.snapshot_after(&[checkpoint.before]).await?;
            // A later checkpoint, such as an undo's, has ended this one already.
            if store.history()?.last().is_some_and(|last| last.id == checkpoint.id) {
                let mut ended = checkpoint.ending_at(after);
                ended.kind = kind;
                store.save(&ended)?;
            }
            Ok(())
        })))
    }

    /// For when the next checkpoint begins, which ends this one.
    pub fn cancel(self) {
        self.0.abort();
    }

    /// For when the agent has been ended. A checkpoint that cannot be closed stays open, and undo asks about it.
    pub async fn finish(self) {
        let _ = process::timeout(CLOSING_TIME, self.0).await;
    }
}
