//! Turns Claude Code's stream-json messages into events. It does no I/O.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::messages::{
    ApiEvent, AssistantMessage, BlockDelta, HookOutcome, HookVerdict, MessageBlock, Refuser,
    SessionState, StreamMessage, SystemMessage, TaskEnd, TaskStatus, TaskType, UserMessage,
};
use super::plan::Tasks;
use super::prompts::Prompts;
use super::report::TurnResult;
use super::settings;
use super::tools::{self, ToolInput};
use crate::agent::inbox::{DecoderOutput, unreadable};
use crate::agent::{consent, json};
use crate::error::{Code, Error};
use crate::event::{Denial, Denier, Event, ToolEnd, ToolStatus, Usage};

#[derive(Default)]
pub struct Decoder {
    workspace: PathBuf,
    pub model: Option<String>,
    pub tools: Option<Vec<String>>,
    pub context_window: Option<u64>,
    /// Every deny rule in force, and those among them that stand for `codexa.deny_read`.
    pub deny_rules: Vec<String>,
    pub our_rules: Vec<String>,
    /// The id of the main thread's latest message.
    pub last_message: Option<String>,
    /// Whether the user asked for the slash command that is running.
    pub shows_command_output: bool,
    context_tokens: Option<u64>,
    /// The name and input of each call that has no result yet.
    calls: HashMap<String, (String, Value)>,
    /// The calls whose subagents are working in the background.
    background_calls: HashSet<String>,
    tasks: Tasks,
    failed_servers: HashSet<String>,
    /// Whether this version says when it takes up a prompt.
    tracks_prompts: bool,
    /// Whether it has work in hand, which includes subagents that outlive a `result`.
    is_busy: bool,
    pub turn: TurnState,
    decoded: Vec<DecoderOutput>,
}

#[derive(Default)]
pub struct TurnState {
    pub prompts: Prompts,
    /// The ids of the background commands and subagents that it started.
    pub background: Vec<String>,
    /// The requests that Claude Code no longer needs answered.
    pub withdrawn: Vec<Value>,
    pub failure: Option<Error>,
    /// A prompt that a hook stopped, which is now the last message of the history.
    pub kept_prompt: Option<String>,
    pub is_interrupted: bool,
    has_reached_model: bool,
    has_subagents: bool,
    is_streaming: bool,
    error_class: String,
}

impl Decoder {
    pub fn new(workspace: PathBuf) -> Self {
        Self { workspace, ..Self::default() }
    }

    pub fn is_done(&self) -> bool {
        let turn = &self.turn;
        let outlasts_result =
            turn.has_subagents || turn.is_interrupted || turn.prompts.ended_unanswered;
        turn.prompts.all_answered() && !(outlasts_result && self.is_busy)
    }

    /// A background command that ends starts a turn by itself, whose text does not answer our prompt.
    fn is_unprompted(&self) -> bool {
        self.tracks_prompts && !self.turn.prompts.any_started()
    }

    /// `kind` is the message's `type`.
    pub fn decode(&mut self, kind: &str, message: Value) -> Vec<DecoderOutput> {
        let is_state = message.get("subtype").is_some_and(|one| one == "session_state_changed");
        if matches!(kind, "assistant" | "user") && message["parent_tool_use_id"].is_null() {
            self.last_message = message["uuid"].as_str().map(str::to_owned);
        }
        match json::parse(message) {
            Ok(message) => self.message(message),
            // Not one of its messages: launchers and version managers print lines too.
            Err(_) if kind.is_empty() => {}
            Err(cause) => {
                self.emit(unreadable("claude", kind, &cause));
                // The turn must not wait for an end that we could not read.
                self.is_busy &= !is_state;
                if kind == "result" && !self.is_unprompted() {
                    let error =
                        Error::failed(Code::BadReply, "cannot read the result of claude's turn");
                    self.turn.failure = Some(error.hint("run `codexa update`, or `codexa doctor`"));
                    self.turn.prompts.answer_all();
                }
            }
        }
        std::mem::take(&mut self.decoded)
    }

    fn emit(&mut self, event: Event) {
        self.decoded.push(event.into());
    }

    fn message(&mut self, message: StreamMessage) {
        match message {
            StreamMessage::System(message) => self.system(message),
            StreamMessage::StreamEvent { event, parent_tool_use_id: None, abandoned_blocks }
                if !self.is_unprompted() =>
            {
                if abandoned_blocks.is_some() {
                    self.abandon_message();
                }
                self.fragment(event);
            }
            StreamMessage::Assistant(message) => self.assistant(message),
            StreamMessage::User(message) => self.tool_results(*message),
            StreamMessage::Result(result) => self.result(&result),
            StreamMessage::RateLimitEvent { rate_limit_info } => {
                self.emit(Event::Quota { windows: rate_limit_info.into_windows() });
            }
            StreamMessage::CommandLifecycle { command_uuid, state } => {
                self.tracks_prompts = true;
                self.turn.prompts.state_changed(command_uuid, &state);
            }
            StreamMessage::ControlCancelRequest { request_id } => {
                self.turn.withdrawn.push(request_id);
            }
            StreamMessage::StreamEvent { .. } | StreamMessage::Unknown => {}
        }
    }

    fn system(&mut self, message: SystemMessage) {
        use SystemMessage::*;
        match message {
            Init { model, tools, mcp_servers } => {
                self.model = model;
                self.tools = Some(tools);
                for server in mcp_servers.into_iter().filter(|server| server.status == "failed") {
                    let text = format!("claude: MCP server `{}` failed to start", server.name);
                    if self.failed_servers.insert(server.name) {
                        self.emit(Event::warning(text));
                    }
                }
            }
            SessionStateChanged { state } => self.is_busy = state == SessionState::Busy,
            TaskStarted { task_id, task_type, is_backgrounded: None | Some(true) } => {
                self.turn.background.push(task_id);
                self.turn.has_subagents |= task_type == TaskType::Subagent;
            }
            // It can be moved to the background later.
            TaskStarted { task_id, task_type: TaskType::Subagent, .. } => {
                self.turn.background.push(task_id);
                self.turn.has_subagents = true;
            }
            TaskNotification(end) => self.task_ended(end),
            Status { compact_result: Some(result), compact_error } if result == "failed" => {
                let error = Error::failed(Code::CompactFailed, compact_error);
                self.turn.failure = Some(error.hint("try again, or start again with /clear"));
            }
            CompactBoundary { compact_metadata } => {
                self.context_tokens = compact_metadata.post_tokens;
                if compact_metadata.trigger == "auto" {
                    self.emit(Event::info("claude compacted its context"));
                }
            }
            ApiRetry(retry) => self.decoded.push(DecoderOutput::Retrying(retry.cause())),
            ModelFallback { original_model, fallback_model, content } => {
                self.emit(Event::warning(match content {
                    Some(content) => format!("claude: {content}"),
                    None => format!("claude switched from {original_model} to {fallback_model}"),
                }));
                self.model = Some(fallback_model);
            }
            Informational { prompt_submit_outcome: Some(outcome) } => self.hook_ran(outcome),
            TaskStarted { .. } | Status { .. } | Informational { .. } | Unknown => {}
        }
    }

    fn hook_ran(&mut self, outcome: HookOutcome) {
        if outcome.kind != HookVerdict::Blocked || self.is_unprompted() || self.turn.is_interrupted
        {
            return;
        }
        if outcome.prompt_kept {
            self.turn.kept_prompt = self.turn.prompts.latest().map(str::to_owned);
        }
        let reason = outcome.reason.unwrap_or_else(|| "no reason given".to_owned());
        if self.turn.prompts.latest_is_steering() {
            self.decoded.push(DecoderOutput::SteeringBlocked(reason));
        } else if !self.turn.has_reached_model {
            self.turn.failure = Some(Error::prompt_blocked(&reason));
        }
    }

    fn task_ended(&mut self, end: TaskEnd) {
        self.turn.background.retain(|task| *task != end.task_id);
        // Any other call has ended with its result.
        let Some(id) = self.background_calls.take(&end.tool_use_id) else { return };
        let status = match end.status {
            TaskStatus::Completed => ToolStatus::Completed,
            TaskStatus::Stopped => ToolStatus::Interrupted,
            TaskStatus::Failed => ToolStatus::Failed,
        };
        let end = ToolEnd { id, status, output: end.summary, ..ToolEnd::default() };
        self.emit(Event::ToolFinished(end));
    }

    fn fragment(&mut self, event: ApiEvent) {
        match event {
            ApiEvent::MessageStart => self.abandon_message(),
            ApiEvent::ContentBlockDelta { delta: BlockDelta::TextDelta { text } } => {
                self.turn.is_streaming = true;
                self.emit(Event::TextDelta { text });
            }
            ApiEvent::ContentBlockDelta { delta: BlockDelta::ThinkingDelta { thinking } } => {
                self.emit(Event::ReasoningDelta { text: thinking });
            }
            _ => {}
        }
    }

    fn abandon_message(&mut self) {
        if std::mem::take(&mut self.turn.is_streaming) {
            self.emit(Event::restarted("the model's stream was cut"));
        }
    }

    fn assistant(&mut self, assistant: AssistantMessage) {
        // The result repeats the text of an error.
        if let Some(class) = assistant.error {
            self.turn.error_class = class;
            return;
        }
        let parent = assistant.parent_tool_use_id;
        if parent.is_none() {
            self.context_tokens = assistant.message.usage.context_tokens().or(self.context_tokens);
            self.turn.has_reached_model |= !self.is_unprompted();
            self.turn.kept_prompt = None;
        }
        let is_shown = parent.is_none()
            && (assistant.local_command_run.is_none() || self.shows_command_output);
        for block in assistant.message.content.into_blocks() {
            match block {
                MessageBlock::Text { text } if is_shown && self.is_unprompted() => {
                    self.emit(Event::info(format!("claude, after a background command: {text}")));
                }
                MessageBlock::Text { text } if is_shown => {
                    self.turn.is_streaming = false;
                    self.emit(Event::Message { text });
                }
                MessageBlock::ToolUse { id, name, input } => {
                    if !tools::UNSHOWN.contains(&name.as_str()) {
                        let (kind, title) =
                            ToolInput::read(&input).describe(&self.workspace, &name);
                        let parent = parent.clone();
                        self.emit(Event::ToolStarted { id: id.clone(), kind, title, parent });
                    }
                    self.calls.insert(id, (name, input));
                }
                _ => {}
            }
        }
    }

    fn tool_results(&mut self, user: UserMessage) {
        let details = user.tool_use_result;
        let rejection = user.tool_result_meta.into_iter().find(|meta| {
            meta.permission_decision.as_ref().is_some_and(|one| one.decision == "reject")
        });
        for block in user.message.content.into_blocks() {
            let MessageBlock::ToolResult(result) = block else { continue };
            let Some((name, input)) = self.calls.remove(&result.tool_use_id) else { continue };
            if details.status == "async_launched" {
                self.background_calls.insert(result.tool_use_id);
            } else if !tools::UNSHOWN.contains(&name.as_str()) {
                let mut end = tools::finished(&self.workspace, &name, result, &details);
                if end.status == ToolStatus::Failed && self.turn.is_interrupted {
                    end = ToolEnd {
                        id: end.id,
                        status: ToolStatus::Interrupted,
                        ..Default::default()
                    };
                } else if end.status == ToolStatus::Failed
                    && let Some(rejection) = &rejection
                {
                    end.status = ToolStatus::Declined;
                    end.denial = rejection
                        .refused_by
                        .as_ref()
                        .map(|by| self.denial(by, &name, &input, &end.output));
                }
                self.emit(Event::ToolFinished(end));
            } else if !result.is_error
                && user.parent_tool_use_id.is_none()
                && let Some(plan) = self.tasks.apply(&name, &input, &details)
            {
                self.emit(plan);
            }
        }
    }

    /// `told` is what the model was told.
    fn denial(&self, by: &Refuser, tool: &str, input: &Value, told: &str) -> Denial {
        let told = told
            .trim()
            .trim_start_matches("<tool_use_error>")
            .trim_end_matches("</tool_use_error>");
        match by {
            Refuser::Rule => {
                let (_, subject) = ToolInput::read(input).describe(&self.workspace, tool);
                match settings::rule_for(&self.deny_rules, tool, &subject) {
                    Some(rule) if self.our_rules.iter().any(|ours| ours == rule) => {
                        consent::denied_read()
                    }
                    Some(rule) => {
                        Denial::new(Denier::Rule, format!("the deny rule {rule} matches"))
                    }
                    None => Denial::new(Denier::Rule, told),
                }
            }
            Refuser::Hook => Denial::new(
                Denier::Hook,
                told.split_once("hook error: ").map_or(told, |(_, reason)| reason),
            ),
            Refuser::Other => Denial::new(Denier::Agent, told),
        }
    }

    fn result(&mut self, result: &TurnResult) {
        let model = self.model.as_deref().unwrap_or_default();
        self.context_window = result.context_window(model).or(self.context_window);
        self.emit(Event::Usage(Usage {
            context_tokens: self.context_tokens,
            context_window: self.context_window,
            ..result.usage()
        }));
        let mut is_ours = !self.is_unprompted();
        match &result.user_message_uuids {
            Some(answered) => is_ours |= self.turn.prompts.answer(answered),
            None if is_ours && result.origin.is_none() => self.turn.prompts.answer_all(),
            None => {}
        }
        let class = std::mem::take(&mut self.turn.error_class);
        let was_blocked = self.turn.failure.as_ref().is_some_and(|e| e.code == Code::PromptBlocked);
        if !is_ours || was_blocked {
            return;
        }
        if result.is_error {
            self.turn.failure = Some(result.failure(&class));
        } else if result.num_turns != Some(0) {
            self.turn.failure = None;
        }
        if let Some(output) = &result.structured_output {
            self.emit(Event::Message { text: output.to_string() });
        }
    }
}
