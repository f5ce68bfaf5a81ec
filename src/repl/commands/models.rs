//! `/model` and `/reasoning`.

use crate::config::{Choice, Plugin, keys, model_cache};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::repl::Shell;
use crate::term::style::Role;

/// Gives a choice back to the config files and the agent.
pub const INHERIT: &str = "inherit";

pub async fn model(shell: &mut Shell<'_>, name: &str) -> Result<()> {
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
        return Err(Error::usage(Code::Usage, format!("{name:?} is not a model's name"))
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

pub async fn reasoning(shell: &mut Shell<'_>, level: &str) -> Result<()> {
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
                    Code::Usage,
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
