//! Runs one turn, with the subagents that it starts, until all of it has ended.

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::decode::TurnState;
use super::hooks::{self, Answer, Callback};
use super::permission::{self, ToolRequest};
use super::{Claude, offers, protocol};
use crate::agent::connection::{Incoming, RpcError};
use crate::agent::form::Form;
use crate::agent::inbox::{Arrival, Inbox, PendingRequest, unreadable};
use crate::agent::{Input, Link, json, prose};
use crate::error::{Error, Result};

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
enum ControlRequest {
    CanUseTool(ToolRequest),
    HookCallback(Callback),
    Elicitation {
        mcp_server_name: String,
        message: String,
        url: Option<String>,
        #[serde(default)]
        requested_schema: Value,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct RewindReply {
    rewound: bool,
}

impl Claude {
    /// Sends a prompt and follows the turn to its end.
    pub(super) async fn converse(&mut self, input: &Input, link: Link) -> Result<()> {
        let mut inbox = Inbox::new(link);
        self.decoder.turn = TurnState::default();
        self.send_prompt(input)?;
        inbox.out().prompt_taken().await;
        while !self.decoder.is_done() || inbox.has_steering() {
            match inbox.next(&mut self.connection).await? {
                Arrival::Cancel => self.interrupt(),
                Arrival::Steering(text) => self.send_prompt(&Input { text, ..Input::default() })?,
                Arrival::Answer(id, answer) => self.connection.reply(id, Ok(answer)),
                Arrival::Message(message) => self.receive(message, &mut inbox).await,
            }
        }
        for (id, answer) in inbox.close() {
            self.connection.reply(id, Ok(answer));
        }
        if let Some(prompt) = self.decoder.turn.kept_prompt.take() {
            self.forget(&prompt).await;
        }
        if inbox.is_cancelled() {
            self.stop_background_tasks();
            return Err(Error::cancelled());
        }
        match self.decoder.turn.failure.take() {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }

    fn send_prompt(&mut self, input: &Input) -> Result<()> {
        let mut blocks = Vec::new();
        let said = prose::as_prose(&input.text);
        // Only the last block can be a command.
        let last = match &input.command {
            Some(line) if prose::mentions_outside(&self.setup, line) => line.replace(" @", " "),
            Some(line) => line.clone(),
            None => said.clone(),
        };
        if input.command.is_some() && !said.is_empty() {
            blocks.push(json!({"type": "text", "text": said}));
        }
        for image in &input.images {
            let source =
                json!({"type": "base64", "media_type": image.media_type, "data": image.base64()?});
            blocks.push(json!({"type": "image", "source": source}));
        }
        let content = if blocks.is_empty() {
            Value::from(last)
        } else {
            blocks.push(json!({"type": "text", "text": last}));
            Value::from(blocks)
        };
        // The flag would switch a command off too, and Claude Code attaches nothing from the blocks before one.
        let mentions_outside =
            input.command.is_none() && prose::mentions_outside(&self.setup, &said);
        let id = Uuid::new_v4().to_string();
        self.connection.send(json!({
            "type": "user",
            "uuid": id,
            "message": {"role": "user", "content": content},
            // Claude Code otherwise attaches any `@path`, even one from a handoff or a command's output.
            "client_composed": mentions_outside,
        }));
        self.decoder.turn.prompts.sent(id);
        self.has_history = true;
        Ok(())
    }

    fn interrupt(&mut self) {
        self.decoder.turn.is_interrupted = true;
        self.stop_background_tasks();
        self.connection.request("interrupt", json!({"cancel_queued": true}));
    }

    /// An interrupt alone spares them.
    fn stop_background_tasks(&mut self) {
        for task in self.decoder.turn.background.drain(..) {
            self.connection.request("stop_task", json!({"task_id": task}));
        }
    }

    async fn receive(&mut self, message: Incoming, inbox: &mut Inbox<Value>) {
        match message {
            Incoming::Reply { .. } => {}
            Incoming::Request { id, method, params } => match json::parse(params) {
                Ok(ControlRequest::CanUseTool(request)) => {
                    let pending =
                        permission::answer(&self.setup, inbox.out(), request, &self.ask_rules);
                    inbox.push(id, pending);
                }
                Ok(ControlRequest::HookCallback(callback)) => {
                    match hooks::answer(&self.setup, callback) {
                        Answer::Now(answer) => self.connection.reply(id, Ok(answer)),
                        Answer::InTurn(pending) => inbox.push(id, pending),
                    }
                }
                Ok(ControlRequest::Elicitation {
                    mcp_server_name,
                    message,
                    url,
                    requested_schema,
                }) => {
                    let url = url.map(|url| format!("\n{url}")).unwrap_or_default();
                    let message = format!("{mcp_server_name}: {message}{url}");
                    let answer = Form { message, schema: requested_schema }.answer(inbox.out());
                    inbox.push(
                        id,
                        PendingRequest { answer, otherwise: json!({"action": "cancel"}) },
                    );
                }
                Ok(ControlRequest::Unknown) => {
                    self.connection.reply(id, Err(RpcError::unknown_method()));
                }
                Err(cause) => {
                    self.connection.reply(id, Err(RpcError::invalid_params(&cause)));
                    inbox.out().emit(unreadable("claude", &method, &cause)).await;
                }
            },
            Incoming::Notification { method, params } => {
                if let Some(commands) = offers::changed_commands(&params) {
                    self.about.commands = commands.clone();
                }
                inbox.report(self.decoder.decode(&method, params)).await;
                for id in self.decoder.turn.withdrawn.drain(..) {
                    inbox.withdraw(&id);
                }
                // A task can start just after the interrupt was sent.
                if self.decoder.turn.is_interrupted {
                    self.stop_background_tasks();
                }
            }
        }
    }

    /// Takes a prompt that a hook stopped out of the history, where the next turn would show it to the model.
    async fn forget(&mut self, prompt: &str) {
        let request = json!({"target_message_uuid": prompt});
        let reply = protocol::call(&mut self.connection, "rewind_conversation", request).await;
        if !matches!(reply, Ok(RewindReply { rewound: true })) {
            // No thread has this id, so the next start fails to resume it and gets a handoff.
            self.thread = Uuid::new_v4().to_string();
            self.began_as = None;
            self.needs_restart = true;
        }
    }
}
