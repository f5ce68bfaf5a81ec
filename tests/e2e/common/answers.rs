//! Scripts that make the model answer with data, such as a review's verdict.

use serde_json::{Value, json};

use crate::support::World;
use crate::support::command::Cmd;
use crate::support::model::say_exactly;

/// Only the prompt of a second try has these words.
pub const SECOND_TRY: &str = "was not accepted";
/// Only the prompt of a review has these.
pub const REVIEWING: &str = "You are reviewing";

pub fn says(value: &Value) -> String {
    say_exactly(&value.to_string())
}

pub fn local(world: &World, args: &[&str]) -> Cmd {
    world.codexa(args).args(&["--provider", "local"])
}

pub fn verdict(approved: bool, findings: Value) -> String {
    says(&json!({"approved": approved, "summary": "Looked at it.", "findings": findings}))
}

pub fn blocker() -> Value {
    json!([{"file": "sum.sh", "line": 3, "severity": "blocker", "message": "It subtracts."}])
}

pub const AGENTS: [&str; 3] = ["codex", "claude", "vibe"];

/// Claude gives an answer that has a schema through a tool.
pub fn answers(value: &Value) -> String {
    format!("on messages tool StructuredOutput {value} ;; {}", says(value))
}
