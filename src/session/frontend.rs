//! What the session needs from whoever watches it.

use std::time::Duration;

use async_trait::async_trait;

use super::stop::Stop;
use crate::agent::Question;
use crate::error::{Error, Result};
use crate::event::{Approval, Event};

#[derive(Clone, Copy)]
pub enum Ask<'a> {
    /// Answered with `y`, `a`, or a refusal that may carry advice.
    Approval(&'a Approval),
    /// Answered with an option's number, or with text.
    Question(&'a Question),
    /// Answered with `y` or anything else.
    Confirm(&'a str),
    /// Answered with `y`, `n`, or words that say what to change.
    Proposal(&'a str),
}

#[derive(Debug, PartialEq)]
pub enum Control {
    Interrupt,
    Steer(String),
    /// The line typed after `pose`.
    Answer(String),
    /// Nobody has come to answer the question, which is closed.
    NoAnswer,
}

#[async_trait(?Send)]
pub trait Frontend {
    /// Fails only when the output is gone.
    fn show(&mut self, event: &Event) -> Result<()>;

    /// Work begins. Once `stop` is raised, `show` must not wait for a reader that has stopped reading.
    fn begin_work(&mut self, _stop: &Stop) {}

    fn end_work(&mut self) {}

    /// Whether the terminal has gone, and the work goes on without it.
    fn has_left(&self) -> bool {
        false
    }

    /// Puts a question to the user, whose answer comes from `control`. `false` when there is nobody to ask.
    fn pose(&mut self, _ask: Ask) -> bool {
        false
    }

    /// Takes back a question that has not been answered.
    fn withdraw(&mut self) {}

    /// Takes back steering that came while no agent could hear it.
    fn postpone(&mut self, _steering: String) {}

    /// What the user does next. Safe to cancel.
    async fn control(&mut self) -> Control {
        std::future::pending().await
    }
}

/// Shows nothing and is never asked.
pub struct Unattended;

impl Frontend for Unattended {
    fn show(&mut self, _: &Event) -> Result<()> {
        Ok(())
    }
}

/// Asks outside a turn. `None` when there is nobody to ask.
pub async fn ask(ui: &mut dyn Frontend, ask: Ask<'_>) -> Result<Option<String>> {
    if !ui.pose(ask) {
        return Ok(None);
    }
    loop {
        match ui.control().await {
            Control::Answer(answer) => return Ok(Some(answer)),
            Control::NoAnswer => return Ok(None),
            Control::Steer(text) => ui.postpone(text),
            Control::Interrupt => {
                ui.withdraw();
                return Err(Error::cancelled());
            }
        }
    }
}

/// A yes-or-no question whose default is no. `None` when there is nobody to ask.
pub async fn confirm(ui: &mut dyn Frontend, question: &str) -> Result<Option<bool>> {
    Ok(ask(ui, Ask::Confirm(question)).await?.map(|answer| is_yes(&answer)))
}

/// Asks for an approval outside an agent's turn. With nobody to ask, it is denied.
pub async fn approves(ui: &mut dyn Frontend, approval: &Approval) -> Result<bool> {
    let typed = ask(ui, Ask::Approval(approval)).await?;
    Ok(matches!(typed.as_deref().and_then(Reply::read), Some(Reply::Yes | Reply::Always)))
}

fn is_yes(answer: &str) -> bool {
    Reply::read(answer) == Some(Reply::Yes)
}

/// What the user types at a yes-or-no question.
#[derive(Debug, PartialEq)]
pub enum Reply {
    Yes,
    Always,
    No,
    /// A refusal that goes on, as in `no, use unittest`.
    Advice,
}

impl Reply {
    /// `None` for text that is no answer.
    pub fn read(typed: &str) -> Option<Self> {
        let typed = typed.trim().to_lowercase();
        let is_gap = |c: char| c.is_whitespace() || ",;:.!，".contains(c);
        let (first, rest) = typed.split_once(is_gap).unwrap_or((&typed, ""));
        match (first, rest.trim_matches(is_gap)) {
            ("y" | "yes", "") => Some(Self::Yes),
            ("a" | "always", "") => Some(Self::Always),
            ("" | "n" | "no" | "nope", "") => Some(Self::No),
            ("n" | "no" | "nope", _) => Some(Self::Advice),
            _ => None,
        }
    }
}

/// Runs `work` until it ends or the user interrupts it.
pub async fn interruptible<T>(ui: &mut dyn Frontend, work: impl Future<Output = T>) -> Result<T> {
    let interrupted = async {
        loop {
            match ui.control().await {
                Control::Interrupt => break,
                Control::Steer(text) => ui.postpone(text),
                Control::Answer(_) | Control::NoAnswer => {}
            }
        }
    };
    tokio::select! {
        biased;
        done = work => Ok(done),
        () = interrupted => Err(Error::cancelled()),
    }
}

/// Like `interruptible`, within work: it also ends at `stop`, and an interrupt raises `stop`.
pub async fn stoppable<T>(
    stop: &Stop,
    ui: &mut dyn Frontend,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match interruptible(ui, stop.guard(work)).await {
        Ok(done) => done,
        Err(interrupt) => {
            stop.raise(interrupt.clone());
            Err(interrupt)
        }
    }
}

pub async fn pause(stop: &Stop, ui: &mut dyn Frontend, wait: Duration) -> Result<()> {
    let sleep = async {
        tokio::time::sleep(wait).await;
        Ok(())
    };
    stoppable(stop, ui, sleep).await
}

/// A front end that is shown only some events.
pub struct Sieve<'a, Keep> {
    ui: &'a mut dyn Frontend,
    keep: Keep,
}

impl<'a, Keep: FnMut(&Event) -> bool> Sieve<'a, Keep> {
    pub fn new(ui: &'a mut dyn Frontend, keep: Keep) -> Self {
        Self { ui, keep }
    }
}

#[async_trait(?Send)]
impl<Keep: FnMut(&Event) -> bool> Frontend for Sieve<'_, Keep> {
    fn show(&mut self, event: &Event) -> Result<()> {
        if (self.keep)(event) { self.ui.show(event) } else { Ok(()) }
    }

    fn begin_work(&mut self, stop: &Stop) {
        self.ui.begin_work(stop);
    }

    fn end_work(&mut self) {
        self.ui.end_work();
    }

    fn has_left(&self) -> bool {
        self.ui.has_left()
    }

    fn pose(&mut self, ask: Ask) -> bool {
        self.ui.pose(ask)
    }

    fn withdraw(&mut self) {
        self.ui.withdraw();
    }

    fn postpone(&mut self, steering: String) {
        self.ui.postpone(steering);
    }

    async fn control(&mut self) -> Control {
        self.ui.control().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_can_go_on() {
        for (typed, reply) in [
            (" Y ", Some(Reply::Yes)),
            ("No.", Some(Reply::No)),
            ("no, use unittest", Some(Reply::Advice)),
            ("n - use unittest", Some(Reply::Advice)),
            ("yes, and then push", None),
            ("a test is missing", None),
            ("now run the tests", None),
        ] {
            assert_eq!(Reply::read(typed), reply, "{typed}");
        }
    }
}
