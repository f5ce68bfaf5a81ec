//! An ACP agent's notifications and requests in, events out. It does no I/O.

use std::collections::HashMap;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::{
    PermissionOption, RequestPermissionRequest, SessionUpdate, ToolCall, ToolCallUpdate,
};
use serde::Deserialize;
use serde_json::Value;

use super::meter::Meter;
use super::options::Options;
use super::tools;
use crate::agent::hosted::{items, string};
use crate::event::{Event, PlanStep, StepStatus, ToolStatus};

pub enum Step {
    Event(Event),
    /// A request's id, the call as far as it is known, and the possible replies.
    Permission(Value, Box<ToolCall>, Vec<PermissionOption>),
    /// A request's id and the form to fill in.
    Form(Value, Value),
    Unsupported(Value),
    Withdrawn(Value),
    /// Vibe is about to retry after this HTTP status, or its like.
    Retry(u16, String),
}

#[derive(Default)]
pub struct Decoder {
    workspace: PathBuf,
    pub options: Options,
    pub meter: Meter,
    pub can_compact: bool,
    /// Set when the agent has shortened its history.
    pub compacted: bool,
    /// The message that is streaming: its id and its text so far.
    message: Option<(Value, String)>,
    calls: HashMap<String, Call>,
    plan: Vec<PlanStep>,
}

struct Call {
    call: ToolCall,
    shown: bool,
    declined: bool,
}

impl Decoder {
    pub fn new(workspace: PathBuf) -> Self {
        Self { workspace, ..Self::default() }
    }

    pub fn decode(&mut self, message: &Value) -> Vec<Step> {
        let (id, params) = (message["id"].clone(), &message["params"]);
        let mut events = Vec::new();
        let step = match (message["method"].as_str(), id.is_null()) {
            (Some("session/update"), true) => {
                self.update(&params["update"], &mut events);
                None
            }
            (Some("_session/retrying"), true) => {
                // The text comes again from its start, under the same id.
                let reason = "the model's stream was cut".to_owned();
                events.extend(self.message.take().map(|_| Event::restarted(reason)));
                let status = if params["category"] == "rate_limited" { 429 } else { 500 };
                Some(Step::Retry(status, string(&params["detail"])))
            }
            (Some("$/cancel_request"), true) => Some(Step::Withdrawn(params["requestId"].clone())),
            (Some("session/request_permission"), false) => {
                Some(match RequestPermissionRequest::deserialize(params) {
                    Ok(request) => {
                        let call = self.merge(request.tool_call).call.clone();
                        self.report(&call.tool_call_id.to_string(), true, &mut events);
                        Step::Permission(id, Box::new(call), request.options)
                    }
                    Err(_) => Step::Unsupported(id),
                })
            }
            (Some("elicitation/create"), false) => Some(Step::Form(id, params.clone())),
            (Some(_), false) => Some(Step::Unsupported(id)),
            _ => None,
        };
        events.into_iter().map(Step::Event).chain(step).collect()
    }

    /// The message that has been streaming, whole.
    pub fn finish_message(&mut self) -> Option<Event> {
        self.message.take().map(|(_, text)| Event::Message { text })
    }

    pub fn forget_turn(&mut self) {
        self.message = None;
        self.calls.clear();
    }

    pub fn decline(&mut self, id: &str) {
        self.calls.get_mut(id).into_iter().for_each(|call| call.declined = true);
    }

    fn update(&mut self, raw: &Value, events: &mut Vec<Event>) {
        let Ok(update) = SessionUpdate::deserialize(raw) else { return };
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let Some(text) = tools::text_of(&chunk.content).filter(|text| !text.is_empty())
                else {
                    return;
                };
                let id = &raw["messageId"];
                if self.message.as_ref().is_some_and(|(open, _)| open != id) {
                    events.extend(self.finish_message());
                }
                self.message.get_or_insert_with(|| (id.clone(), String::new())).1 += text;
                events.push(Event::TextDelta { text: text.to_owned() });
            }
            SessionUpdate::AgentThoughtChunk(chunk) => events.extend(
                tools::text_of(&chunk.content)
                    .map(|text| Event::ReasoningDelta { text: text.to_owned() }),
            ),
            // Vibe sends a plan as well.
            SessionUpdate::ToolCall(_) | SessionUpdate::ToolCallUpdate(_)
                if raw["_meta"]["effect_kind"] == "todo" => {}
            SessionUpdate::ToolCall(call) => {
                self.compacted |= raw["_meta"]["checkpoint_kind"] == "compaction";
                let id = call.tool_call_id.to_string();
                let shown = self.calls.get(&id).is_some_and(|known| known.shown);
                self.calls.insert(id.clone(), Call { call, shown, declined: false });
                events.extend(self.finish_message());
                self.report(&id, raw["status"] == "in_progress", events);
            }
            SessionUpdate::ToolCallUpdate(update) => {
                let id = update.tool_call_id.to_string();
                if self.calls.contains_key(&id) || update.fields.title.is_some() {
                    self.merge(update);
                    self.report(&id, raw["status"] == "in_progress", events);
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
            SessionUpdate::AvailableCommandsUpdate(update) => {
                self.can_compact = update.available_commands.iter().any(|c| c.name == "compact");
            }
            SessionUpdate::CurrentModeUpdate(_) | SessionUpdate::ConfigOptionUpdate(_) => {
                self.options.read(raw);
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

    fn merge(&mut self, update: ToolCallUpdate) -> &Call {
        let known = self.calls.entry(update.tool_call_id.to_string()).or_insert_with(|| Call {
            call: ToolCall::new(update.tool_call_id, ""),
            shown: false,
            declined: false,
        });
        known.call.update(update.fields);
        known
    }

    /// Shows a call once it `runs` or has ended. While it is pending, its arguments may be yet to come.
    fn report(&mut self, id: &str, runs: bool, events: &mut Vec<Event>) {
        let Some(known) = self.calls.get_mut(id) else { return };
        let mut end = tools::finished(&self.workspace, &known.call);
        if let Some(end) = end.as_mut().filter(|_| known.declined) {
            (end.status, end.changes) = (ToolStatus::Declined, Vec::new());
        }
        if (runs || end.is_some()) && !std::mem::replace(&mut known.shown, true) {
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
