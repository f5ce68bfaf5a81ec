//! `/model`.

use super::INHERIT;
use super::{DuringTurn, SlashCommand, Typed};
use crate::config::{Choice, Model, model_cache};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::term::style::Role;
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "model",
    aliases: &["models"],
    arguments: "[NAME | inherit]",
    about: "Choose the model",
    complete: |typed| {
        cached_models(typed).into_iter().map(|model| model.id).chain([INHERIT.to_owned()]).collect()
    },
    during_turn: DuringTurn::Waits,
    run: |shell, name| Box::pin(model(shell, name)),
};

async fn model(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    let name = if name.is_empty() {
        let mut models = shell.session.models(shell.console).await?;
        let current = shell.session.route().model();
        shell
            .console
            .out
            .print(&format!("model: {}", current.as_deref().unwrap_or("the agent's default")))?;
        if models.is_empty() {
            return shell.console.out.print("The agent lists no models; /model NAME sets one.");
        }
        let options: Vec<_> = models
            .iter()
            .map(|model| {
                (text::clean(&model.id), shell.console.out.paint(Role::Muted, &model.describe()))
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
        let meant = text::nearest(&name, known.iter().map(|model| model.id.as_str()));
        let hint = meant.map_or_else(
            || "/model shows its list".to_owned(),
            |meant| format!("did you mean {meant}?"),
        );
        shell
            .console
            .out
            .warn(&format!("{} does not list {name}, and may refuse it; {hint}", provider.name));
    }
    choose(shell, Choice::Model, &name)
}

pub(super) fn choose(shell: &mut Shell, choice: Choice, value: &str) -> Result<()> {
    let provider = shell.session.provider().clone();
    let value = if value == INHERIT { None } else { Some(value) };
    let saved = shell.change_config(|config| config.choose(&provider, choice, value));
    let now = shell
        .session
        .config()
        .chosen(&provider, choice)
        .map_or_else(|| "the agent's default".to_owned(), |(value, _)| value);
    let what = if choice == Choice::Model { "model" } else { "reasoning" };
    shell.console.out.print(&format!("{what} for {}: {now}", provider.name))?;
    saved
}

fn cached_models(typed: &Typed) -> Vec<Model> {
    model_cache::load(&typed.config.paths, typed.provider)
}
