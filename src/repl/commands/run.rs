//! `/run`.

use super::verify::lasting_rules;
use super::{DuringTurn, SlashCommand, misuse, nothing, parse_args};
use crate::error::{Code, Error, Result};
use crate::event::run::Rules;
use crate::harness::run;
use crate::repl::Shell;
use crate::repl::args::{RepairArgs, RuleArgs};
use crate::session::Request;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "run",
    aliases: &[],
    arguments: "TASK [FLAGS]",
    about: "Do a task in this conversation, with the checks and repairs of `codexa run`",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(run_task(shell, typed)),
};

#[derive(clap::Args, Default)]
struct TaskArgs {
    words: Vec<String>,
    #[command(flatten)]
    checks: RuleArgs,
    #[command(flatten)]
    repairs: RepairArgs,
}

async fn run_task(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let (request, rules) = task_and_rules(shell, "run", typed).await?;
    shell.work(async |work, ui| run::supervise(work, request, &rules, ui).await).await;
    Ok(())
}

/// The task is prose, so only a word that names one of our flags begins the flags.
pub(super) async fn task_and_rules(
    shell: &mut Shell<'_>,
    name: &'static str,
    typed: &str,
) -> Result<(Request, Rules)> {
    if !shell.session.route().setup().policy.may_write() {
        return Err(Error::usage(Code::ReadOnly, "nothing can be built in suggest mode")
            .hint("change /mode or the read-only sandbox"));
    }
    let (prose, flags) = typed.split_at(start_of_flags(typed));
    let args: TaskArgs = parse_args(name, flags)?;
    let prose = super::verify::without_quotes(prose.trim());
    let task = format!("{prose} {}", args.words.join(" ")).trim().to_owned();
    if task.is_empty() {
        return Err(misuse(name, ""));
    }
    let config = shell.session.config();
    let rules = args.checks.rules(&args.repairs, lasting_rules(shell), config)?;
    Ok((shell.request(&task).await?, rules))
}

fn start_of_flags(typed: &str) -> usize {
    let definition = <TaskArgs as clap::Args>::augment_args(clap::Command::new("task"));
    let is_flag = |at: &usize| {
        let name = typed[at + 2..].split([' ', '=']).next();
        (*at == 0 || typed[..*at].ends_with(' '))
            && definition.get_arguments().any(|flag| flag.get_long() == name)
    };
    typed.match_indices("--").map(|(at, _)| at).find(is_flag).unwrap_or(typed.len())
}
