//! The result of a check or an update, as a sentence and as JSON.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct UpdateStatus {
    pub(super) status: UpdateVerdict,
    pub(super) package: String,
    pub(super) current: &'static str,
    pub(super) latest: Option<String>,
    /// What to run for the newer version.
    pub(super) command: Option<String>,
    /// When the registry was asked, if this answer is a saved one.
    pub(super) checked: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum UpdateVerdict {
    Dev,
    NotChecked,
    NotPublished,
    UpToDate,
    Available,
    Updated,
}

impl UpdateStatus {
    pub(super) fn new(package: &str, status: UpdateVerdict) -> Self {
        let current = env!("CARGO_PKG_VERSION");
        Self {
            status,
            package: package.to_owned(),
            current,
            latest: None,
            command: None,
            checked: None,
        }
    }
}

impl fmt::Display for UpdateStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { package, current, .. } = self;
        let latest = self.latest.as_deref().unwrap_or_default();
        match self.status {
            UpdateVerdict::Dev => {
                write!(f, "Codexa {current} is a dev build, which does not check for updates.")
            }
            UpdateVerdict::NotChecked => {
                write!(f, "No update check is saved. To make one, run: codexa update --check")
            }
            UpdateVerdict::NotPublished => {
                write!(f, "The package {package} is not published on your npm registry.")
            }
            UpdateVerdict::UpToDate if latest == *current => {
                write!(f, "Codexa {current} is up to date.")
            }
            UpdateVerdict::UpToDate => write!(
                f,
                "Codexa {current} is up to date; the registry has no newer stable release."
            ),
            UpdateVerdict::Available => {
                write!(f, "Codexa {latest} is available; this is {current}.")
            }
            UpdateVerdict::Updated => write!(f, "Updated Codexa from {current} to {latest}."),
        }?;
        if let Some(time) = &self.checked {
            write!(f, " Last checked {time}.")?;
        }
        if let Some(command) = &self.command {
            write!(f, " To update, run: {command}")?;
        }
        Ok(())
    }
}
