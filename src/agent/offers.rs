//! What a running agent says that it offers: slash commands and MCP servers.

use std::fmt;
use std::time::Duration;

/// How long a first prompt waits for MCP servers. Alone, Codex and Claude Code go on without them after a second or two.
/// Their own interfaces start while the user types; here a handoff or a story starts them just before the prompt.
pub const SERVER_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct AgentCommand {
    pub name: String,
    pub aliases: Vec<String>,
    /// What it takes after its name.
    pub hint: String,
    pub about: String,
    /// Why it cannot run under Codexa.
    pub refusal: Option<&'static str>,
}

impl AgentCommand {
    pub fn new(name: String, about: String) -> Self {
        Self { name, aliases: Vec::new(), hint: String::new(), about, refusal: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct McpServer {
    pub name: String,
    pub state: ServerState,
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServerState {
    Connected,
    Starting,
    NeedsSignIn,
    Disabled,
    /// With the reason, which may be empty.
    Failed(String),
}

impl fmt::Display for ServerState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connected => f.write_str("connected"),
            Self::Starting => f.write_str("starting"),
            Self::NeedsSignIn => f.write_str("needs sign-in"),
            Self::Disabled => f.write_str("disabled"),
            Self::Failed(why) if why.is_empty() => f.write_str("failed"),
            Self::Failed(why) => write!(f, "failed: {why}"),
        }
    }
}
