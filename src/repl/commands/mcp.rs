//! `/mcp`.

use super::{DuringTurn, SlashCommand, nothing};
use crate::agent::ServerState;
use crate::config::Plugin;
use crate::error::Result;
use crate::repl::Shell;
use crate::term::one_line;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "mcp",
    aliases: &[],
    arguments: "",
    about: "Show the agent's MCP servers, their state and their tools",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, _| Box::pin(mcp(shell)),
};

async fn mcp(shell: &mut Shell<'_>) -> Result<()> {
    let servers = shell.session.mcp_servers(shell.console).await?;
    let setup = shell.session.route().setup();
    let provider = &setup.provider;
    let Some(mut servers) = servers else {
        return shell
            .console
            .out
            .print(&format!("{} does not report its MCP servers.", provider.name));
    };
    servers.sort_by(|one, other| one.name.cmp(&other.name));
    let mut lines = Vec::new();
    for server in &mut servers {
        let state = one_line(&text::redact(&server.state.to_string()), 400);
        lines.push(format!("{}: {state}", server.name));
        server.tools.sort();
        if !server.tools.is_empty() {
            lines.push(format!(
                "  {}: {}",
                text::count(server.tools.len(), "tool"),
                server.tools.join(", ")
            ));
        }
    }
    if !setup.policy.may_write() && provider.plugin != Plugin::Codex {
        lines.push(format!("In suggest mode, {} runs no MCP server.", provider.name));
    } else if servers.is_empty() {
        let program =
            if provider.plugin == Plugin::Local { "codex" } else { setup.driver().interface };
        lines
            .push(format!("{} has no MCP server. `{program} mcp add` sets one up.", provider.name));
    } else if servers.iter().any(|server| server.state == ServerState::NeedsSignIn) {
        lines.push(
            "Sign in to a server in the agent's own interface, which /discuss opens.".to_owned(),
        );
    }
    shell.console.out.print(&lines.join("\n"))
}
