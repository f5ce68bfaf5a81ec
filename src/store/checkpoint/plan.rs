//! Works out how to repeat the change between two snapshots on a third, with later edits kept.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::effects::{Move, take_moves, take_some_moves};
use super::node::{Change, Class, Kind, Node, same};
use super::only_copies::OnlyCopies;
use super::tree::{self, Edit};
use super::{ObjectId, Store};
use crate::error::Result;

/// The files that SQLite keeps beside a database. They are of use only all together.
const DATABASE_PARTS: [&str; 2] = ["-wal", "-journal"];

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

/// A plan in the making.
struct Steps {
    /// What each path that differs from `from` will hold after the edits so far.
    state: BTreeMap<PathBuf, Option<Node>>,
    edits: BTreeMap<PathBuf, Edit>,
    conflicts: Vec<Change>,
}

impl Store {
    /// For a working tree that is at `now`.
    pub fn plan(&self, transition: &Transition, now: ObjectId) -> Result<Plan> {
        let Transition { from, to, is_selected, since } = *transition;
        self.objects.prepare()?;
        let drift = tree::differences(&self.objects, Some(from), Some(now))?;
        let mut drift: BTreeMap<_, _> =
            drift.into_iter().map(|change| (change.path, change.new)).collect();
        let mut changes = tree::differences(&self.objects, Some(from), Some(to))?;
        // A repository is the `same` whatever has been committed to it, and that matters here.
        for change in changes.iter().filter(|change| change.class() == Class::Git) {
            drift.insert(change.path.clone(), tree::lookup(&self.objects, now, &change.path)?);
        }
        // What was saved before the turn comes back from its copy, which the turn cannot have changed.
        let moves = match since {
            Some(_) => take_some_moves(&mut changes, |one| one.to.is_unsaved()),
            None => take_moves(&mut changes),
        };
        let only_copies =
            since.map(|since| OnlyCopies::new(self, [to, from, now], since)).transpose()?;
        let mut kept = BTreeSet::new();
        // Keeping one file can block the return of another, whose copy must then stay too.
        loop {
            let mut steps =
                Steps { state: drift.clone(), edits: BTreeMap::new(), conflicts: Vec::new() };
            // These may stay, so no file can take the place of their folder.
            let may_stay = |change: &&Change| {
                !is_selected(change)
                    || change.is_unsaved()
                    || change.class() == Class::Git
                    || kept.contains(&change.path)
            };
            for change in changes.iter().filter(may_stay).chain(moves.iter().map(|one| &one.from)) {
                steps.state.entry(change.path.clone()).or_insert(change.old);
            }
            for change in changes.iter().filter(|change| is_selected(change)) {
                let was_moved_in =
                    || only_copies.as_ref().is_some_and(|all| all.was_moved_in(change));
                // The user has taken the file that stood in the way of this one.
                if drift.get(&change.path) == Some(&None) && was_moved_in() {
                    self.take(&Change { old: None, ..change.clone() }, &drift, &kept, &mut steps)?;
                } else {
                    self.take(change, &drift, &kept, &mut steps)?;
                }
            }
            for one in moves.iter().filter(|one| is_selected(&one.from) && is_selected(&one.to)) {
                steps.move_back(one);
            }
            let found = match &only_copies {
                Some(only_copies) => only_copies.among(&changes, &steps.edits, &drift)?,
                None => Vec::new(),
            };
            if found.is_empty() {
                let target = tree::edit(&self.objects, now, &steps.edits)?;
                let only_copies = kept.iter().cloned().collect();
                let stays = |change: &&Change| {
                    let is_new = change.new.is_none()
                        && change.class() == Class::Git
                        && !change.is_unsaved();
                    is_new
                        && is_selected(change)
                        && !kept.contains(&change.path)
                        && steps.state.get(&change.path) != Some(&None)
                };
                let repositories =
                    changes.iter().filter(stays).map(|change| change.path.clone()).collect();
                return Ok(Plan { target, conflicts: steps.conflicts, only_copies, repositories });
            }
            kept.extend(found);
        }
    }

    fn take(
        &self,
        change: &Change,
        drift: &BTreeMap<PathBuf, Option<Node>>,
        kept: &BTreeSet<PathBuf>,
        steps: &mut Steps,
    ) -> Result<()> {
        let path = &change.path;
        let current = *steps.state.entry(path.clone()).or_insert(change.old);
        let is_kept = kept.contains(path);
        let resolved = if change.class() == Class::Git {
            let folder = path.parent().unwrap_or(path);
            let was_moved_in = current.is_some() && kept.iter().any(|one| one.starts_with(folder));
            Some(if was_moved_in {
                current
            } else {
                self.resolve_repository(change, current, steps)?
            })
        } else if change.new.is_some_and(Node::is_unsaved)
            || (change.new.is_none() && (change.is_unsaved() || is_kept))
        {
            Some(current)
        } else if is_kept || is_database_in_use(change, current, drift) {
            None
        } else {
            self.resolve(change, current)?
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

    /// A repository comes back if it is gone. It goes only with its folder, and while nobody has used it.
    fn resolve_repository(
        &self,
        change: &Change,
        current: Option<Node>,
        steps: &Steps,
    ) -> Result<Option<Node>> {
        let folder_goes = || {
            let edit = change.path.parent().and_then(|folder| steps.edits.get(folder));
            matches!(edit, Some(Edit::RemoveIfEmpty | Edit::Put(_)))
        };
        match (change.old, current, change.new) {
            (_, None, Some(new)) if !new.is_unsaved() => Ok(Some(new)),
            (Some(old), Some(now), None)
                if !old.is_unsaved() && !now.is_unsaved() && folder_goes() =>
            {
                let later = tree::differences(&self.objects, old.listing(), now.listing())?;
                // `git status` rewrites the index.
                let is_unused = later.iter().all(|change| change.path == Path::new("index"));
                Ok(if is_unused { None } else { current })
            }
            _ => Ok(current),
        }
    }

    /// What the path should hold, or `None` on a conflict.
    fn resolve(&self, change: &Change, current: Option<Node>) -> Result<Option<Option<Node>>> {
        let is_folder = |node: Option<Node>| node.is_some_and(Node::is_folder);
        if current.is_some_and(Node::is_unsaved) {
            return Ok(None);
        }
        // A restore that was killed has removed one kind and not made the other, or the user has cleared the way.
        let is_cleared = current.is_none()
            && change.old.zip(change.new).is_some_and(|(old, new)| old.kind != new.kind);
        if same(current, change.old) || same(current, change.new) || is_cleared {
            return Ok(Some(change.new));
        }
        if (is_folder(current) && is_folder(change.new))
            || (is_folder(change.old) && change.new.is_none())
        {
            return Ok(Some(current));
        }
        let [Some(base), Some(ours), Some(theirs)] = [change.old, current, change.new]
            .map(|node| node.filter(|node| node.kind == Kind::File))
        else {
            return Ok(None);
        };
        let id = match either(base.id, ours.id, theirs.id) {
            Some(id) => Some(id),
            None => self.merge([base, ours, theirs])?,
        };
        let permissions = either(base.permissions, ours.permissions, theirs.permissions);
        Ok(id.zip(permissions).map(|(id, permissions)| Some(Node { id, permissions, ..ours })))
    }

    fn merge(&self, sides: [Node; 3]) -> Result<Option<ObjectId>> {
        // One character for each byte, so that text in any encoding merges.
        let text = |node| -> Result<Option<String>> {
            Ok(self
                .text_bytes(Some(node))?
                .map(|bytes| bytes.into_iter().map(char::from).collect()))
        };
        let [base, ours, theirs] = sides.map(text);
        let (Some(base), Some(ours), Some(theirs)) = (base?, ours?, theirs?) else {
            return Ok(None);
        };
        let merge = similar::TextMerge::from_lines(&base, &ours, &theirs);
        let mut merged = Vec::new();
        if merge.is_conflicted() || merge.to_writer(&mut merged).is_err() {
            return Ok(None);
        }
        let bytes: Vec<u8> = String::from_utf8_lossy(&merged).chars().map(|c| c as u8).collect();
        self.objects.put_file(bytes.len() as u64, bytes.as_slice())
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

/// Whether this is a part of a database, another part of which has changed since.
fn is_database_in_use(
    change: &Change,
    current: Option<Node>,
    drift: &BTreeMap<PathBuf, Option<Node>>,
) -> bool {
    if drift.is_empty() || same(current, change.new) {
        return false;
    }
    let Some(path) = change.path.to_str() else { return false };
    let database = DATABASE_PARTS.iter().find_map(|part| path.strip_suffix(part)).unwrap_or(path);
    let parts = DATABASE_PARTS.iter().chain(&[""]).map(|part| format!("{database}{part}"));
    parts.filter(|part| part != path).any(|part| drift.contains_key(Path::new(&part)))
}

/// A three-way merge of one value.
fn either<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if ours == base {
        Some(theirs)
    } else if theirs == base || theirs == ours {
        Some(ours)
    } else {
        None
    }
}
