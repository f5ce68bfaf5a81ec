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
    /// How many turns it rewound.
    #[serde(skip)]
    turns: usize,
}

impl ListedCheckpoint {
    fn new(checkpoint: &Checkpoint, files: Option<usize>, undone: bool) -> Self {
        let Checkpoint { id, at, kind, label, session, .. } = checkpoint.clone();
        Self { id, at, kind, label, session, files, undone, turns: checkpoint.turns.len() }
    }

    pub fn saved(&self) -> String {
        format!("Saved checkpoint {}. {}", self.id, self.label).trim_end().to_owned()
    }
}

pub fn table(entries: &[ListedCheckpoint]) -> String {
    let row = |entry: &ListedCheckpoint| {
        let (kind, files) = match (entry.kind, entry.files) {
            (CheckpointKind::Named, _) => ("named", String::new()),
            (CheckpointKind::Unsaved, _) => ("turn", "not saved".to_owned()),
            (CheckpointKind::Background, None) => ("background", "running".to_owned()),
            (CheckpointKind::Background, Some(files)) => ("background", text::count(files, "file")),
            (CheckpointKind::Undo, _) if entry.turns > 0 => {
                ("rewind", text::count(entry.turns, "turn"))
            }
            (_, None) => ("turn", "unfinished".to_owned()),
            (CheckpointKind::Undo, Some(files)) => ("undo", text::count(files, "file")),
            (CheckpointKind::Redo, Some(files)) => ("redo", text::count(files, "file")),
            (_, Some(files)) => ("turn", text::count(files, "file")),
        };
        let files = if entry.undone { format!("{files}, undone") } else { files };
        [entry.id.clone(), text::local_time(&entry.at), kind.to_owned(), files, short(&entry.label)]
    };
    if entries.is_empty() {
        return "There is no checkpoint in this folder yet.".to_owned();
    }
    text::table(&entries.iter().map(row).collect::<Vec<_>>())
}

pub fn short(label: &str) -> String {
    let start = &label[..label.floor_char_boundary(60)];
    if start == label { label.to_owned() } else { format!("{start}...") }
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
        let effects =
            checkpoint.after.and_then(|after| store.effects(checkpoint.before, after).ok());
        let is_listed = match &effects {
            Some(effects) => !effects.is_empty() || !checkpoint.turns.is_empty(),
            None => checkpoint.kind == CheckpointKind::Named || checkpoint.kind.is_work(),
        };
        let files = effects.map(|effects| effects.changes.len());
        is_listed.then(|| {
            ListedCheckpoint::new(checkpoint, files, !not_undone.contains(checkpoint.id.as_str()))
        })
    };
    Ok(history.iter().rev().filter_map(entry).take(limit).collect())
}
