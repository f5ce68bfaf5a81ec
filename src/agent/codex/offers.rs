//! Asks Codex for its skills and its MCP servers.

use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol;
use crate::agent::connection::Connection;
use crate::agent::json::{items, string};
use crate::agent::{AgentCommand, McpServer, ServerState};
use crate::error::Result;
use crate::files::Object;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ServerStatus {
    name: String,
    runtime_status: Option<String>,
    auth_status: Option<String>,
    server_info: Value,
    tools: Object,
    tools_error: Option<String>,
}

/// These include its built-in skills and those of plugins.
pub async fn skills(connection: &mut Connection) -> Result<Vec<AgentCommand>> {
    let reply: Value = protocol::call(connection, "skills/list", json!({})).await?;
    let listed = items(&reply["data"]).flat_map(|folder| items(&folder["skills"]));
    let command = |skill: &Value| {
        let about = skill["interface"].get("shortDescription").unwrap_or(&skill["description"]);
        AgentCommand::new(string(&skill["name"]), string(about))
    };
    Ok(listed.filter(|skill| skill["enabled"] != false).map(command).collect())
}

pub async fn servers(connection: &mut Connection, thread: &str) -> Result<Vec<McpServer>> {
    let params = json!({"threadId": thread, "detail": "toolsAndAuthOnly"});
    let listed: Vec<ServerStatus> =
        protocol::list(connection, "mcpServerStatus/list", params).await?;
    Ok(listed.into_iter().map(McpServer::from).collect())
}

impl From<ServerStatus> for McpServer {
    fn from(server: ServerStatus) -> Self {
        // The status can lag behind a server that has already answered.
        let has_answered = !server.server_info.is_null() || !server.tools.is_empty();
        let state = match (server.runtime_status.as_deref(), server.tools_error) {
            (Some("disabled"), _) => ServerState::Disabled,
            (Some("authenticationRequired"), _) => ServerState::NeedsSignIn,
            _ if !has_answered && server.auth_status.as_deref() == Some("notLoggedIn") => {
                ServerState::NeedsSignIn
            }
            (_, Some(why)) => ServerState::Failed(why),
            (Some("failed" | "cancelled"), None) => ServerState::Failed(String::new()),
            (status, None) if has_answered || status == Some("connected") => ServerState::Connected,
            _ => ServerState::Starting,
        };
        Self { name: server.name, state, tools: server.tools.keys().cloned().collect() }
    }
}
