//! What the Claude Code and ACP adapters share. These agents have no sandbox, so they ask us and we apply the policy.

pub mod consent;
pub mod guidance;
#[cfg(test)]
pub mod transcript;

use std::collections::VecDeque;

use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::agent::Setup;
pub(super) use crate::agent::items;
use crate::error::{Error, ErrorKind};

/// The agent's requests that wait for the user, who gets them one at a time.
pub struct Waiting<Reply>(VecDeque<(Value, BoxFuture<'static, Reply>)>);

impl<Reply> Waiting<Reply> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn push(&mut self, id: Value, reply: impl Future<Output = Reply> + Send + 'static) {
        self.0.push_back((id, Box::pin(reply)));
    }

    pub fn withdraw(&mut self, id: &Value) -> bool {
        let at = self.0.iter().position(|(waiting, _)| waiting == id);
        at.and_then(|at| self.0.remove(at)).is_some()
    }

    pub fn withdraw_all(&mut self) -> Vec<Value> {
        self.0.drain(..).map(|(id, _)| id).collect()
    }

    /// The oldest request's id and reply. Safe to cancel; it never completes while there is none.
    pub async fn next(&mut self) -> (Value, Reply) {
        let Some((id, reply)) = self.0.front_mut() else { return std::future::pending().await };
        let answered = (id.clone(), reply.await);
        self.0.pop_front();
        answered
    }
}

/// Whether to end the turn, when the agent is about to retry after `error` for the `attempt`th time.
///
/// Left alone, agents retry for minutes. One retry is allowed for, since it renews a token or rides out a blip.
pub fn gives_up(setup: &Setup, error: &Error, attempt: u64) -> bool {
    let fallbacks = setup.config.fallbacks().unwrap_or_default();
    let has_successor = fallbacks.last().is_some_and(|last| last.name != setup.provider.name);
    match error.kind {
        ErrorKind::RateLimited => has_successor,
        ErrorKind::Outage => has_successor && attempt > 1,
        ErrorKind::Unavailable => attempt > 1,
        _ => false,
    }
}

/// The mend for a missing or refused sign-in.
pub fn login_hint(setup: &Setup) -> String {
    match setup.driver().login {
        "" => format!("sign in to {} with its own command", setup.provider.name),
        login => format!("sign in with `{login}`"),
    }
}

/// A string field, or the empty string.
pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
