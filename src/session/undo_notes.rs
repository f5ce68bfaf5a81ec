//! Tells a session's agent of an undo. The note waits in a file, since another process may hold the log.

use std::io::Write;
use std::path::PathBuf;

use super::recorder::Recorder;
use crate::config::Config;
use crate::error::{IoContext, Result};
use crate::event::Event;
use crate::files;
use crate::paths::Paths;
use crate::store::sessions::Sessions;

fn file(paths: &Paths, session: &str) -> PathBuf {
    Sessions::new(paths).folder(session).join("undo-notes")
}

/// Leaves `note` for the next turn of a stored session.
pub fn leave(paths: &Paths, session: &str, note: &str) -> Result<()> {
    if !Sessions::new(paths).has_log(session) {
        return Ok(());
    }
    let path = file(paths, session);
    files::open_append(&path)?.write_all(format!("{note}\n").as_bytes()).at("write", &path)
}

pub fn discard(paths: &Paths, session: &str) {
    // There may be none.
    let _ = std::fs::remove_file(file(paths, session));
}

/// Moves waiting notes into the log, so that they go with the next prompt.
pub(super) fn deliver(config: &Config, recorder: &mut Recorder) -> Result<()> {
    let path = file(&config.paths, recorder.id());
    let Ok(Some(note)) = files::read_text(&path) else { return Ok(()) };
    recorder.store(&Event::Undone { note })?;
    if !config.invocation.ephemeral {
        std::fs::remove_file(&path).at("delete", &path)?;
    }
    Ok(())
}
