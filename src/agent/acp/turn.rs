//! Sends one prompt to an ACP agent, and follows it to its reply.

use std::time::Duration;

use agent_client_protocol::v1::schema::{
    CancelNotification, CloseSessionRequest, ContentBlock, PromptRequest,
};

use super::decode::AgentAction;
use super::requests::{self, RequestAnswer};
use super::{Acp, errors, protocol};
use crate::agent::connection::{Incoming, RpcError, RpcResult};
use crate::agent::inbox::{Arrival, Inbox};
use crate::agent::json::string;
use crate::agent::{Link, prose};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;

/// How long an `agy` with known faults may go on sending after its reply.
const LATE_UPDATES: Duration = Duration::from_millis(300);

struct PromptTurn {
    inbox: Inbox<RequestAnswer>,
    /// The ids of the prompts that have no reply yet.
    unanswered: Vec<u64>,
    failure: Option<Error>,
    /// The status that the agent has retried after, since a model request last worked.
    retried: Option<u16>,
    is_prompt_taken: bool,
}

impl PromptTurn {
    /// ACP does not promise that a prompt which fails at once stays in the agent's history.
    async fn note_prompt_taken(&mut self) {
        if !std::mem::replace(&mut self.is_prompt_taken, true) {
            self.inbox.out().prompt_taken().await;
        }
    }
}

impl Acp {
    pub(super) async fn converse(&mut self, prompt: Vec<ContentBlock>, link: Link) -> Result<()> {
        let mut turn = PromptTurn {
            inbox: Inbox::new(link),
            unanswered: vec![self.send_prompt(prompt)?],
            failure: None,
            retried: None,
            is_prompt_taken: false,
        };
        while let Some(arrival) = self.next_arrival(&mut turn).await? {
            match arrival {
                Arrival::Cancel => {
                    let cancel = CancelNotification::new(self.session.clone());
                    protocol::notify(&self.connection, &cancel)?;
                }
                Arrival::Steering(text) => {
                    turn.unanswered.push(self.send_prompt(vec![prose::as_prose(&text).into()])?);
                }
                Arrival::Answer(id, answer) => {
                    if let Some((call, denial)) = answer.declines {
                        self.decoder.decline(&call, denial);
                    }
                    self.connection.reply(id, Ok(answer.result));
                }
                Arrival::Message(message) => self.receive(message, &mut turn).await,
            }
        }
        for (id, answer) in turn.inbox.close() {
            self.connection.reply(id, Ok(answer.result));
        }
        if turn.inbox.is_cancelled() {
            turn.failure = Some(Error::cancelled());
            // Such an `agy` lets a cancel stop the next prompt too.
            self.needs_restart |= self.is_flawed;
            if self.decoder.has_background_work {
                self.end_background_work().await?;
            }
        }
        let out = turn.inbox.out();
        if turn.failure.is_none()
            && let Some(message) = self.decoder.finish_message()
        {
            out.emit(message).await;
        }
        self.decoder.forget_turn();
        out.emit(Event::Usage(self.decoder.meter.take())).await;
        match turn.failure {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }

    /// A cancel spares background commands, so the process has to end. The next turn resumes the session.
    async fn end_background_work(&mut self) -> Result<()> {
        // This saves the session. If it is refused, the next turn gets a handoff.
        let close = CloseSessionRequest::new(self.session.clone());
        let _ = protocol::call(&mut self.connection, close).await?;
        self.connection.kill().await;
        Ok(())
    }

    /// `None` once there is nothing more to wait for.
    async fn next_arrival(
        &mut self,
        turn: &mut PromptTurn,
    ) -> Result<Option<Arrival<RequestAnswer>>> {
        if !turn.unanswered.is_empty() || turn.inbox.has_steering() {
            turn.inbox.next(&mut self.connection).await.map(Some)
        } else if self.is_flawed {
            turn.inbox.next_within(LATE_UPDATES, &mut self.connection).await
        } else {
            Ok(None)
        }
    }

    /// Decodes what has arrived outside a turn, where nobody can answer a request.
    pub(super) fn read_backlog(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(message) = self.connection.next_ready() {
            for action in self.decoder.decode(message) {
                match action {
                    AgentAction::Event(event) => events.push(event),
                    AgentAction::Permission(id, ..) => {
                        self.connection.reply(id, Ok(requests::permission_cancelled().result));
                    }
                    AgentAction::Form(id, _) => {
                        self.connection.reply(id, Ok(requests::form_cancelled().result));
                    }
                    AgentAction::Unsupported(id) => {
                        self.connection.reply(id, Err(RpcError::unknown_method()));
                    }
                    AgentAction::Withdrawn(_) | AgentAction::Retry(..) | AgentAction::Echo(..) => {}
                }
            }
        }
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

    fn send_prompt(&mut self, prompt: Vec<ContentBlock>) -> Result<u64> {
        protocol::request(&mut self.connection, &PromptRequest::new(self.session.clone(), prompt))
    }

    async fn receive(&mut self, message: Incoming, turn: &mut PromptTurn) {
        if let Incoming::Reply { id, result } = message {
            if let Some(at) = turn.unanswered.iter().position(|sent| Some(*sent) == id) {
                turn.unanswered.remove(at);
                if result.is_ok() {
                    turn.note_prompt_taken().await;
                }
                turn.failure = self.failure_in(result, turn.retried);
            }
            return;
        }
        for action in self.decoder.decode(message) {
            if let AgentAction::Event(Event::TextDelta { .. } | Event::ToolStarted { .. }) = action
            {
                turn.note_prompt_taken().await;
            }
            let inbox = &mut turn.inbox;
            match action {
                AgentAction::Event(event) => {
                    if matches!(event, Event::ToolStarted { .. }) {
                        turn.retried = None;
                    }
                    inbox.out().emit(event).await;
                }
                AgentAction::Permission(id, call, options) => {
                    let rules = self.vibe.as_ref().map(|(rules, _)| rules);
                    inbox.push(
                        id,
                        requests::permission(&self.setup, inbox.out(), &call, options, rules),
                    );
                }
                AgentAction::Form(id, params) => {
                    inbox.push(id, requests::form(inbox.out(), params))
                }
                AgentAction::Unsupported(id) => {
                    self.connection.reply(id, Err(RpcError::unknown_method()));
                }
                AgentAction::Withdrawn(id) => {
                    if inbox.withdraw(&id) {
                        self.connection.reply(id, Err(RpcError::cancelled()));
                    }
                }
                AgentAction::Echo(..) => {}
                AgentAction::Retry(status, detail) => {
                    turn.retried = Some(status);
                    let text = format!("{} got {detail} from the model", self.setup.provider.name);
                    inbox.out().retrying(Error::of_http_status(status, text, "")).await;
                }
            }
        }
    }

    fn failure_in(&mut self, reply: RpcResult, retried: Option<u16>) -> Option<Error> {
        match reply {
            Ok(result) => {
                self.decoder.meter.reply(&result["usage"]);
                errors::stopped_early(&self.setup.provider.name, &string(&result["stopReason"]))
            }
            Err(error) => {
                let error = errors::refused(&self.setup, error, retried);
                // After a refused key, Vibe fails every prompt without trying again.
                self.needs_restart |= error.kind == ErrorKind::Unavailable;
                Some(error)
            }
        }
    }
}
