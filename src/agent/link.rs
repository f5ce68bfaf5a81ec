//! An agent's link to the session during one turn.

use futures_util::FutureExt;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::question::Question;
use crate::error::Error;
use crate::event::{Approval, Decision, Event};
use crate::process::sandbox::Blocked;

pub struct Link {
    pub out: Outlet,
    pub cancel: CancellationToken,
    /// What the user adds while the turn runs.
    pub steer: mpsc::UnboundedReceiver<String>,
}

pub enum Signal {
    Event(Event),
    /// The agent has the prompt, and so the handoff that leads it.
    PromptTaken,
    /// A request to the model failed, and the agent is about to try again by itself.
    Retrying(Error),
    /// One of the user's hooks refused the latest steering, for this reason.
    SteeringBlocked(String),
    Approve(Approval, oneshot::Sender<Decision>),
    /// Our sandbox has stopped a command. With the command, it is offered to run again outside.
    Blocked(Blocked, Option<String>, oneshot::Sender<Decision>),
    Ask(Question, oneshot::Sender<Option<Vec<String>>>),
}

/// Bounded, so a slow reader slows the agent instead of filling memory.
#[derive(Clone)]
pub struct Outlet(mpsc::Sender<Signal>);

impl Link {
    /// Returns the session's ends too: the signals, and the way to steer.
    pub fn new() -> (Self, mpsc::Receiver<Signal>, mpsc::UnboundedSender<String>) {
        let (out, signals) = mpsc::channel(64);
        let (steering, steer) = mpsc::unbounded_channel();
        (Self { out: Outlet(out), cancel: CancellationToken::new(), steer }, signals, steering)
    }
}

impl Outlet {
    pub async fn emit(&self, event: Event) {
        let _ = self.0.send(Signal::Event(event)).await;
    }

    pub async fn prompt_taken(&self) {
        let _ = self.0.send(Signal::PromptTaken).await;
    }

    /// The session reports the retry, and interrupts the turn if it will not wait for it.
    pub async fn retrying(&self, cause: Error) {
        let _ = self.0.send(Signal::Retrying(cause)).await;
    }

    pub async fn steering_blocked(&self, reason: String) {
        let _ = self.0.send(Signal::SteeringBlocked(reason)).await;
    }

    /// Asks for permission. Keep reading the agent while this is pending; dropping it withdraws the request.
    pub fn approve(&self, approval: Approval) -> impl Future<Output = Decision> + Send + use<> {
        self.request(move |reply| Signal::Approve(approval, reply))
    }

    /// Reports what the sandbox stopped. Returns whether the command `retry` is to run again outside it.
    pub fn blocked(
        &self,
        blocked: Blocked,
        retry: Option<String>,
    ) -> impl Future<Output = bool> + Send + use<> {
        self.request(move |reply| Signal::Blocked(blocked, retry, reply)).map(Decision::allows)
    }

    /// Like `approve`. `None` when nobody answers, and empty when the user passes.
    pub fn ask(
        &self,
        question: Question,
    ) -> impl Future<Output = Option<Vec<String>>> + Send + use<> {
        self.request(move |reply| Signal::Ask(question, reply))
    }

    fn request<T, F>(&self, signal: F) -> impl Future<Output = T> + Send + use<T, F>
    where
        T: Default + Send,
        F: FnOnce(oneshot::Sender<T>) -> Signal + Send,
    {
        let sender = self.0.clone();
        async move {
            let (reply, answer) = oneshot::channel();
            let _ = sender.send(signal(reply)).await;
            answer.await.unwrap_or_default()
        }
    }
}
