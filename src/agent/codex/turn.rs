//! Runs one turn, with the subagents and goal that it starts, until all of it has ended.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Codex, messages, protocol, requests};
use crate::agent::connection::{Incoming, RpcError};
use crate::agent::inbox::{Arrival, DecoderOutput, Inbox, unreadable};
use crate::agent::{Input, Link};
use crate::config::keys;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::policy::Sandbox;

/// How long to wait for a turn that Codex should start by itself, for a goal or a subagent.
const FOLLOW_UP_WAIT: Duration = Duration::from_secs(5);

/// The policy is restated every time, since a resumed thread does not remember its sandbox. A profile is the
/// thread's, and a change of it restarts Codex.
pub fn params(codex: &Codex, input: Input) -> Value {
    let Codex { setup, own, .. } = codex;
    let policy = &setup.policy;
    let sandbox = match policy.sandbox {
        _ if codex.uses_profile => Value::Null,
        Sandbox::ReadOnly => json!({"type": "readOnly"}),
        Sandbox::DangerFullAccess => json!({"type": "dangerFullAccess"}),
        Sandbox::WorkspaceWrite => json!({
            "type": "workspaceWrite",
            "networkAccess": policy.network,
            "writableRoots": policy.writable_roots,
            "excludeSlashTmp": own.excludes_slash_tmp,
            "excludeTmpdirEnvVar": own.excludes_tmpdir,
        }),
    };
    let images = input
        .images
        .iter()
        .map(|image| json!({"type": "localImage", "path": image.path.to_string_lossy()}));
    // Codex names a skill with a dollar sign.
    let text = input.text + &input.command.unwrap_or_default().replacen('/', "$", 1);
    json!({
        "threadId": codex.decoder.thread,
        "input": std::iter::once(json!({"type": "text", "text": text})).chain(images).collect::<Vec<_>>(),
        "model": setup.model,
        "effort": setup.reasoning,
        "approvalPolicy": own.approval_policy(setup),
        "sandboxPolicy": sandbox,
        "serviceTier": setup.config.text(keys::SERVICE_TIER),
        "outputSchema": input.schema,
    })
}

/// What we have sent during a turn, or still have to.
#[derive(Default)]
struct Outgoing {
    /// The id of the request that starts the turn.
    start: u64,
    /// The requests that add to it and have no reply yet, by id.
    additions: HashMap<u64, Addition>,
    /// Steering that waits for the turn to start.
    steering: Vec<String>,
    /// The turn that refused steering, as one does that is just ending. The steering waits for the next.
    refusing_turn: Option<String>,
    interrupted_turn: Option<String>,
}

struct Addition {
    steering: Vec<String>,
    /// The turn that it joins. With none, it starts one.
    turn: Option<String>,
}

impl Codex {
    /// Sends a request that starts a turn, and follows that turn to its end.
    pub(super) async fn run(&mut self, method: &str, params: Value, link: Link) -> Result<()> {
        let mut inbox = Inbox::new(link);
        self.catch_up(&mut inbox).await;
        self.decoder.begin_turn();
        let start = self.connection.request(method, params);
        let mut outgoing = Outgoing { start, ..Outgoing::default() };
        while let Some(arrival) = self.next_arrival(&outgoing, &mut inbox).await? {
            match arrival {
                Arrival::Cancel => {
                    self.read_rollout(&mut inbox).await;
                    self.decoder.progress.calls.mark_interrupted();
                }
                Arrival::Steering(text) => outgoing.steering.push(text),
                Arrival::Answer(id, answer) => self.connection.reply(id, Ok(answer)),
                Arrival::Message(message) => {
                    self.receive(message, &mut outgoing, &mut inbox).await?
                }
            }
            if inbox.is_cancelled() {
                self.interrupt(&mut outgoing);
            } else {
                self.steer(&mut outgoing);
            }
        }
        for (id, answer) in inbox.close() {
            self.connection.reply(id, Ok(answer));
        }
        if inbox.is_cancelled() {
            self.decoder.progress.failure = Some(Error::cancelled());
            for started in self.decoder.progress.calls.unshown_commands() {
                inbox.out().emit(started).await;
            }
        }
        self.stop_leftovers(&mut inbox).await?;
        match self.decoder.progress.failure.take() {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }

    /// `None` once there is nothing more to wait for.
    async fn next_arrival(
        &mut self,
        outgoing: &Outgoing,
        inbox: &mut Inbox<Value>,
    ) -> Result<Option<Arrival<Value>>> {
        let progress = &self.decoder.progress;
        let subagents = &self.decoder.subagents;
        let may_go_on = progress.failure.is_none() && !inbox.is_cancelled();
        let has_steering = inbox.has_steering() || !outgoing.additions.is_empty();
        if progress.is_starting
            || progress.running.is_some()
            || (may_go_on && (has_steering || subagents.any_running()))
        {
            inbox.next(&mut self.connection).await.map(Some)
        } else if may_go_on && (self.decoder.has_goal || subagents.any_expected()) {
            inbox.next_within(FOLLOW_UP_WAIT, &mut self.connection).await
        } else {
            Ok(None)
        }
    }

    fn interrupt(&mut self, outgoing: &mut Outgoing) {
        let running = &self.decoder.progress.running;
        if running.is_some() && *running != outgoing.interrupted_turn {
            let params = json!({"threadId": self.decoder.thread, "turnId": running});
            self.connection.request("turn/interrupt", params);
            outgoing.interrupted_turn.clone_from(running);
        }
    }

    /// Sends the steering that waits, in a new turn if the main thread is idle.
    fn steer(&mut self, outgoing: &mut Outgoing) {
        let progress = &mut self.decoder.progress;
        let must_go_on = progress.was_cut_short && progress.running.is_none();
        let has_input = must_go_on || !outgoing.steering.is_empty();
        let is_refused = progress.running.is_some() && progress.running == outgoing.refusing_turn;
        if !has_input || is_refused || progress.is_starting || progress.failure.is_some() {
            return;
        }
        let steering = std::mem::take(&mut outgoing.steering);
        let input = steering.iter().map(|text| json!({"type": "text", "text": text}));
        let params = json!({
            "threadId": self.decoder.thread,
            "expectedTurnId": progress.running,
            "input": input.collect::<Value>(),
        });
        let method = if progress.running.is_some() { "turn/steer" } else { "turn/start" };
        progress.is_starting = progress.running.is_none();
        progress.was_cut_short = false;
        let addition = Addition { steering, turn: progress.running.clone() };
        outgoing.additions.insert(self.connection.request(method, params), addition);
    }

    async fn receive(
        &mut self,
        message: Incoming,
        outgoing: &mut Outgoing,
        inbox: &mut Inbox<Value>,
    ) -> Result<()> {
        match message {
            Incoming::Reply { id: Some(id), result } if id == outgoing.start => {
                result.map_err(protocol::refused)?;
                inbox.out().prompt_taken().await;
            }
            Incoming::Reply { id: Some(id), result } => {
                if let (Some(addition), Err(error)) = (outgoing.additions.remove(&id), result) {
                    self.addition_refused(addition, error, outgoing, inbox).await;
                }
            }
            Incoming::Reply { id: None, .. } => {}
            Incoming::Request { id, method, params } => match messages::parse(&method, params) {
                Ok(request) => {
                    match requests::answer(request, &self.decoder, &self.setup.policy, inbox.out())
                    {
                        Some(pending) => inbox.push(id, pending),
                        None => self.connection.reply(id, Err(RpcError::unknown_method())),
                    }
                }
                Err(cause) => {
                    self.connection.reply(id, Err(RpcError::invalid_params(&cause)));
                    inbox.out().emit(unreadable("codex", &method, &cause)).await;
                }
            },
            Incoming::Notification { method, params } => {
                // Usage is reported after each round of tool calls, so these keep the calls in order.
                if method == "thread/tokenUsage/updated" || method == "turn/completed" {
                    self.read_rollout(inbox).await;
                }
                inbox.report(self.decoder.decode(&method, params)).await;
                for id in self.decoder.progress.resolved.drain(..) {
                    inbox.withdraw(&id);
                }
            }
        }
        Ok(())
    }

    async fn addition_refused(
        &mut self,
        addition: Addition,
        error: RpcError,
        outgoing: &mut Outgoing,
        inbox: &mut Inbox<Value>,
    ) {
        if addition.turn.is_some() {
            outgoing.refusing_turn = addition.turn;
            outgoing.steering.splice(..0, addition.steering);
        } else {
            self.decoder.progress.is_starting = false;
            let text = format!("codex refused the steering: {}", error.message);
            inbox.out().emit(Event::warning(text)).await;
        }
    }

    async fn read_rollout(&mut self, inbox: &mut Inbox<Value>) {
        let Some(rollout) = &mut self.rollout else { return };
        let calls = &mut self.decoder.progress.calls;
        let events = rollout.read().into_iter().flat_map(|item| calls.decode(item, None));
        inbox.report(events.map(DecoderOutput::Event).collect()).await;
    }

    /// Ends whatever would otherwise work on after the turn.
    async fn stop_leftovers(&mut self, inbox: &mut Inbox<Value>) -> Result<()> {
        let thread = json!({"threadId": self.decoder.thread});
        let failure = self.decoder.progress.failure.as_ref().map(|failure| failure.code);
        let subagents = &self.decoder.subagents;
        let mut must_kill =
            subagents.any_running() || subagents.any_expected() || failure == Some(Code::BadReply);
        if std::mem::take(&mut self.decoder.has_goal) {
            // Its next turn may have started already, and the resume clears a goal that is left.
            must_kill = true;
            inbox.out().emit(Event::info("codex's unfinished goal was cancelled")).await;
        }
        let has_commands = !self.decoder.progress.running_commands.is_empty();
        let must_end_commands =
            failure == Some(Code::Cancelled) || (failure.is_some() && has_commands);
        if must_end_commands && !must_kill {
            // Codex loses track of a command that is interrupted as it starts, and then cannot end it.
            let may_have_lost_one = self.decoder.progress.calls.any_open() || !self.sees_calls;
            must_kill = may_have_lost_one
                || subagents.were_used
                || self.connection.call("thread/backgroundTerminals/clean", thread).await?.is_err();
        }
        if must_kill {
            // The next turn resumes the thread in a new process.
            self.connection.kill().await;
        }
        Ok(())
    }

    /// Reports the warnings that came between turns. The rest is about commands that outlived theirs.
    async fn catch_up(&mut self, inbox: &mut Inbox<Value>) {
        if let Some(rollout) = &mut self.rollout {
            rollout.read();
        }
        while let Some(message) = self.connection.next_ready() {
            match message {
                Incoming::Reply { .. } => {}
                Incoming::Request { id, .. } => {
                    self.connection.reply(id, Err(RpcError::unknown_method()));
                }
                Incoming::Notification { method, params } => {
                    inbox.report(self.decoder.decode(&method, params)).await;
                }
            }
        }
    }
}
