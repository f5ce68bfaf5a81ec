//! Claude Code's stream-json messages in, events out. It does no I/O.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use super::report;
use super::tools::{self, Tasks};
use crate::agent::hosted::{items, string};
use crate::error::{Code, Error};
use crate::event::{Event, ToolEnd, ToolStatus, Usage};

pub enum Step {
    Event(Event),
    /// A control request: its id, then its body.
    Request(Value, Value),
    Withdrawn(Value),
    /// It is about to retry after this error, for this many times.
    Retry(Error, u64),
}

#[derive(Default)]
pub struct Decoder {
    workspace: PathBuf,
    pub model: Option<String>,
    pub tools: Option<Vec<String>>,
    pub context_window: Option<u64>,
    context_tokens: Option<u64>,
    /// The name and input of each call that has no result yet.
    calls: HashMap<String, (String, Value)>,
    tasks: Tasks,
    /// Whether this version says when it takes up a prompt.
    tracks_prompts: bool,
    /// Whether it has work in hand, which includes subagents that outlive a `result`.
    busy: bool,
    pub turn: Turn,
}

#[derive(Default)]
pub struct Turn {
    /// The prompts that no `result` has answered yet.
    pub owed: Vec<String>,
    /// The background commands and subagents that it started.
    pub background: Vec<String>,
    pub failure: Option<Error>,
    pub interrupted: bool,
    started: bool,
    delegated: bool,
    streaming: bool,
    error_class: String,
}

impl Decoder {
    pub fn new(workspace: PathBuf) -> Self {
        Self { workspace, ..Self::default() }
    }

    pub fn is_done(&self) -> bool {
        let turn = &self.turn;
        turn.owed.is_empty() && (turn.interrupted || !turn.delegated || !self.busy)
    }

    /// A background command that ends starts a turn by itself, whose words are no answer to our prompt.
    fn is_unprompted(&self) -> bool {
        self.tracks_prompts && !self.turn.started
    }

    pub fn decode(&mut self, message: &Value) -> Vec<Step> {
        let id = || message["request_id"].clone();
        let events = match message["type"].as_str().unwrap_or_default() {
            "control_request" => return vec![Step::Request(id(), message["request"].clone())],
            "control_cancel_request" => return vec![Step::Withdrawn(id())],
            "system" if message["subtype"] == "api_retry" && !self.is_unprompted() => {
                let attempt = message["attempt"].as_u64().unwrap_or(1);
                return vec![Step::Retry(report::retried(message), attempt)];
            }
            "system" => self.system(message).into_iter().collect(),
            "stream_event" => self.fragment(message).into_iter().collect(),
            "assistant" => self.assistant(message),
            "user" => items(&message["message"]["content"])
                .filter_map(|block| self.tool_result(block, message))
                .collect(),
            "result" => self.result(message),
            "rate_limit_event" => {
                vec![Event::Quota { windows: report::quota(&message["rate_limit_info"]) }]
            }
            "command_lifecycle" => {
                self.lifecycle(message);
                Vec::new()
            }
            _ => Vec::new(),
        };
        events.into_iter().map(Step::Event).collect()
    }

    fn lifecycle(&mut self, message: &Value) {
        self.tracks_prompts = true;
        let turn = &mut self.turn;
        let Some(at) = turn.owed.iter().position(|id| message["command_uuid"] == *id) else {
            return;
        };
        match message["state"].as_str() {
            Some("started") => turn.started = true,
            // A prompt that was still queued gets no result.
            Some("cancelled") if turn.interrupted => _ = turn.owed.remove(at),
            _ => {}
        }
    }

    fn system(&mut self, message: &Value) -> Option<Event> {
        match message["subtype"].as_str()? {
            "init" => {
                self.model = message["model"].as_str().map(str::to_owned);
                self.tools = Some(items(&message["tools"]).map(string).collect());
            }
            "session_state_changed" => self.busy = message["state"] != "idle",
            "task_started" if message["is_backgrounded"] != false => {
                self.turn.background.push(string(&message["task_id"]));
                let kind = message["task_type"].as_str();
                self.turn.delegated |= matches!(kind, Some("local_agent" | "local_workflow"));
            }
            "task_notification" => return self.task_ended(message),
            "status" if message["compact_result"] == "failed" => {
                let error = Error::failed(Code::CompactFailed, string(&message["compact_error"]));
                self.turn.failure = Some(error.hint("try again, or start afresh with /clear"));
            }
            "compact_boundary" => {
                let about = &message["compact_metadata"];
                self.context_tokens = about["post_tokens"].as_u64();
                return (about["trigger"] == "auto")
                    .then(|| Event::info("claude compacted its context"));
            }
            _ => {}
        }
        None
    }

    fn task_ended(&mut self, message: &Value) -> Option<Event> {
        let (id, output) = (string(&message["tool_use_id"]), string(&message["summary"]));
        self.turn.background.retain(|task| message["task_id"] != *task);
        // Only a subagent in the background has no other end.
        self.calls.get(&id).filter(|(name, _)| name.is_empty())?;
        self.calls.remove(&id);
        let status = match message["status"].as_str() {
            Some("completed") => ToolStatus::Completed,
            Some("stopped") => ToolStatus::Interrupted,
            _ => ToolStatus::Failed,
        };
        Some(Event::ToolFinished(ToolEnd { id, status, output, ..ToolEnd::default() }))
    }

    fn fragment(&mut self, message: &Value) -> Option<Event> {
        if !message["parent_tool_use_id"].is_null() || self.is_unprompted() {
            return None;
        }
        let event = &message["event"];
        if let Some(text) = event["delta"]["text"].as_str() {
            self.turn.streaming = true;
            return Some(Event::TextDelta { text: text.to_owned() });
        }
        if let Some(text) = event["delta"]["thinking"].as_str() {
            return Some(Event::ReasoningDelta { text: text.to_owned() });
        }
        let restarts = !message["abandoned_blocks"].is_null() || event["type"] == "message_start";
        (restarts && std::mem::take(&mut self.turn.streaming))
            .then(|| Event::restarted("the model's stream was cut"))
    }

    fn assistant(&mut self, message: &Value) -> Vec<Event> {
        // The result repeats such a text as its error.
        if let Some(class) = message["error"].as_str() {
            self.turn.error_class = class.to_owned();
            return Vec::new();
        }
        let parent = message["parent_tool_use_id"].as_str();
        if parent.is_none() {
            let tokens = report::context_tokens(&message["message"]["usage"]);
            self.context_tokens = tokens.or(self.context_tokens);
        }
        let speaks = parent.is_none() && message["local_command_run"].is_null();
        let read = |block: &Value| match block["type"].as_str()? {
            "text" if speaks => {
                let text = string(&block["text"]);
                if self.is_unprompted() {
                    return Some(Event::info(format!(
                        "claude, after a background command: {text}"
                    )));
                }
                self.turn.streaming = false;
                Some(Event::Message { text })
            }
            "tool_use" => {
                let (id, name) = (string(&block["id"]), block["name"].as_str()?);
                self.calls.insert(id.clone(), (name.to_owned(), block["input"].clone()));
                let (kind, title) = tools::describe(&self.workspace, name, &block["input"]);
                let parent = parent.map(str::to_owned);
                (!tools::UNSHOWN.contains(&name)).then_some(Event::ToolStarted {
                    id,
                    kind,
                    title,
                    parent,
                })
            }
            _ => None,
        };
        items(&message["message"]["content"]).filter_map(read).collect()
    }

    fn tool_result(&mut self, block: &Value, message: &Value) -> Option<Event> {
        let (id, (name, input)) = self.calls.remove_entry(block["tool_use_id"].as_str()?)?;
        let details = &message["tool_use_result"];
        if details["status"] == "async_launched" {
            self.calls.insert(id, Default::default());
            return None;
        }
        if tools::UNSHOWN.contains(&name.as_str()) {
            let applies = block["is_error"] != true && message["parent_tool_use_id"].is_null();
            return applies.then(|| self.tasks.apply(&name, &input, details)).flatten();
        }
        let mut end = tools::finished(&self.workspace, &name, block, message);
        if self.turn.interrupted && end.status != ToolStatus::Completed {
            end = ToolEnd { id, status: ToolStatus::Interrupted, ..ToolEnd::default() };
        }
        Some(Event::ToolFinished(end))
    }

    fn result(&mut self, result: &Value) -> Vec<Event> {
        let model = &result["modelUsage"][self.model.as_deref().unwrap_or_default()];
        self.context_window = model["contextWindow"].as_u64().or(self.context_window);
        let (context_tokens, context_window) = (self.context_tokens, self.context_window);
        let mut events =
            vec![Event::Usage(Usage { context_tokens, context_window, ..report::usage(result) })];
        let unprompted = self.is_unprompted();
        let turn = &mut self.turn;
        let owed = turn.owed.len();
        match result["user_message_uuids"].as_array() {
            Some(answered) => turn.owed.retain(|id| !answered.iter().any(|one| one == id)),
            None if result["origin"].is_null() && !unprompted => turn.owed.clear(),
            None => {}
        }
        let class = std::mem::take(&mut turn.error_class);
        if unprompted && turn.owed.len() == owed {
            return events;
        }
        if result["is_error"] == true {
            turn.failure = Some(report::failure(result, &class));
        } else if result["num_turns"] != 0 {
            turn.failure = None;
        }
        if !result["structured_output"].is_null() {
            events.push(Event::Message { text: result["structured_output"].to_string() });
        }
        events
    }
}
