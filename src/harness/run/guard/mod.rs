//! Notices when an agent edits a check's definition, a test, or a protected path.

mod definitions;
mod pins;
mod test_files;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use self::definitions::PinnedPart;
pub use self::definitions::has_target;
use self::pins::Pin;
pub use self::test_files::is_test_file;
use super::standing::Standing;
use crate::error::{Code, Error, Result};
use crate::event::run::{Concern, Rules};
use crate::event::tree::ObjectId;
use crate::session::Session;
use crate::store::checkpoint::{Change, Store};
use crate::{files, text};

const MAX_CONCERNS: usize = 200;

pub struct Guard {
    workspace: PathBuf,
    /// Empty when tests may change.
    checks: Vec<String>,
    protected: Gitignore,
    pins: Vec<Pin>,
    /// The tree from before the agent's first change since the last pass.
    base: Option<(Store, ObjectId)>,
    /// What agents have changed since then, as opposed to the user or a check.
    touched: BTreeSet<PathBuf>,
    /// Concerns that no snapshot can confirm or clear.
    unclearable: Vec<Concern>,
}

impl Guard {
    /// With an `earlier` standing, the session's turns since its last clean pass count too.
    pub fn new(
        session: &Session,
        rules: &Rules,
        now: Option<(Store, ObjectId)>,
        since: Option<ObjectId>,
        earlier: Option<&Standing>,
    ) -> Result<Self> {
        let workspace = session.config().workspace.clone();
        let mut checks: BTreeSet<&String> = BTreeSet::new();
        if !rules.allow_test_changes {
            checks.extend(&rules.checks);
            if let Some(earlier) = earlier {
                checks.extend(&earlier.judged_by);
            }
        }
        let mut guard = Self {
            checks: checks.into_iter().cloned().collect(),
            protected: protected(&rules.protect, &workspace)?,
            pins: Vec::new(),
            base: now,
            touched: BTreeSet::new(),
            unclearable: Vec::new(),
            workspace,
        };
        if let Some(((store, base), since)) = guard.base.as_mut().zip(since) {
            let changes = store.changes_with_ignored(since, *base)?;
            *base = since;
            guard.attribute(changes.iter());
        }
        if let Some(earlier) = earlier {
            guard.include_earlier_turns(earlier)?;
            if !rules.allow_test_changes {
                let is_unseen =
                    |concern: &&Concern| !guard.touched.contains(Path::new(&concern.path));
                guard.unclearable = earlier.concerns.iter().filter(is_unseen).cloned().collect();
            }
        }
        let read = |path: &Path| guard.text_at_base(path);
        let mut pins = pins::of_checks(&guard.checks, &guard.workspace, &read);
        // Ignored files raise no concern and may be too large for a snapshot, so one that is named in full is watched on disk.
        let named = rules
            .protect
            .iter()
            .map(|pattern| pins::resolve(&guard.workspace, Path::new(""), pattern));
        pins.extend(named.map(|path| Pin::new(path, PinnedPart::Protected, &read)));
        Ok(Self { pins, ..guard })
    }

    /// Extends the guard back over the session's turns since its last clean pass.
    fn include_earlier_turns(&mut self, earlier: &Standing) -> Result<()> {
        let Some((store, base)) = &mut self.base else { return Ok(()) };
        let now = *base;
        let history = store.history()?;
        for checkpoint in history.iter().rev().filter(|one| earlier.has_turn(one)) {
            let after = checkpoint.after.unwrap_or(now);
            if Some(after) == earlier.passed_on {
                break;
            }
            let mut changes = store.changes_with_ignored(checkpoint.before, after)?;
            if changes.iter().any(Change::is_of_project) {
                *base = checkpoint.before;
            }
            // A run's checkpoint includes edits made by its checks, so keep only the files that its verdict named.
            if earlier.judged.contains(&(checkpoint.before, after)) {
                changes.retain(|change| {
                    earlier.concerns.iter().any(|concern| concern.path == change.name())
                });
            }
            self.touched.extend(changes.into_iter().map(|change| change.path));
        }
        Ok(())
    }

    pub fn base(&self) -> Option<ObjectId> {
        self.base.as_ref().map(|(_, base)| *base)
    }

    fn text_at_base(&self, path: &Path) -> Option<String> {
        match &self.base {
            Some((store, base)) if self.touched.contains(path) => {
                store.text(Some(store.node_at(*base, path).ok()??)).ok()?
            }
            _ => read_lossy(&self.workspace.join(path)),
        }
    }

    /// Counts `changes` as an agent's.
    pub fn attribute<'a>(&mut self, changes: impl Iterator<Item = &'a Change>) {
        self.touched.extend(changes.map(|change| change.path.clone()));
    }

    pub fn lose_sight(&mut self) {
        let reason =
            "the folder grew too large for checkpoints, so changes to tests cannot be seen"
                .to_owned();
        self.unclearable.push(Concern { path: ".".to_owned(), reason });
    }

    /// `now` is the working tree's snapshot.
    pub fn concerns(&self, now: Option<ObjectId>) -> Result<Vec<Concern>> {
        let mut found = BTreeMap::new();
        if let Some(((store, base), now)) = self.base.as_ref().zip(now) {
            for change in store.changes(*base, now)? {
                if self.touched.contains(&change.path)
                    && let Some(reason) = self.objection(store, &change)?
                {
                    found.insert(change.name(), reason.to_owned());
                }
            }
        }
        for pin in &self.pins {
            let text = read_lossy(&self.workspace.join(&pin.path));
            if !pin.is_unchanged(text.as_deref()) {
                let path = pin.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                found.insert(path, pin.part.objection());
            }
        }
        for concern in &self.unclearable {
            found.entry(concern.path.clone()).or_insert_with(|| concern.reason.clone());
        }
        Ok(found
            .into_iter()
            .take(MAX_CONCERNS)
            .map(|(path, reason)| Concern { path, reason })
            .collect())
    }

    fn objection(&self, store: &Store, change: &Change) -> Result<Option<&'static str>> {
        if self.protected.matched_path_or_any_parents(&change.path, false).is_ignore() {
            return Ok(Some(definitions::PROTECTED));
        }
        if self.checks.is_empty() {
            return Ok(None);
        }
        let role = test_files::role(&change.name(), &self.checks);
        let Some(role) = role.filter(|role| role.applies_to(change.old.is_some())) else {
            return Ok(None);
        };
        let texts = store.texts(change)?;
        let texts = texts.as_ref().map(|(old, new)| (old.as_str(), new.as_str()));
        Ok(test_files::objection(role, texts, change.new.is_none()))
    }
}

/// The patterns are written as in `.gitignore`.
pub fn protected(patterns: &[String], workspace: &Path) -> Result<Gitignore> {
    let refuse = |problem: String| {
        Error::usage(Code::BadGlob, format!("--protect: {problem}"))
            .hint("write it as in .gitignore, for a path in this folder, such as 'tests/**'")
    };
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        let path = Path::new(pattern);
        let line = match path.strip_prefix(workspace).or_else(|_| path.strip_prefix(".")) {
            Ok(inside) if inside.as_os_str().is_empty() => "*".to_owned(),
            Ok(inside) => format!("/{}", inside.display()),
            Err(_) => pattern.clone(),
        };
        if line.trim().is_empty() || line.starts_with('#') {
            return Err(refuse(format!("{pattern:?} matches nothing")));
        }
        builder.add_line(None, &line).map_err(|cause| refuse(cause.to_string()))?;
    }
    builder.build().map_err(|cause| refuse(cause.to_string()))
}

/// A regular file's text. `None` if it is missing or binary.
pub fn read_lossy(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).ok()?;
    file.take(files::MAX_TEXT_FILE).read_to_end(&mut bytes).ok()?;
    (!text::is_binary(&bytes)).then(|| text::decode(&bytes).into_owned())
}
