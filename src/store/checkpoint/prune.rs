//! Forgets old checkpoints, and deletes the objects that only they held.

use std::collections::HashSet;
use std::fs;

use serde::Serialize;

use super::tree::{self, FOLDER};
use super::{Checkpoint, ObjectId, Store, capture};
use crate::error::Result;
use crate::store::log;
use crate::{files, text};

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Freed {
    pub checkpoints: usize,
    pub bytes: u64,
}

impl Store {
    /// Forgets the checkpoints from before `cutoff`, except those of a session that is still stored.
    pub async fn prune(&self, cutoff: jiff::Timestamp) -> Result<Freed> {
        self.in_background(move |store| store.prune_now(cutoff)).await
    }

    fn prune_now(&self, cutoff: jiff::Timestamp) -> Result<Freed> {
        if !self.objects.folder().is_dir() {
            return Ok(Freed::default());
        }
        let (_writing, in_use) = self.join_writers()?;
        let _no_snapshots = files::lock_folder(&self.folder)?;
        let sessions = self.folder.with_file_name("sessions");
        let (kept, forgotten): (Vec<Checkpoint>, Vec<Checkpoint>) =
            self.list()?.into_iter().partition(|checkpoint| {
                checkpoint.at.parse().is_ok_and(|at: jiff::Timestamp| at >= cutoff)
                    || checkpoint
                        .session
                        .as_ref()
                        .is_some_and(|id| sessions.join(id).join(log::FILE).is_file())
            });
        let lines: String =
            kept.iter().map(|checkpoint| text::to_json(checkpoint) + "\n").collect();
        files::write_atomic(&self.journal(), lines.as_bytes())?;
        let roots = kept.iter().flat_map(|checkpoint| [Some(checkpoint.before), checkpoint.after]);
        let roots = roots.chain([capture::latest(self)]).flatten().collect();
        // Work that is under way holds trees that the journal does not name yet.
        let bytes = if in_use { 0 } else { self.delete_all_but(&self.reachable(roots)?) };
        Ok(Freed { checkpoints: forgotten.len(), bytes })
    }

    fn reachable(&self, mut trees: Vec<ObjectId>) -> Result<HashSet<ObjectId>> {
        let mut reached = HashSet::new();
        while let Some(id) = trees.pop() {
            if reached.insert(id) {
                for (_, node) in tree::read(&self.objects, id)? {
                    if node.is(FOLDER) {
                        trees.push(node.id)
                    } else {
                        reached.insert(node.id);
                    }
                }
            }
        }
        Ok(reached)
    }

    /// Returns the bytes freed.
    fn delete_all_but(&self, kept: &HashSet<ObjectId>) -> u64 {
        let list = |folder| fs::read_dir(folder).into_iter().flatten().flatten();
        let delete = |entry: &fs::DirEntry| {
            let length = entry.metadata().map_or(0, |found| found.len());
            fs::remove_file(entry.path()).map_or(0, |()| length)
        };
        let mut freed = 0;
        for group in list(self.objects.folder()) {
            for object in list(group.path()) {
                let hex =
                    format!("{}{}", group.file_name().display(), object.file_name().display());
                if !ObjectId::try_from(hex).is_ok_and(|id| kept.contains(&id)) {
                    freed += delete(&object);
                }
            }
            // A file here is a draft that a killed process left.
            freed += delete(&group);
        }
        freed
    }
}
