//! Which checkpoint a name means.

use std::collections::BTreeSet;

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::store::checkpoint::{Checkpoint, CheckpointKind, ObjectId, Store, in_effect};

/// Which checkpoint is meant.
#[derive(Default)]
pub struct Target {
    /// A label, or a prefix of a checkpoint's or session's id. `None` means the latest.
    name: Option<String>,
    /// The shell's session, whose own turns come first.
    pub(super) session: Option<String>,
}

impl Target {
    pub fn named(words: &[String]) -> Self {
        Self { name: (!words.is_empty()).then(|| words.join(" ")), session: None }
    }

    #[must_use]
    pub fn in_session(self, id: &str) -> Self {
        Self { session: Some(id.to_owned()), ..self }
    }

    /// Returns the checkpoint and the tree that it ends at, which is the working tree if it is still open.
    /// With no name, it finds the latest checkpoint of this `kind`.
    pub(super) async fn find(
        &self,
        kind: CheckpointKind,
        store: &Store,
        history: &[Checkpoint],
    ) -> Result<Option<(Checkpoint, ObjectId)>> {
        let latest = || {
            in_effect(history).filter(move |checkpoint| {
                checkpoint.kind == kind
                    && (kind == CheckpointKind::Turn || checkpoint.after.is_some())
            })
        };
        let Some(name) = self.name.as_deref() else {
            let is_own = |checkpoint: &&Checkpoint| {
                self.session.is_some() && checkpoint.session == self.session
            };
            let has_own = history.iter().any(|checkpoint| is_own(&checkpoint));
            return if has_own && kind == CheckpointKind::Turn {
                first_that_changed(latest().filter(is_own), store).await
            } else {
                first_that_changed(latest(), store).await
            };
        };
        let listed = || {
            history
                .iter()
                .rev()
                .filter(|checkpoint| checkpoint.kind != CheckpointKind::Kept && !name.is_empty())
        };
        let labelled = listed().find(|checkpoint| {
            checkpoint.kind == CheckpointKind::Named && checkpoint.label == name
        });
        let by_id: Vec<&Checkpoint> =
            listed().filter(|checkpoint| checkpoint.id.starts_with(name)).collect();
        let sessions: BTreeSet<&str> = listed()
            .filter_map(|checkpoint| checkpoint.session.as_deref())
            .filter(|id| id.starts_with(name))
            .collect();
        let hint = "/checkpoints or `codexa checkpoints` lists them";
        match (labelled, &by_id[..], sessions.len()) {
            (Some(found), ..) | (None, &[found], 0) => {
                Ok(Some((found.clone(), end_of(found, store).await?)))
            }
            (None, [], 1) => {
                let session = sessions.first().copied();
                let turns = latest().filter(|turn| turn.session.as_deref() == session);
                first_that_changed(turns, store).await
            }
            (None, [], 0) => {
                let message = format!("no checkpoint here has the label or id {name:?}");
                Err(Error::usage(Code::UnknownCheckpoint, message).hint(hint))
            }
            _ => {
                let message = format!("more than one id starts with {name:?}");
                Err(Error::usage(Code::AmbiguousCheckpoint, message).hint(hint))
            }
        }
    }
}

async fn end_of(checkpoint: &Checkpoint, store: &Store) -> Result<ObjectId> {
    match checkpoint.after {
        Some(after) => Ok(after),
        None => store.snapshot_after(checkpoint.before).await,
    }
}

async fn first_that_changed(
    checkpoints: impl Iterator<Item = &Checkpoint>,
    store: &Store,
) -> Result<Option<(Checkpoint, ObjectId)>> {
    for checkpoint in checkpoints {
        let after = end_of(checkpoint, store).await?;
        if !store.changes(checkpoint.before, after)?.is_empty() {
            return Ok(Some((checkpoint.clone(), after)));
        }
    }
    Ok(None)
}

pub(super) fn writable_store(config: &Config) -> Result<Store> {
    if config.invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "with --ephemeral there are no checkpoints")
            .hint("start Codexa without it"));
    }
    Ok(Store::new(config))
}
