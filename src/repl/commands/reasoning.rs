//! `/reasoning`.

use super::INHERIT;
use super::model::choose;
use super::{DuringTurn, SlashCommand};
use crate::config::{Choice, Plugin, keys};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::repl::Shell;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "reasoning",
    aliases: &["effort"],
    arguments: "[LEVEL | inherit]",
    about: "Choose the reasoning level",
    complete: |typed| typed.first(&[keys::LEVELS, &[INHERIT]].concat()),
    during_turn: DuringTurn::Waits,
    run: |shell, level| Box::pin(reasoning(shell, level)),
};

async fn reasoning(shell: &mut Shell<'_>, level: &str) -> Result<()> {
    if shell.session.provider().plugin == Plugin::Vibe {
        return shell.console.out.print(
            "Vibe keeps its thinking level in its own config, which Codexa does not change.",
        );
    }
    // If the agent lists no levels, any of the usual ones is accepted.
    let models = match shell.session.models(shell.console).await {
        Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
        models => models.unwrap_or_default(),
    };
    let setup = shell.session.route().setup();
    let model = shell.session.route().model();
    let known = model.as_ref().and_then(|name| models.into_iter().find(|one| one.is_named(name)));
    let advertised = known.map(|known| known.reasoning_levels).filter(|levels| !levels.is_empty());
    let mut levels = advertised
        .unwrap_or_else(|| keys::LEVELS.iter().map(|level| (*level).to_owned()).collect());
    let level = match level {
        "" => {
            shell.console.out.print(&format!(
                "reasoning: {}",
                setup.reasoning.as_deref().unwrap_or("the agent's default")
            ))?;
            let options: Vec<_> =
                levels.iter().map(|level| (text::clean(level), String::new())).collect();
            let Some(picked) = shell.console.pick("level", &options).await? else { return Ok(()) };
            levels.swap_remove(picked)
        }
        INHERIT => INHERIT.to_owned(),
        typed => {
            let spelt = keys::REASONING
                .accept(&typed.into(), |_| true)
                .and_then(|level| level.try_into().ok());
            spelt.filter(|level| levels.contains(level)).ok_or_else(|| {
                let model = model.as_deref().unwrap_or("the model");
                Error::usage(Code::Usage, format!("{model} has no reasoning level {typed}"))
                    .hint(format!("levels: {}", levels.join(", ")))
            })?
        }
    };
    choose(shell, Choice::Reasoning, &level)
}
