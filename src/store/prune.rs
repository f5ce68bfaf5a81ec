//! Deleting a workspace's sessions, and its old checkpoints.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::sessions::{Sessions, Summary};
use super::{checkpoint, legacy, search};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::text;

#[derive(Serialize)]
pub struct Pruned {
    dry_run: bool,
    deleted: Vec<Summary>,
    /// `None` in a dry run.
    checkpoints: Option<checkpoint::Freed>,
    #[serde(skip)]
    days: u16,
}

/// Deletes what has not been used for `days`, except the newest `keep` sessions. A dry run only lists the sessions.
pub async fn prune(config: &Config, days: u16, keep: usize, dry_run: bool) -> Result<Pruned> {
    let sessions = Sessions::new(&config.paths);
    let cutoff = Timestamp::now() - SignedDuration::from_hours(i64::from(days) * 24);
    let is_old = |session: &Summary| {
        sessions.has_log(&session.id)
            && session.updated_at.parse().is_ok_and(|used: Timestamp| used < cutoff)
    };
    let mut deleted: Vec<Summary> =
        sessions.list(None, usize::MAX).into_iter().skip(keep).filter(is_old).collect();
    if !dry_run {
        let ids: Vec<String> = deleted.iter().map(|session| session.id.clone()).collect();
        let open = sessions.remove(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
        deleted.retain(|session| !open.contains(&session.id.as_str()));
    }
    let mut checkpoints = None;
    if !dry_run {
        search::forget(&config.paths)?;
        let store = checkpoint::Store::new(config);
        checkpoints = Some(store.in_background(move |store| store.prune(cutoff)).await?);
    }
    Ok(Pruned { dry_run, deleted, checkpoints, days })
}

/// Deletes one session. Its checkpoints belong to the folder, and stay.
pub fn remove(config: &Config, id: &str) -> Result<()> {
    if !Sessions::new(&config.paths).remove(&[id])?.is_empty() {
        return Err(Error::failed(
            Code::SessionInUse,
            format!("session {id} is open in another process"),
        )
        .hint("close it there first"));
    }
    // It would otherwise be listed again.
    legacy::remove(&config.paths.workspace_data, id)?;
    search::forget(&config.paths)
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for session in &self.deleted {
            writeln!(f, "{}", session.line())?;
        }
        let sessions = text::count(self.deleted.len(), "session");
        let age = text::count(self.days.into(), "day");
        match &self.checkpoints {
            Some(freed) => {
                let checkpoints = text::count(freed.checkpoints, "checkpoint");
                write!(f, "Deleted {sessions} and {checkpoints} not used for {age}.")
            }
            None => write!(
                f,
                "Would delete {sessions} not used for {age}, and the checkpoints of that age."
            ),
        }
    }
}
