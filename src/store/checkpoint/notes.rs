//! What a snapshot knows beside its files: each repository's refs, and what was too large.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use serde::{Deserialize, Serialize};

use super::node::{Class, Kind, Node};
use super::objects::{ObjectId, Objects};
use super::{Store, tree};
use crate::error::Result;
use crate::git::{RefChange, Refs};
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
        self.ref_changes_to(before, |folder| later.remove(folder))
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
        let mut changes = self.ref_changes_to(before, |folder| Refs::of(&root(folder)))?;
        changes.retain(|change| !change.is_loss || of_turn.contains(change));
        Ok(changes)
    }

    fn ref_changes_to(
        &self,
        before: ObjectId,
        mut later: impl FnMut(&str) -> Option<Refs>,
    ) -> Result<Vec<RefChange>> {
        let mut changes = Vec::new();
        for (folder, refs) in self.notes(before)?.repositories {
            changes.extend(later(&folder).iter().flat_map(|later| refs.changes_to(later, &folder)));
        }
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
