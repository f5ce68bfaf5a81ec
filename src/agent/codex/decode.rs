//! Turns the app-server's notifications into events. It does no I/O.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::calls::UnreportedCalls;
use super::items::{ItemKind, ThreadItem};
use super::messages::{
    self, Goal, GoalStatus, HookEntryKind, HookEvent, HookRun, HookStatus, McpStatus, Notification,
    TokenCounts, TokenUsage, TurnInfo, TurnStatus,
};
use super::notices::{self, Warnings};
use super::subagents::Subagents;
use crate::agent::inbox::{DecoderOutput, unreadable};
use crate::error::{Code, Error};
use crate::event::{Event, FileChange, Level, PlanStep, StepStatus, ToolKind, Usage};

#[derive(Default)]
pub struct Decoder {
    pub thread: String,
    pub workspace: PathBuf,
    pub context_window: Option<u64>,
    /// Codex starts one turn after another while it has an active goal.
    pub has_goal: bool,
    /// The id of the main thread's latest turn.
    pub last_turn: Option<String>,
    pub subagents: Subagents,
    pub progress: TurnProgress,
    total_tokens: TokenCounts,
    warnings: Warnings,
    decoded: Vec<DecoderOutput>,
}

/// The state of one of our turns, which can span several of Codex's.
#[derive(Default)]
pub struct TurnProgress {
    /// The id of the main thread's running turn.
    pub running: Option<String>,
    /// Whether a turn has been requested and has not started.
    pub is_starting: bool,
    pub failure: Option<Error>,
    /// The model that answered, if it is not the one requested.
    pub rerouted_to: Option<String>,
    /// Codex cuts the answer for steering, and does not go on with it if a hook then blocks the steering.
    pub was_cut_short: bool,
    pub calls: UnreportedCalls,
    /// The item ids of the commands that it has started, until they end.
    pub running_commands: HashSet<String>,
    /// The requests that the server no longer needs answered.
    pub resolved: Vec<Value>,
    prompt_accepted: bool,
    /// The id of the streaming message. Steering or a dropped stream leaves it with no `item/completed`.
    streaming: Option<String>,
    reasoning_part: Option<(String, Option<u64>)>,
    /// By item id, since an edit's approval names only its item.
    proposed: HashMap<String, Vec<FileChange>>,
}

impl Decoder {
    pub fn new(thread: String, workspace: PathBuf) -> Self {
        Self { thread, workspace, ..Self::default() }
    }

    pub fn begin_turn(&mut self) {
        // If Codex has started a turn by itself, our prompt joins that one.
        let running = self.progress.running.take();
        self.progress =
            TurnProgress { is_starting: running.is_none(), running, ..TurnProgress::default() };
        self.subagents.were_used = false;
    }

    pub fn proposed_changes(&self, item: &str) -> Vec<FileChange> {
        self.progress.proposed.get(item).cloned().unwrap_or_default()
    }

    pub fn decode(&mut self, method: &str, params: Value) -> Vec<DecoderOutput> {
        // Any other thread is a subagent's: its tool calls are shown under it, and its text is not.
        let thread = params.get("threadId").and_then(Value::as_str);
        let subagent = thread.filter(|thread| *thread != self.thread).map(str::to_owned);
        let subagent = subagent.as_deref();
        match messages::parse(method, params) {
            Ok(notification) => self.notification(notification, subagent),
            Err(cause) => {
                self.emit(unreadable("codex", method, &cause));
                self.recover(method, subagent);
            }
        }
        std::mem::take(&mut self.decoded)
    }

    /// A turn that we cannot follow fails, where it would otherwise hang.
    fn recover(&mut self, method: &str, subagent: Option<&str>) {
        match (method, subagent) {
            ("turn/completed", Some(thread)) => {
                let ended = self.subagents.turn_ended(thread, TurnStatus::Failed);
                self.emit(ended);
            }
            ("turn/started" | "turn/completed", _) => {
                let error = Error::failed(Code::BadReply, "cannot read the result of codex's turn");
                self.progress.failure = Some(error.hint("run `codexa update`, or `codexa doctor`"));
                self.progress.running = None;
                self.progress.is_starting = false;
            }
            _ => {}
        }
    }

    fn emit(&mut self, event: impl Into<Option<Event>>) {
        self.decoded.extend(event.into().map(DecoderOutput::Event));
    }

    fn warn(&mut self, message: &str) {
        let warning = self.warnings.add(message);
        self.emit(warning);
    }

    fn notification(&mut self, notification: Notification, subagent: Option<&str>) {
        use Notification::*;
        match notification {
            Warning { message } => self.warn(&message),
            ConfigWarning { summary, details } => {
                self.warn(&format!("{summary}\n{}", details.unwrap_or_default()));
            }
            McpServerStatus { name, status: McpStatus::Failed, error } => {
                self.warn(&match error {
                    Some(error) if error.contains(&format!("`{name}`")) => error,
                    Some(error) => format!("MCP server `{name}` failed to start: {error}"),
                    None => format!("MCP server `{name}` failed to start"),
                });
            }
            RateLimits { rate_limits } => self.emit(notices::quota(rate_limits)),
            RequestResolved { request_id } => self.progress.resolved.push(request_id),
            TurnStarted { turn } => self.turn_started(turn, subagent),
            TurnCompleted { turn } => self.turn_completed(turn, subagent),
            ItemStarted { item } => self.item_started(&item, subagent),
            ItemCompleted { item } => self.item_completed(item, subagent),
            ModelItem { item } => {
                let events = self.progress.calls.decode(item, subagent);
                self.decoded.extend(events.into_iter().map(DecoderOutput::Event));
            }
            OutputDelta { item_id, delta } => {
                self.emit(Event::ToolOutput { id: item_id, text: delta });
            }
            Error { error, will_retry: Some(true) } => {
                if subagent.is_none() && self.progress.streaming.take().is_some() {
                    self.emit(Event::restarted("retry"));
                }
                self.decoded.push(DecoderOutput::Retrying(error.classify_retry()));
            }
            _ if subagent.is_some() => {}
            GoalUpdated { goal } => self.goal_updated(&goal),
            GoalCleared {} => self.has_goal = false,
            HookCompleted { run } => self.hook_completed(run),
            Rerouted { from_model, to_model, reason } => {
                let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
                let text = format!("codex switched from {from_model} to {to_model}{reason}");
                self.emit(Event::warning(text));
                self.progress.rerouted_to = Some(to_model);
            }
            MessageDelta { item_id, delta } => {
                self.abandon_other_message(&item_id);
                self.progress.streaming = Some(item_id);
                self.emit(Event::TextDelta { text: delta });
            }
            ReasoningDelta { item_id, mut delta, summary_index } => {
                if let Some((item, part)) = &self.progress.reasoning_part
                    && *item == item_id
                    && *part != summary_index
                {
                    delta.insert(0, '\n');
                }
                self.progress.reasoning_part = Some((item_id, summary_index));
                self.emit(Event::ReasoningDelta { text: delta });
            }
            Plan { plan } => {
                let steps = plan.into_iter().map(|entry| PlanStep {
                    text: entry.step,
                    status: StepStatus::from_wire(&entry.status),
                });
                self.emit(Event::Plan { steps: steps.collect() });
            }
            TokenUsage { token_usage, turn_id } => self.usage(&token_usage, turn_id),
            McpServerStatus { .. } | Error { .. } | Unknown => {}
        }
    }

    fn turn_started(&mut self, turn: TurnInfo, subagent: Option<&str>) {
        if let Some(thread) = subagent {
            let started = self.subagents.turn_started(thread);
            return self.emit(started);
        }
        self.last_turn = Some(turn.id.clone());
        self.progress.running = Some(turn.id);
        self.progress.is_starting = false;
    }

    fn turn_completed(&mut self, turn: TurnInfo, subagent: Option<&str>) {
        if let Some(thread) = subagent {
            if matches!(turn.status, TurnStatus::Failed) {
                self.subagents.said(thread, turn.error.classify().message);
            }
            let ended = self.subagents.turn_ended(thread, turn.status);
            return self.emit(ended);
        }
        if self.progress.running.take_if(|running| *running == turn.id).is_none() {
            return;
        }
        match turn.status {
            TurnStatus::Failed => self.progress.failure = Some(turn.error.classify()),
            TurnStatus::Interrupted => self.progress.failure = Some(Error::cancelled()),
            TurnStatus::Completed => {}
        }
    }

    fn goal_updated(&mut self, goal: &Goal) {
        let is_active = goal.status == GoalStatus::Active;
        if is_active && !self.has_goal {
            let text = format!("codex keeps working until it meets this goal: {}", goal.objective);
            self.emit(Event::info(text));
        }
        self.has_goal = is_active;
    }

    fn hook_completed(&mut self, run: HookRun) {
        if matches!(run.event_name, HookEvent::Other) || matches!(run.status, HookStatus::Other) {
            return;
        }
        let reason = run.entries.into_iter().find(|one| !matches!(one.kind, HookEntryKind::Other));
        let reason = reason.map_or_else(|| "no reason given".to_owned(), |entry| entry.text);
        if !self.progress.prompt_accepted {
            self.progress.failure.get_or_insert(Error::prompt_blocked(&reason));
        } else if matches!(run.event_name, HookEvent::UserPromptSubmit) {
            self.progress.was_cut_short = true;
            self.decoded.push(DecoderOutput::SteeringBlocked(reason));
        } else {
            self.emit(Event::warning(format!("a hook stopped the turn: {reason}")));
        }
    }

    fn item_started(&mut self, item: &ThreadItem, subagent: Option<&str>) {
        self.subagents.item_started(item);
        self.progress.calls.mark_reported(&item.id);
        if subagent.is_none() {
            self.progress.was_cut_short = false;
        }
        match item.kind {
            ItemKind::UserMessage {} => self.progress.prompt_accepted = true,
            // Its query comes only with its end.
            ItemKind::WebSearch { .. } => {}
            _ => self.tool_started(item, subagent),
        }
    }

    fn tool_started(&mut self, item: &ThreadItem, subagent: Option<&str>) {
        let Some((kind, title)) = item.describe(&self.workspace) else { return };
        if kind == ToolKind::Edit {
            self.progress.proposed.insert(item.id.clone(), item.changes(&self.workspace));
        }
        if kind == ToolKind::Command {
            self.progress.running_commands.insert(item.id.clone());
        }
        let parent = subagent.map(str::to_owned);
        self.emit(Event::ToolStarted { id: item.id.clone(), kind, title, parent });
    }

    fn item_completed(&mut self, item: ThreadItem, subagent: Option<&str>) {
        self.subagents.item_completed(&item);
        if matches!(item.kind, ItemKind::WebSearch { .. }) {
            self.tool_started(&item, subagent);
        }
        if item.describe(&self.workspace).is_some() {
            self.progress.proposed.remove(&item.id);
            self.progress.running_commands.remove(&item.id);
            return self.emit(Event::ToolFinished(item.into_end(&self.workspace)));
        }
        match (item.kind, subagent) {
            (ItemKind::AgentMessage { text }, Some(thread)) => self.subagents.said(thread, text),
            (ItemKind::AgentMessage { text }, None) => {
                self.abandon_other_message(&item.id);
                self.emit(Event::Message { text });
            }
            (ItemKind::ContextCompaction {}, _) => {
                let text = "codex compacted its context".to_owned();
                self.emit(Event::Notice { level: Level::Debug, text });
            }
            _ => {}
        }
    }

    fn abandon_other_message(&mut self, id: &str) {
        if self.progress.streaming.take().is_some_and(|streaming| streaming != id) {
            self.emit(Event::restarted("restarted"));
        }
    }

    fn usage(&mut self, usage: &TokenUsage, turn: Option<String>) {
        self.context_window = usage.model_context_window;
        // The same totals are sent again with rate limits, and on a resume.
        let is_repeat = std::mem::replace(&mut self.total_tokens, usage.total) == usage.total;
        if is_repeat || turn.is_none() || turn != self.progress.running {
            return;
        }
        self.emit(Event::Usage(Usage {
            input_tokens: usage.last.input_tokens,
            cached_input_tokens: usage.last.cached_input_tokens,
            output_tokens: usage.last.output_tokens,
            cost_usd: None,
            context_tokens: Some(usage.last.total_tokens),
            context_window: self.context_window,
        }));
    }
}
