//! Drives one turn: its settings, the server's requests, steering and interrupts.

use futures_util::StreamExt;
use futures_util::stream::{AbortHandle, Abortable, FuturesUnordered};
use serde_json::{Value, json};

use super::{Codex, failure, requests, rpc, text};
use crate::agent::{Input, Link, Setup};
use crate::config::keys;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::policy::Sandbox;

/// The policy is restated every time, since a resumed thread does not remember its sandbox.
pub fn params(thread: &str, setup: &Setup, input: Input) -> Value {
    let policy = &setup.policy;
    let sandbox = match policy.sandbox {
        Sandbox::ReadOnly => json!({"type": "readOnly"}),
        Sandbox::DangerFullAccess => json!({"type": "dangerFullAccess"}),
        Sandbox::WorkspaceWrite => {
            let excluded = |name: &str| {
                setup.config.codex_value(&format!("sandbox_workspace_write.{name}"))
                    == Some(&true.into())
            };
            json!({
                "type": "workspaceWrite",
                "networkAccess": policy.network,
                "writableRoots": policy.writable_roots,
                "excludeSlashTmp": excluded("exclude_slash_tmp"),
                "excludeTmpdirEnvVar": excluded("exclude_tmpdir_env_var"),
            })
        }
    };
    let images = input
        .images
        .iter()
        .map(|image| json!({"type": "localImage", "path": image.path.to_string_lossy()}));
    json!({
        "threadId": thread,
        "input": std::iter::once(json!({"type": "text", "text": input.text})).chain(images).collect::<Vec<_>>(),
        "model": setup.model,
        "effort": setup.reasoning,
        "approvalPolicy": policy.approval,
        "sandboxPolicy": sandbox,
        "serviceTier": setup.config.text(keys::SERVICE_TIER),
        "outputSchema": input.schema,
    })
}

impl Codex {
    /// Sends a request that starts a turn, and follows that turn to its end.
    pub(super) async fn run(&mut self, method: &str, params: Value, mut link: Link) -> Result<()> {
        self.catch_up(&link).await;
        let thread = self.decoder.thread.clone();
        let request = self.rpc.send(method, params);
        let mut answers = FuturesUnordered::new();
        let mut open_requests: Vec<(Value, AbortHandle)> = Vec::new();
        let (mut interrupting, mut steering) = (None, None);
        let ended = loop {
            let turn = self.decoder.turn.clone();
            let message = tokio::select! {
                biased;
                () = link.cancel.cancelled(), if interrupting.is_none() && turn.is_some() => {
                    interrupting = Some(self.rpc.send("turn/interrupt", json!({"threadId": thread, "turnId": turn})));
                    continue;
                }
                Some(text) = link.steer.recv(), if turn.is_some() => {
                    let input = json!([{"type": "text", "text": text}]);
                    steering = Some(self.rpc.send("turn/steer", json!({"threadId": thread, "expectedTurnId": turn, "input": input})));
                    continue;
                }
                Some(answer) = answers.next() => {
                    if let Ok((id, result)) = answer {
                        self.rpc.reply(&id, Some(result));
                    }
                    continue;
                }
                message = self.rpc.next() => message?,
            };
            let (method, params) = (text(&message["method"]), &message["params"]);
            match (method, message.get("id")) {
                ("", _) => match rpc::refusal(&message) {
                    Some(refusal) if rpc::is_reply_to(&message, request) => return Err(refusal),
                    Some(refusal) if steering.is_some_and(|id| rpc::is_reply_to(&message, id)) => {
                        link.out.emit(Event::warning(refusal.message)).await
                    }
                    _ => {}
                },
                (_, Some(id)) => match requests::answer(method, params, &self.decoder, &link.out) {
                    Some(answer) => {
                        let (handle, registration) = AbortHandle::new_pair();
                        open_requests.push((id.clone(), handle));
                        let id = id.clone();
                        answers
                            .push(Abortable::new(async move { (id, answer.await) }, registration));
                    }
                    None => self.rpc.reply(id, None),
                },
                ("serverRequest/resolved", _) => open_requests
                    .extract_if(.., |(id, _)| *id == params["requestId"])
                    .for_each(|(_, handle)| handle.abort()),
                ("turn/completed", _)
                    if params["threadId"] == *thread
                        && turn.is_some_and(|turn| params["turn"]["id"] == *turn) =>
                {
                    break params["turn"].clone();
                }
                _ => {
                    for event in self.decoder.decode(method, params) {
                        link.out.emit(event).await;
                    }
                }
            }
        };
        drop(answers);
        self.decoder.end_turn();
        if link.cancel.is_cancelled() || ended["status"] == "interrupted" {
            // An interrupt leaves commands running. A server too old to end them is ended with them.
            if self
                .rpc
                .try_call("thread/backgroundTerminals/clean", json!({"threadId": thread}))
                .await?
                .is_err()
            {
                self.rpc.kill().await;
            }
            return Err(Error::cancelled());
        }
        if ended["status"] == "failed" { Err(failure::classify(&ended["error"])) } else { Ok(()) }
    }

    /// Deals with what came between turns: warnings, and news of commands that outlived theirs.
    async fn catch_up(&mut self, link: &Link) {
        self.decoder.end_turn();
        while let Some(message) = self.rpc.next_ready() {
            match (text(&message["method"]), message.get("id")) {
                ("" | "turn/started", _) => {}
                (_, Some(id)) => self.rpc.reply(id, None),
                (method, None) => {
                    for event in self.decoder.decode(method, &message["params"]) {
                        link.out.emit(event).await;
                    }
                }
            }
        }
    }
}
