//! `/status`.

use super::{SlashCommand, TurnChecks, context, nothing, permissions, route, verify};
use crate::config::keys;
use crate::error::Result;
use crate::repl::Shell;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "status",
    aliases: &[],
    arguments: "",
    about: "Show the session and its current settings",
    complete: nothing,
    run: |shell, _| Box::pin(status(shell)),
};

async fn status(shell: &mut Shell<'_>) -> Result<()> {
    shell.session.survey(shell.console).await?;
    let config = shell.session.config();
    let conversation = shell.session.conversation();
    let guides = context::summary(&shell.session.route().setup());
    let used = conversation.usage.get(&shell.session.provider().name).map(ToString::to_string);
    let checks = match &shell.turn_checks {
        TurnChecks::On(rules) => verify::describe(rules),
        TurnChecks::AsConfigured if config.switch(keys::VERIFY_TURNS) => "as configured".to_owned(),
        _ => "none".to_owned(),
    };
    let lines = [
        format!(
            "session: {}, {}{}",
            shell.session.id(),
            text::count(conversation.turn_count, "turn"),
            if config.invocation.ephemeral { ", not saved" } else { "" }
        ),
        format!(
            "workspace: {} ({})",
            config.workspace.display(),
            shell.session.route().setup().protection().trust()
        ),
        format!("instructions: {guides}"),
        route::route(shell),
        permissions::status(shell),
        format!("checks after each turn: {checks}"),
        format!("usage: {}", used.as_deref().unwrap_or("none yet")),
    ];
    shell.console.out.print(&lines.join("\n"))
}
