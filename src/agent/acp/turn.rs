//! Sends one prompt to an ACP agent, and follows it to its reply.

use std::time::Duration;

use agent_client_protocol::v1::schema::{
    CancelNotification, CloseSessionRequest, ContentBlock, PromptRequest,
};
use tokio::time::Instant;

use super::decode::{AgentAction, Ending};
use super::journal::Follower;
use super::requests::{self, Asker, RequestAnswer};
use super::{Acp, errors, our_files, protocol};
use crate::agent::connection::{Incoming, RpcError, RpcResult};
use crate::agent::inbox::{Arrival, Inbox};
use crate::agent::json::string;
use crate::agent::{Link, prose};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::event::{Event, FileChange, ToolStatus};

/// How long an unreliable agent may go on sending after its reply.
const LATE_UPDATES: Duration = Duration::from_millis(300);
/// How long an agent is silent before we look at its journals.
const JOURNAL_PAUSE: Duration = Duration::from_millis(500);
/// How long after its reply an agent may record how the turn ended, and how often we look.
const LATE_RECORD: Duration = Duration::from_secs(2);
const LATE_RECORD_PAUSE: Duration = Duration::from_millis(20);
const AFTER_DENIAL: &str = "That tool call was not allowed. Do not try it again, or reach the same end another way. \
                            Go on without it if you can, and say what is left undone.";
/// A model that keeps trying what is refused gets no further.
const MAX_PROMPTS_AFTER_DENIAL: u8 = 5;

#[derive(Clone)]
pub struct Prompt {
    pub content: Vec<ContentBlock>,
    /// The agent may carry such a one out with no model.
    is_command: bool,
}

impl Prompt {
    pub fn prose(text: &str) -> Self {
        Self { content: vec![prose::as_prose(text).into()], is_command: false }
    }

    pub fn command(line: String) -> Self {
        Self { content: vec![line.into()], is_command: true }
    }
}

struct PromptTurn {
    inbox: Inbox<RequestAnswer>,
    is_command: bool,
    /// The ids of the prompts that have no reply yet.
    unanswered: Vec<u64>,
    /// When the latest was sent, in Unix milliseconds.
    sent_at: i64,
    /// Kept only while the agent may yet ask for a sign-in that we can make.
    spare_prompt: Option<Prompt>,
    journals: Vec<Follower>,
    failure: Option<Error>,
    /// The status that the agent has retried after, since a model request last worked.
    retried: Option<u16>,
    is_prompt_taken: bool,
    is_streaming: bool,
    allowed: Vec<FileChange>,
    /// Whether a call has been refused since the model last spoke.
    is_after_denial: bool,
    prompts_after_denial: u8,
}

impl PromptTurn {
    /// ACP does not promise that a prompt which fails at once stays in the agent's history.
    async fn note_prompt_taken(&mut self) {
        if !std::mem::replace(&mut self.is_prompt_taken, true) {
            self.spare_prompt = None;
            self.inbox.out().prompt_taken().await;
        }
    }
}

impl Acp {
    pub(super) async fn converse(&mut self, prompt: Prompt, link: Link) -> Result<()> {
        let paths = &self.setup.config.paths;
        let journals = self.decoder.dialect.journals.iter();
        let mut turn = PromptTurn {
            inbox: Inbox::new(link),
            is_command: prompt.is_command,
            unanswered: Vec::new(),
            sent_at: 0,
            spare_prompt: self.sign_in.is_possible().then(|| prompt.clone()),
            journals: journals.map(|one| Follower::new(one, paths, &self.session)).collect(),
            failure: None,
            retried: None,
            is_prompt_taken: false,
            is_streaming: false,
            allowed: Vec::new(),
            is_after_denial: false,
            prompts_after_denial: 0,
        };
        self.send_prompt(prompt, &mut turn)?;
        while let Some(arrival) = self.next_arrival(&mut turn).await? {
            match arrival {
                Arrival::Cancel => {
                    let cancel = CancelNotification::new(self.session.clone());
                    protocol::notify(&self.connection, &cancel)?;
                }
                Arrival::Steering(text) => self.send_prompt(Prompt::prose(&text), &mut turn)?,
                Arrival::Answer(id, answer) => {
                    if let Some((call, denial)) = answer.declines {
                        self.decoder.decline(&call, denial);
                        turn.is_after_denial = true;
                    }
                    turn.allowed = answer.allows;
                    self.connection.reply(id, answer.result);
                }
                Arrival::Message(Incoming::Reply { id, result }) => {
                    if let Some(at) = turn.unanswered.iter().position(|sent| Some(*sent) == id) {
                        turn.unanswered.remove(at);
                        self.take_reply(result, &mut turn).await?;
                    }
                }
                Arrival::Message(message) => {
                    for action in self.decoder.decode(message) {
                        self.act(action, &mut turn).await;
                    }
                }
            }
        }
        self.finish(turn).await
    }

    async fn finish(&mut self, mut turn: PromptTurn) -> Result<()> {
        for (id, answer) in turn.inbox.close() {
            self.connection.reply(id, answer.result);
        }
        if turn.inbox.is_cancelled() {
            turn.failure = Some(Error::cancelled());
            self.needs_restart |= self.launch.is_unreliable;
            if self.decoder.has_background_work {
                self.end_background_work().await?;
            }
        } else if turn.failure.is_none() {
            turn.failure = self.failure_outside_the_reply(&turn);
        }
        let out = turn.inbox.out();
        if turn.failure.is_none() {
            let text = self.decoder.release_text();
            for event in text.into_iter().chain(self.decoder.finish_message()) {
                out.emit(event).await;
            }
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
        if turn.unanswered.is_empty() && !turn.inbox.has_steering() {
            if !self.launch.is_unreliable {
                return Ok(None);
            }
            return turn.inbox.next_within(LATE_UPDATES, &mut self.connection).await;
        }
        if turn.journals.is_empty() {
            return turn.inbox.next(&mut self.connection).await.map(Some);
        }
        loop {
            if let Some(arrival) =
                turn.inbox.next_within(JOURNAL_PAUSE, &mut self.connection).await?
            {
                return Ok(Some(arrival));
            }
            for action in self.read_journals(turn) {
                self.act(action, turn).await;
            }
        }
    }

    fn read_journals(&mut self, turn: &mut PromptTurn) -> Vec<AgentAction> {
        let paths = &self.setup.config.paths;
        let news = turn.journals.iter_mut().flat_map(|one| one.news(paths, &self.session));
        news.flat_map(|aside| self.decoder.decode_aside(aside)).collect()
    }

    /// Once the model answers, the retries that led there must not start a failover.
    fn pass_over_old_retries(&mut self, event: &Event, turn: &mut PromptTurn) {
        let was_streaming = std::mem::replace(&mut turn.is_streaming, event.is_fragment());
        if (turn.is_streaming && !was_streaming) || matches!(event, Event::ToolStarted { .. }) {
            self.read_journals(turn);
        }
    }

    fn send_prompt(&mut self, prompt: Prompt, turn: &mut PromptTurn) -> Result<()> {
        let request = PromptRequest::new(self.session.clone(), prompt.content);
        self.decoder.ending = Ending::Unknown;
        turn.sent_at = jiff::Timestamp::now().as_millisecond();
        turn.unanswered.push(protocol::request(&mut self.connection, &request)?);
        Ok(())
    }

    async fn act(&mut self, action: AgentAction, turn: &mut PromptTurn) {
        match &action {
            AgentAction::Event(Event::TextDelta { .. }) => {
                turn.note_prompt_taken().await;
                turn.is_after_denial = false;
            }
            AgentAction::Event(Event::ToolStarted { .. }) => {
                turn.note_prompt_taken().await;
                turn.retried = None;
            }
            _ => {}
        }
        if let AgentAction::Event(event) = &action {
            self.pass_over_old_retries(event, turn);
        }
        let inbox = &mut turn.inbox;
        let asker = Asker { setup: &self.setup, out: inbox.out(), allowed: &turn.allowed };
        match action {
            // Some agents report a command that they have killed as completed. The session closes it.
            AgentAction::Event(Event::ToolFinished(end))
                if inbox.is_cancelled()
                    && end.status == ToolStatus::Completed
                    && end.exit_code.is_none()
                    && end.changes.is_empty() => {}
            AgentAction::Event(event) => inbox.out().emit(event).await,
            AgentAction::Permission(id, call, options) => {
                let rules = self.vibe.as_ref().map(|(rules, _)| rules);
                inbox.push(id, requests::permission(&asker, &call, options, rules));
            }
            AgentAction::Form(id, params) => inbox.push(id, requests::form(inbox.out(), params)),
            AgentAction::Read(id, path) if self.uses_our_files => {
                self.connection.reply(id, our_files::read(&self.setup, &path));
            }
            AgentAction::Write(id, path, text) if self.uses_our_files => {
                let call = self.decoder.call_that_writes(&path);
                inbox.push(id, our_files::write(&asker, call, path, text));
            }
            AgentAction::Read(id, _)
            | AgentAction::Write(id, ..)
            | AgentAction::Unsupported(id) => {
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

    async fn take_reply(&mut self, reply: RpcResult, turn: &mut PromptTurn) -> Result<()> {
        if let Some(prompt) = turn.spare_prompt.take()
            && self.signed_in_after(&reply).await?
        {
            return self.send_prompt(prompt, turn);
        }
        self.catch_up_with_records(turn).await;
        let result = match reply {
            Ok(result) => result,
            Err(refusal) => {
                let recorded = match self.decoder.ending {
                    Ending::Failed(status, _) => status,
                    _ => None,
                };
                let stated = errors::status_in(&refusal.message).filter(|_| !self.is_vibe());
                let error = self.refused(refusal, recorded.or(stated).or(turn.retried));
                // After a refused key, Vibe fails every prompt without trying again.
                self.needs_restart |= error.kind == ErrorKind::Unavailable;
                turn.failure = Some(error);
                return Ok(());
            }
        };
        turn.note_prompt_taken().await;
        let stop_reason = string(&result["stopReason"]);
        let has_used_the_model = !turn.is_command && stop_reason != "cancelled";
        if has_used_the_model || !self.decoder.meter.is_guessing() {
            self.decoder.meter.reply(&result["usage"]);
        }
        turn.failure = errors::stopped_early(&self.setup.provider.name, &stop_reason);
        if self.has_stopped_at_a_denial(&stop_reason, turn) {
            turn.is_after_denial = false;
            turn.prompts_after_denial += 1;
            turn.failure = None;
            if turn.prompts_after_denial <= MAX_PROMPTS_AFTER_DENIAL {
                return self.send_prompt(Prompt::prose(AFTER_DENIAL), turn);
            }
            let message =
                format!("{} kept making calls that were refused", self.setup.provider.name);
            turn.failure = Some(
                Error::failed(Code::StepLimit, message).hint("allow them, or reword the prompt"),
            );
        }
        Ok(())
    }

    fn has_stopped_at_a_denial(&self, stop_reason: &str, turn: &PromptTurn) -> bool {
        self.decoder.dialect.stops_at_denial
            && turn.is_after_denial
            && matches!(stop_reason, "end_turn" | "cancelled")
            && !turn.inbox.is_cancelled()
            && self.decoder.possible_failure.is_none()
    }

    /// Reads what the agent has recorded of the prompt that it has just answered. Its retries are past by now.
    async fn catch_up_with_records(&mut self, turn: &mut PromptTurn) {
        let dialect = self.decoder.dialect;
        for aside in (dialect.read_store)(&self.setup.config.paths, &self.session, turn.sent_at) {
            self.decoder.decode_aside(aside);
        }
        let is_end_due = dialect.journals_each_end && !turn.is_command;
        let deadline = Instant::now() + LATE_RECORD;
        while !turn.journals.is_empty() {
            self.read_journals(turn);
            let is_missing = self.decoder.is_in_doubt()
                || (is_end_due && matches!(self.decoder.ending, Ending::Unknown));
            if !is_missing || turn.inbox.is_cancelled() || Instant::now() >= deadline {
                return;
            }
            tokio::time::sleep(LATE_RECORD_PAUSE).await;
        }
    }

    /// Some agents end a failed turn like a good one.
    fn failure_outside_the_reply(&mut self, turn: &PromptTurn) -> Option<Error> {
        let (status, message) = match &self.decoder.ending {
            Ending::Failed(status, message) => (*status, message.clone()),
            _ if self.decoder.is_in_doubt() => (None, self.decoder.possible_failure.take()?),
            _ => return None,
        };
        let status = status.or_else(|| errors::status_in(&message)).or(turn.retried);
        let message = format!("{}: {}", self.setup.provider.name, message.trim());
        Some(errors::of_status(&self.setup, status, message))
    }
}
