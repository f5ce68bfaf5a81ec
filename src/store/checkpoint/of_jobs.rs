//! A job's snapshots. It has a journal of its own, and shares the workspace's objects.

use super::{Checkpoint, CheckpointKind, ObjectId, Store};
use crate::config::Config;
use crate::error::Result;
use crate::store::jobs::{self, Job, JobState};

/// A job's copy as it was made, and as it is now.
#[derive(Clone, Copy)]
pub struct JobWork {
    pub base: ObjectId,
    pub result: ObjectId,
}

impl Store {
    pub fn of_job(config: &Config, job: &Job) -> Self {
        Self::new(&config.of_job(&job.folder, &job.copy()))
    }

    /// In the job's own store. `None` if it never came to its first snapshot.
    pub async fn work_of_job(&self, job: &Job) -> Result<Option<JobWork>> {
        let all = self.list()?;
        let Some(base) = all.first().map(|first| first.before) else { return Ok(None) };
        // A closed job's copy may be half deleted.
        let result = if job.is_open() && self.workspace.is_dir() {
            self.snapshot_after(&[base]).await?
        } else {
            all.last().map_or(base, |last| last.after.unwrap_or(last.before))
        };
        Ok(Some(JobWork { base, result }))
    }

    /// Lets the work outlast the copy.
    pub fn keep_work(&self, work: JobWork) -> Result<()> {
        self.save(&Checkpoint::new(CheckpointKind::Kept, "", None, work.result))
    }

    /// In the workspace's store, before it is pruned: the trees of each job that may yet be applied, after an undo too.
    pub(super) fn trees_of_jobs(&self, history: &[Checkpoint]) -> Result<Vec<ObjectId>> {
        let mut trees = Vec::new();
        for mut job in jobs::all(self.folder.parent().unwrap_or(&self.folder))? {
            job.follow_undo(history)?;
            let is_wanted = match job.state(history) {
                JobState::Discarded => false,
                JobState::Applied => history.iter().any(|one| one.applies(&job.id)),
                _ => true,
            };
            if is_wanted {
                let own = Self { folder: job.folder.join(super::FOLDER), ..self.clone() };
                trees.extend(own.list()?.iter().flat_map(Checkpoint::trees));
            }
        }
        Ok(trees)
    }
}
