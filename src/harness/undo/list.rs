//! The checkpoints as the user sees them, and saving one by name.

use std::collections::HashSet;

use serde::Serialize;

use super::target::writable_store;
use crate::config::Config;
use crate::error::Result;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store, in_effect};
use crate::text;

#[derive(Serialize)]
pub struct ListedCheckpoint {
    pub id: String,
    at: String,
    kind: CheckpointKind,
    label: String,
    session: Option<String>,
    /// How many files it changed. `None` for a named checkpoint, and for work that has not ended.
    files: Option<usize>,
    undone: bool,
}

impl ListedCheckpoint {
    fn new(checkpoint: &Checkpoint, files: Option<usize>, undone: bool) -> Self {
        let Checkpoint { id, at, kind, label, session, .. } = checkpoint.clone();
        Self { id, at, kind, label, session, files, undone }
    }

    pub fn saved(&self) -> String {
        format!("Saved checkpoint {}. {}", self.id, self.label).trim_end().to_owned()
    }
}

pub fn table(entries: &[ListedCheckpoint]) -> String {
    let row = |entry: &ListedCheckpoint| {
        let (kind, files) = match (entry.kind, entry.files) {
            (CheckpointKind::Named, _) => ("named", String::new()),
            (_, None) => ("turn", "unfinished".to_owned()),
            (CheckpointKind::Undo, Some(files)) => ("undo", text::count(files, "file")),
            (CheckpointKind::Redo, Some(files)) => ("redo", text::count(files, "file")),
            (_, Some(files)) => ("turn", text::count(files, "file")),
        };
        let files = if entry.undone { format!("{files}, undone") } else { files };
        [
            entry.id.clone(),
            text::local_time(&entry.at),
            kind.to_owned(),
            files,
            short(&entry.label).to_owned(),
        ]
    };
    if entries.is_empty() {
        return "There is no checkpoint in this folder yet.".to_owned();
    }
    text::table(&entries.iter().map(row).collect::<Vec<_>>())
}

pub(super) fn short(label: &str) -> &str {
    &label[..label.floor_char_boundary(60)]
}

/// Saves the workspace as it is now.
pub async fn save(config: &Config, label: &str) -> Result<ListedCheckpoint> {
    let store = writable_store(config)?;
    let checkpoint = Checkpoint::new(CheckpointKind::Named, label, None, store.snapshot().await?);
    store.save(&checkpoint).map(|()| ListedCheckpoint::new(&checkpoint, None, false))
}

/// Newest first, without the turns that changed no file.
pub fn list(config: &Config, limit: usize) -> Result<Vec<ListedCheckpoint>> {
    let store = Store::new(config);
    let history = store.history()?;
    let not_undone: HashSet<&str> =
        in_effect(&history).map(|checkpoint| checkpoint.id.as_str()).collect();
    let entry = |checkpoint: &Checkpoint| {
        let files = checkpoint
            .after
            .and_then(|after| store.changes(checkpoint.before, after).ok())
            .map(|changes| changes.len());
        let is_listed = matches!(
            (checkpoint.kind, files),
            (CheckpointKind::Named | CheckpointKind::Turn, None) | (_, Some(1..))
        );
        is_listed.then(|| {
            ListedCheckpoint::new(checkpoint, files, !not_undone.contains(checkpoint.id.as_str()))
        })
    };
    Ok(history.iter().rev().filter_map(entry).take(limit).collect())
}
