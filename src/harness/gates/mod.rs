//! Static checks that answer pass, fail or unknown, with their evidence.

pub mod ledger;
pub mod slop;
pub mod supply_chain;

use std::fmt;

use globset::{GlobBuilder, GlobSet};
use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::text;

const MAX_EVIDENCE: usize = 50;

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Pass,
    Unknown,
    Fail,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Serialize)]
pub struct GateFinding {
    /// Stable and snake_case, for scripts.
    pub rule: &'static str,
    pub status: Verdict,
    pub summary: String,
    pub evidence: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct GateResult {
    pub gate: &'static str,
    /// The worst of the findings.
    pub status: Verdict,
    pub findings: Vec<GateFinding>,
    pub not_examined: Vec<String>,
}

impl GateResult {
    fn new(gate: &'static str, not_examined: &[&str]) -> Self {
        let not_examined = not_examined.iter().map(|&what| what.to_owned()).collect();
        Self { gate, not_examined, ..Self::default() }
    }

    fn add(
        &mut self,
        rule: &'static str,
        status: Verdict,
        summary: impl Into<String>,
        evidence: Vec<String>,
    ) {
        let shown = |line: &String| {
            let line = text::redact(line);
            line[..line.floor_char_boundary(400)].to_owned()
        };
        let omitted = evidence.len().saturating_sub(MAX_EVIDENCE);
        let mut evidence: Vec<String> = evidence.iter().take(MAX_EVIDENCE).map(shown).collect();
        if omitted > 0 {
            evidence.push(format!("and {omitted} more"));
        }
        self.status = self.status.max(status);
        self.findings.push(GateFinding { rule, status, summary: summary.into(), evidence });
    }

    /// Adds a pass with the summary `clean` if there are no `offences`, or else a failure with the summary `broken`.
    fn require(&mut self, rule: &'static str, clean: &str, broken: &str, offences: Vec<String>) {
        if offences.is_empty() {
            self.add(rule, Verdict::Pass, clean, offences);
        } else {
            self.add(rule, Verdict::Fail, broken, offences);
        }
    }
}

/// `*` stays within a folder, a folder matches everything in it, and `*.md` matches at any depth.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let bad = |cause: globset::Error| {
        Error::usage(Code::BadGlob, cause.to_string()).hint("write a glob such as 'src/**'")
    };
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let pattern = match pattern.trim().trim_end_matches('/') {
            "." => "*",
            other => other.trim_start_matches("./"),
        };
        let anywhere = if pattern.starts_with('*') && !pattern.contains('/') { "**/" } else { "" };
        for form in [format!("{anywhere}{pattern}"), format!("{pattern}/**")] {
            set.add(GlobBuilder::new(&form).literal_separator(true).build().map_err(bad)?);
        }
    }
    set.build().map_err(bad)
}
