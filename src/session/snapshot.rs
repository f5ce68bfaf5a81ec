//! Checkpoints around each turn that may write, or around a whole run.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::{Frontend, Session, frontend};
use crate::config::{Config, keys};
use crate::error::{Code, Error, IoContext, Result};
use crate::event::Event;
use crate::event::run::RunEvent;
use crate::files;
use crate::paths::Paths;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, ObjectId, Store};
use crate::store::sessions::Sessions;

const SECOND_WRITER: &str = "another Codexa session is changing this folder now; \
                             the checkpoints and checks of each will take in the other's edits";

#[derive(Default)]
pub struct State {
    /// Set for a scratch copy, and for runs that save no checkpoint.
    unsaved_store: Option<Store>,
    open: Option<(Store, Checkpoint)>,
    writing: Option<File>,
    /// A run holds one checkpoint open over all of its turns.
    in_run: bool,
    too_large: bool,
}

impl State {
    pub fn of_copy(store: Store) -> Self {
        Self { unsaved_store: Some(store), ..Self::default() }
    }
}

pub fn are_saved(config: &Config) -> bool {
    config.switch(keys::CHECKPOINTS) && !config.invocation.ephemeral
}

/// Runs after `turn_started` is logged and before the agent gets the prompt, which meanwhile starts in the background.
pub(super) async fn before_turn(
    session: &mut Session,
    may_write: bool,
    ui: &mut dyn Frontend,
) -> Result<()> {
    if session.snapshots.in_run || !may_write {
        return Ok(());
    }
    let store = are_saved(&session.config).then(|| Store::new(&session.config));
    let label = session.conversation.last_prompt.clone();
    open(session, store, &label, ui).await.inspect_err(|_| session.snapshots.writing = None)
}

/// Runs however the turn ended, before `turn_finished` is logged.
pub(super) async fn after_turn(session: &mut Session, ui: &mut dyn Frontend) -> Result<()> {
    if session.snapshots.in_run { Ok(()) } else { close(session, None, ui).await }
}

/// Opens one checkpoint for all turns until `close`. Returns its store and tree, unless the workspace is too large.
///
/// A run must see what the agent changes, so one that saves no checkpoint gets a temporary store.
pub async fn open_for_run(
    session: &mut Session,
    label: &str,
    ui: &mut dyn Frontend,
) -> Result<Option<(Store, ObjectId)>> {
    let store = match &session.snapshots.unsaved_store {
        _ if are_saved(&session.config) => Store::new(&session.config),
        Some(store) => store.clone(),
        None => session.snapshots.unsaved_store.insert(Store::temporary(&session.config)?).clone(),
    };
    session.snapshots.in_run = true;
    open(session, Some(store), label, ui).await?;
    Ok(session
        .snapshots
        .open
        .as_ref()
        .map(|(store, checkpoint)| (store.clone(), checkpoint.before)))
}

async fn open(
    session: &mut Session,
    store: Option<Store>,
    label: &str,
    ui: &mut dyn Frontend,
) -> Result<()> {
    if !session.config.invocation.ephemeral {
        let (lock, shared) = Store::new(&session.config).join_writers()?;
        session.snapshots.writing = Some(lock);
        if shared {
            session.record(Event::warning(SECOND_WRITER), ui)?;
        }
    }
    let Some(store) = store.filter(|_| !session.snapshots.too_large) else { return Ok(()) };
    let before = match frontend::interruptible(ui, store.snapshot()).await? {
        Err(error) if error.code == Code::WorkspaceTooLarge => {
            return switch_off(session, &error, ui);
        }
        taken => taken?,
    };
    // Saved now, so that a turn that is killed can still be undone.
    let checkpoint = Checkpoint::new(CheckpointKind::Turn, label, Some(&session.id), before);
    store.save(&checkpoint)?;
    session.snapshots.open = Some((store, checkpoint));
    Ok(())
}

fn switch_off(session: &mut Session, cause: &Error, ui: &mut dyn Frontend) -> Result<()> {
    session.snapshots.too_large = true;
    session.record(Event::warning(format!("checkpoints and undo are off: {cause}")), ui)
}

/// Ends the open checkpoint at `after`, or else at a new snapshot, and reports what changed.
pub async fn close(
    session: &mut Session,
    after: Option<ObjectId>,
    ui: &mut dyn Frontend,
) -> Result<()> {
    let state = &mut session.snapshots;
    let (_writing, open) = (state.writing.take(), state.open.take());
    state.in_run = false;
    let Some((store, mut checkpoint)) = open else { return Ok(()) };
    let end = async {
        let after = match after {
            Some(after) => after,
            None => store.snapshot_after(checkpoint.before).await?,
        };
        checkpoint.after = Some(after);
        store.save(&checkpoint)?;
        store.summary(&store.changes(checkpoint.before, after)?)
    };
    match end.await {
        Ok(changes) if changes.file_count == 0 => Ok(()),
        Ok(changes) => {
            let checkpoint = are_saved(&session.config).then_some(checkpoint.id);
            session.record(RunEvent::FilesChanged { checkpoint, changes }.into(), ui)
        }
        Err(error) if error.code == Code::WorkspaceTooLarge => switch_off(session, &error, ui),
        // The work is done, and its checkpoint stays open as that of a killed turn does.
        Err(error) => {
            session.record(Event::warning(format!("the checkpoint is not closed: {error}")), ui)
        }
    }
}

/// A file beside the log, because the session may be open in another process.
fn notes_file(paths: &Paths, session: &str) -> PathBuf {
    Sessions::new(paths).folder(session).join("undo-notes")
}

/// Leaves `note` for the agent's next turn in a stored session.
pub fn leave_note(paths: &Paths, session: &str, note: &str) -> Result<()> {
    if !Sessions::new(paths).has_log(session) {
        return Ok(());
    }
    let path = notes_file(paths, session);
    files::open_append(&path)?.write_all(format!("{note}\n").as_bytes()).at("write", &path)
}

/// Runs before `turn_started`, so that the notes go with the prompt.
pub(super) fn deliver_notes(session: &mut Session) -> Result<()> {
    let path = notes_file(&session.config.paths, &session.id);
    let Ok(Some(notes)) = files::read_text(&path) else { return Ok(()) };
    session.add_context("files that the user has restored since your last turn", &notes)?;
    if session.config.invocation.ephemeral {
        Ok(())
    } else {
        std::fs::remove_file(&path).at("delete", &path)
    }
}
