//! All that happened between two snapshots, sorted by what undo can do about it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::node::{Change, Class, Kind, Node, same};
use super::objects::ObjectId;
use super::{Store, tree};
use crate::error::Result;
use crate::event::tree::one_line_name;
use crate::git::{RefChange, RefChangeKind};

const LISTED_LOSSES: usize = 20;
const LISTED_IN_FOLDER: usize = 5;

#[derive(Default)]
pub struct Effects {
    /// Files, symlinks, and the folders that no other change speaks for.
    pub changes: Vec<Change>,
    /// Deleted or overwritten, with no copy in the checkpoint.
    pub lost: Vec<Change>,
    /// New, and too large to save. Undo leaves them.
    pub unsaved: Vec<PathBuf>,
    pub ref_changes: Vec<RefChange>,
}

impl Effects {
    pub fn is_empty(&self) -> bool {
        let Self { changes, lost, unsaved, ref_changes } = self;
        changes.is_empty() && lost.is_empty() && unsaved.is_empty() && ref_changes.is_empty()
    }

    /// What the user has to hear when the turn ends.
    pub fn warnings(&self) -> Vec<String> {
        let lost_refs = self.ref_changes.iter().filter(|change| change.kind == RefChangeKind::Loss);
        describe_losses(&self.lost).into_iter().chain(lost_refs.map(ToString::to_string)).collect()
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.changes
            .into_iter()
            .chain(self.lost)
            .map(|change| change.path)
            .chain(self.unsaved)
            .collect()
    }

    /// Keeps only what concerns the selected paths.
    pub fn retain(&mut self, is_selected: impl Fn(&Path) -> bool) {
        self.changes.retain(|change| is_selected(&change.path));
        self.lost.retain(|change| is_selected(&change.path));
        self.unsaved.retain(|path| is_selected(path));
    }
}

/// A warning that names what was `lost`, if anything was.
pub fn describe_losses(lost: &[Change]) -> Option<String> {
    let line = |change: &Change| {
        let what = match change.old {
            _ if change.new.is_none() => "deleted",
            Some(old) if !old.is_unsaved() => {
                "replaced; if you move the new one away, undo brings the old one back"
            }
            _ => "overwritten",
        };
        format!(
            "
  {} ({what})",
            one_line_name(&change.shown_name())
        )
    };
    // A build can replace thousands of files in one folder.
    let by_folder = lost.chunk_by(|one, other| one.path.iter().next() == other.path.iter().next());
    let mut lines: Vec<String> = by_folder
        .flat_map(|group| group.iter().take(LISTED_IN_FOLDER))
        .take(LISTED_LOSSES)
        .map(line)
        .collect();
    if lost.len() > lines.len() {
        lines.push(format!(
            "
  and {} more",
            lost.len() - lines.len()
        ));
    }
    let lines = lines.concat();
    (!lost.is_empty())
        .then(|| format!("the turn destroyed these, and undo cannot bring them back:{lines}"))
}

/// A file or folder with no saved copy that has another name now.
pub(super) struct Move {
    pub from: Change,
    pub to: Change,
}

/// Takes the moves out of `changes`, with all that lies in them.
pub(super) fn take_moves(changes: &mut Vec<Change>) -> Vec<Move> {
    take_some_moves(changes, |one| one.from.is_unsaved() || one.to.is_unsaved())
}

pub(super) fn take_some_moves(
    changes: &mut Vec<Change>,
    is_wanted: fn(&Move) -> bool,
) -> Vec<Move> {
    if !changes.iter().any(Change::is_unsaved) {
        return Vec::new();
    }
    let identity = |node: Node| (node.identity, node.size, node.modified);
    let gone: HashMap<_, &Change> = changes
        .iter()
        .filter(|change| change.new.is_none())
        .filter_map(|change| Some((identity(change.old?), change)))
        .filter(|((identity, ..), _)| identity.inode != 0 && identity.born != 0)
        .collect();
    let mut moves = Vec::new();
    for to in changes.iter().filter(|change| change.old.is_none()) {
        if let Some(from) = to.new.and_then(|node| gone.get(&identity(node)))
            && (from.class() == Class::Git) == (to.class() == Class::Git)
        {
            moves.push(Move { from: (*from).clone(), to: to.clone() });
        }
    }
    moves.retain(is_wanted);
    let moved: HashSet<&Path> =
        moves.iter().flat_map(|one| [one.from.path.as_path(), &one.to.path]).collect();
    changes.retain(|change| !change.path.ancestors().any(|path| moved.contains(path)));
    moves
}

impl Store {
    pub fn effects(&self, before: ObjectId, after: ObjectId) -> Result<Effects> {
        let mut effects =
            Effects { ref_changes: self.ref_changes(before, after)?, ..Effects::default() };
        let mut all = tree::walk(&self.objects, Some(before), Some(after))?;
        for Move { from, to } in take_moves(&mut all) {
            effects.changes.extend([from, to]);
        }
        let parents: HashSet<PathBuf> = all
            .iter()
            .chain(&effects.changes)
            .filter_map(|change| Some(change.path.parent()?.to_owned()))
            .collect();
        for change in all {
            let is_replaced_repository = change.class() == Class::Git
                && change.sides().filter(|node| !node.is_leaf()).count() == 2
                && !same(change.old, change.new);
            match (change.old, change.new) {
                _ if is_replaced_repository => effects.lost.push(change),
                (Some(old), _) if old.is_unsaved() => {
                    self.find_losses(change, &mut effects.lost)?
                }
                (old, new) if same(old, new) => {}
                (None, Some(new)) if new.is_cache() => {}
                (None, Some(new)) if new.is_unsaved() => effects.unsaved.push(change.path),
                (None, Some(node)) | (Some(node), None)
                    if node.is_folder() && parents.contains(&change.path) => {}
                _ => effects.changes.push(change),
            }
        }
        effects.changes.sort_by(|one, other| {
            (one.is_ignored(), &one.path).cmp(&(other.is_ignored(), &other.path))
        });
        Ok(effects)
    }

    /// `change` is of something that was not saved.
    fn find_losses(&self, change: Change, lost: &mut Vec<Change>) -> Result<()> {
        let Some(old) = change.old else { return Ok(()) };
        match change.new {
            Some(new) if old.kind == Kind::Unknown || new.kind == Kind::Unknown => {}
            Some(new) if old.is_itself(new) => {
                let listings = [old.listing(), new.listing()];
                if listings.iter().all(Option::is_some) {
                    for inner in
                        tree::compare(&self.objects, &change.path, listings)?.into_iter().rev()
                    {
                        self.find_losses(inner, lost)?;
                    }
                }
            }
            _ => lost.push(change),
        }
        Ok(())
    }
}
