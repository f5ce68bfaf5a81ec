//! Jobs: runs that work in a copy of the workspace, and change it only when they are applied.

mod apply;
mod discard;
mod list;
mod merge;
mod order;
mod start;

use std::time::Duration;

pub use self::apply::apply;
pub use self::discard::{discard, leftovers};
pub use self::list::{list, state, table};
pub use self::order::Order;
pub use self::start::{NewJob, enter};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::process;
use crate::session::{Frontend, frontend};
use crate::store::checkpoint::Store;
use crate::store::jobs::{self, Job};
use crate::store::log::{self, Log};
use crate::store::sessions::Sessions;

const POLL: Duration = Duration::from_millis(20);
/// A job's process ends its agent after the result, which takes a moment.
const CLOSING_TIME: Duration = Duration::from_secs(20);

/// Those whose work has begun, newest first.
pub fn begun(config: &Config) -> Result<Vec<Job>> {
    let sessions = Sessions::new(&config.paths);
    let mut all = jobs::all(&config.paths.workspace_data)?;
    all.retain(|job| sessions.has_log(&job.id));
    Ok(all)
}

/// For before a session is deleted.
pub fn refuse_if_undecided(config: &Config, id: &str) -> Result<()> {
    match Job::of(&config.paths.workspace_data, id)? {
        Some(job) if !job.state(&Store::new(config).history()?).is_closed() => Err(job.refusal()),
        _ => Ok(()),
    }
}

fn find(config: &Config, prefix: &str) -> Result<Job> {
    const HINT: &str = "/jobs or `codexa jobs` lists them";
    let data = &config.paths.workspace_data;
    let sessions = Sessions::new(&config.paths);
    let mut found = Vec::new();
    for id in jobs::ids(data) {
        if !prefix.is_empty() && id.starts_with(prefix) && sessions.has_log(&id) {
            found.extend(Job::of(data, &id)?);
        }
    }
    if found.len() > 1 {
        let message = format!("{} jobs have an id that starts with {prefix:?}", found.len());
        return Err(Error::usage(Code::AmbiguousSession, message).hint(HINT));
    }
    found.pop().ok_or_else(|| {
        let message = format!("no job has an id that starts with {prefix:?}");
        Error::usage(Code::UnknownSession, message).hint(HINT)
    })
}

/// Keeps anything else from working in the copy, for as long as the result lives. It reads the job again.
async fn hold(config: &Config, job: &mut Job, ui: &mut dyn Frontend) -> Result<Option<Log>> {
    if !job.is_open() {
        return Ok(None);
    }
    let folder = Sessions::new(&config.paths).folder(&job.id);
    let closing = async {
        while log::has_owner(&folder) {
            tokio::time::sleep(POLL).await;
        }
    };
    // If it is still held then, opening the log says so.
    let _ = frontend::interruptible(ui, process::timeout(CLOSING_TIME, closing)).await?;
    let log = Log::open(&folder)?;
    *job = find(config, &job.id)?;
    Ok(Some(log))
}
