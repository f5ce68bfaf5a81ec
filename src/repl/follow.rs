//! Work that another process is doing, as it goes on: for `events`, `attach` and a shell that rejoins.

use std::time::{Duration, Instant};

use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::session::{Control, Frontend, PostedQuestion};
use crate::store::live::{Live, Message, Tail};
use crate::store::log::{self, Record};
use crate::store::sessions::Sessions;
use crate::term::{Console, signals};

pub const POLL: Duration = Duration::from_millis(20);
/// By then, a shell that is free to go has gone.
const USUAL_HANDOVER: Duration = Duration::from_secs(3);
/// The host stops its turn at the first and kills its agent at the second, so after those it is not listening.
const MAX_INTERRUPTS: usize = 2;

/// What the follower is to the work.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// It gets the log, until the work ends.
    Reader,
    /// It also gets text as it streams, and answers questions.
    Guest,
    /// Its interrupts reach the work too, and it stays until the host has let the session go.
    Successor,
}

pub struct Follower<'a> {
    console: &'a mut Console,
    sessions: &'a Sessions,
    id: &'a str,
    live: Live,
    part: Part,
    /// What has been shown of the coming message.
    streamed: String,
    /// The id of the latest question that the user has been asked.
    asked: Option<String>,
    /// Steering that was sent, and is not in the log yet.
    unconfirmed: Vec<String>,
    interrupts: usize,
}

impl<'a> Follower<'a> {
    pub fn new(console: &'a mut Console, sessions: &'a Sessions, id: &'a str, part: Part) -> Self {
        Self {
            console,
            sessions,
            id,
            live: sessions.live(id),
            part,
            streamed: String::new(),
            asked: None,
            unconfirmed: Vec::new(),
            interrupts: 0,
        }
    }

    /// Passes on each record from the log's offset `from`, and returns the session's outcome.
    pub async fn run(
        mut self,
        from: u64,
        mut show: impl FnMut(&mut Console, Record) -> Result<()>,
    ) -> Result<Outcome> {
        if !self.sessions.has_log(self.id) {
            for record in self.sessions.records(self.id)? {
                show(self.console, record)?;
            }
            return Ok(self.sessions.summary(self.id)?.outcome);
        }
        let mut tail = self.live.tail(from)?;
        let mut _visit = None;
        if self.part != Part::Reader && self.live.has_host() {
            _visit = Some(self.live.visit()?);
            tail = tail.with_fragments();
        }
        let ended = self.until_the_end(&mut tail, &mut show).await;
        self.console.withdraw();
        for steering in self.unconfirmed {
            self.console.postpone(steering);
        }
        ended
    }

    async fn until_the_end(
        &mut self,
        tail: &mut Tail,
        show: &mut impl FnMut(&mut Console, Record) -> Result<()>,
    ) -> Result<Outcome> {
        let mut idle_since = Some(Instant::now());
        loop {
            // These come first, so that nothing that was written before the end is missed.
            let is_held = log::has_owner(&self.sessions.folder(self.id));
            let outcome = self.sessions.summary(self.id)?.outcome;
            let is_running = outcome == Outcome::Running;
            let may_ask = is_running && self.part != Part::Reader;
            let question: Option<PostedQuestion> =
                if may_ask { self.live.question() } else { None };
            if self.asked.as_ref() != question.as_ref().map(|question| &question.id) {
                self.console.withdraw();
            }
            self.catch_up(tail, question.is_some(), show)?;
            if !(is_running || (is_held && self.part == Part::Successor)) {
                return Ok(outcome);
            }
            if let Some(question) = question.filter(|open| self.asked.as_ref() != Some(&open.id)) {
                self.console.pose(question.ask());
                self.asked = Some(question.id);
            }
            if is_running {
                idle_since = Some(Instant::now());
            } else if idle_since.take_if(|since| since.elapsed() > USUAL_HANDOVER).is_some() {
                self.console.out.note(
                    "waiting for the other shell, which is running a program or is suspended",
                );
            }
            if let Ok(control) = tokio::time::timeout(POLL, self.console.control()).await {
                self.obey(control, is_running)?;
            }
        }
    }

    fn catch_up(
        &mut self,
        tail: &mut Tail,
        has_open_question: bool,
        show: &mut impl FnMut(&mut Console, Record) -> Result<()>,
    ) -> Result<()> {
        tail.refresh();
        while let Some(record) = tail.next() {
            match &record.event {
                // The user gets the question itself.
                Event::ApprovalRequested(_) | Event::QuestionAsked { .. }
                    if has_open_question && tail.is_at_end() =>
                {
                    continue;
                }
                Event::TextDelta { text } => self.streamed.push_str(text),
                Event::Message { text } => {
                    let streamed = std::mem::take(&mut self.streamed);
                    if !streamed.is_empty() && !text.starts_with(&streamed) {
                        self.console.show(&Event::restarted("a part of it was not passed on"))?;
                    } else if !streamed.is_empty() && streamed.len() < text.len() {
                        let text = text[streamed.len()..].to_owned();
                        self.console.show(&Event::TextDelta { text })?;
                    }
                }
                Event::MessageAbandoned { .. } => self.streamed.clear(),
                Event::Steered { text } => self.unconfirmed.retain(|sent| sent != text),
                _ => {}
            }
            show(self.console, record)?;
        }
        Ok(())
    }

    fn obey(&mut self, control: Control, is_running: bool) -> Result<()> {
        let message = match (control, self.asked.clone()) {
            (Control::Answer(text), Some(question)) => Message::Answer { question, text },
            (Control::Answer(_) | Control::NoAnswer, _) => return Ok(()),
            (Control::Steer(text), _) => {
                self.unconfirmed.push(text.clone());
                Message::Steer { text }
            }
            (Control::Interrupt, _) => {
                if self.part != Part::Successor || signals::exit_code().is_some() {
                    let message = format!("no longer watching; {} goes on", self.id);
                    return Err(Error { message, ..Error::cancelled() });
                }
                self.interrupts += 1;
                if !is_running || self.interrupts > MAX_INTERRUPTS {
                    let message = format!("session {} is still open in another shell", self.id);
                    return Err(Error::failed(Code::SessionInUse, message)
                        .hint("if that one is suspended, continue or end it"));
                }
                Message::Interrupt
            }
        };
        self.live.send(&message)
    }
}
