//! An ACP agent played by the test itself. The installed program only copies lines to and from two pipes.

use std::cell::Cell;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::support::{PATIENCE, World};

pub struct StandIn {
    to_client: File,
    from_client: Receiver<Value>,
    session: Cell<&'static str>,
}

impl StandIn {
    /// The program notes its arguments in `../tmp/arguments`.
    pub fn install(world: &World, program: &str, version: &str) -> Self {
        world.sh("mkfifo ../tmp/to-client ../tmp/from-client").run().success();
        let script = format!(
            r#"[ "$1" = --version ] && echo {version} && exit
            echo "$@" > ../tmp/arguments
            cat ../tmp/to-client &
            exec cat > ../tmp/from-client"#
        );
        world.install(program, &script);
        // Opened both ways, a pipe neither blocks here nor ends with one run of the program.
        let open = |name| {
            File::options().read(true).write(true).open(world.root.join("tmp").join(name)).unwrap()
        };
        let (reader, (sender, from_client)) = (BufReader::new(open("from-client")), channel());
        std::thread::spawn(move || {
            reader
                .lines()
                .try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        Self { to_client: open("to-client"), from_client, session: Cell::new("s1") }
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        (&self.to_client).write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        let message = self.from_client.recv_timeout(PATIENCE).expect("the client sent nothing");
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    /// The next message, which has to be a call of `method`.
    #[track_caller]
    pub fn expect(&self, method: &str) -> Value {
        let message = self.next();
        assert_eq!(message["method"], method, "{message}");
        message
    }

    pub fn reply(&self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result}));
    }

    pub fn refuse(&self, request: &Value, code: i32, message: &str) {
        self.send(json!({"id": request["id"], "error": {"code": code, "message": message}}));
    }

    /// Answers the next call, and returns its parameters.
    #[track_caller]
    pub fn answer(&self, method: &str, result: Value) -> Value {
        let request = self.expect(method);
        self.reply(&request, result);
        request["params"].clone()
    }

    #[track_caller]
    pub fn greet(&self, capabilities: Value) {
        self.answer("initialize", json!({"protocolVersion": 1, "agentCapabilities": capabilities}));
    }

    /// Its id is one that the client has used too.
    pub fn request(&self, method: &str, params: Value) {
        self.send(json!({"id": 1, "method": method, "params": params}));
    }

    pub fn ask_to(&self, call: Value) {
        let option = |kind: &str| json!({"optionId": kind, "name": kind, "kind": kind});
        let options = ["allow_always", "allow_once", "reject_once"].map(option);
        let params = json!({"sessionId": "s1", "toolCall": call, "options": options});
        self.request("session/request_permission", params);
    }

    /// Later updates are of this session, and not of `s1`.
    pub fn speak_in(&self, session: &'static str) {
        self.session.set(session);
    }

    pub fn update(&self, update: Value) {
        let params = json!({"sessionId": self.session.get(), "update": update});
        self.send(json!({"method": "session/update", "params": params}));
    }

    pub fn say(&self, text: &str) {
        let content = json!({"type": "text", "text": text});
        self.update(json!({"sessionUpdate": "agent_message_chunk", "content": content}));
    }

    pub fn finish(&self, prompt: &Value, text: &str) {
        self.say(text);
        self.reply(prompt, json!({"stopReason": "end_turn"}));
    }
}
