//! Turns from an agent's own interface, as records of our log.

use crate::error::Outcome;
use crate::event::{Event, PastTurn, TurnId, Usage};
use crate::policy::Mode;
use crate::store::log::Record;

pub struct Origin {
    pub session: String,
    pub provider: String,
    /// The thread's id and the digest of its briefing, if it has the whole conversation.
    pub thread: Option<(String, Option<String>)>,
    pub first_turn: TurnId,
}

impl Origin {
    pub fn records(&self, turns: Vec<PastTurn>) -> Vec<Record> {
        let mut records = Vec::new();
        for (number, PastTurn { prompt, at, events, mark }) in (self.first_turn.0..).zip(turns) {
            let provider = || self.provider.clone();
            let turn = Some(TurnId(number));
            let outcome = Outcome::Complete;
            let answer = events.iter().rev().find_map(|event| match event {
                Event::Message { text } => Some(text.clone()),
                _ => None,
            });
            let start = Event::TurnStarted {
                turn,
                provider: provider(),
                model: None,
                mode: Mode::default(),
                prompt,
                command: None,
            };
            let thread = self.thread.clone().map(|(id, instructions_digest)| Event::Thread {
                provider: provider(),
                id,
                mark,
                instructions_digest,
            });
            let end = Event::TurnFinished {
                turn,
                provider: provider(),
                model: None,
                outcome,
                usage: Usage::default(),
                duration_ms: 0,
                tree: None,
            };
            let result = Event::Result {
                id: self.session.clone(),
                outcome,
                provider: provider(),
                text: answer.unwrap_or_default(),
                usage: Usage::default(),
                session_outcome: None,
                rejected: false,
            };
            let all = [start].into_iter().chain(events).chain(thread).chain([end, result]);
            records.extend(all.map(|event| Record { event, at: at.clone() }));
        }
        records
    }
}
