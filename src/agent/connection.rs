//! The connection to an agent's process: requests, their replies, and what arrives in between.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::Setup;
use super::background::{self, ReadNews, RunningCommands};
use super::confinement::Confinement;
use crate::error::Result;
use crate::process::{Command, JsonLines, Orphan};

/// How one protocol writes its messages, and how its process ends.
pub struct Protocol {
    /// Takes the id, the method and the parameters.
    pub write_request: fn(u64, &str, Value) -> Value,
    pub write_reply: fn(Value, RpcResult) -> Value,
    pub read: fn(Value) -> Incoming,
    pub read_command_news: ReadNews,
    pub early_requests: EarlyRequests,
    pub orphan: Orphan,
    /// How long the process gets to exit after its stdin closes.
    pub exit_grace: Duration,
}

/// What happens to a request that the agent sends while `Connection::call` waits.
#[derive(Clone, Copy, PartialEq)]
pub enum EarlyRequests {
    Keep,
    /// For an agent that may hold back its reply until it has an answer.
    Refuse,
}

pub enum Incoming {
    /// `id` is `None` if it is not one that we could have sent.
    Reply {
        id: Option<u64>,
        result: RpcResult,
    },
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
}

pub type RpcResult = std::result::Result<Value, RpcError>;

#[derive(Debug)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
}

impl RpcError {
    pub fn unknown_method() -> Self {
        Self { code: -32601, message: "Codexa does not handle this request".to_owned() }
    }

    pub fn invalid_params(cause: &serde_json::Error) -> Self {
        Self { code: -32602, message: format!("Codexa cannot read this request: {cause}") }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self { code: -32603, message: message.into() }
    }

    pub fn cancelled() -> Self {
        Self { code: -32800, message: "Request cancelled".to_owned() }
    }
}

pub struct Connection {
    lines: JsonLines,
    pub confinement: Confinement,
    pub commands: RunningCommands,
    protocol: &'static Protocol,
    last_id: u64,
    /// What arrived while `call` waited for its reply.
    backlog: VecDeque<Incoming>,
    warnings: Vec<String>,
    has_failed: bool,
}

impl Connection {
    /// Every agent's process starts here, under the sandbox. `name` is what errors call it.
    ///
    /// `command` gets the wrapper's path, if the agent is to start its commands through one.
    pub fn start(
        name: &str,
        setup: &Setup,
        protocol: &'static Protocol,
        command: impl FnOnce(Option<&Path>) -> Result<Command>,
    ) -> Result<Self> {
        let (confinement, mut command) = Confinement::apply(setup, command)?;
        setup.withhold_env(&mut command);
        let (reported, observe) = background::follow(protocol.read_command_news);
        let lines = JsonLines::spawn(name, &mut command, protocol.orphan, observe)?;
        let commands = RunningCommands::new(reported, lines.peer.mark());
        Ok(Self {
            lines,
            confinement,
            commands,
            protocol,
            last_id: 0,
            backlog: VecDeque::new(),
            warnings: Vec::new(),
            has_failed: false,
        })
    }

    /// Sends a message that has no reply.
    pub fn send(&self, message: Value) {
        self.lines.send(message);
    }

    /// Sends a request and returns its id. The reply comes from `next`.
    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send((self.protocol.write_request)(self.last_id, method, params));
        self.last_id
    }

    /// Sends a request and waits for its reply. The outer error means that the process has failed.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<RpcResult> {
        let sent = self.request(method, params);
        loop {
            match self.read().await? {
                Incoming::Reply { id, result } if id == Some(sent) => return Ok(result),
                Incoming::Request { id, .. }
                    if self.protocol.early_requests == EarlyRequests::Refuse =>
                {
                    self.reply(id, Err(RpcError::unknown_method()));
                }
                other => self.backlog.push_back(other),
            }
        }
    }

    pub fn reply(&self, id: Value, result: RpcResult) {
        self.send((self.protocol.write_reply)(id, result));
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Result<Incoming> {
        match self.backlog.pop_front() {
            Some(message) => Ok(message),
            None => self.read().await,
        }
    }

    /// Completes when `next_ready` has a message. Safe to cancel.
    pub async fn wait_for_message(&mut self) -> Result<()> {
        let message = self.next().await?;
        self.backlog.push_front(message);
        Ok(())
    }

    /// The parameters of the notifications that `call` has set aside. They stay for `next`.
    pub fn waiting_notifications(&self) -> impl Iterator<Item = &Value> {
        self.backlog.iter().filter_map(|message| match message {
            Incoming::Notification { params, .. } => Some(params),
            _ => None,
        })
    }

    /// A message that has already arrived.
    pub fn next_ready(&mut self) -> Option<Incoming> {
        if let Some(message) = self.backlog.pop_front() {
            return Some(message);
        }
        let line = self.lines.next_ready()?;
        Some(self.parse(line))
    }

    /// Lines that were no message, errors that answer no request, and a trace that has stopped.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = self.lines.take_warnings();
        warnings.append(&mut self.warnings);
        warnings
    }

    async fn read(&mut self) -> Result<Incoming> {
        let line = self.lines.next().await;
        self.has_failed |= line.is_err();
        Ok(self.parse(line?))
    }

    fn parse(&mut self, line: Value) -> Incoming {
        let message = (self.protocol.read)(line);
        if let Incoming::Reply { id: None, result: Err(error) } = &message {
            self.warnings.push(format!("the agent reported an error: {}", error.message));
        }
        message
    }

    pub fn is_open(&mut self) -> bool {
        !self.has_failed && self.lines.peer.is_running()
    }

    /// Discards its output until it exits, and then ends whatever it has left running.
    pub async fn wait_for_exit(&mut self) {
        let grace = self.protocol.exit_grace;
        let drained = async { while self.read().await.is_ok() {} };
        let _ = tokio::time::timeout(grace, drained).await;
    }

    /// Ends the process and everything that it started.
    pub async fn kill(&mut self) {
        self.has_failed = true;
        self.lines.peer.terminate().await;
        self.lines.peer.death("the agent").await;
    }

    /// Closes its stdin, which lets it save its transcript and end its commands.
    pub async fn close(self) {
        self.lines.stop(self.protocol.exit_grace).await;
    }
}

/// Reads a JSON-RPC message. Both sides number their requests, so only one with no method is a reply.
pub fn read_json_rpc(line: Value) -> Incoming {
    let Value::Object(mut fields) = line else {
        return Incoming::Notification { method: String::new(), params: line };
    };
    let mut take = |name| fields.remove(name).unwrap_or_default();
    let id = take("id");
    if let Value::String(method) = take("method") {
        let params = take("params");
        return match id {
            Value::Null => Incoming::Notification { method, params },
            id => Incoming::Request { id, method, params },
        };
    }
    let result = match take("error") {
        Value::Null => Ok(take("result")),
        error => {
            // Many agents say only "Internal error", and put the cause in `data`.
            let data = &error["data"];
            let parts =
                [&error["message"], data, &data["details"], &data["message"], &data["errorName"]];
            let parts: Vec<&str> = parts.into_iter().filter_map(Value::as_str).collect();
            let code = error["code"].as_i64().unwrap_or_default();
            Err(RpcError { code, message: parts.join(": ") })
        }
    };
    Incoming::Reply { id: id.as_u64(), result }
}

pub fn write_json_rpc_reply(id: Value, result: RpcResult) -> Value {
    match result {
        Ok(result) => json!({"id": id, "result": result}),
        Err(error) => json!({"id": id, "error": {"code": error.code, "message": error.message}}),
    }
}
