//! `/route`.

use super::{DuringTurn, SlashCommand, nothing};
use crate::config::keys;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "route",
    aliases: &[],
    arguments: "",
    about: "Show the active provider and model, the default and the fallbacks",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, _| Box::pin(async { shell.console.out.print(&route(shell)) }),
};

pub(super) fn route(shell: &Shell) -> String {
    let config = shell.session.config();
    let setup = shell.session.route().setup();
    let or_default =
        |value: Option<String>| value.unwrap_or_else(|| "the agent's default".to_owned());
    let from_files =
        if config.is_explicit(keys::PROVIDER) { None } else { config.text(keys::PROVIDER) };
    let default =
        config.routes.default_id().or(from_files).and_then(|name| config.provider(name).ok());
    let source = config.source_of(&setup.provider).map(|source| format!(", from {source}"));
    let fallbacks = config.list(keys::FALLBACK);
    format!(
        "provider: {} ({}){}\nmodel: {}\nreasoning: {}\ndefault provider: {}\nfallbacks: {}",
        setup.provider.name,
        setup.driver().label,
        source.unwrap_or_default(),
        or_default(shell.session.route().model()),
        or_default(setup.reasoning.clone()),
        default.map_or_else(|| "the first that is ready".to_owned(), |provider| provider.name),
        if fallbacks.is_empty() { "none".to_owned() } else { fallbacks.join(", ") },
    )
}
