//! Tells an agent's work from the rest of the working tree, and takes it out again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::bytecode;
use crate::error::{IoContext, Result};
use crate::event::Event;
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::files;
use crate::harness::undo;
use crate::session::{Frontend, Work};
use crate::store::checkpoint::{Change, Content, Store, Transition};

/// A time in which only agents and checks were at work.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub before: ObjectId,
    pub after: ObjectId,
}

pub struct OwnWork<'a> {
    pub store: &'a Store,
    /// Oldest first.
    pub spans: &'a [Span],
    /// The working tree.
    pub now: ObjectId,
}

pub(super) struct Without {
    pub tree: ObjectId,
    /// These are as they are now: later edits conflict with the work, or they may be the only copy of something.
    pub kept: Vec<PathBuf>,
}

/// What the work has made of a file since the user last edited it between two of its changes.
pub(super) struct Versions {
    /// Oldest first, from the one that it found.
    pub contents: Vec<Content>,
    /// Whether the work had not changed the file before these.
    pub are_all: bool,
}

pub struct SetAside {
    pub changes: ChangeSummary,
    pub patch: PathBuf,
}

impl OwnWork<'_> {
    /// The working tree as it would be without the work. What is older than `began` is never left out.
    pub(super) fn without(
        &self,
        is_selected: &dyn Fn(&Change) -> bool,
        began: Option<jiff::Timestamp>,
    ) -> Result<Without> {
        let mut without = Without { tree: self.now, kept: Vec::new() };
        for span in self.spans.iter().rev() {
            let back = Transition { from: span.after, to: span.before, is_selected, since: began };
            let plan = self.store.plan(&back, without.tree)?;
            without.tree = plan.target;
            without.kept.extend(plan.conflicts.into_iter().map(|change| change.path));
            without.kept.extend(plan.only_copies);
        }
        Ok(without)
    }

    pub(super) fn latest_versions(&self, path: &Path) -> Result<Versions> {
        let mut contents = Vec::new();
        let mut are_all = true;
        for span in self.spans.iter().rev() {
            let before = self.store.node_at(span.before, path)?;
            let after = self.store.node_at(span.after, path)?;
            if before == after {
                continue;
            }
            let after = self.store.content(after)?;
            if contents.is_empty() {
                contents.push(after);
            } else if contents.last() != Some(&after) {
                are_all = false;
                break;
            }
            contents.push(self.store.content(before)?);
        }
        contents.reverse();
        Ok(Versions { contents, are_all })
    }

    /// Saves the work, ignored files included, as a patch at `name` in the session's private folder, and then takes it out of the workspace.
    pub fn set_aside(
        &self,
        name: &Path,
        is_selected: &dyn Fn(&Change) -> bool,
        began: jiff::Timestamp,
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<Option<SetAside>> {
        let Without { tree, kept } = self.without(is_selected, Some(began))?;
        self.store.check(self.now, tree)?;
        let changes = self.store.changes_with_ignored(tree, self.now)?;
        let mut aside = None;
        if !changes.is_empty() {
            let patch = place_for(name, work)?;
            files::write_atomic(&patch, &self.store.exact_patch(&changes)?)?;
            aside = Some(SetAside { changes: self.store.summary(&changes)?, patch });
        }
        self.store.apply(self.now, tree)?;
        for change in &changes {
            bytecode::forget(&self.store.workspace().join(&change.path));
        }
        if !kept.is_empty() {
            let warning = format!("these could not be taken back:{}", undo::listed(&kept));
            work.record(Event::warning(warning), ui)?;
        }
        Ok(aside)
    }
}

/// The patch may be the only copy, so it replaces none, and a session that is not stored keeps it too.
fn place_for(name: &Path, work: &Work) -> Result<PathBuf> {
    let top = match work.session.recorder().folder() {
        Some(folder) => folder,
        None => {
            let made = tempfile::Builder::new().prefix("codexa-patch-").tempdir();
            made.at("write to", &std::env::temp_dir())?.keep()
        }
    };
    let mut path = top.join(name);
    files::create_private_folder(path.parent().unwrap_or(&top))?;
    let mut number = 1;
    while path.exists() {
        number += 1;
        path = top.join(name).with_extension(format!("{number}.patch"));
    }
    Ok(path)
}

/// A name of the user's, as one part of a path.
pub fn as_file_name(name: &str) -> String {
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
