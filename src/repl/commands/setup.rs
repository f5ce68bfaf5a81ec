//! Where the shell stands, where its settings come from, and whether all is well.

use super::{Command, misuse, nothing, path_argument, permissions, providers, split};
use crate::config::{Config, Listing, keys, trust};
use crate::error::Result;
use crate::event::SessionKind;
use crate::paths::{self, Paths};
use crate::repl::{Shell, banner};
use crate::session::Session;
use crate::session::frontend::interruptible;
use crate::{diagnose, text, update};

pub const COMMANDS: &[Command] = &[
    Command {
        name: "status",
        aliases: &[],
        arguments: "",
        about: "Show the session and the settings in force",
        complete: nothing,
        run: |shell, _| Box::pin(async { status(shell) }),
    },
    Command {
        name: "config",
        aliases: &[],
        arguments: "[trust [on | off | status]]",
        about: "Show each value with its layer; or trust this project's files",
        complete: |typed| {
            if typed.before == ["trust"] {
                ["on", "off", "status"].map(str::to_owned).into()
            } else {
                typed.first(&["status", "trust"])
            }
        },
        run: |shell, arguments| Box::pin(async move { config(shell, arguments) }),
    },
    Command {
        name: "workspace",
        aliases: &[],
        arguments: "[relaunch PATH]",
        about: "Show the workspace, or start anew in another",
        complete: |typed| {
            if typed.before.is_empty() { typed.first(&["relaunch"]) } else { typed.paths() }
        },
        run: |shell, arguments| Box::pin(async move { workspace(shell, arguments) }),
    },
    Command {
        name: "diagnose",
        aliases: &["doctor"],
        arguments: "[providers | github]",
        about: "Check the set-up, each provider, or publishing to GitHub",
        complete: |typed| typed.first(&["providers", "github"]),
        run: |shell, topic| Box::pin(run_diagnosis(shell, topic)),
    },
    Command {
        name: "update",
        aliases: &[],
        arguments: "[check | status]",
        about: "Look for a newer Codexa",
        complete: |typed| typed.first(&["check", "status"]),
        run: |shell, argument| Box::pin(look_for_update(shell, argument)),
    },
];

fn status(shell: &mut Shell) -> Result<()> {
    let (config, conversation) = (shell.session.config(), &shell.session.conversation);
    let guides = ["AGENTS.md", ".codex/AGENTS.md", "CLAUDE.md"]
        .into_iter()
        .filter(|name| config.workspace.join(name).is_file());
    let guides = Some(guides.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
    let used = conversation.usage.get(&shell.session.provider().name).map(ToString::to_string);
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
            if config.trusted { "trusted" } else { "not trusted" }
        ),
        format!("instructions: {}", guides.as_deref().unwrap_or("none in this folder")),
        providers::route(shell),
        permissions::status(shell),
        format!("usage: {}", used.as_deref().unwrap_or("none yet")),
    ];
    shell.console.print(&lines.join("\n"))
}

fn config(shell: &mut Shell, arguments: &str) -> Result<()> {
    match split(&arguments.to_lowercase()) {
        ("" | "status" | "show", "") => {
            return shell
                .console
                .print(&Listing::of(shell.session.config(), shell.session.provider()).to_string());
        }
        ("trust", "" | "status") => {}
        ("trust", answer @ ("on" | "off")) => {
            let config = shell.session.config_mut();
            trust::set(&config.paths, &config.project_root, answer == "on")?;
            config.reload()?;
            // An agent reads the project's files only when it starts.
            shell.session.restart_agent();
            shell.console.configure(shell.session.config());
        }
        _ => return Err(misuse("config", arguments)),
    }
    let config = shell.session.config();
    shell.console.print(&trust::describe(&config.project_root, config.trusted))
}

fn workspace(shell: &mut Shell, arguments: &str) -> Result<()> {
    let config = shell.session.config();
    let folder = match split(arguments) {
        ("", _) => {
            return shell.console.print(&format!("workspace: {}", config.workspace.display()));
        }
        ("relaunch", path) if !path.is_empty() => {
            paths::existing_folder(&path_argument(config, path), "/workspace relaunch")?
        }
        _ => return Err(misuse("workspace", arguments)),
    };
    let mut next = Config::load(folder.clone(), Paths::new(&folder)?, config.invocation.clone());
    if let Some(error) = next.errors.first() {
        return Err(error.clone());
    }
    next.keep_set_in_shell(
        config,
        &[keys::MODE, keys::SANDBOX, keys::APPROVAL, keys::NETWORK, keys::TRACING],
    );
    shell.replace_session(Session::new(next, SessionKind::Chat)?);
    shell.plan_review |= crate::repl::starts_with_plan_review(&shell.session);
    shell.console.configure(shell.session.config());
    shell.console.print(&format!("New conversation in {}.", folder.display()))?;
    shell
        .session
        .opening_notices()
        .iter()
        .try_for_each(|notice| crate::session::Frontend::show(shell.console, notice))?;
    if shell.console.is_interactive() {
        banner::show(shell);
    }
    Ok(())
}

async fn run_diagnosis(shell: &mut Shell<'_>, topic: &str) -> Result<()> {
    let config = shell.session.config();
    let report = match topic {
        "" => interruptible(shell.console, diagnose::doctor(config)).await?,
        "providers" => interruptible(shell.console, diagnose::providers(config)).await?,
        "github" => interruptible(shell.console, diagnose::github(config)).await?,
        _ => return Err(misuse("diagnose", topic)),
    };
    shell.console.print(&report.to_string())
}

async fn look_for_update(shell: &mut Shell<'_>, argument: &str) -> Result<()> {
    let report = match argument {
        "" | "check" => {
            interruptible(shell.console, update::check(shell.session.config())).await??
        }
        "status" => update::last_result(shell.session.config())?,
        _ => return Err(misuse("update", argument)),
    };
    shell.console.print(&report.to_string())
}
