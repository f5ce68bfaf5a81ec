//! Shortens what the agent carries: in its own way, or by a summary that starts a new thread.

use super::exchange::{Ending, Job};
use super::handoff::Handoff;
use super::stream::Stream;
use super::{Frontend, Session};
use crate::agent::Input;
use crate::error::{Code, Error, Result};
use crate::event::Event;

const SUMMARISE: &str = "Summarise our conversation for an agent that will continue it with nothing else: the goal, \
                         decisions, files changed, what is verified and what is left. Use no tool.";

impl Session {
    pub async fn compact(&mut self, ui: &mut dyn Frontend) -> Result<()> {
        if self.conversation.turn_count == 0 {
            return ui.show(&Event::info("there is nothing to compact yet"));
        }
        let (setup, mut stream) = (self.ready_for(false, ui).await?, Stream::default());
        let provider = self.provider.name.clone();
        let owed = self
            .slot
            .agent
            .as_deref()
            .and_then(|agent| Handoff::owed_to(agent, &provider, &self.conversation, false));
        if owed.is_none()
            && self.exchange(Job::Compact, &setup, None, &mut stream, ui).await? == Ending::Done
        {
            return self.record(Event::Compacted { provider, summary: None }, ui);
        }
        // No checkpoint covers the summary's turn, so it may not write.
        let setup = self.ready_for(setup.driver().guarantees_suggest, ui).await?;
        let input = Input { text: self.hand_off(false, ui)? + SUMMARISE, ..Input::default() };
        self.exchange(Job::Turn(input), &setup, None, &mut stream, ui).await?;
        if stream.answer.is_empty() {
            return Err(Error::failed(
                Code::EmptyAnswer,
                format!("{provider} gave no summary, so nothing was compacted"),
            )
            .hint("try again"));
        }
        self.slot.retire();
        self.record(Event::Compacted { provider, summary: Some(stream.answer) }, ui)
    }
}
