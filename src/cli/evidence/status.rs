//! `codexa runs` and `status`.

use std::fmt::Write;

use serde::Serialize;

use super::Stored;
use crate::cli::Context;
use crate::error::{Outcome, Result};
use crate::event::run::Verification;
use crate::harness::run::{self, Freshness, Standing};
use crate::store::sessions::Sessions;
use crate::term::one_line;
use crate::text;

const LISTED_FILES: usize = 20;
const SHOWN_OUTPUT: usize = 2000;

#[derive(clap::Args)]
pub struct RunsArgs {
    /// How many to list
    #[arg(long, value_name = "N", default_value = "20")]
    limit: usize,
}

impl RunsArgs {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let runs = Sessions::new(&cx.config()?.paths).list(None, self.limit);
        let lines: Vec<String> =
            runs.iter().map(|run| format!("{}  {}", run.id, run.describe())).collect();
        cx.console.report(
            &runs,
            if lines.is_empty() {
                "There is no run in this folder yet.".to_owned()
            } else {
                lines.join("\n")
            },
        )
    }
}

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
    evidence: &'static str,
    /// Holds the log and its side files.
    folder: String,
}

impl StatusArgs {
    pub async fn run(self, cx: &mut Context) -> Result<()> {
        let config = cx.config()?;
        let (sessions, id) = self.stored.find(&config)?;
        let standing = run::standing(&config, &id)?;
        let evidence = match standing.freshness(&config).await {
            Freshness::Missing => "missing",
            Freshness::Stale => "stale",
            Freshness::Unknown => "unknown",
            Freshness::Fresh
                if standing.verification.as_ref().is_some_and(|round| round.passed) =>
            {
                "passed"
            }
            Freshness::Fresh => "failed",
        };
        let status =
            Status { standing, evidence, folder: sessions.folder(&id).display().to_string() };
        cx.console.report(&status, if self.line { status.line() } else { status.page() })
    }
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
        let mut page = format!("{} {}", summary.id, summary.outcome);
        let mut row = |label: &str, value: &str| {
            if !value.is_empty() {
                let _ = write!(page, "\n{label:<9} {}", value.replace('\n', "\n          "));
            }
        };
        row("task", &one_line(&text::redact(task), 200));
        row("agent", &summary.provider);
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
        concerns.iter().for_each(|concern| row("review", &concern.to_string()));
        if changes.file_count > 0 {
            row("changed", &format!("{changes}\n{}", changes.listing(LISTED_FILES)));
        }
        if usage.input_tokens > 0 || usage.output_tokens > 0 {
            row("usage", &usage.to_string());
        }
        error.iter().for_each(|error| row("error", &error.to_string()));
        row("log", &self.folder);
        if matches!(summary.outcome, Outcome::Crashed | Outcome::ChecksFailed | Outcome::Cancelled)
        {
            row("next", &format!("codexa resume {}", summary.id));
        }
        page
    }

    fn explain_evidence(&self) -> &'static str {
        match self.evidence {
            "missing" => "missing: no check has run",
            "stale" => {
                "stale: files have changed since the checks ran; `codexa verify` runs them again"
            }
            "unknown" => "unknown: this folder is too large to tell whether files have changed",
            "passed" => "passed, on the files as they are now",
            _ => "failed, on the files as they are now",
        }
    }
}
