//! Choosing the agent, its model and its reasoning level, and signing in to it.

use super::models::{INHERIT, model, reasoning};
use super::sign_in::{auth, change_sign_in};
use super::{Command, Typed, nothing, split};
use crate::agent::{driver, locate};
use crate::config::{Config, Model, Plugin, Provider, keys, model_cache};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::term::describe_handoff;
use crate::term::style::Role;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "provider",
        aliases: &["providers"],
        arguments: "[NAME | default [NAME]]",
        about: "Switch agent, with the conversation; or set this folder's default",
        complete: |typed| [provider_names(typed), typed.first(&["default"])].concat(),
        run: |shell, arguments| Box::pin(provider(shell, arguments)),
    },
    Command {
        name: "route",
        aliases: &[],
        arguments: "",
        about: "Show the active agent and model, the default and the fallbacks",
        complete: nothing,
        run: |shell, _| Box::pin(async { shell.console.print(&route(shell)) }),
    },
    Command {
        name: "model",
        aliases: &["models"],
        arguments: "[NAME | inherit]",
        about: "Choose the model",
        complete: |typed| {
            cached_models(typed)
                .into_iter()
                .map(|model| model.id)
                .chain([INHERIT.to_owned()])
                .collect()
        },
        run: |shell, name| Box::pin(model(shell, name)),
    },
    Command {
        name: "reasoning",
        aliases: &[],
        arguments: "[LEVEL | inherit]",
        about: "Choose the reasoning level",
        complete: |typed| typed.first(&[keys::LEVELS, &[INHERIT]].concat()),
        run: |shell, level| Box::pin(reasoning(shell, level)),
    },
    Command {
        name: "usage",
        aliases: &[],
        arguments: "",
        about: "Show tokens, cost and quota for each agent",
        complete: nothing,
        run: |shell, _| Box::pin(async { usage(shell) }),
    },
    Command {
        name: "backend",
        aliases: &["backends"],
        arguments: "[NAME]",
        about: "Show how Codex is run",
        complete: |typed| typed.first(&["codex-subprocess"]),
        run: |shell, name| Box::pin(async move { backend(shell, name) }),
    },
    Command {
        name: "auth",
        aliases: &[],
        arguments: "[status]",
        about: "Show how the agent is signed in",
        complete: |typed| typed.first(&["status"]),
        run: |shell, argument| Box::pin(auth(shell, argument)),
    },
    Command {
        name: "login",
        aliases: &[],
        arguments: "[PROVIDER]",
        about: "Run the agent's own sign-in",
        complete: provider_names,
        run: |shell, name| Box::pin(change_sign_in(shell, name, true)),
    },
    Command {
        name: "logout",
        aliases: &[],
        arguments: "[PROVIDER]",
        about: "Run the agent's own sign-out",
        complete: provider_names,
        run: |shell, name| Box::pin(change_sign_in(shell, name, false)),
    },
];

fn provider_names(typed: &Typed) -> Vec<String> {
    typed.config.providers().into_iter().map(|provider| provider.name).collect()
}

fn cached_models(typed: &Typed) -> Vec<Model> {
    model_cache::load(&typed.config.paths, typed.provider)
}

pub(super) fn named_or_active(shell: &Shell, name: &str) -> Result<Provider> {
    if name.is_empty() {
        Ok(shell.session.provider().clone())
    } else {
        shell.session.config().provider(name)
    }
}

fn standing(config: &Config, provider: &Provider) -> &'static str {
    match provider.plugin {
        Plugin::Local => "any OpenAI-compatible server",
        _ if locate::seems_installed(config, provider) => "installed",
        _ => "not installed",
    }
}

async fn provider(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let next = match split(arguments) {
        ("", _) => {
            let (config, active) = (shell.session.config(), shell.session.provider());
            let describe = |provider: &Provider| {
                let mark = if provider.name == active.name { " (active)" } else { "" };
                let detail = format!(
                    "{}: {}{mark}",
                    driver(provider.plugin).label,
                    standing(config, provider)
                );
                (provider.name.clone(), shell.console.paint(Role::Muted, &detail))
            };
            let mut all = config.providers();
            let options: Vec<_> = all.iter().map(describe).collect();
            let Some(picked) = shell.console.pick("provider", &options).await? else {
                return Ok(());
            };
            all.swap_remove(picked)
        }
        ("default", name) => {
            let provider = named_or_active(shell, name)?;
            shell.session.config_mut().routes.save_default(&provider)?;
            return shell
                .console
                .print(&format!("{} is now this folder's default provider.", provider.name));
        }
        _ => shell.session.config().provider(arguments)?,
    };
    shell
        .session
        .config()
        .legacy_route_notice(arguments)
        .into_iter()
        .for_each(|notice| shell.console.warn(notice));
    let carried = shell.session.switch(next.clone(), shell.console).await?;
    let model = shell.session.model().map(|model| format!(" ({model})")).unwrap_or_default();
    let carried =
        carried.map_or_else(|| "nothing to carry".to_owned(), |handoff| describe_handoff(&handoff));
    let warning =
        shell.session.sandbox_warning().map(|warning| format!("; {warning}")).unwrap_or_default();
    shell.console.print(&format!("Now on {}{model}: {carried}{warning}.", next.name))?;
    shell.session.config_mut().save_provider(&next)
}

pub(super) fn route(shell: &Shell) -> String {
    let (config, setup) = (shell.session.config(), shell.session.setup());
    let or_default =
        |value: Option<String>| value.unwrap_or_else(|| "the agent's default".to_owned());
    let default = config
        .routes
        .default_id()
        .or(config.text(keys::PROVIDER).filter(|_| !config.is_explicit(keys::PROVIDER)))
        .and_then(|name| config.provider(name).ok());
    let fallbacks = config.list(keys::FALLBACK);
    format!(
        "provider: {} ({})\nmodel: {}\nreasoning: {}\ndefault provider: {}\nfallbacks: {}",
        setup.provider.name,
        setup.driver().label,
        or_default(shell.session.model()),
        or_default(setup.reasoning.clone()),
        default.map_or_else(|| "the first that is ready".to_owned(), |provider| provider.name),
        if fallbacks.is_empty() { "none".to_owned() } else { fallbacks.join(", ") },
    )
}

fn usage(shell: &mut Shell) -> Result<()> {
    let conversation = &shell.session.conversation;
    let mut lines = Vec::new();
    for (provider, used) in &conversation.usage {
        let cached = if used.cached_input_tokens > 0 {
            format!(" ({} of the input was cached)", used.cached_input_tokens)
        } else {
            String::new()
        };
        lines.push(format!("{provider}: {used}{cached}"));
    }
    for (provider, windows) in &conversation.quota {
        for window in windows {
            let used = window.used_percent.map_or_else(
                || "use not reported".to_owned(),
                |percent| format!("{percent:.0}% used"),
            );
            let reset =
                window.resets_at.and_then(|second| jiff::Timestamp::from_second(second).ok());
            let reset = reset
                .map(|time| format!(", resets {}", crate::text::local_time(&time.to_string())))
                .unwrap_or_default();
            lines.push(format!("{provider} quota, {}: {used}{reset}", window.label));
        }
    }
    shell.console.print(&if lines.is_empty() {
        "No agent has reported any use in this conversation yet.".to_owned()
    } else {
        lines.join("\n")
    })
}

fn backend(shell: &mut Shell, name: &str) -> Result<()> {
    if !["", "codex-subprocess"].contains(&name.to_lowercase().as_str()) {
        let hint = "the one backend is codex-subprocess; /provider local talks to an OpenAI-compatible server directly";
        return Err(Error::usage(Code::Usage, format!("there is no backend {name}")).hint(hint));
    }
    shell.console.print("backend: codex-subprocess, one warm `codex app-server`. It is the only one; /providers lists the other agents.")
}
