//! Everything that a running turn waits for: the agent's messages, and the user's answers, steering and interrupt.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::connection::{Connection, Incoming};
use super::link::{Link, Outlet};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::process;

/// What a decoder has to tell the session.
#[derive(Debug, PartialEq)]
pub enum DecoderOutput {
    Event(Event),
    Retrying(Error),
    SteeringBlocked(String),
}

impl From<Event> for DecoderOutput {
    fn from(event: Event) -> Self {
        Self::Event(event)
    }
}

/// The warning for a message of a known `kind` that has an unknown shape.
pub fn unreadable(agent: &str, kind: &str, cause: &serde_json::Error) -> Event {
    Event::warning(format!("cannot read {agent}'s `{kind}` message: {cause}"))
}

pub enum Arrival<Answer> {
    /// It comes once, and no steering follows it.
    Cancel,
    Steering(String),
    /// The answer to the agent's request with that id.
    Answer(Value, Answer),
    Message(Incoming),
}

/// One of the agent's requests, until it is answered.
pub struct PendingRequest<Answer> {
    pub answer: BoxFuture<'static, Answer>,
    /// The answer if the turn is cancelled or ends first.
    pub otherwise: Answer,
}

pub struct Inbox<Answer> {
    link: Link,
    /// The user gets them one at a time, oldest first.
    pending: VecDeque<(Value, PendingRequest<Answer>)>,
    is_cancelled: bool,
}

impl<Answer> Inbox<Answer> {
    pub fn new(link: Link) -> Self {
        Self { link, pending: VecDeque::new(), is_cancelled: false }
    }

    pub fn out(&self) -> &Outlet {
        &self.link.out
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled || self.link.cancel.is_cancelled()
    }

    /// Whether steering waits to be read. A turn goes on until there is none.
    pub fn has_steering(&self) -> bool {
        !self.is_cancelled() && !self.link.steer.is_empty()
    }

    /// Safe to cancel.
    pub async fn next(&mut self, connection: &mut Connection) -> Result<Arrival<Answer>> {
        for text in connection.take_warnings() {
            self.link.out.emit(Event::warning(text)).await;
        }
        if self.is_cancelled
            && let Some((id, pending)) = self.pending.pop_front()
        {
            return Ok(Arrival::Answer(id, pending.otherwise));
        }
        Ok(tokio::select! {
            biased;
            () = self.link.cancel.cancelled(), if !self.is_cancelled => {
                self.is_cancelled = true;
                Arrival::Cancel
            }
            Some(text) = self.link.steer.recv(), if !self.is_cancelled => Arrival::Steering(text),
            (id, answer) = oldest_answer(&mut self.pending) => Arrival::Answer(id, answer),
            message = connection.next() => Arrival::Message(message?),
        })
    }

    /// Like `next`, but `None` if nothing arrives in time.
    pub async fn next_within(
        &mut self,
        patience: Duration,
        connection: &mut Connection,
    ) -> Result<Option<Arrival<Answer>>> {
        process::timeout(patience, self.next(connection)).await.ok().transpose()
    }

    pub fn push(&mut self, id: Value, pending: PendingRequest<Answer>) {
        self.pending.push_back((id, pending));
    }

    /// Takes back the question for request `id`. `false` if it is already answered.
    pub fn withdraw(&mut self, id: &Value) -> bool {
        let before = self.pending.len();
        self.pending.retain(|(pending, _)| pending != id);
        self.pending.len() < before
    }

    /// Refuses later steering, takes back every question, and returns the replies that the agent still needs.
    pub fn close(&mut self) -> Vec<(Value, Answer)> {
        self.link.steer.close();
        self.pending.drain(..).map(|(id, pending)| (id, pending.otherwise)).collect()
    }

    pub async fn report(&mut self, decoded: Vec<DecoderOutput>) {
        let out = &self.link.out;
        for one in decoded {
            match one {
                DecoderOutput::Event(event) => out.emit(event).await,
                DecoderOutput::Retrying(cause) => out.retrying(cause).await,
                DecoderOutput::SteeringBlocked(reason) => out.steering_blocked(reason).await,
            }
        }
    }
}

/// Safe to cancel. It never completes while nothing is pending.
async fn oldest_answer<Answer>(
    pending: &mut VecDeque<(Value, PendingRequest<Answer>)>,
) -> (Value, Answer) {
    let Some((id, oldest)) = pending.front_mut() else { return std::future::pending().await };
    let answered = (id.clone(), oldest.answer.as_mut().await);
    pending.pop_front();
    answered
}
