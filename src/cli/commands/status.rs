//! `codexa status`.

use std::fmt::{self, Write};

use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::flags::Stored;
use crate::error::{Outcome, Result};
use crate::event::run::Verification;
use crate::harness::jobs;
use crate::harness::run::{self, Freshness, Standing};
use crate::store::checkpoint::Store;
use crate::store::jobs::{Job, JobState};
use crate::term::one_line;
use crate::text;

const LISTED_FILES: usize = 20;
const SHOWN_OUTPUT: usize = 2000;

#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    stored: Stored,
    /// Print one short line, for a prompt or a status bar
    #[arg(long)]
    line: bool,
}

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    standing: Standing,
    evidence: Evidence,
    /// Holds the log and its side files.
    folder: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<JobStatus>,
    /// Whether a question is open.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    waiting: bool,
}

#[derive(Serialize)]
struct JobStatus {
    state: JobState,
    copy: Option<String>,
}

/// What the latest checks say of the files as they are now.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Evidence {
    Missing,
    Stale,
    Unknown,
    Passed,
    Failed,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub async fn run(args: StatusArgs, cx: &mut Context) -> Result<u8> {
    let (mut config, sessions, id) = args.stored.find(cx)?;
    let standing = run::standing(&config, &id)?;
    let mut job = None;
    if let Some(found) = Job::of(&config.paths.workspace_data, &id)? {
        let history = Store::new(&config).history()?;
        let state = jobs::state(&config, &found, standing.summary.outcome, &history);
        job = Some(JobStatus { state, copy: found.shown_copy() });
        if found.is_apart() {
            config = config.of_job(&found.folder, &found.copy());
        }
    }
    let has_passed = standing.verification.as_ref().is_some_and(|round| round.passed);
    let evidence = match standing.freshness(&config).await {
        Freshness::Missing => Evidence::Missing,
        Freshness::Stale => Evidence::Stale,
        Freshness::Unknown => Evidence::Unknown,
        Freshness::Fresh if has_passed => Evidence::Passed,
        Freshness::Fresh => Evidence::Failed,
    };
    let folder = sessions.folder(&id).display().to_string();
    let status =
        Status { standing, evidence, folder, job, waiting: sessions.live(&id).is_waiting() };
    cx.console.out.report(&status, if args.line { status.line() } else { status.page() })?;
    Ok(0)
}

impl Status {
    fn line(&self) -> String {
        let Standing { summary, changes, .. } = &self.standing;
        format!("{} {}, evidence {}, {changes}", summary.id, summary.outcome, self.evidence)
    }

    fn page(&self) -> String {
        let Standing {
            summary, task, verification, concerns, repairs, changes, usage, error, ..
        } = &self.standing;
        let waiting = if self.waiting { ", and waiting for you" } else { "" };
        let mut page = format!("{} {}{waiting}", summary.id, summary.outcome_in_words());
        let mut row = |label: &str, value: &str| {
            if !value.is_empty() {
                let _ = write!(page, "\n{label:<9} {}", value.replace('\n', "\n          "));
            }
        };
        row("task", &one_line(&text::redact(task), 200));
        row("provider", &summary.provider);
        row("updated", &text::local_time(&summary.updated_at));
        row("evidence", self.explain_evidence());
        for check in verification.iter().flat_map(|round| &round.checks) {
            row(
                "check",
                &format!("`{}` {}", one_line(&text::redact(&check.command), 200), check.ending()),
            );
        }
        if let Some(failure) = verification.as_ref().and_then(Verification::failure) {
            row("output", text::tail(failure.output.trim_end(), SHOWN_OUTPUT));
        }
        if *repairs > 0 {
            row("repairs", &repairs.to_string());
        }
        for concern in concerns {
            row("review", &concern.to_string());
        }
        if let Some(check) = &self.standing.original_check {
            let output = text::tail(check.output.trim_end(), SHOWN_OUTPUT);
            row("original", format!("{}\n{output}", check.ending()).trim_end());
        }
        if changes.file_count > 0 {
            row("changed", &format!("{changes}\n{}", changes.listing(LISTED_FILES)));
        }
        if usage.input_tokens > 0 || usage.output_tokens > 0 {
            row("usage", &usage.to_string());
        }
        if let Some(error) = error {
            row("error", &error.to_string());
        }
        row("log", &self.folder);
        if let Some(JobStatus { state, copy }) = &self.job {
            row("job", &state.to_string());
            row("copy", copy.as_deref().unwrap_or_default());
        }
        row("next", &self.next_step());
        page
    }

    /// Empty if there is none.
    fn next_step(&self) -> String {
        let Standing { summary, concerns, .. } = &self.standing;
        let id = &summary.id;
        let job = self.job.as_ref().map(|job| job.state);
        match (summary.outcome, job) {
            _ if self.waiting => format!("codexa attach {id}, to answer its question"),
            (_, Some(JobState::Discarded)) => String::new(),
            (_, Some(JobState::PartlyApplied)) => format!("codexa apply {id}, or undo {id}"),
            (Outcome::Crashed | Outcome::ChecksFailed | Outcome::Cancelled, _) => {
                format!("codexa resume {id}")
            }
            (_, Some(JobState::Ready)) => {
                format!("codexa diff {id}, then apply {id} or discard {id}")
            }
            (Outcome::NeedsReview, _) if !concerns.is_empty() => match self.evidence {
                Evidence::Stale => format!("codexa verify {id}"),
                _ => format!("codexa diff {id}, then undo {id} or verify {id} --accept"),
            },
            _ => String::new(),
        }
    }

    fn explain_evidence(&self) -> &'static str {
        match self.evidence {
            Evidence::Missing => "missing: no check has run",
            Evidence::Stale => {
                "stale: files have changed since the checks ran; `codexa verify` runs them again"
            }
            Evidence::Unknown => {
                "unknown: the folder is gone, or too large to tell whether files have changed"
            }
            Evidence::Passed => "passed, on the files as they are now",
            Evidence::Failed => "failed, on the files as they are now",
        }
    }
}
