//! Asks Claude Code which instruction files it has read, and about its commands and MCP servers.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol;
use crate::agent::briefing::OwnReading;
use crate::agent::connection::Connection;
use crate::agent::json::{items, string};
use crate::agent::offers::SERVER_WAIT;
use crate::agent::{AgentCommand, Briefing, McpServer, ServerState, Setup};
use crate::error::Result;

const POLL_GAP: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextReply {
    memory_files: Vec<MemoryFile>,
}

#[derive(Deserialize)]
struct MemoryFile {
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StatusReply {
    mcp_servers: Vec<ServerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerStatus {
    name: String,
    status: String,
    error: Option<String>,
    tools: Vec<ServerTool>,
}

#[derive(Deserialize)]
struct ServerTool {
    name: String,
}

/// What it reads of a project depends on its version, its settings and the folders above, so it is asked.
pub async fn briefing(connection: &mut Connection, setup: &Setup, loads_project: bool) -> Briefing {
    let mut own = OwnReading { project_rules: loads_project, ..OwnReading::default() };
    let unasked = Briefing::new(setup, &own);
    if unasked.files.is_empty() {
        return unasked;
    }
    // Any more detail would cost requests to the model's server.
    let asked = protocol::call(connection, "get_context_usage", json!({"detail": "summary"})).await;
    own.files = match asked {
        Ok(ContextReply { memory_files }) => {
            memory_files.into_iter().map(|file| file.path).collect()
        }
        // A version that cannot say reads only files of its own kind.
        Err(_) => {
            let home = setup.config.paths.claude_home();
            let is_read = |path: &PathBuf| {
                !path.ends_with("AGENTS.md") && (loads_project || path.starts_with(&home))
            };
            unasked.files.into_iter().map(|file| file.path).filter(is_read).collect()
        }
    };
    Briefing::new(setup, &own)
}

/// The list in a message that replaces its commands, as when an MCP server brings prompts.
pub fn changed_commands(message: &Value) -> Option<&Value> {
    (message.get("subtype")? == "commands_changed").then(|| &message["commands"])
}

pub fn commands(listed: &Value) -> Vec<AgentCommand> {
    let read = |listed: &Value| {
        let mut command = AgentCommand {
            aliases: items(&listed["aliases"]).map(string).collect(),
            hint: string(&listed["argumentHint"]),
            ..AgentCommand::new(string(&listed["name"]), string(&listed["description"]))
        };
        // It shows an MCP prompt under one name, and runs it under another.
        if let Some(shown) = command.name.strip_suffix(" (MCP)").map(str::to_owned)
            && let Some((server, prompt)) = shown.rsplit_once(':')
        {
            let server = server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
            command.name = format!("mcp__{server}__{prompt}");
            command.aliases.push(shown);
        }
        command.refusal = match command.name.as_str() {
            _ if listed["builtin"] != true => None,
            "clear" => Some("Codexa would lose track of the conversation; use /clear"),
            "loop" => Some("it would start turns that nobody watches"),
            _ => None,
        };
        command
    };
    items(listed).map(read).filter(|command| !command.name.starts_with("__")).collect()
}

/// Waits for those that are still starting.
pub async fn servers(connection: &mut Connection) -> Result<Vec<McpServer>> {
    let began = Instant::now();
    loop {
        let reply: StatusReply = protocol::call(connection, "mcp_status", json!({})).await?;
        let servers: Vec<McpServer> = reply.mcp_servers.into_iter().map(McpServer::from).collect();
        let is_any_starting = servers.iter().any(|server| server.state == ServerState::Starting);
        if !is_any_starting || began.elapsed() >= SERVER_WAIT {
            return Ok(servers);
        }
        tokio::time::sleep(POLL_GAP).await;
    }
}

impl From<ServerStatus> for McpServer {
    fn from(server: ServerStatus) -> Self {
        let state = match server.status.as_str() {
            "connected" => ServerState::Connected,
            "pending" => ServerState::Starting,
            "needs-auth" => ServerState::NeedsSignIn,
            "disabled" => ServerState::Disabled,
            _ => ServerState::Failed(server.error.unwrap_or_default()),
        };
        let tools = server.tools.into_iter().map(|tool| tool.name).collect();
        Self { name: server.name, state, tools }
    }
}
