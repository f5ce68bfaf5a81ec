//! The app-server's JSON-RPC, which leaves out the `jsonrpc` member.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};

use super::{items, text};
use crate::error::{Code, Error, Result};
use crate::process::{Command, JsonLines};

const MAX_PAGES: usize = 50;

pub struct Rpc {
    lines: JsonLines,
    last_id: u64,
    /// Notifications and requests that came while a reply was awaited.
    backlog: VecDeque<Value>,
}

/// The server numbers its own requests too, so only a message with no method is a reply.
pub fn is_reply_to(message: &Value, id: u64) -> bool {
    message.get("method").is_none() && message["id"] == id
}

pub fn refusal(reply: &Value) -> Option<Error> {
    let message = format!("codex refused the request: {}", text(&reply.get("error")?["message"]));
    Some(
        Error::failed(Code::AgentRefused, message)
            .hint("mend what it reports, or run `codexa doctor`"),
    )
}

impl Rpc {
    pub async fn spawn(command: &mut Command) -> Result<Self> {
        let mut rpc = Self {
            lines: JsonLines::spawn("codex", command)?,
            last_id: 0,
            backlog: VecDeque::new(),
        };
        let client = json!({"name": "codexa", "version": env!("CARGO_PKG_VERSION")});
        // Ending a turn's commands is part of the experimental API.
        rpc.call(
            "initialize",
            json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}),
        )
        .await?;
        Ok(rpc)
    }

    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        // For some fields null means "clear", where we mean "not set".
        params
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, value| !value.is_null()));
        self.last_id += 1;
        self.lines.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Answers one of the server's requests; with `None`, says that we do not know it.
    pub fn reply(&self, id: &Value, result: Option<Value>) {
        self.lines.send(match result {
            Some(result) => json!({"id": id, "result": result}),
            None => json!({"id": id, "error": {"code": -32601, "message": "Codexa does not handle this request"}}),
        });
    }

    /// The outer error is the process's, and the inner one a refusal.
    pub async fn try_call(&mut self, method: &str, params: Value) -> Result<Result<Value>> {
        let id = self.send(method, params);
        loop {
            let mut message = self.lines.next().await?;
            if is_reply_to(&message, id) {
                return Ok(refusal(&message).map_or_else(|| Ok(message["result"].take()), Err));
            }
            self.backlog.push_back(message);
        }
    }

    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.try_call(method, params).await?
    }

    /// Every page of a listing.
    pub async fn list(&mut self, method: &str, mut params: Value) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = self.call(method, params.clone()).await?;
            all.extend(items(&page["data"]).cloned());
            if page["nextCursor"].is_null() {
                break;
            }
            params["cursor"] = page["nextCursor"].clone();
        }
        Ok(all)
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Result<Value> {
        match self.backlog.pop_front() {
            Some(message) => Ok(message),
            None => self.lines.next().await,
        }
    }

    pub fn next_ready(&mut self) -> Option<Value> {
        self.backlog.pop_front().or_else(|| self.lines.next_ready())
    }

    pub fn is_running(&mut self) -> bool {
        self.lines.peer.is_running()
    }

    /// The next turn then finds it dead, and restarts it.
    pub async fn kill(&mut self) {
        self.lines.peer.terminate().await;
    }

    pub async fn close(self) {
        self.lines.stop(Duration::from_millis(500)).await;
    }
}
