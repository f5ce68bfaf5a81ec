//! Turns an ACP agent's notifications and requests into events. It does no I/O.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    PermissionOption, RequestPermissionRequest, SessionUpdate, ToolCall, ToolCallUpdate,
};
use serde::Deserialize;
use serde_json::Value;

use super::dialect::{Aside, Dialect};
use super::meter::Meter;
use super::selectors::Selectors;
use super::tools;
use crate::agent::AgentCommand;
use crate::agent::connection::Incoming;
use crate::agent::inbox::unreadable;
use crate::agent::json::{items, string};
use crate::event::{Denial, Event, PlanStep, StepStatus, ToolStatus};

/// The updates that the user would miss. Any other that cannot be read may be of a newer kind.
const SHOWN_UPDATES: [&str; 4] = ["agent_message_chunk", "tool_call", "tool_call_update", "plan"];

pub enum AgentAction {
    Event(Event),
    /// A request's id, the call as far as it is known, and the possible replies.
    Permission(Value, Box<ToolCall>, Vec<PermissionOption>),
    /// A request's id and the form to fill in.
    Form(Value, Value),
    /// A request's id and a file's path.
    Read(Value, PathBuf),
    /// A request's id, a file's path and its new text.
    Write(Value, PathBuf, String),
    Unsupported(Value),
    Withdrawn(Value),
    /// A prompt's id and a piece of its text, as the agent repeats it.
    Echo(Option<String>, String),
    /// The agent is about to retry after this HTTP status, or its like.
    Retry(u16, String),
}

/// What the agent has said about a prompt's end, outside its reply.
#[derive(Default)]
pub enum Ending {
    #[default]
    Unknown,
    Succeeded,
    Answered(String),
    /// With the model's HTTP status, if it is known.
    Failed(Option<u16>, String),
}

pub struct Decoder {
    workspace: PathBuf,
    pub dialect: &'static Dialect,
    /// Updates of any other session, such as a subagent's, are left out. `None` until ours is open.
    pub session: Option<String>,
    pub ending: Ending,
    /// The last piece of text, held back because it may be the agent's own error.
    pub possible_failure: Option<String>,
    pub selectors: Selectors,
    pub meter: Meter,
    /// `None` until the agent announces them.
    pub commands: Option<Vec<AgentCommand>>,
    /// Set when the agent has shortened its history.
    pub compacted: bool,
    /// The id that the agent gave the latest prompt.
    pub last_prompt: Option<String>,
    /// Whether Vibe has started a background command in this turn.
    pub has_background_work: bool,
    /// The message that is streaming: its id and its text so far.
    message: Option<(Value, String)>,
    calls: HashMap<String, KnownCall>,
    plan: Vec<PlanStep>,
}

struct KnownCall {
    call: ToolCall,
    has_started: bool,
    shown: bool,
    denial: Option<Denial>,
}

impl Decoder {
    pub fn new(workspace: PathBuf, dialect: &'static Dialect) -> Self {
        Self {
            workspace,
            dialect,
            session: None,
            ending: Ending::Unknown,
            possible_failure: None,
            selectors: Selectors::default(),
            meter: Meter::new(dialect.usage),
            commands: None,
            compacted: false,
            last_prompt: None,
            has_background_work: false,
            message: None,
            calls: HashMap::new(),
            plan: Vec::new(),
        }
    }

    pub fn decode(&mut self, message: Incoming) -> Vec<AgentAction> {
        let mut events = Vec::new();
        let action = match message {
            Incoming::Notification { method, params } => {
                self.notification(&method, &params, &mut events)
            }
            Incoming::Request { id, method, params } => {
                Some(self.request(id, &method, params, &mut events))
            }
            Incoming::Reply { .. } => None,
        };
        events.into_iter().map(AgentAction::Event).chain(action).collect()
    }

    fn notification(
        &mut self,
        method: &str,
        params: &Value,
        events: &mut Vec<Event>,
    ) -> Option<AgentAction> {
        let is_anothers = |ours: &String| params["sessionId"].as_str().is_some_and(|id| id != ours);
        match method {
            "session/update" if self.session.as_ref().is_some_and(is_anothers) => None,
            "session/update" if params["update"]["sessionUpdate"] == "user_message_chunk" => {
                let update = &params["update"];
                self.last_prompt = update["messageId"].as_str().map(str::to_owned);
                events.extend(self.finish_message());
                Some(AgentAction::Echo(
                    self.last_prompt.clone(),
                    string(&update["content"]["text"]),
                ))
            }
            "session/update" => match (self.dialect.read_update)(&params["update"]) {
                Some(Aside::Retry(status, detail)) => Some(self.retry(status, detail, events)),
                Some(aside) => self.aside(aside, events),
                None => {
                    self.update(&params["update"], events);
                    None
                }
            },
            "_session/retrying" => {
                let status = if params["category"] == "rate_limited" { 429 } else { 500 };
                Some(self.retry(status, string(&params["detail"]), events))
            }
            "$/cancel_request" => Some(AgentAction::Withdrawn(params["requestId"].clone())),
            _ => None,
        }
    }

    fn retry(&mut self, status: u16, detail: String, events: &mut Vec<Event>) -> AgentAction {
        events.extend(self.abandon_message());
        AgentAction::Retry(status, detail)
    }

    /// After a retry, the text comes again from its start.
    fn abandon_message(&mut self) -> Option<Event> {
        self.message.take().map(|_| Event::restarted("the model's stream was cut"))
    }

    /// Whether text is held back that the agent's records have yet to explain.
    pub fn is_in_doubt(&self) -> bool {
        self.possible_failure.as_ref().is_some_and(|held| match &self.ending {
            Ending::Unknown => true,
            Ending::Answered(text) => !text.contains(held.trim()),
            Ending::Succeeded | Ending::Failed(..) => false,
        })
    }

    /// For what the agent has recorded outside the protocol.
    pub fn decode_aside(&mut self, aside: Aside) -> Vec<AgentAction> {
        let mut events = Vec::new();
        let action = self.aside(aside, &mut events);
        events.into_iter().map(AgentAction::Event).chain(action).collect()
    }

    fn aside(&mut self, aside: Aside, events: &mut Vec<Event>) -> Option<AgentAction> {
        match aside {
            Aside::Notice(notice) => events.push(notice),
            Aside::Retry(status, detail) => return Some(AgentAction::Retry(status, detail)),
            Aside::Tokens(used) => self.meter.add(&used),
            Aside::Mode(mode) => self.selectors.mode.current = Some(mode),
            Aside::PossibleFailure(text) => {
                events.extend(self.release_text());
                self.possible_failure = Some(text);
            }
            Aside::Failed(status, message) => self.ending = Ending::Failed(status, message),
            Aside::Succeeded => self.ending = Ending::Succeeded,
            Aside::Answered(text) => self.ending = Ending::Answered(text),
            Aside::Restarting => events.extend(self.abandon_message()),
            Aside::Nothing => {}
        }
        None
    }

    /// Passes on the text that was held back, which has turned out to be part of the answer.
    pub fn release_text(&mut self) -> Option<Event> {
        let text = self.possible_failure.take()?;
        self.message.get_or_insert_default().1 += &text;
        Some(Event::TextDelta { text })
    }

    /// The running edit of `path`.
    pub fn call_that_writes(&self, path: &Path) -> Option<String> {
        let writes =
            |call: &ToolCall| tools::paths(call).iter().any(|one| self.workspace.join(one) == path);
        self.calls.iter().find(|(_, known)| writes(&known.call)).map(|(id, _)| id.clone())
    }

    fn request(
        &mut self,
        id: Value,
        method: &str,
        params: Value,
        events: &mut Vec<Event>,
    ) -> AgentAction {
        match method {
            "session/request_permission" => match RequestPermissionRequest::deserialize(params) {
                Ok(request) => {
                    events.extend(self.release_text());
                    if self.dialect.has_arguments_in_content
                        && let Some(known) =
                            self.calls.get_mut(&request.tool_call.tool_call_id.to_string())
                        && known.call.raw_input.is_none()
                    {
                        known.call.raw_input = tools::arguments_in_content(&known.call);
                    }
                    let known = self.merge(request.tool_call);
                    known.has_started = true;
                    let call = known.call.clone();
                    self.report(&call.tool_call_id.to_string(), events);
                    AgentAction::Permission(id, Box::new(call), request.options)
                }
                Err(cause) => {
                    events.push(unreadable("the agent", method, &cause));
                    AgentAction::Unsupported(id)
                }
            },
            "elicitation/create" => AgentAction::Form(id, params),
            "fs/read_text_file" if params["path"].is_string() => {
                AgentAction::Read(id, string(&params["path"]).into())
            }
            "fs/write_text_file" if params["path"].is_string() && params["content"].is_string() => {
                AgentAction::Write(id, string(&params["path"]).into(), string(&params["content"]))
            }
            _ => AgentAction::Unsupported(id),
        }
    }

    /// The message that has been streaming, whole.
    pub fn finish_message(&mut self) -> Option<Event> {
        self.message.take().map(|(_, text)| Event::Message { text })
    }

    pub fn forget_turn(&mut self) {
        self.message = None;
        self.possible_failure = None;
        self.ending = Ending::Unknown;
        self.calls.clear();
        self.has_background_work = false;
    }

    pub fn decline(&mut self, id: &str, denial: Denial) {
        if let Some(call) = self.calls.get_mut(id) {
            call.denial = Some(denial);
        }
    }

    fn update(&mut self, raw: &Value, events: &mut Vec<Event>) {
        let update = match SessionUpdate::deserialize(raw) {
            Ok(update) => update,
            Err(cause) => {
                let kind = string(&raw["sessionUpdate"]);
                if SHOWN_UPDATES.contains(&kind.as_str()) {
                    events.push(unreadable("the agent", &kind, &cause));
                }
                return;
            }
        };
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let Some(text) = tools::text_of(&chunk.content).filter(|text| !text.is_empty())
                else {
                    return;
                };
                let id = &raw["messageId"];
                events.extend(self.release_text());
                if self.message.as_ref().is_some_and(|(open, _)| open != id) {
                    events.extend(self.finish_message());
                }
                self.message.get_or_insert_with(|| (id.clone(), String::new())).1 += &text;
                events.push(Event::TextDelta { text: text.into_owned() });
            }
            SessionUpdate::AgentThoughtChunk(chunk) => events.extend(
                tools::text_of(&chunk.content)
                    .map(|text| Event::ReasoningDelta { text: text.into_owned() }),
            ),
            // Vibe sends a plan as well.
            SessionUpdate::ToolCall(_) | SessionUpdate::ToolCallUpdate(_)
                if raw["_meta"]["effect_kind"] == "todo" => {}
            SessionUpdate::ToolCall(call) => {
                events.extend(self.release_text());
                self.has_background_work |= raw["_meta"]["tool_name"] == "process.start";
                self.compacted |= raw["_meta"]["checkpoint_kind"] == "compaction";
                let id = call.tool_call_id.to_string();
                let shown = self.calls.get(&id).is_some_and(|known| known.shown);
                let has_started = raw["status"] == "in_progress";
                self.calls.insert(id.clone(), KnownCall { call, has_started, shown, denial: None });
                events.extend(self.finish_message());
                self.report(&id, events);
            }
            SessionUpdate::ToolCallUpdate(update) => {
                let id = update.tool_call_id.to_string();
                // Gemini reports a call that it refuses by itself in one update, with no title.
                let is_first_word = update.fields.title.is_some() || update.fields.kind.is_some();
                if self.calls.contains_key(&id) || is_first_word {
                    self.merge(update).has_started |= raw["status"] == "in_progress";
                    self.report(&id, events);
                }
            }
            SessionUpdate::Plan(_) => {
                let read = |entry: &Value| PlanStep {
                    text: string(&entry["content"]),
                    status: StepStatus::from_wire(&string(&entry["status"])),
                };
                let steps: Vec<PlanStep> = items(&raw["entries"]).map(read).collect();
                if steps != self.plan {
                    self.plan.clone_from(&steps);
                    events.extend(self.finish_message());
                    events.push(Event::Plan { steps });
                }
            }
            SessionUpdate::AvailableCommandsUpdate(_) => {
                let read = |command: &Value| AgentCommand {
                    hint: string(&command["input"]["hint"]),
                    ..AgentCommand::new(string(&command["name"]), string(&command["description"]))
                };
                self.commands = Some(items(&raw["availableCommands"]).map(read).collect());
            }
            SessionUpdate::CurrentModeUpdate(_) | SessionUpdate::ConfigOptionUpdate(_) => {
                self.selectors.read(raw);
            }
            SessionUpdate::UsageUpdate(update) => self.meter.update(&update, &raw["_meta"]),
            SessionUpdate::CompactionUpdate(_) => self.compacted = true,
            SessionUpdate::Notice(notice) => {
                let words: Vec<String> =
                    [notice.title].into_iter().chain(notice.description).collect();
                events.push(Event::info(words.join(": ")));
            }
            _ => {}
        }
    }

    fn merge(&mut self, update: ToolCallUpdate) -> &mut KnownCall {
        let known =
            self.calls.entry(update.tool_call_id.to_string()).or_insert_with(|| KnownCall {
                call: ToolCall::new(update.tool_call_id, ""),
                has_started: false,
                shown: false,
                denial: None,
            });
        tools::update(&mut known.call, update.fields);
        known
    }

    /// Shows a call once it has started or ended. While it is pending, its arguments may be yet to come.
    fn report(&mut self, id: &str, events: &mut Vec<Event>) {
        let Some(known) = self.calls.get_mut(id) else { return };
        let mut end = tools::finished(&self.workspace, &known.call);
        if known.denial.is_some()
            && let Some(end) = &mut end
        {
            end.status = ToolStatus::Declined;
            end.denial = known.denial.take();
            end.changes.clear();
        }
        if (known.has_started || end.is_some()) && !std::mem::replace(&mut known.shown, true) {
            let (kind, title) = tools::describe(&self.workspace, &known.call);
            events.extend(self.finish_message());
            events.push(Event::ToolStarted { id: id.to_owned(), kind, title, parent: None });
        }
        if let Some(end) = end {
            self.calls.remove(id);
            events.push(Event::ToolFinished(end));
        }
    }
}
