//! A session's log as another process sees it.

use std::time::Duration;

use crate::error::{Error, Outcome, Result};
use crate::session::frontend;
use crate::store::log::Record;
use crate::store::sessions::Sessions;
use crate::term::Console;

pub const POLL: Duration = Duration::from_millis(50);

/// Passes on every record, and each new one until the work ends. Returns its outcome.
pub async fn follow(
    sessions: &Sessions,
    id: &str,
    console: &mut Console,
    mut show: impl FnMut(&mut Console, Record) -> Result<()>,
) -> Result<Outcome> {
    let mut records = sessions.records(id)?;
    loop {
        // Read first, so that nothing that was written before the end is missed.
        let outcome = sessions.summary(id)?.outcome;
        for record in records.by_ref() {
            show(console, record)?;
        }
        if outcome != Outcome::Running {
            return Ok(outcome);
        }
        if frontend::interruptible(console, tokio::time::sleep(POLL)).await.is_err() {
            return Err(Error {
                message: format!("no longer watching; {id} goes on"),
                ..Error::cancelled()
            });
        }
    }
}
