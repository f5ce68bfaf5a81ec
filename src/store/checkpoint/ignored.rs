//! What a snapshot holds beside the project's own files, and where its content has gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::node::{Change, Class, Node};
use super::{ObjectId, Store, tree};
use crate::error::Result;

/// An ignored path, a nested `.git`, or something too large to save.
pub struct Outside {
    pub path: PathBuf,
    pub is_ignored: bool,
    /// Whether `restore_into` can write it.
    pub is_saved: bool,
}

impl Store {
    /// Takes the files out of `changes` that hold what an ignored file held `before`, as after `mv .env .env.bak`.
    pub fn take_copies_of_ignored(
        &self,
        before: ObjectId,
        changes: &mut Vec<Change>,
    ) -> Result<Vec<Change>> {
        let nodes =
            tree::walk(&self.objects, None, Some(before))?.into_iter().filter_map(|one| one.new);
        let (ignored, public): (Vec<Node>, Vec<Node>) = nodes
            .filter(|node| node.is_leaf() && node.size > 0)
            .partition(|node| node.class == Class::Ignored);
        let mut contents: HashSet<ObjectId> = ignored.iter().map(|node| node.id).collect();
        for node in public {
            contents.remove(&node.id);
        }
        let identities: HashSet<_> =
            ignored.iter().map(|node| node.identity).filter(|one| one.born != 0).collect();
        let is_copy =
            |node: Node| contents.contains(&node.id) || identities.contains(&node.identity);
        Ok(changes
            .extract_if(.., |change| !change.is_ignored() && change.new.is_some_and(is_copy))
            .collect())
    }

    /// What git would commit `after`, though it or its content was ignored `before`.
    pub fn no_longer_ignored(&self, before: ObjectId, after: ObjectId) -> Result<Vec<PathBuf>> {
        let mut changes = self.changes(before, after)?;
        let mut found = self.take_copies_of_ignored(before, &mut changes)?;
        let is_exposed = |change: &Change| {
            let is_public = |new: Node| {
                new.class == Class::Project && (change.is_unsaved() || !new.is_folder())
            };
            change.is_ignored() && change.new.is_some_and(is_public)
        };
        found.extend(
            tree::walk(&self.objects, Some(before), Some(after))?.into_iter().filter(is_exposed),
        );
        Ok(found.into_iter().map(|change| change.path).collect())
    }

    /// The paths of `tree` that a copy of its project files lacks, outermost only.
    pub fn outside_the_project(&self, tree: ObjectId) -> Result<Vec<Outside>> {
        let mut found: Vec<Outside> = Vec::new();
        for Change { path, new, .. } in tree::walk(&self.objects, None, Some(tree))? {
            let Some(node) = new else { continue };
            let is_inside_last = found.last().is_some_and(|last| path.starts_with(&last.path));
            let is_wanted = node.is_unsaved()
                || node.class == Class::Git
                || (node.class == Class::Ignored && !is_inside_last);
            if is_wanted && path != Path::new(".git") {
                let is_ignored = node.class == Class::Ignored;
                found.push(Outside {
                    path,
                    is_ignored,
                    is_saved: is_ignored && !node.is_unsaved(),
                });
            }
        }
        Ok(found)
    }
}
