//! Merges a job's work into the workspace, as one checkpoint.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::harness::undo::{self, PathFilter};
use crate::harness::{run, scratch};
use crate::session::{Frontend, frontend};
use crate::store::checkpoint::{
    Change, Checkpoint, CheckpointKind, JobWork, Lock, Store, Transition, in_effect, name_of,
};
use crate::store::jobs::{Job, JobState};
use crate::store::sessions::Sessions;
use crate::text;

const LISTED_FILES: usize = 200;

#[derive(Serialize)]
pub struct Applied {
    pub id: String,
    /// The job's own.
    outcome: Outcome,
    state: JobState,
    /// `None` if no file changed.
    checkpoint: Option<String>,
    pub changes: ChangeSummary,
    /// What the job changed, and the workspace has not got.
    left: Vec<String>,
}

impl Applied {
    pub fn files(&self) -> String {
        self.changes.listing(LISTED_FILES)
    }
}

impl fmt::Display for Applied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, changes, .. } = self;
        if self.checkpoint.is_none() {
            return write!(f, "Applied {id}: no file changed.");
        }
        let files = self.files();
        write!(f, "{files}\nApplied {id}: {changes}. /undo or `codexa undo {id}` takes it back.")
    }
}

/// The change counts as the work of the `shell`'s session, if there is one.
pub async fn apply(
    config: &Config,
    prefix: &str,
    paths: PathFilter,
    shell: Option<&str>,
    ui: &mut dyn Frontend,
) -> Result<Applied> {
    let store = undo::writable_store(config)?;
    let mut job = super::find(config, prefix)?;
    let summary = Sessions::new(&config.paths).summary(&job.id)?;
    if job.is_open() && summary.outcome == Outcome::Running {
        let id = &job.id;
        return Err(Error::failed(Code::StillRunning, format!("job {id} is still running")).hint(
            format!("`codexa attach {id}` waits for it, and `codexa cancel {id}` stops it"),
        ));
    }
    let _log = super::hold(config, &mut job, ui).await?;
    let _locks = frontend::interruptible(ui, wait_for_other_applies(&store)).await??;
    let history = store.history()?;
    refuse_if_closed(&job, &history)?;

    let copy = Store::of_job(config, &job);
    let work = frontend::interruptible(ui, copy.work_of_job(&job)).await??;
    let begun = in_effect(&history).find(|one| one.job.as_ref() == Some(&job.id)).cloned();
    let mut merge = Merge { config, store: &store, job: &job, paths, ui };
    let mut left = Vec::new();
    let mut checkpoint = None;
    if let Some(work) = work {
        copy.keep_work(work)?;
        left = merge.left_out(work, begun.as_ref())?;
        let new = |now| {
            let session = shell.unwrap_or(&job.id);
            let label = format!("apply: {}", summary.title);
            let mut new = Checkpoint::new(CheckpointKind::Turn, &label, Some(session), now);
            new.job = Some(job.id.clone());
            new
        };
        checkpoint = merge.write(work, begun, new).await?;
    }
    let changes = match &checkpoint {
        Some(Checkpoint { before, after: Some(after), .. }) => {
            store.summary(&store.changes(*before, *after)?)?
        }
        None if !left.is_empty() => {
            let message = format!(
                "nothing was changed, because all that is left of job {} is skipped or too large:{}",
                job.id,
                undo::listed(&left)
            );
            let hint = format!("the files are in {}", job.copy().display());
            return Err(Error::failed(Code::Conflict, message).hint(hint));
        }
        _ => ChangeSummary::default(),
    };
    job.close(JobState::Applied, changes.clone())?;
    if left.is_empty() {
        scratch::remove(&scratch::files_in(&job.folder));
    } else if job.copy().is_dir() {
        let warning = format!(
            "these are not applied, and stay in {} until `codexa discard {}` or `sessions prune`:{}",
            job.copy().display(),
            job.id,
            undo::listed(&left)
        );
        ui.show(&Event::warning(warning))?;
    }
    if !matches!(summary.outcome, Outcome::Complete | Outcome::Unverified) {
        let warning = format!("job {} ended as {}", job.id, summary.outcome);
        ui.show(&Event::warning(warning))?;
    }
    Ok(Applied {
        id: job.id,
        outcome: summary.outcome,
        state: JobState::Applied,
        checkpoint: checkpoint.map(|made| made.id),
        changes,
        left: left.iter().map(|path| name_of(path)).collect(),
    })
}

/// Jobs that end together are often applied together, as by `codexa.notify`.
async fn wait_for_other_applies(store: &Store) -> Result<[Lock; 2]> {
    loop {
        if let Some(locks) = undo::lock_workspace(store)? {
            return Ok(locks);
        }
        tokio::time::sleep(super::POLL).await;
    }
}

fn refuse_if_closed(job: &Job, history: &[Checkpoint]) -> Result<()> {
    let id = &job.id;
    match job.state(history) {
        JobState::Discarded => Err(job.refusal()),
        // One that is still open was killed just before it could say so.
        JobState::Applied if !job.is_open() => {
            Err(Error::usage(Code::JobClosed, format!("job {id} is applied already"))
                .hint(format!("`codexa undo {id}` takes it back")))
        }
        _ => Ok(()),
    }
}

struct Merge<'a> {
    config: &'a Config,
    store: &'a Store,
    job: &'a Job,
    paths: PathFilter,
    ui: &'a mut dyn Frontend,
}

impl Merge<'_> {
    /// The project's files that are skipped, or too large for a checkpoint. Ignored files only get a note.
    fn left_out(
        &mut self,
        JobWork { base, result }: JobWork,
        begun: Option<&Checkpoint>,
    ) -> Result<Vec<PathBuf>> {
        let mut ignored = self.store.changes_with_ignored(base, result)?;
        ignored.retain(|change| change.is_ignored() && !run::is_cache(&change.path));
        if let Some(first) = ignored.first() {
            let files = text::count(ignored.len(), "ignored file");
            let note = format!("not applied: {files}, starting with {:?}", first.name());
            self.ui.show(&Event::info(note))?;
        }
        let mut left = self.store.changes(base, result)?;
        left.retain(|change| !self.paths.selects(change));
        if let Some(begun) = begun {
            // It may have been given `--skip`, and its goal stands.
            let goal = begun.restoring.or(begun.after).unwrap_or(begun.before);
            let written = self.store.changes(begun.before, goal)?;
            let written: HashSet<_> = written.into_iter().map(|change| change.path).collect();
            let missed = self.store.changes(base, result)?.into_iter();
            left.extend(
                missed.filter(|one| self.paths.selects(one) && !written.contains(&one.path)),
            );
        }
        left.extend(self.store.unsaved_changes(base, result)?);
        Ok(left.into_iter().map(|change| change.path).collect())
    }

    /// Each step can be done again, so this also finishes an apply that has `begun`. `None` if no file changes.
    async fn write(
        &mut self,
        work: JobWork,
        begun: Option<Checkpoint>,
        new: impl FnOnce(ObjectId) -> Checkpoint,
    ) -> Result<Option<Checkpoint>> {
        let store = self.store;
        let mut naming_the_copy = Vec::new();
        let (from, to) = match &begun {
            Some(Checkpoint { before, restoring: Some(goal), .. }) => (*before, *goal),
            Some(_) => return Ok(begun),
            None => {
                let returned = store.bring_back(work.base, work.result, &self.job.copy())?;
                naming_the_copy = returned.naming_the_copy;
                (work.base, returned.tree)
            }
        };
        let now = frontend::interruptible(self.ui, store.snapshot_after(&[from])).await??;
        // What was built in the copy names the copy's paths.
        let is_selected = &|change: &Change| change.is_of_project() && self.paths.selects(change);
        let plan = store.plan(&Transition { from, to, is_selected, since: None }, now)?;
        if !plan.conflicts.is_empty() {
            return Err(self.clash(plan.conflicts));
        }
        if plan.target == now && begun.is_none() {
            return Ok(None);
        }
        store.check(now, plan.target)?;
        let mut made = begun.unwrap_or_else(|| new(now));
        let goal = *made.restoring.get_or_insert(plan.target);
        store.save(&made)?;
        store.apply(now, plan.target).map_err(|error| {
            let first = error.hint.clone().unwrap_or_else(|| "fix the error above".to_owned());
            let id = &self.job.id;
            error.hint(format!(
                "{first}; `codexa apply {id}` finishes this, and `codexa undo {id}` takes it back"
            ))
        })?;
        let in_copy = self.config.of_job(&self.job.folder, &self.job.copy());
        run::merge_unreviewed(&in_copy, self.config, &store.changes(made.before, goal)?)?;
        let ended = made.ending_at(goal);
        store.save(&ended)?;
        if !naming_the_copy.is_empty() {
            let warning =
                "these have the path of the job's copy in them, where yours may be meant:";
            self.ui
                .show(&Event::warning(format!("{warning}{}", undo::listed(&naming_the_copy))))?;
        }
        Ok(Some(ended))
    }

    fn clash(&self, conflicts: Vec<Change>) -> Error {
        let id = &self.job.id;
        let paths: Vec<PathBuf> = conflicts.into_iter().map(|change| change.path).collect();
        let message = format!(
            "nothing was changed, because job {id} clashes with later edits to:{}",
            undo::listed(&paths)
        );
        Error::failed(Code::Conflict, message).hint(format!(
            "`codexa diff {id}` shows its change, and `codexa apply {id} --skip FILE` applies the rest"
        ))
    }
}
