//! `/status`.

use super::{
    DuringTurn, SlashCommand, TurnChecks, at_once, context, nothing, permissions, route, verify,
};
use crate::config::keys;
use crate::error::Result;
use crate::repl::{Shell, View};
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "status",
    aliases: &[],
    arguments: "",
    about: "Show the session and its current settings",
    complete: nothing,
    during_turn: DuringTurn::Shows(|view, _| at_once(move |out| out.print(&status_in_turn(&view)))),
    run: |shell, _| Box::pin(status(shell)),
};

async fn status(shell: &mut Shell<'_>) -> Result<()> {
    shell.session.survey(shell.console).await?;
    let view = View::of(shell).await;
    let setup = &view.setup;
    let lines = [
        session_line(&view),
        format!("workspace: {} ({})", setup.config.workspace.display(), setup.protection().trust()),
        format!("instructions: {}", context::summary(setup)),
        route::route(shell),
        permissions::status(shell),
        checks_and_usage(&view),
    ];
    shell.console.out.print(&lines.join("\n"))
}

/// It leaves out the limits, which only an agent that is free can confirm.
fn status_in_turn(view: &View) -> String {
    let lines = [
        session_line(view),
        format!("workspace: {}", view.setup.config.workspace.display()),
        format!("provider: {}", view.provider),
        format!("model: {}", view.model.as_deref().unwrap_or("the agent's default")),
        format!("mode: {}", view.mode),
        checks_and_usage(view),
    ];
    lines.join("\n")
}

fn session_line(view: &View) -> String {
    let unsaved = if view.setup.config.invocation.ephemeral { ", not saved" } else { "" };
    format!("session: {}, {}{unsaved}", view.session_id, text::count(view.turn_count, "turn"))
}

fn checks_and_usage(view: &View) -> String {
    let checks = match &view.turn_checks {
        TurnChecks::On(rules) => verify::describe(rules),
        TurnChecks::AsConfigured if view.setup.config.switch(keys::VERIFY_TURNS) => {
            "as configured".to_owned()
        }
        _ => "none".to_owned(),
    };
    let used = view.spending.usage.get(&view.provider).map(ToString::to_string);
    format!("checks after each turn: {checks}\nusage: {}", used.as_deref().unwrap_or("none yet"))
}
