//! Why work must stop. Another thread raises it, so it comes even while ours is blocked on the output.

use std::time::Duration;

use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::error::{Code, Error, ErrorKind, Result};
use crate::store::sessions::Sessions;

const CANCEL_POLL: Duration = Duration::from_millis(200);
const GRACE: Duration = Duration::from_secs(1);

/// Clones share one reason, and the first that is raised stays.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<Option<Error>>);

/// Raises a stop when its time comes, unless it is dropped first.
pub type Watcher = AbortOnDropHandle<()>;

impl Stop {
    pub fn raise(&self, reason: Error) {
        self.0.send_modify(|current| {
            // A timeout ends one turn, and the user's wish to stop outranks it.
            if current.as_ref().is_none_or(is_timeout) {
                *current = Some(reason);
            }
        });
    }

    pub fn check(&self) -> Result<()> {
        match &*self.0.borrow() {
            Some(reason) => Err(reason.clone()),
            None => Ok(()),
        }
    }

    /// Safe to cancel.
    pub async fn raised(&self) -> Error {
        let mut changes = self.0.subscribe();
        loop {
            if let Err(reason) = self.check() {
                return reason;
            }
            // It cannot fail while `self` is the sender.
            let _ = changes.changed().await;
        }
    }

    /// Runs `work` until it ends or the stop is raised.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            reason = self.raised() => Err(reason),
            done = work => done,
        }
    }

    /// Like `guard`, for a last step that is worth a moment even after the stop.
    pub async fn with_grace<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::pin!(work);
        tokio::select! {
            biased;
            done = &mut work => done,
            reason = self.raised() => tokio::time::timeout(GRACE, work).await.unwrap_or(Err(reason)),
        }
    }

    /// Lets work go on after a turn that timed out.
    pub fn forget_timeout(&self) {
        self.0.send_if_modified(|current| current.take_if(|reason| is_timeout(reason)).is_some());
    }

    pub(super) fn after(&self, limit: Duration) -> Watcher {
        let stop = self.clone();
        Watcher::new(tokio::spawn(async move {
            tokio::time::sleep(limit).await;
            let error =
                Error::new(ErrorKind::TimedOut, Code::TimedOut, "the turn reached its time limit");
            stop.raise(error.hint("raise --timeout, or the provider's own timeout"));
        }))
    }

    /// Raised when `codexa cancel` is run on the session.
    pub(super) fn on_cancel(&self, sessions: Sessions, id: String) -> Watcher {
        let stop = self.clone();
        Watcher::new(tokio::spawn(async move {
            let reason = loop {
                tokio::time::sleep(CANCEL_POLL).await;
                if let Some(reason) = sessions.take_cancel_request(&id) {
                    break reason;
                }
            };
            let mut message = "cancelled from another terminal".to_owned();
            if !reason.is_empty() {
                message = format!("{message}: {reason}");
            }
            stop.raise(Error { message, ..Error::cancelled() });
        }))
    }
}

fn is_timeout(reason: &Error) -> bool {
    reason.kind == ErrorKind::TimedOut
}
