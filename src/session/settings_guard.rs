//! Keeps a command from planting settings or hooks, which an agent or git would later run outside the sandbox.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::frontend::{self, Frontend};
use super::recorder::Recorder;
use crate::error::{IoContext, Result};
use crate::event::{Approval, ApprovalKind, Event, FileChange};
use crate::process::sandbox::{Finding, SettingsWatch};
use crate::{files, git};

const NAMES_SHOWN: usize = 5;
const WHY: &str = "can choose what runs outside the sandbox";

#[derive(Default)]
pub struct SettingsGuard {
    workspace: PathBuf,
    watch: Option<SettingsWatch>,
    began: Option<SystemTime>,
    /// The files that the user has let the agent write.
    approved: Vec<PathBuf>,
    /// Each file that is set aside, and the name that it has now.
    held: Vec<(PathBuf, PathBuf)>,
}

impl SettingsGuard {
    pub fn new(workspace: &Path, watch: SettingsWatch) -> Self {
        Self {
            workspace: workspace.to_owned(),
            watch: Some(watch),
            began: Some(SystemTime::now()),
            ..Self::default()
        }
    }

    pub fn note_approved(&mut self, approval: &Approval) {
        self.approved
            .extend(approval.changes.iter().map(|change| self.workspace.join(&change.path)));
    }

    /// Sets new files aside, and says what it has found.
    pub fn look(&mut self, recorder: &mut Recorder, ui: &mut dyn Frontend) -> Result<()> {
        let Some(watch) = &mut self.watch else { return Ok(()) };
        let mut renamed = Vec::new();
        let mut changed = Vec::new();
        // The next commit would take a renamed file of another branch, or of a teammate, as deleted.
        let is_checked_out = |path: &Path| {
            git::committed_at(&self.workspace, path).is_some_and(|time| Some(time) < self.began)
        };
        for finding in watch.enforce(&self.approved, is_checked_out) {
            match finding {
                Finding::SetAside { path, held } => {
                    renamed.push(format!("{} to {}", self.name(&path), self.name(&held)));
                    self.held.push((path, held));
                }
                Finding::Changed(path) => changed.push(self.name(&path)),
            }
        }
        if !renamed.is_empty() {
            let text = format!(
                "new settings {WHY}, so Codexa renamed {}; read them before you rename them back",
                listed(renamed)
            );
            recorder.record(Event::warning(text), ui)?;
        }
        if !changed.is_empty() {
            let text = format!(
                "{} changed; such settings {WHY}, so read them before you go on",
                listed(changed)
            );
            recorder.record(Event::warning(text), ui)?;
        }
        Ok(())
    }

    /// Shows the user the files that are set aside, and gives them their names back if the user agrees.
    pub async fn offer_to_keep(
        &mut self,
        recorder: &mut Recorder,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let mut held = std::mem::take(&mut self.held);
        held.retain(|(path, now)| {
            now.symlink_metadata().is_ok() && path.symlink_metadata().is_err()
        });
        if held.is_empty() {
            return Ok(());
        }
        let shown = |(path, now): &(PathBuf, PathBuf)| {
            let content = files::read_text(now).ok().flatten();
            FileChange::between(
                self.name(path),
                None,
                Some(content.as_deref().unwrap_or("(not text)")),
            )
        };
        let changes: Vec<FileChange> = held.iter().map(shown).collect();
        let names = listed(changes.iter().map(|change| change.path.clone()).collect());
        let approval = Approval {
            changes,
            reason: Some(format!("they are new, and {WHY}")),
            provider: Some("a command".to_owned()),
            ..Approval::new(ApprovalKind::Edit, names.clone())
        };
        let Some(watch) = &mut self.watch else { return Ok(()) };
        if !frontend::approves(ui, &approval).await? {
            return Ok(());
        }
        for (path, now) in &held {
            watch.restore(now, path).at("rename", now)?;
        }
        recorder.record(Event::info(format!("kept {names}")), ui)
    }

    /// Names what has appeared since the last turn. It may be the user's own, or a background command's.
    pub fn into_news(mut self) -> Option<Event> {
        let new: Vec<String> =
            self.watch.take()?.into_new_files().iter().map(|one| self.name(one)).collect();
        (!new.is_empty()).then(|| {
            Event::warning(format!(
                "{} appeared since the last turn; such settings {WHY}",
                listed(new)
            ))
        })
    }

    fn name(&self, path: &Path) -> String {
        files::relative(&self.workspace, path)
    }
}

fn listed(mut names: Vec<String>) -> String {
    if names.len() > NAMES_SHOWN {
        let more = names.split_off(NAMES_SHOWN).len();
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}
