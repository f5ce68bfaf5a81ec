//! What a checkpoint changed.

use serde::Serialize;

use super::target::{Target, writable_store};
use crate::config::Config;
use crate::error::Result;
use crate::event::tree::ChangeSummary;
use crate::store::checkpoint::CheckpointKind;

#[derive(Default, Serialize)]
pub struct Diff {
    pub checkpoint: Option<String>,
    pub changes: ChangeSummary,
    pub patch: String,
}

impl Diff {
    /// A line for each file, and their sum.
    pub fn stat(&self) -> String {
        format!("{}\n{}", self.changes.listing(usize::MAX), self.changes)
    }
}

/// What a turn changed, or all that has changed since a named checkpoint.
pub async fn diff(config: &Config, target: &Target) -> Result<Diff> {
    let store = writable_store(config)?;
    let Some((checkpoint, after)) =
        target.find(CheckpointKind::Turn, &store, &store.history()?).await?
    else {
        return Ok(Diff::default());
    };
    store
        .in_background(move |store| {
            let changes = store.changes(checkpoint.before, after)?;
            Ok(Diff {
                checkpoint: Some(checkpoint.id),
                changes: store.summary(&changes)?,
                patch: store.patch(&changes)?,
            })
        })
        .await
}
