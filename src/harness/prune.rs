//! `sessions prune`: old sessions and checkpoints, and the copies that killed processes have left.

use std::fmt;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{jobs, run, scratch};
use crate::config::Config;
use crate::error::Result;
use crate::store::checkpoint::{Freed, SCRATCH_FOLDER, Store};
use crate::store::search;
use crate::store::sessions::{Sessions, Summary};
use crate::text;

#[derive(Serialize)]
pub struct Pruned {
    dry_run: bool,
    deleted: Vec<Summary>,
    /// `None` in a dry run.
    checkpoints: Option<Freed>,
    /// How many copies of the workspace were left over.
    leftovers: usize,
    #[serde(skip)]
    days: u16,
}

/// Deletes what has not been used for `days`, except the newest `keep` sessions. A dry run deletes nothing.
pub async fn prune(config: &Config, days: u16, keep: usize, dry_run: bool) -> Result<Pruned> {
    let mut leftovers = leftover_scratch(config)?;
    if !dry_run {
        // First, since the rest needs room on the disk.
        leftovers.iter().for_each(|folder| scratch::remove(folder));
    }
    for folder in jobs::leftovers(config, dry_run).await? {
        if !dry_run {
            scratch::remove(&folder);
        }
        leftovers.push(folder);
    }

    let sessions = Sessions::new(&config.paths);
    let store = Store::new(config);
    let history = store.history()?;
    let mut undecided = jobs::begun(config)?;
    undecided.retain(|job| !job.state(&history).is_closed());
    let cutoff = Timestamp::now() - SignedDuration::from_hours(i64::from(days) * 24);
    let is_old = |session: &Summary| {
        sessions.has_log(&session.id)
            && session.updated_at.parse().is_ok_and(|used: Timestamp| used < cutoff)
            && undecided.iter().all(|job| job.id != session.id)
    };
    let mut deleted: Vec<Summary> =
        sessions.list(None, usize::MAX).into_iter().skip(keep).filter(is_old).collect();
    let mut checkpoints = None;
    if !dry_run {
        let ids: Vec<String> = deleted.iter().map(|session| session.id.clone()).collect();
        let open = sessions.remove(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
        deleted.retain(|session| !open.contains(&session.id.as_str()));
        search::forget(&config.paths)?;
        checkpoints = Some(store.in_background(move |store| store.prune(cutoff)).await?);
    }
    Ok(Pruned { dry_run, deleted, checkpoints, leftovers: leftovers.len(), days })
}

/// The copies and temporary stores that killed processes have left.
fn leftover_scratch(config: &Config) -> Result<Vec<PathBuf>> {
    let mut found = scratch::unused_in(&Store::new(config).scratch_folder())?;
    for top in Store::abandoned_temporaries(config) {
        // The next run reads from the store what a killed turn did to the tests.
        if run::has_lost_turns(config)? {
            found.extend(scratch::unused_in(&top.join(SCRATCH_FOLDER))?);
        } else {
            found.push(top);
        }
    }
    Ok(found)
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for session in &self.deleted {
            writeln!(f, "{}", session.line())?;
        }
        if self.leftovers > 0 {
            let verb = if self.dry_run { "Would free" } else { "Freed" };
            writeln!(f, "{verb} {}.", text::count(self.leftovers, "leftover folder"))?;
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
