//! Works out how to repeat the change between two snapshots on a third, with later edits kept.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::effects::{Move, take_moves, take_some_moves};
use super::merge::is_database_in_use;
use super::node::{Change, Class, Node, same};
use super::only_copies::OnlyCopies;
use super::tree::{self, Edit};
use super::{ObjectId, Store};
use crate::error::Result;

/// Turning `from` into `to`.
pub struct Transition<'a> {
    pub from: ObjectId,
    pub to: ObjectId,
    pub is_selected: &'a dyn Fn(&Change) -> bool,
    /// When `to` was taken, if this takes back an agent's work. What is older then stays, unless `to` has a copy.
    pub since: Option<jiff::Timestamp>,
}

pub struct Plan {
    /// The working tree as it will be.
    pub target: ObjectId,
    /// These stay as they are, because of later edits.
    pub conflicts: Vec<Change>,
    /// These stay, because each may be the only copy of something.
    pub only_copies: Vec<PathBuf>,
    /// The new ones that stay.
    pub repositories: Vec<PathBuf>,
}

type ByPath = BTreeMap<PathBuf, Option<Node>>;

/// What a plan starts from.
struct Planner<'a> {
    store: &'a Store,
    is_selected: &'a dyn Fn(&Change) -> bool,
    changes: Vec<Change>,
    moves: Vec<Move>,
    /// What each path that differs from `from` holds now.
    drift: ByPath,
    only_copies: Option<OnlyCopies<'a>>,
    /// The only copies that have been found.
    kept: BTreeSet<PathBuf>,
}

/// A plan in the making.
struct Steps {
    /// Like `drift`, after the edits so far.
    state: ByPath,
    edits: BTreeMap<PathBuf, Edit>,
    conflicts: Vec<Change>,
}

impl Store {
    /// For a working tree that is at `now`.
    pub fn plan(&self, transition: &Transition, now: ObjectId) -> Result<Plan> {
        self.objects.prepare()?;
        let mut planner = Planner::new(self, transition, now)?;
        let mut steps = planner.steps()?;
        // Keeping one file can block the return of another, whose copy must then stay too.
        while let Some(only_copies) = &planner.only_copies {
            let found = only_copies.among(&planner.changes, &steps.edits, &planner.drift)?;
            if found.is_empty() {
                break;
            }
            planner.kept.extend(found);
            steps = planner.steps()?;
        }
        Ok(Plan {
            target: tree::edit(&self.objects, now, &steps.edits)?,
            repositories: planner.repositories_that_stay(&steps),
            conflicts: steps.conflicts,
            only_copies: planner.kept.into_iter().collect(),
        })
    }
}

impl<'a> Planner<'a> {
    fn new(store: &'a Store, transition: &Transition<'a>, now: ObjectId) -> Result<Self> {
        let Transition { from, to, is_selected, since } = *transition;
        let drift = tree::differences(&store.objects, Some(from), Some(now))?;
        let mut drift: ByPath = drift.into_iter().map(|change| (change.path, change.new)).collect();
        let mut changes = tree::differences(&store.objects, Some(from), Some(to))?;
        // A repository is the `same` whatever has been committed to it, and that matters here.
        for change in changes.iter().filter(|change| change.class() == Class::Git) {
            drift.insert(change.path.clone(), tree::lookup(&store.objects, now, &change.path)?);
        }
        // What was saved before the turn comes back from its copy, which the turn cannot have changed.
        let moves = match since {
            Some(_) => take_some_moves(&mut changes, |one| one.to.is_unsaved()),
            None => take_moves(&mut changes),
        };
        let only_copies =
            since.map(|since| OnlyCopies::new(store, [to, from, now], since)).transpose()?;
        Ok(Self { store, is_selected, changes, moves, drift, only_copies, kept: BTreeSet::new() })
    }

    fn steps(&self) -> Result<Steps> {
        let is_selected = self.is_selected;
        let mut steps =
            Steps { state: self.drift.clone(), edits: BTreeMap::new(), conflicts: Vec::new() };
        // These may stay, so no file can take the place of their folder.
        let may_stay = |change: &&Change| {
            !is_selected(change)
                || change.is_unsaved()
                || change.class() == Class::Git
                || self.kept.contains(&change.path)
        };
        for change in
            self.changes.iter().filter(may_stay).chain(self.moves.iter().map(|one| &one.from))
        {
            steps.state.entry(change.path.clone()).or_insert(change.old);
        }
        for change in self.changes.iter().filter(|change| is_selected(change)) {
            self.take(change, &mut steps)?;
        }
        for one in self.moves.iter().filter(|one| is_selected(&one.from) && is_selected(&one.to)) {
            steps.move_back(one);
        }
        Ok(steps)
    }

    fn take(&self, change: &Change, steps: &mut Steps) -> Result<()> {
        let path = &change.path;
        let current = *steps.state.entry(path.clone()).or_insert(change.old);
        let is_kept = self.kept.contains(path);
        let resolved = if change.class() == Class::Git {
            Some(self.resolve_repository(change, current, steps)?)
        } else if change.new.is_some_and(Node::is_unsaved)
            || (change.new.is_none() && (change.is_unsaved() || is_kept))
        {
            Some(current)
        } else if is_kept || is_database_in_use(change, current, &self.drift) {
            None
        } else if current.is_none()
            && self.only_copies.as_ref().is_some_and(|all| all.was_moved_in(change))
        {
            // The user has taken away the only copy that stood in this file's place.
            Some(change.new)
        } else {
            self.store.resolve(change, current)?
        };
        match resolved {
            Some(new) if same(new, current) => {}
            Some(new) if !steps.is_obstructed(path, current, new) => {
                let edit = match (current, new) {
                    (_, Some(folder)) if folder.is_folder() => Edit::Folder(folder),
                    (Some(folder), None) if folder.is_folder() => Edit::RemoveIfEmpty,
                    _ => Edit::Put(new),
                };
                steps.set(path, new, edit);
            }
            _ => steps.conflicts.push(change.reversed()),
        }
        Ok(())
    }

    /// A repository comes back if it is gone. It goes only with all of its folder, and while nobody has used it.
    fn resolve_repository(
        &self,
        change: &Change,
        current: Option<Node>,
        steps: &Steps,
    ) -> Result<Option<Node>> {
        let folder = change.path.parent().unwrap_or(&change.path);
        let folder_goes = || {
            matches!(steps.edits.get(folder), Some(Edit::RemoveIfEmpty | Edit::Put(_)))
                && !self.kept.iter().any(|path| path.starts_with(folder))
        };
        match (change.old, current, change.new) {
            (_, None, Some(new)) if !new.is_unsaved() => Ok(Some(new)),
            (Some(old), Some(now), None)
                if !old.is_unsaved() && !now.is_unsaved() && folder_goes() =>
            {
                let later = tree::differences(&self.store.objects, old.listing(), now.listing())?;
                // `git status` rewrites the index.
                let is_unused = later.iter().all(|change| change.path == Path::new("index"));
                Ok(if is_unused { None } else { current })
            }
            _ => Ok(current),
        }
    }

    fn repositories_that_stay(&self, steps: &Steps) -> Vec<PathBuf> {
        let is_new = |change: &&Change| {
            change.class() == Class::Git && change.new.is_none() && !change.is_unsaved()
        };
        let stays =
            |path: &PathBuf| !self.kept.contains(path) && steps.state.get(path) != Some(&None);
        let new = self.changes.iter().filter(is_new).filter(|change| (self.is_selected)(change));
        new.map(|change| change.path.clone()).filter(stays).collect()
    }
}

impl Steps {
    fn set(&mut self, path: &Path, node: Option<Node>, edit: Edit) {
        self.state.insert(path.to_owned(), node);
        self.edits.insert(path.to_owned(), edit);
    }

    fn move_back(&mut self, Move { from, to }: &Move) {
        let [source, destination] =
            [from, to].map(|change| self.state.get(&change.path).copied().unwrap_or(change.old));
        let is_there = source.zip(from.old).is_some_and(|(now, then)| now.is_itself(then));
        if is_there && destination.is_none() && !self.is_obstructed(&to.path, None, to.new) {
            self.set(&from.path, None, Edit::Put(None));
            self.set(&to.path, to.new, Edit::Put(to.new));
        } else if source.is_some() || destination.is_none() {
            self.conflicts.push(to.reversed());
        }
    }

    /// Whether the step would go through a symlink or file, into something unsaved, or over a folder that is in use.
    fn is_obstructed(&self, path: &Path, current: Option<Node>, new: Option<Node>) -> bool {
        let mut above = path.ancestors().skip(1).filter_map(|folder| *self.state.get(folder)?);
        let mut below = self
            .state
            .range::<Path, _>((Bound::Excluded(path), Bound::Unbounded))
            .take_while(|(inner, _)| inner.starts_with(path));
        let replaces_folder =
            current.is_some_and(Node::is_folder) && new.is_some_and(|node| !node.is_folder());
        above.any(|node| node.is_unsaved() || (new.is_some() && !node.is_folder()))
            || (replaces_folder && below.any(|(_, node)| node.is_some()))
    }
}
