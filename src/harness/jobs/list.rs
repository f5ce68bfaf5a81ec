//! `jobs`.

use std::fmt;

use serde::Serialize;

use crate::config::Config;
use crate::error::{Outcome, Result};
use crate::event::tree::ChangeSummary;
use crate::harness::run;
use crate::store::checkpoint::{Checkpoint, Store};
use crate::store::jobs::{Job, JobState};
use crate::store::sessions::{Sessions, Summary};
use crate::text;

const TITLE_BYTES: usize = 40;

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub summary: Summary,
    pub state: JobState,
    checks: Checks,
    pub changes: ChangeSummary,
    /// `None` once it has been freed.
    pub copy: Option<String>,
}

/// What its latest round of checks said.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Checks {
    None,
    Pending,
    Passed,
    Failed,
}

impl fmt::Display for Checks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Newest first. `limit` holds only for those that have been applied or discarded.
pub async fn list(config: &Config, limit: usize) -> Result<Vec<Listed>> {
    let history = Store::new(config).history()?;
    let mut listed = Vec::new();
    let mut closed = 0;
    for job in super::begun(config)? {
        let is_closed = job.state(&history).is_closed();
        closed += usize::from(is_closed);
        if !is_closed || closed <= limit {
            listed.push(describe(config, &job, &history).await?);
        }
    }
    Ok(listed)
}

/// Like `Job::state`, also for a job that is running. `history` is the workspace's.
pub fn state(config: &Config, job: &Job, outcome: Outcome, history: &[Checkpoint]) -> JobState {
    if !(job.is_open() && outcome == Outcome::Running) {
        job.state(history)
    } else if Sessions::new(&config.paths).live(&job.id).is_waiting() {
        JobState::Waiting
    } else {
        JobState::Running
    }
}

async fn describe(config: &Config, job: &Job, history: &[Checkpoint]) -> Result<Listed> {
    let standing = run::standing(config, &job.id)?;
    let state = state(config, job, standing.summary.outcome, history);
    let is_running = matches!(state, JobState::Running | JobState::Waiting);
    let checks = match (&standing.verification, &standing.rules) {
        (Some(round), _) if round.passed => Checks::Passed,
        (Some(_), _) => Checks::Failed,
        (None, Some(rules)) if is_running && !rules.checks.is_empty() => Checks::Pending,
        (None, _) => Checks::None,
    };
    let changes = match job.changes() {
        Some(changes) => changes.clone(),
        // One copy that cannot be read must not hide the others. `diff` says what is wrong with it.
        None => changes_in_copy(config, job).await.unwrap_or(standing.changes),
    };
    Ok(Listed { summary: standing.summary, state, checks, changes, copy: job.shown_copy() })
}

pub(super) async fn changes_in_copy(config: &Config, job: &Job) -> Result<ChangeSummary> {
    let store = Store::of_job(config, job);
    let Some(work) = store.work_of_job(job).await? else { return Ok(ChangeSummary::default()) };
    store.in_background(move |store| store.summary(&store.changes(work.base, work.result)?)).await
}

pub fn table(jobs: &[Listed]) -> String {
    if jobs.is_empty() {
        return "There is no job in this folder. /bg or `codexa run --isolate` starts one."
            .to_owned();
    }
    let row = |job: &Listed| {
        let Summary { id, provider, title, outcome, .. } = &job.summary;
        let state = match job.state {
            JobState::Ready => outcome.to_string(),
            state => state.to_string(),
        };
        let mut title = text::redact(title);
        if title.len() > TITLE_BYTES {
            title.replace_range(title.floor_char_boundary(TITLE_BYTES - 3).., "...");
        }
        [
            id.clone(),
            state,
            provider.clone(),
            job.checks.to_string(),
            job.changes.to_string(),
            title,
        ]
    };
    let heading = ["job", "state", "agent", "checks", "diff", "task"].map(str::to_owned);
    text::table(&[heading].into_iter().chain(jobs.iter().map(row)).collect::<Vec<_>>())
}
