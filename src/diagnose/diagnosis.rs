//! A list of checks with a verdict.

use std::fmt;

use serde::Serialize;

use crate::error::Error;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Pass,
    /// Something optional is not set up.
    Absent,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Check {
    id: String,
    pub status: Health,
    summary: String,
    details: Vec<String>,
    remedy: Option<String>,
}

/// Programs and files supply most of a report's words.
pub fn presentable(words: &str) -> String {
    text::redact(text::clean(words).trim())
}

impl Check {
    pub fn new(id: &str, status: Health, summary: impl AsRef<str>) -> Self {
        let summary = presentable(summary.as_ref());
        Self { id: presentable(id), status, summary, details: Vec::new(), remedy: None }
    }

    pub fn of_error(id: &str, status: Health, error: &Error) -> Self {
        let remedy = error.hint.as_deref().map(presentable);
        Self { remedy, ..Self::new(id, status, &error.message) }
    }

    #[must_use]
    pub fn details(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details.into_iter().map(|detail| presentable(&detail)));
        self
    }

    #[must_use]
    pub fn remedy(mut self, remedy: impl AsRef<str>) -> Self {
        self.remedy = Some(presentable(remedy.as_ref()));
        self
    }

    fn rows(&self) -> Vec<[String; 3]> {
        let remedy = self.remedy.as_ref().map(|remedy| format!("fix: {remedy}"));
        let parts = [&self.summary].into_iter().chain(&self.details).chain(&remedy);
        let mut labels = [format!("{:?}", self.status).to_uppercase(), self.id.clone()];
        let row = |line: &str| {
            let [status, id] = std::mem::take(&mut labels);
            [status, id, line.to_owned()]
        };
        parts.flat_map(|part| part.lines()).map(row).collect()
    }
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub failed: bool,
    verdict: String,
    checks: Vec<Check>,
}

impl Diagnosis {
    pub(super) fn new(checks: Vec<Check>, verdict: Result<&str, &str>) -> Self {
        let (Ok(words) | Err(words)) = verdict;
        Self { failed: verdict.is_err(), verdict: presentable(words), checks }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows: Vec<[String; 3]> = self.checks.iter().flat_map(Check::rows).collect();
        write!(f, "{}\n\n{}", text::table(&rows), self.verdict)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_align_under_their_check_with_no_control_or_secret() {
        let checks = vec![
            Check::new("git", Health::Pass, "\x1b[31mgit 2"),
            Check::new("config", Health::Fail, "one\ntoken=abcd1234").remedy("edit it"),
        ];
        assert_eq!(
            Diagnosis::new(checks, Err("Not ready.")).to_string(),
            "PASS  git     git 2\nFAIL  config  one\n              token=[redacted]\n              fix: edit it\n\nNot ready."
        );
    }
}
