//! Writes a job's work into the workspace, as one checkpoint.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::harness::run;
use crate::harness::undo::{self, PathFilter};
use crate::session::{Frontend, frontend};
use crate::store::checkpoint::{Change, Checkpoint, CheckpointKind, JobWork, Store, Transition};
use crate::store::jobs::Job;
use crate::text;

pub(super) struct Merge<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub job: &'a Job,
    pub work: JobWork,
    pub paths: PathFilter,
    /// The checkpoint of an apply that was cut short. Its goal stands, and each step towards it can be done again.
    pub begun: Option<&'a Checkpoint>,
    pub label: String,
    pub session: &'a str,
}

#[derive(Default)]
pub(super) struct Merged {
    /// `None` if no file changed.
    pub checkpoint: Option<String>,
    pub changes: ChangeSummary,
    /// What only the copy has.
    pub left: Vec<PathBuf>,
}

impl Merge<'_> {
    pub async fn run(self, ui: &mut dyn Frontend) -> Result<Merged> {
        let JobWork { base, result } = self.work;
        let left = self.left_out()?;
        let mut ignored = self.store.changes_with_ignored(base, result)?;
        ignored.retain(|change| change.is_ignored() && !run::is_cache(&change.path));
        let returned = self.store.bring_back(base, result, &self.job.copy())?;
        let (from, to) = self.begun.map_or((base, returned.tree), span_of);
        let Some(made) = self.write(from, to, ui).await? else {
            if !left.is_empty() {
                return Err(self.all_left_out(&left));
            }
            // With no other change, the ignored files may be what the job was for.
            return Ok(Merged { left: paths_of(ignored), ..Merged::default() });
        };
        if let Some(first) = ignored.first() {
            let files = text::count(ignored.len(), "ignored file");
            ui.show(&Event::info(format!(
                "not applied: {files}, starting with {:?}",
                first.name()
            )))?;
        }
        if !returned.naming_the_copy.is_empty() {
            let files = undo::listed(&returned.naming_the_copy);
            let warning = "these have the path of the job's copy in them, where yours may be meant";
            ui.show(&Event::warning(format!("{warning}:{files}")))?;
        }
        let changes = self.store.summary(&self.written_by(&made)?)?;
        Ok(Merged { checkpoint: Some(made.id), changes, left })
    }

    /// The project's files that are skipped, now or by the apply that has begun, or are too large for a checkpoint.
    fn left_out(&self) -> Result<Vec<PathBuf>> {
        let JobWork { base, result } = self.work;
        let mut left = self.store.changes(base, result)?;
        if let Some(begun) = self.begun {
            let written: HashSet<_> = paths_of(self.written_by(begun)?).into_iter().collect();
            left.retain(|change| !self.paths.selects(change) || !written.contains(&change.path));
        } else {
            left.retain(|change| !self.paths.selects(change));
        }
        left.extend(self.store.unsaved_changes(base, result)?);
        Ok(paths_of(left))
    }

    fn written_by(&self, apply: &Checkpoint) -> Result<Vec<Change>> {
        let (before, goal) = span_of(apply);
        self.store.changes(before, goal)
    }

    /// `None` if no file changes.
    async fn write(
        &self,
        from: ObjectId,
        to: ObjectId,
        ui: &mut dyn Frontend,
    ) -> Result<Option<Checkpoint>> {
        let store = self.store;
        if let Some(ended) = self.begun.filter(|begun| begun.restoring.is_none()) {
            return Ok(Some(ended.clone()));
        }
        let now = frontend::interruptible(ui, store.snapshot_after(&[from])).await??;
        // What was built in the copy names the copy's paths.
        let is_selected = &|change: &Change| change.is_of_project() && self.paths.selects(change);
        let plan = store.plan(&Transition { from, to, is_selected, since: None }, now)?;
        if !plan.conflicts.is_empty() {
            return Err(self.clash(&paths_of(plan.conflicts)));
        }
        let made = match self.begun {
            Some(begun) => begun.clone(),
            None if plan.target == now => return Ok(None),
            None => {
                let mut new =
                    Checkpoint::new(CheckpointKind::Turn, &self.label, Some(self.session), now);
                new.job = Some(self.job.id.clone());
                new.restoring = Some(plan.target);
                new
            }
        };
        store.check(now, plan.target)?;
        store.save(&made)?;
        store.apply(now, plan.target).map_err(|error| {
            let id = &self.job.id;
            error.then_hint(&format!(
                "`codexa apply {id}` finishes this, and `codexa undo {id}` takes it back"
            ))
        })?;
        let in_copy = self.config.of_job(&self.job.folder, &self.job.copy());
        run::merge_unreviewed(&in_copy, self.config, &self.written_by(&made)?)?;
        let ended = made.ending_at(span_of(&made).1);
        store.save(&ended)?;
        Ok(Some(ended))
    }

    fn clash(&self, paths: &[PathBuf]) -> Error {
        let id = &self.job.id;
        let message = format!(
            "nothing was changed, because job {id} clashes with later edits to:{}",
            undo::listed(paths)
        );
        Error::failed(Code::Conflict, message).hint(format!(
            "`codexa diff {id}` shows its change, and `codexa apply {id} --skip FILE` applies the rest"
        ))
    }

    fn all_left_out(&self, paths: &[PathBuf]) -> Error {
        let message = format!(
            "nothing was changed, because all that is new in job {} is skipped or too large:{}",
            self.job.id,
            undo::listed(paths)
        );
        Error::failed(Code::Conflict, message)
            .hint(format!("the files are in {}", self.job.copy().display()))
    }
}

/// The tree before an apply, and the one that it leads to.
fn span_of(apply: &Checkpoint) -> (ObjectId, ObjectId) {
    (apply.before, apply.restoring.or(apply.after).unwrap_or(apply.before))
}

fn paths_of(changes: Vec<Change>) -> Vec<PathBuf> {
    changes.into_iter().map(|change| change.path).collect()
}
