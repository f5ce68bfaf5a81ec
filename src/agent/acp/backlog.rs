//! What an ACP agent sends while no turn is running.

use super::decode::AgentAction;
use super::{Acp, requests};
use crate::agent::Link;
use crate::agent::connection::RpcError;
use crate::event::Event;

impl Acp {
    /// Decodes what has arrived outside a turn, where nobody can answer a request.
    pub(super) fn read_backlog(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(message) = self.connection.next_ready() {
            for action in self.decoder.decode(message) {
                match action {
                    AgentAction::Event(event) => events.push(event),
                    AgentAction::Permission(id, ..) => {
                        self.connection.reply(id, requests::permission_cancelled().result);
                    }
                    AgentAction::Form(id, _) => {
                        self.connection.reply(id, requests::form_cancelled().result);
                    }
                    AgentAction::Read(id, _)
                    | AgentAction::Write(id, ..)
                    | AgentAction::Unsupported(id) => {
                        self.connection.reply(id, Err(RpcError::unknown_method()));
                    }
                    AgentAction::Withdrawn(_) | AgentAction::Retry(..) | AgentAction::Echo(..) => {}
                }
            }
        }
        events.extend(self.decoder.release_text());
        events.extend(self.decoder.finish_message());
        events
    }

    /// Keeps what came between turns for the next one to report. Text from then is a notice, and not an answer.
    pub(super) fn keep_backlog(&mut self) {
        for event in self.read_backlog() {
            match event {
                Event::Message { text } => self.notices.push(Event::info(text)),
                Event::ToolStarted { title, .. } => {
                    let name = &self.setup.provider.name;
                    let text =
                        format!("{name} ran this between turns, outside a checkpoint: {title}");
                    self.notices.push(Event::warning(text));
                }
                Event::Notice { .. } => self.notices.push(event),
                _ => {}
            }
        }
    }

    pub(super) async fn report_backlog(&mut self, link: &Link) {
        self.keep_backlog();
        for notice in std::mem::take(&mut self.notices) {
            link.out.emit(notice).await;
        }
    }
}
