//! The checkpoint for what a turn's commands write after the turn has ended.

use tokio::task::JoinHandle;

use crate::agent::RunningCommands;
use crate::error::Result;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store};

/// Ends the checkpoint when the commands end.
pub struct Aftermath(JoinHandle<Result<()>>);

impl Aftermath {
    /// `store` has not been used, so it keeps nothing from being pruned while this waits.
    pub fn begin(store: Store, checkpoint: Checkpoint, commands: RunningCommands) -> Result<Self> {
        store.save(&checkpoint)?;
        Ok(Self(tokio::spawn(async move {
            // Only a job with an end of its own counts as part of the turn. A server runs while the user edits.
            let kind =
                if commands.all_end().await { CheckpointKind::Sequel } else { checkpoint.kind };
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
        let _ = crate::process::timeout(std::time::Duration::from_secs(5), self.0).await;
    }
}
