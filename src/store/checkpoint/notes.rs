//! What a snapshot knows beside its files: each repository's refs, and what was too large.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::node::{Class, Kind, Node, same};
use super::objects::{ObjectId, Objects};
use super::{Store, tree};
use crate::error::Result;
use crate::git::{RefChange, RefChangeKind, Refs};
use crate::text;

#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    /// By the repository's folder, which is empty for the project's own.
    pub repositories: BTreeMap<String, Refs>,
    /// The project's files and folders that were too large to save. A folder's name ends in `/`.
    pub left_out: Vec<String>,
}

impl Notes {
    pub fn left_out_folders(&self) -> impl Iterator<Item = &String> {
        self.left_out.iter().filter(|name| name.ends_with('/'))
    }

    /// Its entry in the top tree, under a name that no file can have.
    pub(super) fn save(&self, objects: &Objects) -> Result<(&'static OsStr, Node)> {
        let id = objects.put(text::to_json(self).as_bytes())?;
        Ok((OsStr::new("/"), Node { id, ..Node::bare(Kind::Notes, Class::Git) }))
    }
}

impl Store {
    /// For the repositories that both snapshots have.
    pub fn ref_changes(&self, before: ObjectId, after: ObjectId) -> Result<Vec<RefChange>> {
        if before == after {
            return Ok(Vec::new());
        }
        let mut later = self.notes(after)?.repositories;
        let mut changes = Vec::new();
        for (folder, refs) in self.notes(before)?.repositories {
            let mut found = later
                .remove(&folder)
                .map(|later| refs.changes_to(&later, &folder))
                .unwrap_or_default();
            // The commits of a repository that was replaced are not in the new one.
            if !found.is_empty() && !self.is_same_repository(&folder, [before, after])? {
                found.clear();
            }
            changes.extend(found);
        }
        Ok(changes)
    }

    fn is_same_repository(&self, folder: &str, trees: [ObjectId; 2]) -> Result<bool> {
        let [old, new] =
            trees.map(|tree| tree::lookup(&self.objects, tree, &Path::new(folder).join(".git")));
        Ok(same(old?, new?))
    }

    /// Those of a turn that the user has not reversed, and any move of HEAD since it began.
    pub fn standing_ref_changes(
        &self,
        before: ObjectId,
        of_turn: &[RefChange],
    ) -> Result<Vec<RefChange>> {
        let root = |folder: &str| {
            if folder.is_empty() { self.project_root.clone() } else { self.workspace.join(folder) }
        };
        let mut changes = Vec::new();
        for (folder, refs) in self.notes(before)?.repositories {
            changes.extend(
                Refs::of(&root(&folder)).iter().flat_map(|now| refs.changes_to(now, &folder)),
            );
        }
        changes.retain(|change| change.kind == RefChangeKind::Head || of_turn.contains(change));
        Ok(changes)
    }

    /// A snapshot of version 1 has empty ones.
    pub fn notes(&self, snapshot: ObjectId) -> Result<Notes> {
        let entries = tree::read(&self.objects, Some(snapshot))?;
        let Some((_, node)) = entries.iter().find(|(_, node)| node.kind == Kind::Notes) else {
            return Ok(Notes::default());
        };
        serde_json::from_slice(&self.objects.get(node.id)?)
            .map_err(|cause| self.objects.unreadable(node.id, &cause.into()))
    }
}
