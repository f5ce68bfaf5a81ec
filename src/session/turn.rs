//! The turn engine: one prompt, through retries and failover, to one outcome.

use std::time::{Duration, Instant};

use super::exchange::{Ending, Job};
use super::handoff::Handoff;
use super::stream::{Stream, milliseconds_since};
use super::{Frontend, Session, frontend, recall, snapshot};
use crate::agent::{Image, Input};
use crate::config::{Provider, keys};
use crate::error::{Code, Error, ErrorKind, Outcome, Result};
use crate::event::{Event, Usage};
use crate::text;

/// With its context.
pub const MAX_PROMPT: usize = 4 << 20;

const AFTER_EMPTY: &str = "Your last reply was empty. Please answer the request above.";

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// What the log and a handoff keep.
    pub prompt: String,
    /// Instructions for this turn alone. They go before the prompt and are not kept.
    pub framing: Option<String>,
    pub images: Vec<Image>,
    /// Passed to agents that take one natively. The caller asks for it in `framing`, and validates the answer.
    pub schema: Option<serde_json::Value>,
    /// Runs in `suggest`, whatever the mode.
    pub read_only: bool,
}

impl Request {
    pub fn new(prompt: impl Into<String>) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub outcome: Outcome,
    /// The last whole message.
    pub text: String,
    pub usage: Usage,
    /// It has been logged and shown.
    pub error: Option<Error>,
}

impl Report {
    pub fn exit_code(&self) -> u8 {
        self.error.as_ref().map_or(self.outcome.exit_code(), Error::exit_code)
    }
}

/// What a turn has left to try.
struct Attempts {
    deadline: Option<tokio::time::Instant>,
    fallbacks: std::vec::IntoIter<Provider>,
    wait_left: Duration,
    next_wait: Duration,
}

impl Session {
    /// One turn that is a whole piece of work.
    pub async fn ask(&mut self, request: Request, ui: &mut dyn Frontend) -> Report {
        let mut report = self.turn(request, ui).await;
        if let Err(error) = self.finish(report.outcome, &report.text, ui) {
            self.fail(&mut report, error, ui);
        }
        report
    }

    /// One turn. The caller owes a `finish` after its last.
    pub async fn turn(&mut self, request: Request, ui: &mut dyn Frontend) -> Report {
        let (started, mut stream) = (Instant::now(), Stream::default());
        let result = self.run_turn(&request, &mut stream, ui).await;
        self.unreported.add(&stream.usage);
        let mut report = Report {
            outcome: Outcome::Complete,
            text: stream.answer,
            usage: stream.usage,
            error: None,
        };
        if let Err(error) = result {
            self.fail(&mut report, error, ui);
        }
        let (provider, usage) = (self.provider.name.clone(), report.usage.clone());
        let model = self.slot.agent.as_ref().and_then(|agent| agent.model());
        if let Err(error) = self.record(
            Event::TurnFinished {
                provider,
                model: model.or_else(|| self.model()),
                outcome: report.outcome,
                usage,
                duration_ms: milliseconds_since(started),
            },
            ui,
        ) {
            self.fail(&mut report, error, ui);
        }
        report
    }

    /// Keeps and tells the first failure.
    pub fn fail(&mut self, report: &mut Report, mut error: Error, ui: &mut dyn Frontend) {
        if report.error.is_none() {
            error.message = text::redact(&error.message);
            // If the log or the screen is what failed, the other still gets it.
            let _ = self.record(Event::Error(error.clone()), ui);
            (report.outcome, report.error) = (error.outcome(), Some(error));
        }
    }

    async fn run_turn(
        &mut self,
        request: &Request,
        stream: &mut Stream,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let limit = self.config.invocation.timeout.or(self.provider.timeout);
        let mut attempts = Attempts {
            deadline: limit.and_then(|limit| tokio::time::Instant::now().checked_add(limit)),
            fallbacks: self.config.fallbacks()?.into_iter(),
            wait_left: self.config.seconds(keys::RATE_LIMIT_WAIT).unwrap_or_default(),
            next_wait: Duration::from_secs(2),
        };
        if request.prompt.len() + self.conversation.pending_context.len() > MAX_PROMPT {
            let message = format!(
                "the prompt and its context are larger than the limit of {} MiB",
                MAX_PROMPT >> 20
            );
            return Err(Error::usage(Code::PromptTooLarge, message)
                .hint("put the text in a file, and name the file in the prompt"));
        }
        self.warm_for(request.read_only);
        // The log names the provider, so an open choice is settled first.
        let choice = if self.settled {
            Ok(())
        } else {
            within(attempts.deadline, self.ready_for(request.read_only, ui)).await.map(drop)
        };
        self.open_turn(request, ui)?;
        choice?;
        let may_write = self.setup_for(&self.provider, request.read_only).policy.may_write();
        snapshot::before_turn(self, may_write, ui).await?;
        let result = self.attempt_until_done(request, &mut attempts, stream, ui).await;
        result.and(snapshot::after_turn(self, ui).await)
    }

    fn open_turn(&mut self, request: &Request, ui: &mut dyn Frontend) -> Result<()> {
        self.store_limits()?;
        snapshot::deliver_notes(self)?;
        recall::before_turn(self, &request.prompt, ui)?;
        let mode = self.setup_for(&self.provider, request.read_only).policy.mode;
        self.record(
            Event::TurnStarted {
                provider: self.provider.name.clone(),
                model: self.model(),
                mode,
                prompt: request.prompt.clone(),
            },
            ui,
        )
    }

    async fn attempt_until_done(
        &mut self,
        request: &Request,
        attempts: &mut Attempts,
        stream: &mut Stream,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let framing =
            request.framing.as_ref().map(|framing| format!("{framing}\n\n")).unwrap_or_default();
        let whole = Input {
            text: format!("{}{framing}{}", self.conversation.turn_context, request.prompt),
            images: request.images.clone(),
            schema: request.schema.clone(),
        };
        let follow_up =
            |text: String| Input { text, images: Vec::new(), schema: request.schema.clone() };
        let (mut input, mut retried_empty) = (whole.clone(), false);
        loop {
            input = match self
                .attempt(input, request.read_only, attempts.deadline, stream, ui)
                .await
            {
                Ok(Ending::Redirected(text)) => follow_up(text),
                Ok(_) if stream.has_content => return Ok(()),
                Ok(_) if retried_empty => {
                    let message = format!(
                        "{} ended the turn twice with no answer and no tool call",
                        self.provider.name
                    );
                    return Err(Error::failed(Code::EmptyAnswer, message)
                        .hint("try again, or choose another model"));
                }
                Ok(_) => {
                    retried_empty = true;
                    self.record(Event::info("the answer was empty; trying once more"), ui)?;
                    follow_up(AFTER_EMPTY.to_owned())
                }
                Err(error) if matches!(error.kind, ErrorKind::RateLimited | ErrorKind::Outage) => {
                    if !self.fail_over(&error, request.read_only, attempts, ui).await?
                        && !self.wait_for_reset(&error, attempts, ui).await?
                    {
                        return Err(error);
                    }
                    whole.clone()
                }
                Err(error) => return Err(error),
            };
        }
    }

    async fn attempt(
        &mut self,
        mut input: Input,
        read_only: bool,
        deadline: Option<tokio::time::Instant>,
        stream: &mut Stream,
        ui: &mut dyn Frontend,
    ) -> Result<Ending> {
        let setup = within(deadline, self.ready_for(read_only, ui)).await?;
        if !input.images.is_empty()
            && !self.slot.agent.as_ref().is_some_and(|agent| agent.takes_images())
        {
            input.images.clear();
            self.record(
                Event::warning(format!(
                    "{} takes no images here, so it gets only their paths",
                    self.provider.name
                )),
                ui,
            )?;
        }
        input.text.insert_str(0, &self.hand_off(true, ui)?);
        self.exchange(Job::Turn(input), &setup, deadline, stream, ui).await
    }

    /// The text that tells the agent what it has missed; empty if nothing.
    pub(super) fn hand_off(&mut self, in_turn: bool, ui: &mut dyn Frontend) -> Result<String> {
        let (name, announced) =
            (self.provider.name.clone(), std::mem::take(&mut self.handoff_announced));
        let Some(agent) = self.slot.agent.as_deref() else { return Ok(String::new()) };
        let Some(handoff) = Handoff::owed_to(agent, &name, &self.conversation, in_turn) else {
            return Ok(String::new());
        };
        let replaced =
            self.conversation.threads.get(&name).is_some_and(|thread| thread.id != agent.thread());
        if replaced && self.setup().driver().keeps_threads && !self.config.invocation.ephemeral {
            self.record(Event::warning(format!("{name} could not reopen its own transcript, so the context is rebuilt from Codexa's log")), ui)?;
        }
        if announced {
            self.store(&handoff.event(&name))
        } else {
            self.record(handoff.event(&name), ui)
        }?;
        Ok(handoff.text)
    }

    /// Returns whether another agent has taken over. It stays the active one.
    async fn fail_over(
        &mut self,
        cause: &Error,
        read_only: bool,
        attempts: &mut Attempts,
        ui: &mut dyn Frontend,
    ) -> Result<bool> {
        let from = self.provider.name.clone();
        for next in attempts.fallbacks.by_ref().filter(|next| next.name != from) {
            let to = next.name.clone();
            self.hold_limits_for(&next)?;
            match within(attempts.deadline, self.switch_for(next, read_only, ui)).await {
                Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::TimedOut) => {
                    return Err(error);
                }
                Err(error) => self.record(
                    Event::warning(format!("fallback {to} is skipped: {}", error.message)),
                    ui,
                )?,
                Ok(()) => {
                    self.record(Event::Failover { from, to: to.clone(), reason: cause.code }, ui)?;
                    if let Some(warning) = self.sandbox_warning().filter(|_| !read_only) {
                        self.record(Event::warning(format!("with {to}, {warning}")), ui)?;
                    }
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Returns whether it waited: until the stated reset, or else for longer each time.
    async fn wait_for_reset(
        &mut self,
        cause: &Error,
        attempts: &mut Attempts,
        ui: &mut dyn Frontend,
    ) -> Result<bool> {
        let wait = self.time_to_reset().unwrap_or(attempts.next_wait.min(attempts.wait_left));
        if cause.kind != ErrorKind::RateLimited || wait.is_zero() || wait > attempts.wait_left {
            return Ok(false);
        }
        (attempts.wait_left, attempts.next_wait) =
            (attempts.wait_left - wait, attempts.next_wait.saturating_mul(3));
        within(attempts.deadline, self.wait_out_limit(wait, ui)).await.map(|()| true)
    }

    /// How long the provider has said that its rate limit lasts.
    pub fn time_to_reset(&self) -> Option<Duration> {
        let windows = self.conversation.quota.get(&self.provider.name)?.iter();
        let reset = windows
            .filter(|window| window.used_percent.is_some_and(|used| used >= 100.0))
            .filter_map(|window| window.resets_at)
            .max()?;
        let seconds = u64::try_from(reset.saturating_sub(jiff::Timestamp::now().as_second()));
        seconds.ok().map(|seconds| Duration::from_secs(seconds + 1))
    }

    pub async fn wait_out_limit(&mut self, wait: Duration, ui: &mut dyn Frontend) -> Result<()> {
        self.record(
            Event::warning(format!(
                "{} is rate limited; waiting {}",
                self.provider.name,
                text::duration(wait)
            )),
            ui,
        )?;
        self.pause(wait, ui).await
    }

    /// Waits, unless the user interrupts or cancels.
    pub async fn pause(&self, wait: Duration, ui: &mut dyn Frontend) -> Result<()> {
        let cancelled = tokio::time::timeout(wait, self.cancel_requested());
        frontend::interruptible(ui, cancelled).await?.map_or(Ok(()), Err)
    }
}

pub(super) fn timed_out() -> Error {
    Error::new(ErrorKind::TimedOut, Code::TimedOut, "the turn reached its time limit")
        .hint("raise --timeout, or the agent's own timeout")
}

async fn within<T>(
    deadline: Option<tokio::time::Instant>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match deadline {
        Some(deadline) => {
            tokio::time::timeout_at(deadline, work).await.unwrap_or_else(|_| Err(timed_out()))
        }
        None => work.await,
    }
}
