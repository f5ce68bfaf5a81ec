//! One prompt to an ACP agent, followed to its reply.

use std::time::Duration;

use agent_client_protocol::Error as RpcError;
use agent_client_protocol::v1::schema::{CancelNotification, ContentBlock, PromptRequest};
use serde_json::Value;

use super::decode::Step;
use super::requests::{self, Answer};
use super::wire::{Reply, as_reply};
use super::{Acp, errors};
use crate::agent::hosted::{Waiting, gives_up, guidance, string};
use crate::agent::{Link, Outlet};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;

/// How long an `agy` with known faults may go on sending after its reply.
const LATE_UPDATES: Duration = Duration::from_millis(300);

struct Turn {
    /// The prompts that have no reply yet.
    owed: Vec<u64>,
    waiting: Waiting<Answer>,
    /// The requests that are for input, and not for consent.
    forms: Vec<Value>,
    /// Why we are ending the turn.
    stopped: Option<Error>,
    failure: Option<Error>,
    /// The status that the agent is retrying after, and how often it has since a call last worked.
    retried: Option<(u16, u64)>,
}

impl Acp {
    pub(super) async fn converse(
        &mut self,
        prompt: Vec<ContentBlock>,
        mut link: Link,
    ) -> Result<()> {
        let owed = vec![self.prompt(prompt)?];
        let mut turn = Turn {
            owed,
            waiting: Waiting::new(),
            forms: Vec::new(),
            stopped: None,
            failure: None,
            retried: None,
        };
        let steers = self.setup.driver().steers;
        while !turn.owed.is_empty() || self.is_flawed {
            tokio::select! {
                biased;
                () = link.cancel.cancelled(), if turn.stopped.is_none() => {
                    self.stop(&mut turn, Error::cancelled())?;
                }
                Some(text) = link.steer.recv(), if steers && turn.stopped.is_none() => {
                    turn.owed.push(self.prompt(vec![guidance::as_prose(&text).into()])?);
                }
                (id, answer) = turn.waiting.next() => {
                    answer.declines.iter().for_each(|call| self.decoder.decline(call));
                    self.wire.reply(id, answer.result);
                }
                message = self.wire.lines.next() => {
                    let message = message.inspect_err(|_| self.broken = true)?;
                    self.receive(&message, &mut turn, &link.out).await?;
                }
                () = tokio::time::sleep(LATE_UPDATES), if turn.owed.is_empty() => break,
            }
        }
        self.cancel_requests(&mut turn);
        // Such an `agy` lets a cancel stop the next prompt too.
        self.broken |= self.is_flawed && turn.stopped.is_some();
        let failure = turn.stopped.or(turn.failure);
        if let Some(message) = self.decoder.finish_message().filter(|_| failure.is_none()) {
            link.out.emit(message).await;
        }
        self.decoder.forget_turn();
        link.out.emit(Event::Usage(self.decoder.meter.take())).await;
        failure.map_or(Ok(()), Err)
    }

    /// Reports what came between turns, where text is the agent's own and no answer.
    pub(super) async fn report_backlog(&mut self, out: &Outlet) {
        while let Some(message) =
            self.wire.backlog.pop_front().or_else(|| self.wire.lines.next_ready())
        {
            for step in self.decoder.decode(&message) {
                match step {
                    Step::Event(Event::Message { text }) => self.notices.push(Event::info(text)),
                    Step::Event(notice @ Event::Notice { .. }) => self.notices.push(notice),
                    Step::Permission(id, ..) => self.wire.reply(id, requests::cancelled(false)),
                    Step::Form(id, _) => self.wire.reply(id, requests::cancelled(true)),
                    Step::Unsupported(id) => self.wire.refuse(id, &RpcError::method_not_found()),
                    _ => {}
                }
            }
        }
        if let Some(Event::Message { text }) = self.decoder.finish_message() {
            self.notices.push(Event::info(text));
        }
        for notice in std::mem::take(&mut self.notices) {
            out.emit(notice).await;
        }
    }

    fn prompt(&mut self, prompt: Vec<ContentBlock>) -> Result<u64> {
        self.wire.request(&PromptRequest::new(self.session.clone(), prompt))
    }

    fn stop(&mut self, turn: &mut Turn, why: Error) -> Result<()> {
        turn.stopped = Some(why);
        self.wire.notify(&CancelNotification::new(self.session.clone()))?;
        self.cancel_requests(turn);
        Ok(())
    }

    fn cancel_requests(&self, turn: &mut Turn) {
        for id in turn.waiting.withdraw_all() {
            let is_form = turn.forms.contains(&id);
            self.wire.reply(id, requests::cancelled(is_form));
        }
    }

    async fn receive(&mut self, message: &Value, turn: &mut Turn, out: &Outlet) -> Result<()> {
        if let Some((id, reply)) = as_reply(message).filter(|(id, _)| turn.owed.contains(id)) {
            turn.owed.retain(|owed| *owed != id);
            turn.failure = self.failure_in(reply, turn);
            return Ok(());
        }
        for step in self.decoder.decode(message) {
            match step {
                Step::Event(event) => {
                    if matches!(event, Event::ToolStarted { .. }) {
                        turn.retried = None;
                    }
                    out.emit(event).await;
                }
                Step::Permission(id, call, options) => {
                    turn.waiting.push(id, requests::permission(&self.setup, out, &call, options));
                }
                Step::Form(id, params) => {
                    turn.forms.push(id.clone());
                    turn.waiting.push(id, requests::form(out.clone(), params));
                }
                Step::Unsupported(id) => self.wire.refuse(id, &RpcError::method_not_found()),
                Step::Withdrawn(id) => {
                    if turn.waiting.withdraw(&id) {
                        self.wire.refuse(id, &RpcError::request_cancelled());
                    }
                }
                Step::Retry(..) if turn.stopped.is_some() => {}
                Step::Retry(status, detail) => {
                    let attempt = turn.retried.map_or(1, |(_, attempts)| attempts + 1);
                    turn.retried = Some((status, attempt));
                    let text = format!("{} got {detail} from the model", self.setup.provider.name);
                    let error = Error::of_http_status(status, text, "");
                    if gives_up(&self.setup, &error, attempt) {
                        self.stop(turn, error)?;
                    } else {
                        out.emit(Event::warning(format!("{}; retry {attempt}", error.message)))
                            .await;
                    }
                }
            }
        }
        if turn.stopped.is_some() {
            self.cancel_requests(turn);
        }
        Ok(())
    }

    fn failure_in(&mut self, reply: Reply, turn: &Turn) -> Option<Error> {
        match reply {
            Ok(result) => {
                self.decoder.meter.reply(&result["usage"]);
                errors::stopped_early(&self.setup.provider.name, &string(&result["stopReason"]))
            }
            Err(refusal) => {
                let retried = turn.retried.map(|(status, _)| status);
                let error = errors::refused(&self.setup, refusal, retried);
                // After a refused key, Vibe fails every prompt without trying again.
                self.broken |= error.kind == ErrorKind::Unavailable;
                Some(error)
            }
        }
    }
}
