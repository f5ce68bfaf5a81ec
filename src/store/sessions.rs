//! A workspace's stored sessions: creating, finding, listing and summing up.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::about::About;
use super::jobs::{self, Job};
use super::live::Live;
use super::log::{self, Log, Reader};
use super::rewinds::Rewinds;
use super::{legacy, recent, threads};
use crate::error::{Code, Error, IoContext, Outcome, Result};
use crate::event::{Event, SessionKind};
use crate::paths::Paths;
use crate::{files, text};

const CANCEL_FILE: &str = "cancel-request";
const TITLE_BYTES: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub id: String,
    pub outcome: Outcome,
    /// Whether its last work was a review that rejected the change.
    #[serde(skip)]
    pub rejected: bool,
    pub kind: SessionKind,
    /// The name that the user gave it, or else the start of the first prompt.
    pub title: String,
    pub provider: String,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone)]
pub struct Sessions {
    pub(super) workspace_data: PathBuf,
    root: PathBuf,
}

impl Sessions {
    pub fn new(paths: &Paths) -> Self {
        Self::in_folder(&paths.workspace_data)
    }

    pub fn in_folder(workspace_data: &Path) -> Self {
        Self { workspace_data: workspace_data.to_owned(), root: workspace_data.join("sessions") }
    }

    /// `id` comes from `find`, a listing or `id::generate`, never straight from the user.
    pub fn folder(&self, id: &str) -> PathBuf {
        self.root.join(id)
    }

    pub fn live(&self, id: &str) -> Live {
        Live::of(self.folder(id))
    }

    pub fn create(&self, id: &str, kind: SessionKind, workspace: &Path) -> Result<Log> {
        let folder = self.folder(id);
        let workspace = workspace.display().to_string();
        let created = recent::touch(&self.root, kind, id, || {
            files::create_private_folder(&folder)?;
            let mut log = Log::open(&folder)?;
            log.append(&Event::Session {
                version: log::VERSION,
                id: id.to_owned(),
                kind,
                workspace,
            })?;
            Ok(log)
        });
        // A half-made folder, as after a full disk, would otherwise count as the newest session.
        created.inspect_err(|_| drop(std::fs::remove_dir_all(&folder)))
    }

    /// Opens a stored session for appending. A conversation of the original Codexa is first copied into our format.
    pub fn reopen(&self, id: &str, workspace: &Path) -> Result<Log> {
        let folder = self.folder(id);
        let kind = self.summary(id)?.kind;
        if !self.has_log(id) {
            let records = legacy::records(&self.workspace_data, id, workspace)?;
            recent::touch(&self.root, kind, id, || {
                files::create_private_folder(&folder)?;
                log::write_whole(&folder, records.into_iter())
            })?;
        }
        let log = Log::open(&folder)?;
        self.take_cancel_request(id);
        recent::touch(&self.root, kind, id, || Ok(log))
    }

    /// Stores a conversation that an agent began alone. `id` is its thread's.
    pub fn import(&self, id: &str, title: &str, records: Vec<log::Record>) -> Result<()> {
        let folder = self.folder(id);
        recent::touch(&self.root, SessionKind::Chat, id, || {
            files::create_private_folder(&folder)?;
            // Another process may have been first.
            if self.has_log(id) { Ok(()) } else { log::write_whole(&folder, records.into_iter()) }
        })?;
        threads::note(self, id, id)?;
        About::set_title(&folder, title)
    }

    /// The newest that a shell has had open, or else the newest.
    pub fn newest_of_a_shell(&self) -> Result<String> {
        let mut found = None;
        recent::each_newest_first(&self.root, None, |id| {
            found =
                (About::read(&self.folder(id)).shell && self.has_log(id)).then(|| id.to_owned());
            found.is_none()
        });
        found.map_or_else(|| self.newest_in_workspace(), Ok)
    }

    /// Whether it is a job whose work the workspace does not have. Only its id leads to such a session.
    pub fn is_apart(&self, id: &str) -> bool {
        Job::of(&self.workspace_data, id).is_ok_and(|job| job.as_ref().is_some_and(Job::is_apart))
    }

    pub fn newest_in_workspace(&self) -> Result<String> {
        let mut found = None;
        recent::each_newest_first(&self.root, None, |id| {
            found = (self.has_log(id) && !self.is_apart(id)).then(|| id.to_owned());
            found.is_none()
        });
        found.or_else(|| legacy::ids(&self.workspace_data).into_iter().next()).ok_or_else(none_yet)
    }

    /// Whether a process has any of them open.
    pub fn are_in_use(&self) -> bool {
        let mut folders = std::fs::read_dir(&self.root).into_iter().flatten().flatten();
        folders.any(|folder| log::has_owner(&folder.path()))
    }

    pub fn has_log(&self, id: &str) -> bool {
        log::length(&self.folder(id)) > 0
    }

    /// Every record, streamed.
    pub fn records(&self, id: &str) -> Result<Box<dyn Iterator<Item = log::Record>>> {
        if self.has_log(id) {
            return Ok(Box::new(Reader::open(&self.folder(id))?));
        }
        Ok(Box::new(legacy::records(&self.workspace_data, id, Path::new(""))?.into_iter()))
    }

    /// Reads the log once, for a second pass that leaves the rewound turns out.
    pub fn rewinds(&self, id: &str) -> Result<Rewinds> {
        let mut rewinds = Rewinds::default();
        for record in self.records(id)? {
            rewinds.note(&record.event);
        }
        Ok(rewinds)
    }

    /// Stores a copy of session `id`, and returns the copy's id.
    pub fn copy(&self, id: &str, workspace: &Path) -> Result<String> {
        let copy = super::id::generate();
        let folder = self.folder(&copy);
        let kind = SessionKind::Chat;
        let workspace = workspace.display().to_string();
        let first = Event::Session { version: log::VERSION, id: copy.clone(), kind, workspace };
        let stamped = |event| log::Record { event, at: log::now() };
        let last = Event::Forked { from: id.to_owned() };
        let records =
            [stamped(first)].into_iter().chain(self.records(id)?.skip(1)).chain([stamped(last)]);
        let copied = recent::touch(&self.root, kind, &copy, || {
            files::create_private_folder(&folder.join(log::OUTPUTS))?;
            let outputs = std::fs::read_dir(self.folder(id).join(log::OUTPUTS));
            for output in outputs.into_iter().flatten().flatten() {
                let to = folder.join(log::OUTPUTS).join(output.file_name());
                std::fs::copy(output.path(), &to).at("write", &to)?;
            }
            log::write_whole(&folder, records)
        });
        copied.inspect_err(|_| drop(std::fs::remove_dir_all(&folder))).map(|()| copy)
    }

    /// Newest first, and then the original Codexa's conversations.
    pub fn ids(&self, only: Option<SessionKind>, limit: usize) -> Vec<String> {
        let mut ids = Vec::new();
        recent::each_newest_first(&self.root, only, |id| {
            if ids.len() < limit && self.has_log(id) {
                ids.push(id.to_owned());
            }
            ids.len() < limit
        });
        if ids.len() < limit && only != Some(SessionKind::Run) {
            ids.extend(
                legacy::ids(&self.workspace_data).into_iter().filter(|id| !self.has_log(id)),
            );
        }
        ids.truncate(limit);
        ids
    }

    pub fn list(&self, only: Option<SessionKind>, limit: usize) -> Vec<Summary> {
        self.ids(only, limit).iter().filter_map(|id| self.summary(id).ok()).collect()
    }

    /// The id that starts with `prefix`, or else the newest.
    pub fn find(&self, prefix: Option<&str>) -> Result<String> {
        let Some(prefix) = prefix else {
            return self.ids(None, 1).pop().ok_or_else(none_yet);
        };
        let mut matches = Vec::new();
        recent::each_newest_first(&self.root, None, |id| {
            if id.starts_with(prefix) && self.has_log(id) {
                matches.push(id.to_owned());
            }
            true
        });
        matches.extend(
            legacy::ids(&self.workspace_data)
                .into_iter()
                .filter(|id| id.starts_with(prefix) && !self.has_log(id)),
        );
        match matches.len() {
            1 if !prefix.is_empty() => Ok(matches.remove(0)),
            0 | 1 => Err(Error::usage(
                Code::UnknownSession,
                format!("no session in this folder has an id that starts with {prefix:?}"),
            )
            .hint("/resume or `codexa sessions` lists them")),
            many => Err(Error::usage(
                Code::AmbiguousSession,
                format!("{many} sessions have an id that starts with {prefix:?}"),
            )
            .hint(format!("type more of it, as in {}", matches[..many.min(3)].join(", ")))),
        }
    }

    /// Reads only the start and the end of the log.
    pub fn summary(&self, id: &str) -> Result<Summary> {
        let mut summary = Summary {
            rejected: false,
            id: id.to_owned(),
            outcome: Outcome::Unverified,
            kind: SessionKind::Chat,
            title: String::new(),
            provider: String::new(),
            created_at: String::new(),
            updated_at: String::new(),
        };
        // Checked before the log is read, so that an owner that exits in between has already written its result.
        let unfinished =
            if log::has_owner(&self.folder(id)) { Outcome::Running } else { Outcome::Crashed };
        for record in self.records(id)?.take(32) {
            if let Event::Session { kind, .. } = record.event {
                summary.kind = kind;
                summary.created_at = record.at;
            } else if let Some(title) = record.event.title() {
                summary.title = one_line_title(title);
                break;
            }
        }
        if let Some(title) = About::read(&self.folder(id)).title {
            summary.title = title;
        }
        if !self.has_log(id) {
            summary.read_end(self.records(id)?, Outcome::Crashed);
            return Ok(summary);
        }
        if summary.kind == SessionKind::Run || summary.created_at.is_empty() {
            // This stays the outcome if the process was killed before it recorded any work.
            summary.outcome = Outcome::Crashed;
        }
        let mut reader = Reader::open(&self.folder(id))?;
        let mut window = 4 << 10;
        loop {
            let whole = reader.seek_to_last(window);
            if summary.read_end(&mut reader, unfinished) || whole {
                break;
            }
            window *= 16;
        }
        if summary.outcome == Outcome::Crashed && log::has_owner(&self.folder(id)) {
            summary.outcome = Outcome::Running;
        }
        Ok(summary)
    }

    /// Asks the session's owner, in another process, to stop its work.
    pub fn request_cancel(&self, id: &str, reason: &str) -> Result<()> {
        files::write_atomic(&self.folder(id).join(CANCEL_FILE), text::redact(reason).as_bytes())
    }

    /// The reason, which may be empty, if a cancel was asked for.
    pub fn take_cancel_request(&self, id: &str) -> Option<String> {
        let path = self.folder(id).join(CANCEL_FILE);
        let reason = files::read_text(&path).ok()??;
        let _ = std::fs::remove_file(path);
        Some(reason)
    }

    /// Deletes each session that is not open somewhere, with its entries in the indexes. Returns those that are.
    pub fn remove<'a>(&self, ids: &[&'a str]) -> Result<Vec<&'a str>> {
        let (open, free): (Vec<&str>, Vec<&str>) =
            ids.iter().partition(|id| log::has_owner(&self.folder(id)));
        if free.is_empty() {
            return Ok(open);
        }
        threads::forget(self, &free)?;
        for folder in free.iter().map(|id| self.folder(id)).filter(|folder| folder.exists()) {
            std::fs::remove_dir_all(&folder).at("delete", &folder)?;
        }
        for id in &free {
            // A job's folder that has no session is a leftover, which the next prune frees.
            let _ = std::fs::remove_dir_all(jobs::folder(&self.workspace_data).join(id));
        }
        recent::forget(&self.root, &free)?;
        Ok(open)
    }

    /// Deletes one session. Its checkpoints belong to the folder, and stay.
    pub fn remove_one(&self, id: &str) -> Result<()> {
        if !self.remove(&[id])?.is_empty() {
            let message = format!("session {id} is open in another process");
            return Err(Error::failed(Code::SessionInUse, message).hint("close it there first"));
        }
        // It would otherwise be listed again.
        legacy::remove(&self.workspace_data, id)
    }
}

fn none_yet() -> Error {
    Error::usage(Code::NoSessions, "there is no session in this folder yet")
        .hint("start one with `codexa`, or name the folder with --cd")
}

pub fn one_line_title(text: &str) -> String {
    let words = text::clean(&text[..text.floor_char_boundary(TITLE_BYTES)]);
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Summary {
    pub fn outcome_in_words(&self) -> String {
        if self.rejected && self.outcome == Outcome::ChecksFailed {
            "rejected".to_owned()
        } else {
            self.outcome.to_string()
        }
    }

    /// The id, followed by `describe`.
    pub fn line(&self) -> String {
        format!("{}  {}", self.id, self.describe())
    }

    /// The time, provider, outcome and title, on one line.
    pub fn describe(&self) -> String {
        let title = &self.title[..self.title.floor_char_boundary(72)];
        format!(
            "{}  {:<11} {:<13} {title}",
            text::local_time(&self.updated_at),
            self.provider,
            self.outcome_in_words()
        )
    }

    /// Returns whether the records gave an outcome. Work that has no result gets the outcome `unfinished`.
    fn read_end(
        &mut self,
        records: impl Iterator<Item = log::Record>,
        unfinished: Outcome,
    ) -> bool {
        let mut has_outcome = false;
        for record in records {
            self.updated_at = record.at;
            if record.event.begins_work() {
                self.outcome = unfinished;
                has_outcome = true;
            }
            match record.event {
                Event::Result { outcome, provider, session_outcome, rejected, .. } => {
                    self.rejected = rejected;
                    self.outcome = session_outcome.unwrap_or(outcome);
                    self.provider = provider;
                    has_outcome = true;
                }
                Event::TurnStarted { provider, .. } | Event::Failover { to: provider, .. } => {
                    self.provider = provider
                }
                _ => {}
            }
        }
        has_outcome
    }
}
