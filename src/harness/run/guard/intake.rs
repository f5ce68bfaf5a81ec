//! Picks from an agent's changes those that have a part in the checks.

use std::collections::HashSet;
use std::path::Path;

use super::edit::{Edit, Role};
use super::pending::Unreviewed;
use super::{Protected, unnamed};
use crate::error::Result;
use crate::harness::run::file_names::{has_test_name, is_code, is_data};
use crate::harness::run::reach::Reach;
use crate::store::checkpoint::{Change, Content, Store, name_of};

impl Unreviewed {
    pub(super) fn add(
        &mut self,
        store: &Store,
        changes: &[Change],
        checks: &[String],
        protected: &Protected,
        reach: &Reach,
    ) -> Result<()> {
        let serve_tests =
            if checks.is_empty() { HashSet::new() } else { serving_tests(store, changes, reach)? };
        for change in changes {
            let role = if protected.covers(&change.path, change.is_ignored()) {
                Some(Role::Protected)
            } else if let Some(known) = self.edits.get(&change.name()) {
                Some(known.role)
            } else if checks.is_empty() {
                None
            } else if serve_tests.contains(change.path.as_path()) {
                Some(Role::Test)
            } else {
                Role::by_name(&change.path, change.old.is_none(), reach)
                    .filter(|role| !change.is_ignored() || counts_if_ignored(*role, change))
            };
            if let Some(role) = role {
                let contents = [store.content(change.old)?, store.content(change.new)?];
                self.put(&change.path, role, contents, checks, reach);
            }
        }
        Ok(())
    }

    pub(super) fn put(
        &mut self,
        path: &Path,
        role: Role,
        [old, new]: [Content; 2],
        checks: &[String],
        reach: &Reach,
    ) {
        let name = name_of(path);
        let edit = match self.edits.remove(&name) {
            Some(mut edit) => {
                edit.follow(old);
                Edit { role, after: new, ..edit }
            }
            None => {
                let is_lost = matches!(old, Content::Unread { .. })
                    && matches!(role, Role::Test | Role::Driver | Role::Settings);
                let role = if is_lost { Role::Unsaved } else { role.by_content(path, &old) };
                Edit { role, before: old, after: new, checks: checks.to_vec(), is_concern: false }
            }
        };
        if edit.matters(path, reach) {
            self.edits.insert(name, edit);
        }
    }
}

/// The changed files that have no test's name, and that only tests use.
fn serving_tests<'a>(
    store: &Store,
    changes: &'a [Change],
    reach: &Reach,
) -> Result<HashSet<&'a Path>> {
    let mut unsure = Vec::new();
    for change in changes.iter().filter(|change| change.old.is_some() && change.is_of_project()) {
        let path = change.path.as_path();
        let is_unsure = match Role::by_name(path, false, reach) {
            Some(role) => {
                role.is_plain_code() && unnamed::may_serve_tests(&store.content(change.old)?)
            }
            None => is_data(path),
        };
        if is_unsure {
            unsure.push(path);
        }
    }
    Ok(unnamed::named_only_by_tests(&unsure, store.workspace(), reach))
}

/// An agent can have a test ignored before it edits it. New ignored files are mostly what a test run leaves behind.
fn counts_if_ignored(role: Role, change: &Change) -> bool {
    match role {
        Role::Product => false,
        Role::Test => {
            is_code(&change.path) || (change.old.is_some() && !has_test_name(&change.path))
        }
        _ => true,
    }
}
