//! Freeing a job, and what killed ones have left.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::list::changes_in_copy;
use crate::config::Config;
use crate::error::{Outcome, Result};
use crate::event::tree::ChangeSummary;
use crate::harness::scratch;
use crate::session::Frontend;
use crate::store::checkpoint::Store;
use crate::store::jobs::{self, Job, JobState};
use crate::store::log::Log;
use crate::store::sessions::Sessions;

#[derive(Serialize)]
pub struct Discarded {
    id: String,
    outcome: Outcome,
    state: JobState,
}

impl fmt::Display for Discarded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.state {
            JobState::Applied => write!(f, "Freed the copy of {}, which stays applied.", self.id),
            _ => write!(f, "Discarded {}.", self.id),
        }
    }
}

/// It stops a job that is running. The log stays.
pub async fn discard(config: &Config, prefix: &str, ui: &mut dyn Frontend) -> Result<Discarded> {
    let sessions = Sessions::new(&config.paths);
    let mut job = super::find(config, prefix)?;
    if job.is_open() && sessions.summary(&job.id)?.outcome == Outcome::Running {
        sessions.request_cancel(&job.id, "it was discarded")?;
    }
    let log = super::hold(config, &mut job, ui).await?;
    let state = match job.state(&Store::new(config).history()?) {
        JobState::PartlyApplied => return Err(job.partly_applied()),
        JobState::Applied => JobState::Applied,
        _ => JobState::Discarded,
    };
    let changes = match job.changes() {
        Some(changes) => changes.clone(),
        // A damaged job, or a full disk, is a reason to discard.
        None => changes_in_copy(config, &job).await.unwrap_or_default(),
    };
    if let Err(error) = job.close(state, changes.clone()) {
        // With the copy moved away at once, nothing can take a part of it for the whole.
        scratch::remove_at_once(&scratch::files_in(&job.folder)).map_err(|_| error)?;
        job.close(state, changes)?;
    }
    for folder in spare_folders(&job) {
        scratch::remove(&folder);
    }
    drop(log);
    // What this cannot free, the next prune does.
    let _ = Store::new(config).in_background(Store::drop_unused_objects).await;
    let outcome = sessions.summary(&job.id)?.outcome;
    Ok(Discarded { id: job.id, outcome, state })
}

/// Those of a closed job.
fn spare_folders(job: &Job) -> Vec<PathBuf> {
    let mut folders = vec![scratch::files_in(&job.folder)];
    if job.is_discarded() {
        let entries = std::fs::read_dir(&job.folder).into_iter().flatten().flatten();
        folders = entries.map(|entry| entry.path()).collect();
    }
    folders.retain(|folder| folder.is_dir());
    folders
}

/// The folders of jobs that were killed during the copy, or whose sessions are deleted.
pub(super) fn never_begun(config: &Config) -> Result<Vec<PathBuf>> {
    let sessions = Sessions::new(&config.paths);
    let mut unused = scratch::unused_in(&jobs::folder(&config.paths.workspace_data))?;
    unused.retain(|folder| {
        !sessions.has_log(&folder.file_name().unwrap_or_default().to_string_lossy())
    });
    Ok(unused)
}

/// The copies that hold nobody's work. Unless it is a dry run, a job that crashed before it changed a file is discarded.
pub async fn leftovers(config: &Config, dry_run: bool) -> Result<Vec<PathBuf>> {
    let sessions = Sessions::new(&config.paths);
    let mut found = never_begun(config)?;
    for mut job in super::begun(config)? {
        if job.is_open() && sessions.summary(&job.id)?.outcome == Outcome::Crashed {
            let Ok(_log) = Log::open(&sessions.folder(&job.id)) else { continue };
            match is_untouched(config, &job).await {
                Ok(true) if dry_run => found.push(job.folder.clone()),
                Ok(true) => job.close(JobState::Discarded, ChangeSummary::default())?,
                Ok(false) | Err(_) => {}
            }
        }
        if !job.is_open() {
            found.extend(spare_folders(&job));
        }
    }
    Ok(found)
}

/// Ignored files, large files and commits count too.
async fn is_untouched(config: &Config, job: &Job) -> Result<bool> {
    let store = Store::of_job(config, job);
    let Some(work) = store.work_of_job(job).await? else { return Ok(true) };
    Ok(store.effects(work.base, work.result)?.is_empty())
}
