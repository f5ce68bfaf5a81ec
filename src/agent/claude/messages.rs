//! Claude Code's stream-json messages. Unknown types, fields and values are skipped.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::report::{ApiRetry, ApiUsage, RateLimitInfo, TurnResult};
use super::tools::{ToolDetails, ToolResult};
use crate::agent::json::or_default;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StreamMessage {
    System(SystemMessage),
    StreamEvent {
        event: ApiEvent,
        parent_tool_use_id: Option<String>,
        abandoned_blocks: Option<IgnoredAny>,
    },
    Assistant(AssistantMessage),
    User(Box<UserMessage>),
    Result(TurnResult),
    RateLimitEvent {
        rate_limit_info: RateLimitInfo,
    },
    CommandLifecycle {
        #[serde(default)]
        command_uuid: String,
        #[serde(default)]
        state: PromptState,
    },
    ControlCancelRequest {
        request_id: Value,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PromptState {
    Started,
    Completed,
    #[serde(alias = "discarded")]
    Cancelled,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
pub enum SystemMessage {
    Init {
        model: Option<String>,
        #[serde(default)]
        tools: Vec<String>,
        #[serde(default)]
        mcp_servers: Vec<McpServerState>,
    },
    SessionStateChanged {
        state: SessionState,
    },
    TaskStarted {
        task_id: String,
        #[serde(default)]
        task_type: TaskType,
        is_backgrounded: Option<bool>,
    },
    TaskNotification(TaskEnd),
    Status {
        compact_result: Option<String>,
        #[serde(default)]
        compact_error: String,
    },
    CompactBoundary {
        #[serde(default)]
        compact_metadata: CompactMetadata,
    },
    ApiRetry(ApiRetry),
    #[serde(alias = "model_refusal_fallback")]
    ModelFallback {
        original_model: String,
        fallback_model: String,
        content: Option<String>,
    },
    Informational {
        prompt_submit_outcome: Option<HookOutcome>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub struct McpServerState {
    pub name: String,
    pub status: String,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Idle,
    #[serde(other)]
    Busy,
}

#[derive(Default, PartialEq, Deserialize)]
pub enum TaskType {
    #[serde(rename = "local_agent", alias = "local_workflow", alias = "in_process_teammate")]
    Subagent,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TaskEnd {
    pub task_id: String,
    pub tool_use_id: String,
    pub status: TaskStatus,
    pub summary: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Completed,
    Stopped,
    #[default]
    #[serde(other)]
    Failed,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CompactMetadata {
    pub trigger: String,
    pub post_tokens: Option<u64>,
}

/// What a `UserPromptSubmit` hook made of a prompt.
#[derive(Deserialize)]
pub struct HookOutcome {
    pub kind: HookVerdict,
    pub reason: Option<String>,
    /// Whether the prompt is in the history all the same.
    #[serde(default)]
    pub prompt_kept: bool,
}

#[derive(PartialEq, Deserialize)]
pub enum HookVerdict {
    #[serde(rename = "blocked_by_hook", alias = "stopped_by_hook")]
    Blocked,
    #[serde(other)]
    Other,
}

/// An event of the model's own stream.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ApiEvent {
    MessageStart,
    ContentBlockDelta {
        delta: BlockDelta,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BlockDelta {
    TextDelta {
        text: String,
    },
    ThinkingDelta {
        thinking: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct AssistantMessage {
    pub message: ApiMessage,
    pub parent_tool_use_id: Option<String>,
    /// The class of an API error. The message is then Claude Code's own text about it.
    pub error: Option<String>,
    pub local_command_run: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct UserMessage {
    pub message: ApiMessage,
    pub parent_tool_use_id: Option<String>,
    /// Each tool has its own shape, and a failure is a string.
    #[serde(default, deserialize_with = "or_default")]
    pub tool_use_result: ToolDetails,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_result_meta: Vec<ToolResultMeta>,
}

#[derive(Deserialize)]
pub struct ToolResultMeta {
    pub permission_decision: Option<PermissionDecision>,
    /// Left out for a call that we refused.
    pub refused_by: Option<Refuser>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refuser {
    Rule,
    Hook,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct PermissionDecision {
    pub decision: String,
}

#[derive(Deserialize)]
pub struct ApiMessage {
    pub content: MessageContent,
    #[serde(default, deserialize_with = "or_default")]
    pub usage: ApiUsage,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum MessageContent {
    Text(String),
    Blocks(Vec<MessageBlock>),
}

impl MessageContent {
    pub fn into_blocks(self) -> Vec<MessageBlock> {
        match self {
            Self::Text(text) => vec![MessageBlock::Text { text }],
            Self::Blocks(blocks) => blocks,
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MessageBlock {
    Text {
        text: String,
    },
    ToolUse {
        #[serde(default)]
        id: String,
        name: String,
        #[serde(default)]
        input: Value,
    },
    ToolResult(ToolResult),
    #[serde(other)]
    Other,
}
