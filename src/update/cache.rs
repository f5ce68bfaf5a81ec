//! The last answer, in `~/.codexa-update-check.json`.
//!
//! The original Codexa keeps its own answer in the same file. Only an entry that names our package is ours.

use std::path::Path;

use jiff::Timestamp;
use semver::Version;
use serde_json::Value;

use super::status::{UpdateStatus, UpdateVerdict};
use crate::error::Result;
use crate::files;

const FILE: &str = ".codexa-update-check.json";
const FORMAT: u32 = 1;

pub struct Saved {
    pub at: Timestamp,
    /// `None` if the package was not published.
    pub latest: Option<Version>,
}

pub fn load(home: &Path, package: &str) -> Option<Saved> {
    parse(&files::read_json(&home.join(FILE)).ok()??, package)
}

fn parse(entry: &Value, package: &str) -> Option<Saved> {
    if entry["version"] != FORMAT || entry["package"] != package {
        return None;
    }
    Some(Saved {
        at: Timestamp::from_second(entry["lastChecked"].as_i64()? / 1000).ok()?,
        latest: entry["latestVersion"].as_str().map(Version::parse).transpose().ok()?,
    })
}

pub fn save(home: &Path, report: &UpdateStatus) -> Result<()> {
    files::update_json(&home.join(FILE), |entry| {
        let fields: [(_, Value); _] = [
            ("version", FORMAT.into()),
            ("package", report.package.as_str().into()),
            ("lastChecked", Timestamp::now().as_millisecond().into()),
            ("currentVersion", report.current.into()),
            ("latestVersion", report.latest.as_deref().into()),
            ("updateAvailable", (report.status == UpdateVerdict::Available).into()),
        ];
        entry.extend(fields.map(|(key, value)| (key.to_owned(), value)));
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(text: &str, package: &str) -> Option<Saved> {
        parse(&serde_json::from_str(text).unwrap(), package)
    }

    #[test]
    fn format_1_opens_for_its_own_package_only() {
        let text = include_str!("../../tests/fixtures/update-check/v1.json");
        let saved = open(text, "codexa-shell").unwrap();
        assert_eq!(
            (saved.at.to_string(), saved.latest),
            ("2026-09-21T14:13:20Z".into(), Some(Version::new(0, 3, 1)))
        );
        assert!(open(text, "@acme/codexa").is_none());
    }

    #[test]
    fn the_original_codexas_answer_is_not_taken_for_ours() {
        assert!(
            open(include_str!("../../tests/fixtures/update-check/original.json"), "codexa-shell")
                .is_none()
        );
    }
}
