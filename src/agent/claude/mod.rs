//! Claude Code: one long-lived `claude -p` process on stream-json, with its permission requests answered by us.

mod decode;
mod launch;
mod permission;
mod report;
#[cfg(test)]
mod tests;
mod tools;

use async_trait::async_trait;
use serde_json::{Value, json};
use uuid::Uuid;

use self::decode::{Decoder, Step, Turn};
use self::launch::{Fixed, Process, Thread};
use super::hosted::{Waiting, consent, gives_up, guidance, items, string};
use super::locate::{self, Program};
use super::{Agent, Driver, Fit, Input, Link, Setup};
use crate::config::Model;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::paths::env_text;

const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";

pub static DRIVER: Driver = Driver {
    label: "Claude Code",
    program: "claude",
    program_variables: &["CLAUDE_EXECUTABLE"],
    install: "npm install -g @anthropic-ai/claude-code",
    login: "claude auth login",
    logout: "claude auth logout",
    interface: "claude",
    has_sandbox: || false,
    guarantees_suggest: true,
    keeps_threads: true,
    steers: true,
    enforcement: |policy| match policy.may_write() {
        true => consent::enforcement(policy),
        false => "Claude Code gets only its reading tools, with hooks and MCP servers off.",
    },
    start: |setup, resume| Box::pin(Claude::start(setup, resume)),
};

struct Claude {
    program: Program,
    process: Process,
    decoder: Decoder,
    thread: String,
    /// A thread exists only from its first prompt.
    prompted: bool,
    /// What the process runs under now.
    setup: Setup,
    /// The model of the user's own settings, which a reset over the protocol would pass over.
    usual_model: Option<String>,
    schema: Option<Value>,
    broken: bool,
}

impl Claude {
    async fn start(setup: Setup, resume: Option<String>) -> Result<Box<dyn Agent>> {
        let program = locate::find(&setup.config, &setup.provider).await?;
        // Anything but a UUID would be taken as a session's name.
        let mut resume = resume.filter(|id| Uuid::parse_str(id).is_ok() && !setup.ephemeral);
        let fresh = Uuid::new_v4().to_string();
        let process = loop {
            let thread = resume.as_deref().map_or(Thread::New(&fresh), Thread::Resumed);
            match Process::start(&program, &setup, thread, None).await {
                Err(error) if error.code == Code::ThreadNotResumed => resume = None,
                started => break started?,
            }
        };
        let mut claude = Self {
            program,
            process,
            decoder: Decoder::new(setup.workspace().to_owned()),
            prompted: resume.is_some(),
            thread: resume.unwrap_or(fresh),
            setup,
            usual_model: None,
            schema: None,
            broken: false,
        };
        claude.read_settings().await;
        Ok(Box::new(claude))
    }

    /// Learns the model in use, and warns of a reasoning level that Claude Code has passed over in silence.
    async fn read_settings(&mut self) {
        // An older version has no such request, and a dead process shows at the next one.
        let Ok(settings) = self.process.control(json!({"subtype": "get_settings"})).await else {
            return;
        };
        let own = &settings["effective"];
        let text = |value: &Value| value.as_str().map(str::to_owned);
        self.usual_model = text(&own["env"][MODEL_VARIABLE])
            .or_else(|| env_text(MODEL_VARIABLE))
            .or_else(|| text(&own["model"]));
        let Some(applied) = settings.get("applied") else { return };
        self.decoder.model = text(&applied["model"]);
        if let Some(level) = self.setup.reasoning.as_ref().filter(|one| applied["effort"] != **one)
        {
            let used = applied["effort"].as_str().unwrap_or("no level");
            let text =
                format!("claude does not take reasoning level {level} here, and uses {used}");
            self.process.warnings.push(Event::warning(text));
        }
    }

    /// Brings the process in line with what this turn needs. When nothing has changed, it sends nothing.
    async fn prepare(&mut self, setup: &Setup, schema: Option<Value>) -> Result<()> {
        // A schema is taken only at start, and a thread with no transcript cannot outlive its process.
        if schema != self.schema && !(setup.ephemeral && self.prompted) {
            self.broken = true;
            self.process.end().await;
            let id = &self.thread;
            let thread = if self.prompted { Thread::Resumed(id) } else { Thread::New(id) };
            self.process = Process::start(&self.program, setup, thread, schema.as_ref()).await?;
            (self.setup, self.schema, self.broken) = (setup.clone(), schema, false);
        }
        let changed =
            (&setup.model, &setup.reasoning) != (&self.setup.model, &self.setup.reasoning);
        if setup.model != self.setup.model {
            let model = setup.model.as_ref().or(self.usual_model.as_ref());
            let request = json!({"subtype": "set_model", "model": model});
            let reply = self.process.control(request).await?;
            self.decoder.model = reply["model"].as_str().map(str::to_owned);
            self.setup.model.clone_from(&setup.model);
        }
        if setup.reasoning != self.setup.reasoning {
            let settings = json!({"effortLevel": setup.reasoning});
            let request = json!({"subtype": "apply_flag_settings", "settings": settings});
            self.process.control(request).await?;
        }
        self.setup = setup.clone();
        if changed {
            self.read_settings().await;
        }
        Ok(())
    }

    fn prompt(&mut self, content: Value) {
        let id = Uuid::new_v4().to_string();
        // Claude Code attaches any `@path` unasked, even one from a handoff or a command's output.
        let text = items(&content).last().map_or(&content, |block| &block["text"]);
        let verbatim = guidance::mentions_outside(&self.setup, text.as_str().unwrap_or_default());
        let message = json!({"role": "user", "content": content});
        self.process.lines.send(
            json!({"type": "user", "uuid": id, "message": message, "client_composed": verbatim}),
        );
        self.decoder.turn.owed.push(id);
        self.prompted = true;
    }

    /// Sends `content` and follows the turn to its end.
    async fn converse(&mut self, content: Value, mut link: Link) -> Result<()> {
        self.decoder.turn = Turn::default();
        self.prompt(content);
        let mut waiting = Waiting::new();
        let mut stopped: Option<Error> = None;
        while !self.decoder.is_done() {
            let message = tokio::select! {
                biased;
                () = link.cancel.cancelled(), if stopped.is_none() => {
                    stopped = Some(Error::cancelled());
                    self.interrupt(&mut waiting);
                    continue;
                }
                Some(text) = link.steer.recv(), if stopped.is_none() => {
                    self.prompt(guidance::as_prose(&text).into());
                    continue;
                }
                (id, reply) = waiting.next() => {
                    self.process.reply(id, Ok(reply));
                    continue;
                }
                message = self.process.next() => message.inspect_err(|_| self.broken = true)?,
            };
            for step in self.decoder.decode(&message) {
                match step {
                    Step::Event(event) => link.out.emit(event).await,
                    Step::Request(id, _) if stopped.is_some() => {
                        self.process.reply(id, Err("the turn was interrupted"));
                    }
                    Step::Request(id, request) if request["subtype"] == "can_use_tool" => {
                        waiting.push(id, permission::answer(&self.setup, &link.out, &request));
                    }
                    Step::Request(id, _) => self.process.reply(id, Err("unsupported request")),
                    Step::Withdrawn(id) => _ = waiting.withdraw(&id),
                    Step::Retry(..) if stopped.is_some() => {}
                    Step::Retry(error, attempt) if gives_up(&self.setup, &error, attempt) => {
                        stopped = Some(error);
                        self.interrupt(&mut waiting);
                    }
                    Step::Retry(error, attempt) => {
                        let text = format!("{}; retry {attempt}", error.message);
                        link.out.emit(Event::warning(text)).await;
                    }
                }
            }
        }
        self.refuse_all(&mut waiting);
        stopped.or(self.decoder.turn.failure.take()).map_or(Ok(()), Err)
    }

    fn interrupt(&mut self, waiting: &mut Waiting<Value>) {
        self.decoder.turn.interrupted = true;
        // An interrupt alone spares what runs in the background.
        for task in &self.decoder.turn.background {
            self.process.send_control(json!({"subtype": "stop_task", "task_id": task}));
        }
        self.process.send_control(json!({"subtype": "interrupt", "cancel_queued": true}));
        self.refuse_all(waiting);
    }

    fn refuse_all(&self, waiting: &mut Waiting<Value>) {
        for id in waiting.withdraw_all() {
            self.process.reply(id, Err("the turn has ended"));
        }
    }
}

/// The schema as Claude Code takes it: only of an object, and with no word of its draft.
fn native_schema(schema: Option<Value>) -> Option<Value> {
    let mut schema = schema.filter(|schema| schema["type"] == "object")?;
    schema.as_object_mut()?.remove("$schema");
    Some(schema)
}

#[async_trait]
impl Agent for Claude {
    fn thread(&self) -> String {
        self.thread.clone()
    }

    fn model(&self) -> Option<String> {
        self.decoder.model.clone().or_else(|| self.setup.model.clone())
    }

    fn account(&self) -> String {
        self.process.account().unwrap_or_default()
    }

    fn takes_images(&self) -> bool {
        true
    }

    fn context_window(&self) -> Option<u64> {
        self.decoder.context_window
    }

    fn fit(&mut self, setup: &Setup) -> Fit {
        let alive = !self.broken && self.process.lines.peer.is_running();
        if alive && Fixed::of(setup) == Fixed::of(&self.setup) { Fit::Live } else { Fit::Restart }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        let text = guidance::as_prose(&input.text);
        let mut blocks = Vec::new();
        for image in &input.images {
            let source =
                json!({"type": "base64", "media_type": image.media_type, "data": image.base64()?});
            blocks.push(json!({"type": "image", "source": source}));
        }
        let content = if blocks.is_empty() {
            text.into()
        } else {
            blocks.into_iter().chain([json!({"type": "text", "text": text})]).collect()
        };
        let prepared = self.prepare(setup, native_schema(input.schema));
        let Some(prepared) = link.cancel.run_until_cancelled(prepared).await else {
            self.broken = true;
            return Err(Error::cancelled());
        };
        prepared?;
        for warning in std::mem::take(&mut self.process.warnings) {
            link.out.emit(warning).await;
        }
        self.converse(content, link).await
    }

    async fn compact(&mut self, link: Link) -> Result<bool> {
        if !self.prompted {
            return Ok(false);
        }
        self.converse("/compact".into(), link).await.map(|()| true)
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        let read = |model: &Value| Model {
            id: string(&model["value"]),
            canonical_id: model["resolvedModel"].as_str().map(str::to_owned),
            label: string(&model["displayName"]),
            description: model["description"].as_str().map(str::to_owned),
            reasoning_levels: items(&model["supportedEffortLevels"]).map(string).collect(),
            default_reasoning: None,
        };
        Ok(items(&self.process.about["models"]).map(read).collect())
    }

    async fn tools(&mut self) -> Result<Vec<String>> {
        if self.decoder.tools.is_none() {
            // Only the start of a turn lists them, and this one runs with no model.
            self.converse("/usage".into(), Link::new().0).await?;
        }
        Ok(self.decoder.tools.clone().unwrap_or_default())
    }

    async fn close(self: Box<Self>) {
        self.process.stop().await;
    }
}
