//! Finds the files that look like a turn's own work, and may hold the only copy of something older.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::node::{Change, Class, Node};
use super::tree::{self, Edit};
use super::{ObjectId, Store};
use crate::error::Result;

/// A file system's clock lags by up to this many nanoseconds.
const CLOCK_LAG: i128 = 10_000_000;
/// A text file from this size may be a dump of something.
const DUMP_SIZE: u64 = 1 << 20;

pub struct OnlyCopies<'a> {
    store: &'a Store,
    before: ObjectId,
    /// When the turn began, in nanoseconds since the epoch.
    since: i128,
    /// Whether it destroyed something that has no saved copy.
    has_losses: bool,
    /// The names in each folder that it so destroyed.
    lost_listings: Vec<Vec<OsString>>,
}

impl<'a> OnlyCopies<'a> {
    /// The trees are those before the turn, after it, and now.
    pub fn new(
        store: &'a Store,
        [before, after, now]: [ObjectId; 3],
        since: jiff::Timestamp,
    ) -> Result<Self> {
        let mut lost = store.effects(before, after)?.lost;
        // A log that grew has lost nothing.
        lost.retain(|change| {
            let sides = change.old.zip(change.new);
            sides.is_none_or(|(old, new)| old.identity != new.identity || new.size < old.size)
        });
        // An archive outlives the turn that made it. People delete installed packages and caches all the time.
        let is_precious = |change: &Change| {
            let is_cache = change.old.is_some_and(Node::is_cache);
            change.new.is_none()
                && !is_cache
                && !change.path.iter().any(|part| part == "node_modules")
        };
        lost.extend(store.effects(after, now)?.lost.into_iter().filter(is_precious));
        let listings = lost.iter().filter_map(|change| change.old?.listing());
        Ok(Self {
            store,
            before,
            since: since.as_nanosecond() - CLOCK_LAG,
            has_losses: !lost.is_empty(),
            lost_listings: listings.map(|tree| names(store, tree)).collect::<Result<_>>()?,
        })
    }

    /// `changes` lead from the turn's end back to its start, and `edits` carry some of them out.
    pub fn among(
        &self,
        changes: &[Change],
        edits: &BTreeMap<PathBuf, Edit>,
        drift: &BTreeMap<PathBuf, Option<Node>>,
    ) -> Result<Vec<PathBuf>> {
        let is_back = |change: &&Change| {
            let is_there =
                |now: &Option<Node>| now.map(|node| node.id) == change.new.map(|node| node.id);
            edits.contains_key(&change.path) || drift.get(&change.path).is_some_and(is_there)
        };
        let (taken, left): (Vec<&Change>, Vec<&Change>) = changes.iter().partition(is_back);
        let unrestored: HashSet<ObjectId> =
            left.iter().filter_map(|change| Some(change.new?.id)).collect();
        let mut copied_folders: Vec<&Path> = Vec::new();
        let mut suspects = Vec::new();
        for change in taken.into_iter().filter(|change| edits.contains_key(&change.path)) {
            let Some(node) = change.old else { continue };
            if change.new.is_none() && self.is_copy_of_lost_folder(node)? {
                copied_folders.push(&change.path);
            }
            if node.class == Class::Git && i128::from(node.identity.born) < self.since {
                suspects.push((&change.path, node));
            }
            if !node.is_leaf() || node.class == Class::Git || is_edit(change) {
                continue;
            }
            let is_suspect = self.was_moved_in(change)
                || unrestored.contains(&node.id)
                || copied_folders.iter().any(|folder| change.path.starts_with(folder))
                || (change.new.is_none() && self.may_be_an_archive(node)?);
            if is_suspect {
                suspects.push((&change.path, node));
            }
        }
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let left: HashSet<&Path> = left.iter().map(|change| change.path.as_path()).collect();
        let mut restored = tree::walk(&self.store.objects, None, Some(self.before))?;
        restored.retain(|change| !left.contains(change.path.as_path()));
        let nodes = || {
            restored
                .iter()
                .filter_map(|change| change.new)
                .filter(|node| !node.is_folder() && !node.is_unsaved())
        };
        let contents: HashSet<_> = nodes().map(|node| node.id).collect();
        let identities: HashSet<_> =
            nodes().map(|node| node.identity).filter(|identity| identity.inode != 0).collect();
        suspects.retain(|(_, node)| {
            !contents.contains(&node.id) && !identities.contains(&node.identity)
        });
        Ok(suspects.into_iter().map(|(path, _)| path.clone()).collect())
    }

    /// Whether the turn moved the file here, and did not make it.
    pub fn was_moved_in(&self, change: &Change) -> bool {
        let Some(node) = change.old.filter(|node| node.is_leaf() && !is_edit(change)) else {
            return false;
        };
        let on_disk = || {
            let found = self.store.workspace.join(&change.path).symlink_metadata().ok()?;
            Node::of(&found, node.class)
        };
        // Version 1 kept no times.
        let node = if node.modified == 0 { on_disk().unwrap_or(node) } else { node };
        let is_old = |time: i64| time != 0 && i128::from(time) < self.since;
        // Across mounts, as in a sandbox, `mv` copies a file and keeps its exact time. An archive keeps whole seconds.
        let has_kept_its_time = node.identity.born == 0 || node.modified % 1_000_000_000 != 0;
        is_old(node.identity.born) || (has_kept_its_time && is_old(node.modified))
    }

    fn may_be_an_archive(&self, node: Node) -> Result<bool> {
        Ok(self.has_losses
            && (node.size >= DUMP_SIZE || self.store.text_bytes(Some(node))?.is_none()))
    }

    fn is_copy_of_lost_folder(&self, node: Node) -> Result<bool> {
        match node.listing() {
            Some(tree) if !self.lost_listings.is_empty() => {
                Ok(self.lost_listings.contains(&names(self.store, tree)?))
            }
            _ => Ok(false),
        }
    }
}

fn names(store: &Store, listing: ObjectId) -> Result<Vec<OsString>> {
    Ok(tree::read(&store.objects, Some(listing))?.into_iter().map(|(name, _)| name).collect())
}

/// Version 1 has no identities, so there a replacement counts as an edit too.
fn is_edit(change: &Change) -> bool {
    let sides = change.old.zip(change.new);
    sides.is_some_and(|(old, new)| old.identity == new.identity || new.identity.inode == 0)
}
