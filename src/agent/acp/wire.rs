//! The connection to an ACP agent, in the `agent-client-protocol` crate's messages.
//!
//! They travel over `JsonLines` and not the crate's own dispatcher, whose queues have no bound: this way a slow
//! reader slows the agent, and replies stay in order with the updates around them.

use std::collections::VecDeque;

use agent_client_protocol::{Error as RpcError, JsonRpcMessage, UntypedMessage};
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::process::{Command, JsonLines, Orphan};

/// An agent's reply to a request: its result or its error.
pub type Reply = std::result::Result<Value, Refusal>;

#[derive(Debug)]
pub struct Refusal {
    pub code: i64,
    pub message: String,
}

/// The id and content of `message`, if it is a reply. The agent's own requests reuse our ids.
pub fn as_reply(message: &Value) -> Option<(u64, Reply)> {
    let id = message["id"].as_u64().filter(|_| message["method"].is_null())?;
    let error = &message["error"];
    if error.is_null() {
        return Some((id, Ok(message["result"].clone())));
    }
    // Many agents say only "Internal error", and put the cause in `data`.
    let data = &error["data"];
    let words = [&error["message"], data, &data["details"], &data["message"]];
    let message = words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ");
    Some((id, Err(Refusal { code: error["code"].as_i64().unwrap_or_default(), message })))
}

pub struct Wire {
    pub lines: JsonLines,
    last_id: u64,
    /// What arrived while `call` waited for its reply.
    pub backlog: VecDeque<Value>,
}

impl Wire {
    pub fn spawn(name: &str, command: &mut Command, orphan: Orphan) -> Result<Self> {
        let lines = JsonLines::spawn_as(name, command, orphan)?;
        Ok(Self { lines, last_id: 0, backlog: VecDeque::new() })
    }

    fn send(&self, id: Option<u64>, message: &impl JsonRpcMessage) -> Result<()> {
        let untyped = message.to_untyped_message().map_err(|cause| {
            Error::failed(Code::BadRequest, format!("cannot write {}: {cause}", message.method()))
                .hint("use a workspace whose path is UTF-8")
        })?;
        let (method, params) = UntypedMessage::into_parts(untyped);
        let mut line = json!({"jsonrpc": "2.0", "method": method, "params": params});
        if let Some(id) = id {
            line["id"] = id.into();
        }
        self.lines.send(line);
        Ok(())
    }

    pub fn notify(&self, notification: &impl JsonRpcMessage) -> Result<()> {
        self.send(None, notification)
    }

    /// Sends a request without waiting, and returns its id.
    pub fn request(&mut self, request: &impl JsonRpcMessage) -> Result<u64> {
        self.last_id += 1;
        self.send(Some(self.last_id), request).map(|()| self.last_id)
    }

    /// A request outside a turn. Nobody can be asked then, so the agent's own requests are refused.
    pub async fn call(&mut self, request: impl JsonRpcMessage) -> Result<Reply> {
        let id = self.request(&request)?;
        loop {
            let message = self.lines.next().await?;
            match as_reply(&message) {
                Some((replied, reply)) if replied == id => return Ok(reply),
                Some(_) => {}
                None if message["id"].is_null() => self.backlog.push_back(message),
                None => self.refuse(message["id"].clone(), &RpcError::method_not_found()),
            }
        }
    }

    pub fn reply(&self, id: Value, result: Value) {
        self.lines.send(json!({"jsonrpc": "2.0", "id": id, "result": result}));
    }

    pub fn refuse(&self, id: Value, error: &RpcError) {
        self.lines.send(json!({"jsonrpc": "2.0", "id": id, "error": error}));
    }
}
