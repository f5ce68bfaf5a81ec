//! `/provider`.

use super::INHERIT;
use super::{DuringTurn, SlashCommand, Typed, split};
use crate::agent::{driver, locate};
use crate::config::{Config, Plugin, Provider};
use crate::error::Result;
use crate::repl::Shell;
use crate::term::describe_handoff;
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "provider",
    aliases: &["providers"],
    arguments: "[NAME | inherit | default [NAME | inherit]]",
    about: "Switch provider and keep the conversation, or set a default",
    complete: |typed| [provider_names(typed), typed.first(&["default", INHERIT])].concat(),
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(provider(shell, arguments)),
};

pub(super) fn provider_names(typed: &Typed) -> Vec<String> {
    typed.config.providers().into_iter().map(|provider| provider.name).collect()
}

pub(super) fn named_or_active(shell: &Shell, name: &str) -> Result<Provider> {
    if name.is_empty() {
        Ok(shell.session.provider().clone())
    } else {
        shell.session.config().provider(name)
    }
}

fn availability(config: &Config, provider: &Provider) -> &'static str {
    match provider.plugin {
        Plugin::Local => "any OpenAI-compatible server",
        _ if locate::seems_installed(config, provider) => "installed",
        _ => "not installed",
    }
}

async fn provider(shell: &mut Shell<'_>, arguments: &str) -> Result<()> {
    let next = match split(arguments) {
        ("", _) => match pick(shell).await? {
            Some(picked) => picked,
            None => return Ok(()),
        },
        (INHERIT, "") => return inherit(shell).await,
        ("default", name) => return set_default(shell, name),
        _ => shell.session.config().provider(arguments)?,
    };
    if let Some(notice) = shell.session.config().legacy_route_notice(arguments) {
        shell.console.out.warn(notice);
    }
    switch(shell, next.clone()).await?;
    shell.change_config(|config| config.save_provider(&next))
}

async fn pick(shell: &mut Shell<'_>) -> Result<Option<Provider>> {
    let config = shell.session.config();
    let describe = |provider: &Provider| {
        let mark = if provider.name == shell.session.provider().name { " (active)" } else { "" };
        let detail =
            format!("{}: {}{mark}", driver(provider.plugin).label, availability(config, provider));
        (provider.name.clone(), shell.console.out.paint(Role::Muted, &detail))
    };
    let mut all = config.providers();
    let options: Vec<_> = all.iter().map(describe).collect();
    Ok(shell.console.pick("provider", &options).await?.map(|picked| all.swap_remove(picked)))
}

pub(super) async fn switch(shell: &mut Shell<'_>, next: Provider) -> Result<()> {
    let carried = match shell.session.switch(next, shell.console).await? {
        Some(handoff) => describe_handoff(&handoff),
        None => "no turns to carry over".to_owned(),
    };
    let warning =
        shell.session.sandbox_warning().map(|warning| format!("; {warning}")).unwrap_or_default();
    let route = shell.session.route();
    let model = route.model().map(|model| format!(" ({model})")).unwrap_or_default();
    shell
        .console
        .out
        .print(&format!("Now on {}{model}: {carried}{warning}.", route.provider().name))
}

async fn inherit(shell: &mut Shell<'_>) -> Result<()> {
    shell.change_config(Config::forget_provider)?;
    shell.console.out.print("No provider is saved for this folder now.")?;
    let config = shell.session.config();
    match config.chosen_provider_name().map(|name| config.provider(name)).transpose()? {
        Some(next) if next.name != shell.session.provider().name => switch(shell, next).await,
        _ => Ok(()),
    }
}

fn set_default(shell: &mut Shell, name: &str) -> Result<()> {
    if name == INHERIT {
        shell.change_config(|config| config.routes.save_default(None))?;
        return shell.console.out.print("This folder has no default provider now.");
    }
    let provider = named_or_active(shell, name)?;
    shell.change_config(|config| config.routes.save_default(Some(&provider)))?;
    shell.console.out.print(&format!("{} is now this folder's default provider.", provider.name))
}
