//! The least that a client of each protocol can do. Each returns a measure of one more turn:
//! the time from sending a prompt to the answer's first token.

use std::io::Write;
use std::net::TcpStream;
use std::time::Instant;

use serde_json::{Value, json};

use crate::measure::since;
use crate::support::World;
use crate::support::capture::Capture;
use crate::support::command::Running;
use crate::turns::{FIRST_TOKEN, PROMPT};

pub fn codex(world: &World) -> impl FnMut() -> f64 + use<> {
    let mut agent = Agent::start(world, "codex app-server");
    agent.call("initialize", json!({"clientInfo": {"name": "bare", "version": "1"}}));
    let started = agent.call(
        "thread/start",
        json!({"sandbox": "workspace-write", "approvalPolicy": "on-request"}),
    );
    let params =
        json!({"threadId": started["thread"]["id"], "input": [{"type": "text", "text": PROMPT}]});
    move || {
        let request = agent.request("turn/start", &params);
        agent.turn(&request, "turn/completed")
    }
}

pub fn claude(world: &World) -> impl FnMut() -> f64 + use<> {
    let flags = "--input-format stream-json --output-format stream-json --include-partial-messages --verbose";
    let mut agent =
        Agent::start(world, &format!("claude -p {flags} --permission-mode acceptEdits"));
    move || {
        agent.turn(
            &json!({"type": "user", "message": {"role": "user", "content": PROMPT}}),
            r#""type":"result""#,
        )
    }
}

pub fn vibe(world: &World) -> impl FnMut() -> f64 + use<> {
    let mut agent = Agent::start(world, "vibe-acp");
    agent.call("initialize", json!({"protocolVersion": 1, "clientCapabilities": {}}));
    let session = agent.call("session/new", json!({"cwd": world.workspace, "mcpServers": []}));
    let params =
        json!({"sessionId": session["sessionId"], "prompt": [{"type": "text", "text": PROMPT}]});
    move || {
        let request = agent.request("session/prompt", &params);
        agent.turn(&request, "stopReason")
    }
}

pub fn local(world: &World) -> impl FnMut() -> f64 + use<> {
    let address = world.model.url().replace("http://", "");
    let body = json!({"model": "scripted", "stream": true, "messages": [{"role": "user", "content": PROMPT}]}).to_string();
    let request = format!(
        "POST /v1/chat/completions HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    move || {
        let start = Instant::now();
        let mut connection = TcpStream::connect(&address).unwrap();
        connection.write_all(request.as_bytes()).unwrap();
        Capture::of(connection).find(0, FIRST_TOKEN);
        since(start)
    }
}

struct Agent {
    process: Running,
    last_id: u32,
}

impl Agent {
    fn start(world: &World, line: &str) -> Self {
        Self { process: world.sh(&format!("exec {line}")).open_stdin().spawn(), last_id: 100 }
    }

    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.last_id += 1;
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let request = self.request(method, &params);
        self.process.write(&format!("{request}\n"));
        let output = &self.process.stdout;
        output.find(output.find(0, &format!(r#""id":{}"#, self.last_id)), "\n");
        let messages = output
            .text()
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect::<Vec<Value>>();
        messages.iter().find(|message| message["id"] == self.last_id).unwrap()["result"].clone()
    }

    fn turn(&mut self, message: &Value, end: &str) -> f64 {
        let offset = self.process.stdout.len();
        let start = Instant::now();
        self.process.write(&format!("{message}\n"));
        let offset = self.process.stdout.find(offset, FIRST_TOKEN);
        let time = since(start);
        self.process.stdout.find(offset, end);
        time
    }
}
