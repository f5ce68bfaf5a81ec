//! `/race`.

use super::provider::provider_names;
use super::run::task_and_rules;
use super::{DuringTurn, SlashCommand, misuse, split};
use crate::error::Result;
use crate::harness::run::{self, Race};
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "race",
    aliases: &[],
    arguments: "A,B TASK [FLAGS]",
    about: "Give a task and this conversation to several agents at once, and apply the first complete result",
    complete: provider_names,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(race(shell, typed)),
};

async fn race(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let (names, rest) = split(typed);
    if names.is_empty() {
        return Err(misuse("race", typed));
    }
    let names: Vec<String> = names.split_terminator(',').map(str::to_owned).collect();
    let providers = Race::entrants(shell.session.config(), &names)?;
    let (request, rules) = task_and_rules(shell, "race", rest).await?;
    if rules.checks.is_empty() {
        return Err(run::no_checks("a race"));
    }
    let task = request.prompt.clone();
    let so_far = Some(shell.session.conversation_so_far()).filter(|text| !text.is_empty());
    let context = Vec::from_iter(so_far.map(|text| ("the conversation so far".to_owned(), text)));
    let race = Race { providers, request, context, setup: None };
    let finished = shell.work(async |work, ui| run::race(work, race, &rules, ui).await).await;
    if finished.text.is_empty() {
        return Ok(());
    }
    let told = format!("The task: {task}\n\nIts answer: {}", finished.text);
    shell.session.add_context("work by another agent, whose changes are in the workspace", &told)
}
