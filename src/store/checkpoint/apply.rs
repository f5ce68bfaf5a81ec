//! Applies the change between two snapshots to the working tree, and keeps later edits.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::objects::ObjectKind;
use super::tree::{self, FILE, FOLDER, Node, SYMLINK, same};
use super::{Change, ObjectId, Store, platform};
use crate::error::{IoContext, Result};

/// A file is written under this name and then renamed. The name is fixed, so a retry removes a leftover one.
pub const DRAFT: &str = ".codexa-restoring";

#[derive(Default)]
pub struct Plan {
    /// From what is there now to what will be, a folder before what it holds.
    steps: Vec<Change>,
    pub conflicts: Vec<PathBuf>,
}

impl Plan {
    pub fn files(&self) -> Vec<Change> {
        self.steps.iter().cloned().filter_map(Change::of_files).collect()
    }
}

type ByPath = BTreeMap<PathBuf, Option<Node>>;

impl Store {
    /// How to turn `from` into `to`, in a working tree that is at `now`.
    pub fn plan(&self, from: ObjectId, to: ObjectId, now: ObjectId) -> Result<Plan> {
        let drift = tree::differences(&self.objects, Some(from), Some(now))?;
        // What each path that differs from `from` will hold after the steps planned so far.
        let mut state: ByPath = drift.into_iter().map(|change| (change.path, change.new)).collect();
        let (uncovered, wanted): (Vec<Change>, Vec<Change>) =
            tree::differences(&self.objects, Some(from), Some(to))?
                .into_iter()
                .partition(Change::is_uncovered);
        for change in uncovered {
            state.entry(change.path).or_insert(change.old);
        }
        let mut plan = Plan::default();
        for change in wanted {
            let current = state.get(&change.path).copied().unwrap_or(change.old);
            match self.resolve(&change, current)? {
                Some(new) if same(new, current) => {}
                Some(new) if !is_obstructed(&change.path, current, new, &state) => {
                    state.insert(change.path.clone(), new);
                    plan.steps.push(Change { path: change.path, old: current, new });
                }
                _ => plan.conflicts.push(change.path),
            }
        }
        Ok(plan)
    }

    /// What the path should hold, or `None` on a conflict.
    fn resolve(&self, change: &Change, current: Option<Node>) -> Result<Option<Option<Node>>> {
        let is_folder = |node: Option<Node>| node.is_some_and(|node| node.is(FOLDER));
        if same(current, change.old) || same(current, change.new) {
            return Ok(Some(change.new));
        }
        if (is_folder(current) && is_folder(change.new))
            || (is_folder(change.old) && change.new.is_none())
        {
            return Ok(Some(current));
        }
        let [Some(base), Some(ours), Some(theirs)] =
            [change.old, current, change.new].map(|node| node.filter(|node| node.is(FILE)))
        else {
            return Ok(None);
        };
        let id = match either(base.id, ours.id, theirs.id) {
            Some(id) => Some(id),
            None => self.merge([base, ours, theirs])?,
        };
        Ok(id
            .zip(either(base.mode, ours.mode, theirs.mode))
            .map(|(id, mode)| Some(Node { mode, id })))
    }

    fn merge(&self, sides: [Node; 3]) -> Result<Option<ObjectId>> {
        let [base, ours, theirs] = sides.map(|node| self.exact_text(node));
        let (Some(base), Some(ours), Some(theirs)) = (base?, ours?, theirs?) else {
            return Ok(None);
        };
        let merge = similar::TextMerge::from_lines(&base, &ours, &theirs);
        let mut merged = Vec::new();
        if merge.is_conflicted() || merge.to_writer(&mut merged).is_err() {
            return Ok(None);
        }
        self.objects.put(ObjectKind::Blob, &merged).map(Some)
    }

    /// Each file is replaced whole or not at all, so a plan that was cut short can be made and applied again.
    pub fn apply(&self, plan: &Plan) -> Result<()> {
        self.take_steps(&plan.steps, &self.workspace)
    }

    /// Writes all of `tree` into an empty folder.
    pub fn restore_into(&self, tree: ObjectId, folder: &Path) -> Result<()> {
        let mut steps = tree::differences(&self.objects, None, Some(tree))?;
        steps.retain(|step| !step.is_uncovered());
        self.take_steps(&steps, folder)
    }

    fn take_steps(&self, steps: &[Change], top: &Path) -> Result<()> {
        let folder = |node: Option<Node>| node.filter(|node| node.is(FOLDER));
        for step in steps {
            if let Some(old) = folder(step.old).filter(|old| old.permissions() & 0o700 != 0o700) {
                let _ = platform::set_permissions(&top.join(&step.path), old.permissions() | 0o700);
            }
        }
        for step in steps.iter().rev() {
            let path = top.join(&step.path);
            match (step.old, folder(step.old), folder(step.new)) {
                // It stays if it holds the user's files, or ignored ones.
                (_, Some(_), None) => _ = fs::remove_dir(&path),
                (Some(_), None, new) if new.is_some() || step.new.is_none() => {
                    fs::remove_file(&path).at("delete", &path)?;
                }
                _ => {}
            }
        }
        for step in steps {
            let path = top.join(&step.path);
            match step.new {
                Some(new) if new.is(FOLDER) => fs::create_dir_all(&path).at("create", &path)?,
                Some(new) => self.write_leaf(new, &path)?,
                None => {}
            }
        }
        for step in steps.iter().rev() {
            if let Some(new) = folder(step.new) {
                let path = top.join(&step.path);
                platform::set_permissions(&path, new.permissions()).at("change", &path)?;
            }
        }
        Ok(())
    }

    fn write_leaf(&self, node: Node, path: &Path) -> Result<()> {
        let draft = path.with_file_name(DRAFT);
        let (_, mut content) = self.objects.open(node.id)?;
        let mut write = || {
            let _ = fs::remove_file(&draft);
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            if node.is(SYMLINK) {
                let mut target = Vec::new();
                io::copy(&mut content, &mut target)?;
                platform::symlink(platform::name_from(&target), &draft)?;
            } else {
                let mut options = OpenOptions::new();
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
                io::copy(&mut content, &mut options.write(true).create_new(true).open(&draft)?)?;
                platform::set_permissions(&draft, node.permissions())?;
            }
            fs::rename(&draft, path)
        };
        write().inspect_err(|_| _ = fs::remove_file(&draft)).at("write", path)
    }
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

/// Whether the step would go through a symlink or file, into something uncovered, or over a folder that is in use.
fn is_obstructed(path: &Path, current: Option<Node>, new: Option<Node>, state: &ByPath) -> bool {
    let mut above = path.ancestors().skip(1).filter_map(|folder| *state.get(folder)?);
    let mut below = state
        .range::<Path, _>((Bound::Excluded(path), Bound::Unbounded))
        .take_while(|(inner, _)| inner.starts_with(path));
    let replaces_folder =
        current.is_some_and(|node| node.is(FOLDER)) && new.is_some_and(|node| !node.is(FOLDER));
    above.any(|node| node.is_uncovered() || (new.is_some() && !node.is(FOLDER)))
        || (replaces_folder && below.any(|(_, node)| node.is_some()))
}
