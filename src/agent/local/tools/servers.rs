//! The tools of the MCP servers in Codex's config.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::{ToolContext, ToolOutcome, declined};
use crate::agent::consent::{self, Action, Verdict};
use crate::agent::mcp::{self, ApprovalMode, Client, ServerSettings, Tool};
use crate::agent::{McpServer, ServerState, Setup};
use crate::event::{Approval, ApprovalKind, Event, ToolEnd, ToolStatus};
use crate::files::Object;
use crate::paths::short_hash;
use crate::policy::Network;

/// The longest name of a tool that model servers take.
const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 2048;

type Entry = Result<ServerSettings, String>;

#[derive(Default)]
pub struct Servers {
    all: Vec<Server>,
}

struct Server {
    name: String,
    entry: Entry,
    connection: Connection,
    is_failure_reported: bool,
}

enum Connection {
    Off,
    Starting(AbortOnDropHandle<Result<Client, String>>),
    Open(Box<Client>),
    Failed(String),
}

/// A tool as the model sees it.
pub struct Offer<'a> {
    pub name: String,
    server: &'a str,
    tool: &'a Tool,
}

impl Servers {
    /// Starts, in the background, the servers that are new, changed or dead. In `suggest` none runs.
    pub fn follow(&mut self, setup: &Setup) {
        let mut earlier = std::mem::take(&mut self.all);
        for (name, entry) in mcp::in_codex_config(&setup.config) {
            let same = earlier.iter().position(|old| old.name == name && old.entry == entry);
            let mut server = match same {
                Some(at) => earlier.swap_remove(at),
                None => {
                    Server { name, entry, connection: Connection::Off, is_failure_reported: false }
                }
            };
            server.follow(setup);
            self.all.push(server);
        }
    }

    /// Waits for those that are starting. Safe to cancel.
    pub async fn ready(&mut self) {
        for server in &mut self.all {
            if let Connection::Starting(task) = &mut server.connection {
                server.connection = match task.await.unwrap_or_else(|cause| Err(cause.to_string()))
                {
                    Ok(client) => Connection::Open(Box::new(client)),
                    Err(cause) => Connection::Failed(cause),
                };
            }
        }
    }

    pub fn new_failures(&mut self) -> Vec<Event> {
        let mut warnings = Vec::new();
        for server in &mut self.all {
            if let Connection::Failed(cause) = &server.connection
                && !std::mem::replace(&mut server.is_failure_reported, true)
            {
                let name = &server.name;
                warnings
                    .push(Event::warning(format!("MCP server `{name}` failed to start: {cause}")));
            }
        }
        warnings
    }

    pub fn states(&self) -> Vec<McpServer> {
        let describe = |server: &Server| McpServer {
            name: server.name.clone(),
            state: match &server.connection {
                Connection::Off => ServerState::Disabled,
                Connection::Starting(_) => ServerState::Starting,
                Connection::Open(_) => ServerState::Connected,
                Connection::Failed(cause) => ServerState::Failed(cause.clone()),
            },
            tools: server.tools().iter().map(|tool| tool.name.to_string()).collect(),
        };
        self.all.iter().map(describe).collect()
    }

    pub fn offers(&self) -> impl Iterator<Item = Offer<'_>> {
        self.all.iter().flat_map(|server| {
            let server_name = server.name.as_str();
            server.tools().iter().map(move |tool| Offer {
                name: name_for_model(server_name, &tool.name),
                server: server_name,
                tool,
            })
        })
    }

    /// What the user calls the tool that the model calls `name`.
    pub fn title_of(&self, name: &str) -> Option<String> {
        let offer = self.offers().find(|offer| offer.name == name)?;
        Some(format!("{}.{}", offer.server, offer.tool.name))
    }

    pub async fn call(
        &mut self,
        context: &ToolContext<'_>,
        name: &str,
        arguments: &Object,
    ) -> ToolOutcome {
        let (server, client, tool) = self
            .all
            .iter_mut()
            .find_map(|server| {
                let Connection::Open(client) = &mut server.connection else { return None };
                let is_meant = |tool: &&Tool| name_for_model(&server.name, &tool.name) == name;
                let tool = client.tools.iter().find(is_meant)?.clone();
                Some((&server.name, client, tool))
            })
            .ok_or("its server is not connected.")?;
        if let Some(reason) = reason_to_ask(context.setup, &client.settings, &tool) {
            let subject = format!("{server}.{} {}", tool.name, json!(arguments));
            let approval = Approval::new(ApprovalKind::Tool, subject);
            if !context.is_allowed(Approval { reason: Some(reason.to_owned()), ..approval }).await {
                return Ok(declined());
            }
        }
        let result = client.call(&tool.name, arguments.clone()).await?;
        let failed = result.is_error == Some(true);
        let status = if failed { ToolStatus::Failed } else { ToolStatus::Completed };
        Ok(ToolEnd { status, output: text_of(&json!(result)), ..ToolEnd::default() })
    }

    pub async fn close(self) {
        let open = self.all.into_iter().filter_map(|server| match server.connection {
            Connection::Open(client) => Some(client.close()),
            _ => None,
        });
        join_all(open).await;
    }
}

impl Server {
    fn follow(&mut self, setup: &Setup) {
        let may_run = setup.policy.may_write() && !setup.is_probe;
        let has_to_start = match &mut self.connection {
            Connection::Off => true,
            Connection::Open(client) => !client.is_open(),
            Connection::Starting(_) | Connection::Failed(_) => false,
        };
        self.connection = match &self.entry {
            Err(problem) => Connection::Failed(problem.clone()),
            Ok(settings) if !may_run || !settings.is_enabled() => Connection::Off,
            Ok(_) if !has_to_start => return,
            Ok(settings) => {
                let name = self.name.clone();
                let settings = settings.clone();
                let config = Arc::clone(&setup.config);
                let start = async move { Client::connect(&name, settings, &config).await };
                Connection::Starting(AbortOnDropHandle::new(tokio::spawn(start)))
            }
        };
    }

    fn tools(&self) -> &[Tool] {
        match &self.connection {
            Connection::Open(client) => &client.tools,
            _ => &[],
        }
    }
}

impl Offer<'_> {
    pub fn about(&self) -> &str {
        let about = self.tool.description.as_deref().unwrap_or_default();
        &about[..about.floor_char_boundary(MAX_DESCRIPTION)]
    }

    /// Some model servers refuse a schema with no `properties`.
    pub fn parameters(&self) -> Value {
        let mut schema = Object::clone(&self.tool.input_schema);
        schema.entry("properties").or_insert(json!({}));
        schema.into()
    }
}

/// A name that has to change gets a hash, so that two never become one.
fn name_for_model(server: &str, tool: &str) -> String {
    let name = format!("mcp__{server}__{tool}");
    let mut plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if plain != name || plain.len() > MAX_NAME {
        plain.truncate(MAX_NAME - 9);
        plain = format!("{plain}_{}", &short_hash(name.as_bytes())[..8]);
    }
    plain
}

fn reason_to_ask(setup: &Setup, settings: &ServerSettings, tool: &Tool) -> Option<&'static str> {
    let only_reads = tool.annotations.as_ref().is_some_and(|hints| {
        hints.read_only_hint == Some(true) && hints.destructive_hint != Some(true)
    });
    // Even a tool that only reads could get past these.
    let has_limits = !setup.policy.deny_read.is_empty() || setup.config.network() == Network::Off;
    match (consent::judge(setup, &Action::ServerTool), settings.approval_mode(&tool.name)) {
        (Verdict::LimitAsks(reason), _) => Some(reason),
        (_, ApprovalMode::Prompt) if !setup.policy.yolo => {
            Some("its approval mode in the config asks")
        }
        (Verdict::ModeAsks(consent::EVERYTHING_ASKS), ApprovalMode::Auto) => {
            Some(consent::EVERYTHING_ASKS)
        }
        (Verdict::ModeAsks(_), ApprovalMode::Auto) if !only_reads || has_limits => {
            Some(consent::TOOL_RUNS_OUTSIDE)
        }
        _ => None,
    }
}

fn text_of(result: &Value) -> String {
    let part = |block: &Value| {
        let text = [&block["text"], &block["resource"]["text"], &block["uri"]];
        match text.into_iter().find_map(Value::as_str) {
            Some(text) => text.to_owned(),
            None => format!("[{} content, which you cannot be shown]", block["type"]),
        }
    };
    let parts: Vec<String> = crate::agent::items(&result["content"]).map(part).collect();
    match result.get("structuredContent") {
        Some(value) if parts.is_empty() => value.to_string(),
        _ => parts.join("\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_gets_a_name_of_its_own_that_a_server_takes() {
        assert_eq!(name_for_model("notes", "add_one"), "mcp__notes__add_one");
        let long = "x".repeat(80);
        let names =
            ["a.b", "a b", "a_b", &long, &format!("{long}y")].map(|tool| name_for_model("é", tool));
        for (at, name) in names.iter().enumerate() {
            assert!(
                name.len() <= MAX_NAME && name.is_ascii() && !names[..at].contains(name),
                "{name}"
            );
        }
    }
}
