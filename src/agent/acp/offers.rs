//! What an ACP agent offers and keeps: its commands, Vibe's MCP servers, and the turns of its session.

use std::time::Duration;

use agent_client_protocol::v1::schema::LoadSessionRequest;
use futures_util::future::join_all;

use super::decode::AgentAction;
use super::turn::Prompt;
use super::{Acp, protocol};
use crate::agent::mcp::{self, Client};
use crate::agent::{AgentCommand, Link, McpServer, ServerState, Signal};
use crate::error::Result;
use crate::event::{Event, PastTurn};

/// How long after the session opens its commands may come. An agent need not announce any.
pub const ANNOUNCEMENT_WAIT: Duration = Duration::from_secs(3);

impl Acp {
    pub(super) async fn announced_commands(&mut self) -> Result<Vec<AgentCommand>> {
        self.keep_backlog();
        while self.decoder.commands.is_none() {
            let arrival = self.connection.wait_for_message();
            let Ok(arrived) = tokio::time::timeout_at(self.announces_by, arrival).await else {
                break;
            };
            arrived?;
            self.keep_backlog();
        }
        Ok(self.decoder.commands.clone().unwrap_or_default())
    }

    /// Vibe gives only each server's state, and as text. We list the tools over a connection of our own.
    pub(super) async fn vibe_servers(&mut self) -> Result<Option<Vec<McpServer>>> {
        let commands = self.announced_commands().await?;
        if !self.is_vibe() || commands.iter().all(|command| command.name != "mcp") {
            return Ok(None);
        }
        let status = self.output_of("/mcp status").await?;
        let files = self.vibe.as_ref().map(|(rules, _)| rules.loaded()).unwrap_or_default();
        let config = &self.setup.config;
        let has_tried_them = self.has_had_a_turn;
        let describe = async |(name, status): (&str, &str)| {
            let mut tools = Vec::new();
            let mut state = match status {
                "enabled" | "connected" => ServerState::Connected,
                "disabled" => ServerState::Disabled,
                "needs_auth" | "needs_setup" | "needs_connect" => ServerState::NeedsSignIn,
                // Vibe calls a server unavailable until the first prompt starts it.
                _ if has_tried_them => ServerState::Failed(String::new()),
                _ => ServerState::Starting,
            };
            if matches!(state, ServerState::Connected | ServerState::Starting)
                && let Some(settings) = mcp::in_vibe_config(files, name)
            {
                match Client::connect(name, settings, config).await {
                    Ok(client) => {
                        state = ServerState::Connected;
                        tools.extend(client.tools.iter().map(|tool| tool.name.to_string()));
                        client.close().await;
                    }
                    Err(why) if state == ServerState::Starting => state = ServerState::Failed(why),
                    Err(_) => {}
                }
            }
            McpServer { name: name.to_owned(), state, tools }
        };
        let listed: Vec<(&str, &str)> = status
            .lines()
            .filter_map(|line| line.strip_prefix("- `")?.strip_suffix('`')?.split_once("`: `"))
            .collect();
        Ok(Some(join_all(listed.into_iter().map(describe)).await))
    }

    /// What a command that needs no model prints.
    async fn output_of(&mut self, command: &str) -> Result<String> {
        let (link, mut signals, _steering) = Link::new();
        let mark = self.decoder.last_prompt.clone();
        let mut events = Vec::new();
        let collecting = async {
            while let Some(signal) = signals.recv().await {
                if let Signal::Event(event) = signal {
                    events.push(event);
                }
            }
        };
        tokio::join!(self.converse(Prompt::command(command.to_owned()), link), collecting).0?;
        self.decoder.last_prompt = mark;
        let mut output = String::new();
        for event in events {
            match event {
                Event::Message { text } => output += &text,
                Event::Notice { .. } => self.notices.push(event),
                _ => {}
            }
        }
        Ok(output)
    }

    /// Has the agent play its session back. Empty if it cannot.
    pub(super) async fn replayed_turns(&mut self) -> Result<Vec<PastTurn>> {
        self.keep_backlog();
        let load = LoadSessionRequest::new(self.session.clone(), self.setup.workspace())
            .additional_directories(self.extra_folders());
        if protocol::call(&mut self.connection, load).await?.is_err() {
            return Ok(Vec::new());
        }
        let mut turns: Vec<PastTurn> = Vec::new();
        let mut actions = Vec::new();
        while let Some(message) = self.connection.next_ready() {
            actions.extend(self.decoder.decode(message));
        }
        actions.extend(self.decoder.finish_message().map(AgentAction::Event));
        for action in actions {
            match (action, turns.last_mut()) {
                (AgentAction::Echo(id, text), Some(turn)) if turn.mark == id => {
                    turn.prompt += &text
                }
                (AgentAction::Echo(mark, text), _) => {
                    turns.push(PastTurn { mark, ..PastTurn::new(text, String::new()) });
                }
                (
                    AgentAction::Event(
                        event @ (Event::Message { .. }
                        | Event::ToolStarted { .. }
                        | Event::ToolFinished(_)),
                    ),
                    Some(turn),
                ) => turn.events.push(event),
                _ => {}
            }
        }
        self.decoder.forget_turn();
        self.decoder.meter.take();
        Ok(turns)
    }
}
