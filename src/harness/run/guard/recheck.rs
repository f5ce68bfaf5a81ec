//! Runs the checks once more, in a scratch copy in which some files are as they were.

use std::collections::BTreeMap;
use std::path::Path;

use super::moves;
use crate::error::{IoContext, Result};
use crate::event::run::{Basis, CheckResult, Rules, RunEvent};
use crate::event::tree::ObjectId;
use crate::harness::run::bytecode;
use crate::harness::run::check::Checker;
use crate::harness::scratch::{Purpose, Scratch};
use crate::session::{Frontend, Work};
use crate::store::checkpoint::{Content, Store};

const NAMED_IN_LOG: usize = 200;

/// By path.
pub type Originals = BTreeMap<String, Content>;

pub struct Recheck<'a, 'w> {
    pub work: &'a mut Work<'w>,
    pub ui: &'a mut dyn Frontend,
    pub rules: &'a Rules,
    pub store: &'a Store,
    /// The workspace as the run found it.
    pub start: ObjectId,
    /// The workspace as the agent left it, without what the checks have written since.
    pub agents_tree: ObjectId,
    /// Its daemons would serve the copy with the workspace's files, or hold its ports.
    pub in_workspace: &'a mut Checker,
}

impl Recheck<'_, '_> {
    pub(super) async fn run(
        &mut self,
        basis: Basis,
        originals: &Originals,
    ) -> Result<Vec<CheckResult>> {
        let files = originals.keys().take(NAMED_IN_LOG).cloned().collect();
        self.work.record(RunEvent::RecheckStarted { basis, files }, self.ui)?;
        let (tree, goes_on): (_, fn(&CheckResult) -> bool) = match basis {
            Basis::AgentsCode => (self.agents_tree, CheckResult::has_passed),
            Basis::OriginalCode => (self.start, |_| true),
        };
        self.in_workspace.end_daemons();
        let copying = Scratch::new(self.store, self.work.config(), tree, Purpose::Checks, self.ui);
        let copy = self.work.stop().guard(copying).await?;
        // Removals come first, since a file may take the place of a folder.
        let (removed, restored): (Vec<_>, Vec<_>) =
            originals.iter().partition(|(_, content)| **content == Content::Absent);
        let put = |path: &Path, content: &Content| {
            let full = copy.path().join(path);
            content.put_in(copy.path(), path).at("write", &full).map(|()| bytecode::forget(&full))
        };
        for (name, content) in removed.into_iter().chain(restored) {
            put(Path::new(name), content)?;
        }
        for (path, link) in
            moves::links_to_new_places(&self.store.changes(self.start, tree)?, originals)
        {
            put(path, &link)?;
        }
        let checks = Checker::run_in(&copy, self.rules, goes_on, self.work, self.ui).await?;
        self.work.record(RunEvent::RecheckFinished { checks: checks.clone() }, self.ui)?;
        Ok(checks)
    }
}
