//! What a turn does when a provider is limited or down: wait out its retries, fail over, or wait.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use super::conversation::Conversation;
use crate::config::{Config, Provider, keys};
use crate::error::{Code, Error, ErrorKind, Result};

/// With a fallback left, how long an agent may retry through an outage.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(10);
const FIRST_WAIT: Duration = Duration::from_secs(2);

/// What a turn has left to try.
pub struct FailoverBudget {
    fallbacks: VecDeque<Provider>,
    wait_left: Duration,
    next_wait: Duration,
    pub has_waited: bool,
}

impl FailoverBudget {
    pub fn new(config: &Config, more_fallbacks: &[Provider]) -> Result<Self> {
        Ok(Self {
            fallbacks: [&config.fallbacks()?, more_fallbacks].concat().into(),
            wait_left: config.seconds(keys::RATE_LIMIT_WAIT).unwrap_or_default(),
            next_wait: FIRST_WAIT,
            has_waited: false,
        })
    }

    pub fn next_fallback(&mut self, active: &str) -> Option<Provider> {
        std::iter::from_fn(|| self.fallbacks.pop_front()).find(|next| next.name != active)
    }

    pub fn retries_of(&self, active: &str) -> Retries {
        let has_fallback = self.fallbacks.iter().any(|next| next.name != active);
        Retries { has_fallback, count: 0, outage: None }
    }

    /// Until the stated reset, or else for longer each time. `None` if waiting is no use, or its time is spent.
    pub fn next_wait(&mut self, cause: &Error, stated: Option<Duration>) -> Option<Duration> {
        let wait = stated.unwrap_or(self.next_wait.min(self.wait_left));
        if cause.code != Code::RateLimited || wait.is_zero() || wait > self.wait_left {
            return None;
        }
        self.has_waited = true;
        self.wait_left -= wait;
        self.next_wait = self.next_wait.saturating_mul(3);
        Some(wait)
    }
}

/// An agent's own retries since it last made progress. Left alone, they go on for minutes or for ever.
#[derive(Default)]
pub struct Retries {
    has_fallback: bool,
    count: u32,
    /// The outage being retried, and when to give up on it.
    outage: Option<(Error, Instant)>,
}

impl Retries {
    /// Returns this retry's number, or `None` if the agent is to be stopped.
    ///
    /// One retry is allowed where it may renew a token or get past a brief failure.
    pub fn allow(&mut self, cause: &Error) -> Option<u32> {
        self.count += 1;
        let allowed = match cause.kind {
            ErrorKind::RateLimited if self.has_fallback => 0,
            ErrorKind::Outage if self.has_fallback => {
                self.outage.get_or_insert((cause.clone(), Instant::now() + OUTAGE_PATIENCE));
                1
            }
            ErrorKind::Unavailable => 1,
            _ if cause.code == Code::OutOfCredit => 1,
            _ => u32::MAX,
        };
        (self.count <= allowed).then_some(self.count)
    }

    /// The count stays, since a stream that has begun may drop again.
    pub fn note_streaming(&mut self) {
        self.outage = None;
    }

    pub fn note_progress(&mut self) {
        self.count = 0;
        self.outage = None;
    }

    /// Completes when an outage has lasted too long. Safe to cancel.
    pub async fn expired(&self) -> Error {
        let Some((cause, deadline)) = &self.outage else { return std::future::pending().await };
        tokio::time::sleep_until(*deadline).await;
        cause.clone()
    }

    /// Whether stopping the agent for `cause` counts on a fallback.
    pub fn yields_to_fallback(&self, cause: &Error) -> bool {
        self.has_fallback && cause.allows_failover()
    }
}

/// How long `provider` has said that its rate limit lasts.
pub fn time_to_reset(conversation: &Conversation, provider: &str) -> Option<Duration> {
    let windows = conversation.spending.quota.get(provider)?.iter();
    let reset = windows
        .filter(|window| !window.side_limit)
        .filter(|window| window.used_percent.is_some_and(|used| used >= 100.0))
        .filter_map(|window| window.resets_at)
        .max()?;
    let seconds = u64::try_from(reset.saturating_sub(jiff::Timestamp::now().as_second())).ok()?;
    Some(Duration::from_secs(seconds + 1))
}
