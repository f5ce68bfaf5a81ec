//! The hooks that have Claude Code come to us. The user's `disableAllHooks` does not switch these off.

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::{Value, json};

use super::permission;
use super::tools::{COMMANDS, EDITS, WEB};
use crate::agent::Setup;
use crate::agent::consent::{self, Verdict};
use crate::agent::inbox::PendingRequest;

/// About the longest that a JavaScript timer can wait.
const TIMEOUT_SECONDS: u32 = 2_000_000;
/// Marks a question as caused by our own hook.
pub const OUR_REASON: &str = "Codexa's limits";

#[derive(Deserialize)]
#[serde(tag = "callback_id", content = "input", rename_all = "snake_case")]
pub enum Callback {
    /// It is about to start a turn. We answer only during one of ours, so a turn that it starts by itself, as when a
    /// background command ends, waits until the user can see it.
    Gate {},
    Tool {
        tool_name: String,
        #[serde(default)]
        tool_input: Value,
    },
    /// A project's settings file has changed, perhaps by a command.
    Settings {},
}

pub enum Answer {
    Now(Value),
    InTurn(PendingRequest<Value>),
}

/// For `initialize`.
pub fn registered() -> Value {
    let hook = |id: &str, matcher: Option<String>| {
        let mut hook = json!({"hookCallbackIds": [id], "timeout": TIMEOUT_SECONDS});
        if let Some(matcher) = matcher {
            hook["matcher"] = matcher.into();
        }
        [hook]
    };
    let tools: Vec<&str> = COMMANDS.into_iter().chain(EDITS).chain(WEB).collect();
    json!({
        "UserPromptSubmit": hook("gate", None),
        "PreToolUse": hook("tool", Some(tools.join("|"))),
        "ConfigChange": hook("settings", Some("project_settings|local_settings".to_owned())),
    })
}

pub fn answer(setup: &Setup, callback: Callback) -> Answer {
    match callback {
        Callback::Gate {} => Answer::InTurn(PendingRequest {
            answer: std::future::ready(json!({})).boxed(),
            otherwise: json!({"decision": "block", "reason": "interrupted"}),
        }),
        Callback::Tool { tool_name, tool_input } => {
            Answer::Now(before_tool(setup, &tool_name, &tool_input))
        }
        Callback::Settings {} => {
            Answer::Now(json!({"decision": "block", "reason": "it applies from the next turn"}))
        }
    }
}

/// Makes a call ask where one of our limits demands it, although the user's rules allow it.
///
/// It allows a command that our mode leaves free. Claude Code still applies the user's rules and its safety check, so
/// any question about that command is theirs. It would not say so itself, for a line of several commands.
fn before_tool(setup: &Setup, name: &str, input: &Value) -> Value {
    let action = permission::action(setup, name, input);
    let decision = match consent::judge(setup, &action) {
        Verdict::LimitAsks(_) if permission::is_scratch(setup, &action) => return json!({}),
        Verdict::LimitAsks(_) | Verdict::Refused(_) => "ask",
        Verdict::Free if permission::is_plain_command(name, input) => "allow",
        Verdict::Free | Verdict::ModeAsks(_) => return json!({}),
    };
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": OUR_REASON,
    }})
}
