//! How an agent departs from the protocol in what it sends. It holds however the agent was started.

use serde_json::Value;

use super::journal::Journal;
use super::known::{copilot, gemini, kimi, opencode, qwen};
use crate::event::{Event, Usage};
use crate::paths::Paths;

pub struct Dialect {
    /// What an update means, where that is not what the protocol says.
    pub read_update: fn(&Value) -> Option<Aside>,
    pub usage: UsageReport,
    /// Its own files that tell what it leaves out of the protocol.
    pub journals: &'static [Journal],
    /// Whether a journal has the end of every turn that reached the model.
    pub journals_each_end: bool,
    /// What it has stored elsewhere about a prompt. It takes the session, and the prompt's time in Unix milliseconds.
    pub read_store: fn(&Paths, &str, i64) -> Vec<Aside>,
    /// Its command that shortens the history, and is done when it replies.
    pub compact_command: Option<&'static str>,
    /// Whether a refused call ends its turn, where other agents go on.
    pub stops_at_denial: bool,
    /// Whether a call's arguments come as JSON text in its content.
    pub has_arguments_in_content: bool,
    /// Whether a session that has just opened is in the mode that it reports.
    pub reports_true_mode: bool,
    /// Whether `session/new` can come too early, and work the next time.
    pub is_slow_to_be_ready: bool,
    /// Whether its only sign of being signed out is a session with no model.
    pub opens_signed_out: bool,
    /// False where `authenticate` needs a person, or replaces the user's sign-in.
    pub may_authenticate: bool,
}

/// Something that an agent reports in a form of its own.
#[derive(Debug, PartialEq)]
pub enum Aside {
    Notice(Event),
    /// It is about to retry after this HTTP status, or its like.
    Retry(u16, String),
    /// What one model request used.
    Tokens(Usage),
    Mode(String),
    /// A piece of the answer that is the agent's own error, if the turn ends with it.
    PossibleFailure(String),
    /// The turn has failed, with this HTTP status if it is known.
    Failed(Option<u16>, String),
    Succeeded,
    /// A whole message of the model's, as the agent has recorded it.
    Answered(String),
    /// The text that is streaming will come again from its start.
    Restarting,
    Nothing,
}

/// What the `usage` of a prompt's reply covers.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum UsageReport {
    /// The protocol says both, and agents do both.
    #[default]
    Unknown,
    Session,
    Turn,
}

pub const STANDARD: Dialect = Dialect {
    read_update: |_| None,
    usage: UsageReport::Unknown,
    journals: &[],
    journals_each_end: false,
    read_store: |_, _, _| Vec::new(),
    compact_command: Some("compact"),
    stops_at_denial: false,
    has_arguments_in_content: false,
    reports_true_mode: true,
    is_slow_to_be_ready: false,
    opens_signed_out: false,
    may_authenticate: true,
};

/// By the `agentInfo` of its first reply.
pub fn of_agent(info: &Value) -> Option<&'static Dialect> {
    let is_version_1 = info["version"].as_str().is_some_and(|version| version.starts_with("1."));
    Some(match info["name"].as_str()? {
        "OpenCode" if is_version_1 => &opencode::DIALECT_1,
        "OpenCode" => &opencode::DIALECT_2,
        "gemini-cli" => &gemini::DIALECT,
        "qwen-code" => &qwen::DIALECT,
        "Copilot" => &copilot::DIALECT,
        "Kimi Code CLI" => &kimi::DIALECT,
        _ => return None,
    })
}

/// The text of `update`, if it is a chunk of that kind.
pub fn chunk<'a>(update: &'a Value, kind: &str) -> Option<&'a str> {
    if update["sessionUpdate"] == kind { update["content"]["text"].as_str() } else { None }
}
