//! The app-server's notifications. Unknown methods, fields and values are skipped.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::calls::ModelItem;
use super::failure::TurnError;
use super::items::ThreadItem;
use crate::agent::json::{self, or_default};

/// Reads `params` as the variant of `T` that `method` names.
pub fn parse<T: DeserializeOwned>(method: &str, params: Value) -> serde_json::Result<T> {
    let mut fields = match params {
        Value::Object(fields) => fields,
        _ => Map::new(),
    };
    fields.insert("method".to_owned(), method.into());
    json::parse(fields.into())
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all_fields = "camelCase")]
pub enum Notification {
    #[serde(rename = "warning")]
    Warning { message: String },
    #[serde(rename = "configWarning")]
    ConfigWarning { summary: String, details: Option<String> },
    #[serde(rename = "mcpServer/startupStatus/updated")]
    McpServerStatus { name: String, status: McpStatus, error: Option<String> },
    #[serde(rename = "account/rateLimits/updated")]
    RateLimits { rate_limits: RateLimits },
    #[serde(rename = "thread/goal/updated")]
    GoalUpdated { goal: Goal },
    #[serde(rename = "thread/goal/cleared")]
    GoalCleared {},
    #[serde(rename = "thread/tokenUsage/updated")]
    TokenUsage { token_usage: TokenUsage, turn_id: Option<String> },
    #[serde(rename = "turn/started")]
    TurnStarted { turn: TurnInfo },
    #[serde(rename = "turn/completed")]
    TurnCompleted { turn: TurnInfo },
    #[serde(rename = "turn/plan/updated")]
    Plan { plan: Vec<PlanEntry> },
    #[serde(rename = "item/started")]
    ItemStarted { item: ThreadItem },
    #[serde(rename = "item/completed")]
    ItemCompleted { item: ThreadItem },
    #[serde(rename = "rawResponseItem/completed")]
    ModelItem { item: ModelItem },
    #[serde(rename = "item/agentMessage/delta")]
    MessageDelta { item_id: String, delta: String },
    #[serde(rename = "item/reasoning/summaryTextDelta", alias = "item/reasoning/textDelta")]
    ReasoningDelta { item_id: String, delta: String, summary_index: Option<u64> },
    #[serde(rename = "item/commandExecution/outputDelta")]
    OutputDelta { item_id: String, delta: String },
    #[serde(rename = "hook/completed")]
    HookCompleted { run: HookRun },
    #[serde(rename = "model/rerouted")]
    Rerouted { from_model: String, to_model: String, reason: Option<String> },
    #[serde(rename = "error")]
    Error { error: TurnError, will_retry: Option<bool> },
    #[serde(rename = "serverRequest/resolved")]
    RequestResolved { request_id: Value },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub struct TurnInfo {
    pub id: String,
    #[serde(default)]
    pub status: TurnStatus,
    #[serde(default)]
    pub error: TurnError,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    Failed,
    Interrupted,
    #[default]
    #[serde(other)]
    Completed,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum McpStatus {
    Failed,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Goal {
    #[serde(default)]
    pub objective: String,
    pub status: GoalStatus,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum GoalStatus {
    Active,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct PlanEntry {
    pub step: String,
    #[serde(default)]
    pub status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    pub event_name: HookEvent,
    pub status: HookStatus,
    #[serde(default, deserialize_with = "or_default")]
    pub entries: Vec<HookEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookStatus {
    Blocked,
    Stopped,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct HookEntry {
    pub kind: HookEntryKind,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookEntryKind {
    Feedback,
    Stop,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenUsage {
    pub total: TokenCounts,
    pub last: TokenCounts,
    pub model_context_window: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenCounts {
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
    pub total_tokens: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimits {
    pub limit_id: Option<String>,
    pub primary: Option<LimitWindow>,
    pub secondary: Option<LimitWindow>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LimitWindow {
    pub used_percent: f64,
    pub window_duration_mins: Option<u64>,
    pub resets_at: Option<i64>,
}
