//! `apply`: takes the locks, merges a job's work, and closes the job.

use std::fmt;

use serde::Serialize;

use super::merge::{Merge, Merged};
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::tree::ChangeSummary;
use crate::harness::scratch;
use crate::harness::undo::{self, PathFilter};
use crate::session::{Frontend, frontend};
use crate::store::checkpoint::{Checkpoint, Lock, Store, in_effect, name_of};
use crate::store::jobs::{Job, JobState};
use crate::store::sessions::Sessions;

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
    let Merged { checkpoint, changes, left } =
        match frontend::interruptible(ui, copy.work_of_job(&job)).await?? {
            Some(work) => {
                copy.keep_work(work)?;
                let merge = Merge {
                    config,
                    store: &store,
                    job: &job,
                    work,
                    paths,
                    begun: in_effect(&history).find(|one| one.applies(&job.id)),
                    label: format!("apply: {}", summary.title),
                    session: shell.unwrap_or(&job.id),
                };
                merge.run(ui).await?
            }
            None => Merged::default(),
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
        checkpoint,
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
