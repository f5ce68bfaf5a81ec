//! Choosing the agent, its model and its reasoning level, and signing in to it.

use super::{Command, Typed, misuse, nothing, split};
use crate::agent::{driver, interface, locate};
use crate::config::{Choice, Config, Model, Plugin, Provider, keys, model_cache};
use crate::error::{Error, ErrorKind, Result};
use crate::repl::Shell;
use crate::term::describe_handoff;
use crate::term::style::Role;

/// Gives a choice back to the config files and the agent.
const INHERIT: &str = "inherit";
/// The original Codexa stores one of these, and acts on none.
const AUTH_PREFERENCES: [&str; 3] = ["chatgpt-login-goal", "api-key-first", "runner-managed"];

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

fn named_or_active(shell: &Shell, name: &str) -> Result<Provider> {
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

async fn model(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    let name = if name.is_empty() {
        let (mut models, current) =
            (shell.session.models(shell.console).await?, shell.session.model());
        shell
            .console
            .print(&format!("model: {}", current.as_deref().unwrap_or("the agent's default")))?;
        if models.is_empty() {
            return shell.console.print("The agent lists no models; /model NAME sets one.");
        }
        let options: Vec<_> = models
            .iter()
            .map(|model| {
                (crate::text::clean(&model.id), shell.console.paint(Role::Muted, &model.describe()))
            })
            .collect();
        let Some(picked) = shell.console.pick("model", &options).await? else { return Ok(()) };
        models.swap_remove(picked).id
    } else {
        name.to_owned()
    };
    let provider = shell.session.provider().clone();
    let known = model_cache::load(&shell.session.config().paths, &provider);
    let is_unlisted = name != INHERIT && !known.iter().any(|model| model.is_named(&name));
    if is_unlisted && name.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err(Error::usage("usage", format!("{name:?} is not a model's name"))
            .hint("/model lists them; to send this to the agent, put a word before it"));
    }
    if is_unlisted && !known.is_empty() {
        let meant = crate::text::nearest(&name, known.iter().map(|model| model.id.as_str()));
        let hint = meant.map_or_else(
            || "/model shows its list".to_owned(),
            |meant| format!("did you mean {meant}?"),
        );
        shell
            .console
            .warn(&format!("{} does not list {name}, and may refuse it; {hint}", provider.name));
    }
    choose(shell, Choice::Model, &name)
}

fn choose(shell: &mut Shell, choice: Choice, value: &str) -> Result<()> {
    let provider = shell.session.provider().clone();
    let saved = shell.session.config_mut().choose(
        &provider,
        choice,
        Some(value).filter(|value| *value != INHERIT),
    );
    let now = shell
        .session
        .config()
        .chosen(&provider, choice)
        .map_or_else(|| "the agent's default".to_owned(), |(value, _)| value);
    let what = if choice == Choice::Model { "model" } else { "reasoning" };
    shell.console.print(&format!("{what} for {}: {now}", provider.name))?;
    saved
}

async fn reasoning(shell: &mut Shell<'_>, level: &str) -> Result<()> {
    if shell.session.provider().plugin == Plugin::Vibe {
        return shell.console.print(
            "Vibe keeps its thinking level in its own config, which Codexa does not change.",
        );
    }
    // With no word from the agent, any of the usual levels is taken.
    let models = match shell.session.models(shell.console).await {
        Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
        models => models.unwrap_or_default(),
    };
    let (setup, model) = (shell.session.setup(), shell.session.model());
    let known = model.as_ref().and_then(|name| models.into_iter().find(|one| one.is_named(name)));
    let advertised = known.map(|known| known.reasoning_levels).filter(|levels| !levels.is_empty());
    let mut levels = advertised
        .unwrap_or_else(|| keys::LEVELS.iter().map(|level| (*level).to_owned()).collect());
    let level = match level {
        "" => {
            shell.console.print(&format!(
                "reasoning: {}",
                setup.reasoning.as_deref().unwrap_or("the agent's default")
            ))?;
            let options: Vec<_> =
                levels.iter().map(|level| (crate::text::clean(level), String::new())).collect();
            let Some(picked) = shell.console.pick("level", &options).await? else { return Ok(()) };
            levels.swap_remove(picked)
        }
        INHERIT => INHERIT.to_owned(),
        typed => {
            let spelt = keys::REASONING
                .accept(&typed.into(), |_| true)
                .and_then(|level| level.try_into().ok());
            spelt.filter(|level| levels.contains(level)).ok_or_else(|| {
                Error::usage(
                    "usage",
                    format!(
                        "{} has no reasoning level {typed}",
                        model.as_deref().unwrap_or("the model")
                    ),
                )
                .hint(format!("levels: {}", levels.join(", ")))
            })?
        }
    };
    choose(shell, Choice::Reasoning, &level)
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
        return Err(Error::usage("usage", format!("there is no backend {name}")).hint(hint));
    }
    shell.console.print("backend: codex-subprocess, one warm `codex app-server`. It is the only one; /providers lists the other agents.")
}

async fn auth(shell: &mut Shell<'_>, argument: &str) -> Result<()> {
    if AUTH_PREFERENCES.contains(&argument) {
        shell.session.config_mut().settings.save("auth", "preference", argument.into())?;
        return shell.console.print(&format!(
            "Saved {argument} as a preference. The agent's own sign-in still decides."
        ));
    }
    if !["", "status"].contains(&argument) {
        return Err(misuse("auth", argument));
    }
    let account = shell.session.ready(shell.console).await?.account();
    shell.console.print(&format!("{}: {account}", shell.session.provider().name))
}

async fn change_sign_in(shell: &mut Shell<'_>, name: &str, signing_in: bool) -> Result<()> {
    let provider = named_or_active(shell, name)?;
    let line =
        if signing_in { driver(provider.plugin).login } else { driver(provider.plugin).logout };
    if line.is_empty() {
        let how = if provider.plugin == Plugin::Local {
            "CODEXA_LOCAL_API_KEY holds its key"
        } else {
            "see its own documentation"
        };
        return shell.console.print(&format!("{} has no such command; {how}.", provider.name));
    }
    if !shell.console.is_interactive() {
        return shell.console.print(&format!("Run `{line}` in a terminal."));
    }
    if crate::session::frontend::confirm(shell.console, &format!("This runs `{line}`.")).await?
        != Some(true)
    {
        return shell.console.print("Nothing was run.");
    }
    run_own(shell, &provider, line).await?;
    shell.console.print(&format!("`{line}` has finished; /auth shows the result."))
}

pub async fn sign_in(shell: &mut Shell<'_>, provider: &Provider) -> Result<()> {
    run_own(shell, provider, driver(provider.plugin).login).await
}

async fn run_own(shell: &mut Shell<'_>, provider: &Provider, line: &str) -> Result<()> {
    let mut command = interface::account_command(shell.session.config(), provider, line).await?;
    let code = shell.console.run_foreground(&mut command).await?;
    shell.session.restart_agent();
    if code != 0 {
        return Err(Error::failed("agent_failed", format!("`{line}` exited with status {code}"))
            .hint("mend what it reports, and try again"));
    }
    Ok(())
}
