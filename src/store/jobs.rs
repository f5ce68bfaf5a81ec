//! `jobs/ID/`: a run that works in a copy of the workspace. Its log is that of the session with the same id.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkpoint::{Checkpoint, in_effect};
use super::log;
use crate::error::{Code, Error, Result};
use crate::event::tree::ChangeSummary;
use crate::{files, text};

const VERSION: u32 = 1;
const FILE: &str = "job.json";

#[derive(Clone)]
pub struct Job {
    pub id: String,
    pub folder: PathBuf,
    record: Record,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    version: u32,
    created_at: String,
    /// From the job's folder, which moves when the workspace is renamed.
    copy: PathBuf,
    closed: Option<Closed>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Closed {
    state: JobState,
    changes: ChangeSummary,
}

/// What has become of a job's work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    /// For the user's answer.
    Waiting,
    /// It has ended, and is neither applied nor discarded.
    Ready,
    /// An apply was cut short.
    PartlyApplied,
    Applied,
    Discarded,
}

impl JobState {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Applied | Self::Discarded)
    }
}

impl fmt::Display for JobState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub fn folder(workspace_data: &Path) -> PathBuf {
    workspace_data.join("jobs")
}

/// Some may have no record yet.
pub fn ids(workspace_data: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder(workspace_data)).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

/// Newest first. A record that cannot be read is an error, so that nothing takes its job for a leftover.
pub fn all(workspace_data: &Path) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for id in ids(workspace_data) {
        jobs.extend(Job::of(workspace_data, &id)?);
    }
    jobs.sort_by(|one, other| other.record.created_at.cmp(&one.record.created_at));
    Ok(jobs)
}

impl Job {
    /// For a `copy` that is whole.
    pub fn create(id: &str, folder: &Path, copy: &Path) -> Result<Self> {
        let copy = copy.strip_prefix(folder).unwrap_or(copy).to_owned();
        if copy.to_str().is_none() {
            let message = format!("a job needs a folder whose name is UTF-8, and {copy:?} is not");
            return Err(Error::usage(Code::BadPath, message).hint("rename the folder"));
        }
        let record = Record { version: VERSION, created_at: log::now(), copy, closed: None };
        let job = Self { id: id.to_owned(), folder: folder.to_owned(), record };
        job.save().map(|()| job)
    }

    /// `None` if that session is no job.
    pub fn of(workspace_data: &Path, id: &str) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let folder = folder(workspace_data).join(id);
        let path = folder.join(FILE);
        if files::read_json(&path)?.is_some_and(|header: Header| header.version > VERSION) {
            return Err(Error::newer_format(&path));
        }
        Ok(files::read_json(&path)?.map(|record| Self { id: id.to_owned(), folder, record }))
    }

    fn save(&self) -> Result<()> {
        files::write_atomic(&self.folder.join(FILE), text::to_json(&self.record).as_bytes())
    }

    /// Where the agent works. It is gone once the job has been applied or discarded.
    pub fn copy(&self) -> PathBuf {
        self.folder.join(&self.record.copy)
    }

    /// `None` once it has been freed.
    pub fn shown_copy(&self) -> Option<String> {
        let copy = self.copy();
        copy.is_dir().then(|| copy.display().to_string())
    }

    /// Whether it was never applied or discarded, so that its work is in its copy.
    pub fn is_open(&self) -> bool {
        self.record.closed.is_none()
    }

    pub fn is_discarded(&self) -> bool {
        self.record.closed.as_ref().is_some_and(|closed| closed.state == JobState::Discarded)
    }

    /// Whether its conversation is about files that the workspace does not have.
    pub fn is_apart(&self) -> bool {
        self.is_open() || self.is_discarded()
    }

    /// Known once it is closed.
    pub fn changes(&self) -> Option<&ChangeSummary> {
        self.record.closed.as_ref().map(|closed| &closed.changes)
    }

    /// For a job that is not running. `history` is the workspace's, where an undo shows.
    pub fn state(&self, history: &[Checkpoint]) -> JobState {
        let is_own = |one: &Checkpoint| one.applies(&self.id);
        match in_effect(history).find(|one| is_own(one)) {
            _ if self.is_discarded() => JobState::Discarded,
            Some(applied) if applied.restoring.is_some() => JobState::PartlyApplied,
            Some(_) => JobState::Applied,
            None if history.iter().any(is_own) => JobState::Ready,
            None => self.record.closed.as_ref().map_or(JobState::Ready, |closed| closed.state),
        }
    }

    /// Writes an undo or redo of its apply into the record, before `history` is pruned.
    pub fn follow_undo(&mut self, history: &[Checkpoint]) -> Result<()> {
        let state = if self.state(history) == JobState::Applied {
            JobState::Applied
        } else {
            JobState::Ready
        };
        match &self.record.closed {
            Some(closed) if closed.state != state && !self.is_discarded() => {
                self.close(state, closed.changes.clone())
            }
            _ => Ok(()),
        }
    }

    pub fn close(&mut self, state: JobState, changes: ChangeSummary) -> Result<()> {
        self.record.closed = Some(Closed { state, changes });
        self.save()
    }

    /// The error for anything but finishing or undoing an apply that was cut short.
    pub fn partly_applied(&self) -> Error {
        let id = &self.id;
        Error::usage(Code::JobNotApplied, format!("job {id} is applied only in part")).hint(
            format!("`codexa apply {id}` finishes that, and `codexa undo {id}` takes it back"),
        )
    }

    /// The error for treating it as work that the workspace has.
    pub fn refusal(&self) -> Error {
        let id = &self.id;
        if self.is_discarded() {
            return Error::usage(Code::JobClosed, format!("job {id} was discarded"))
                .hint(format!("`codexa sessions show {id}` has what it did"));
        }
        if !self.is_open() {
            return Error::usage(
                Code::JobNotApplied,
                format!("job {id} was applied, and then undone"),
            )
            .hint(format!(
                "`codexa apply {id}` merges it again, and `codexa discard {id}` frees it"
            ));
        }
        Error::usage(Code::JobNotApplied, format!("{id} is a job, whose work is still in its copy"))
            .hint(format!(
                "`codexa resume {id} TEXT` goes on there, `codexa apply {id}` merges it, and `codexa discard {id}` frees it"
            ))
    }
}
