//! `/bg`.

use super::run::task_and_rules;
use super::{DuringTurn, SlashCommand, nothing};
use crate::error::{Code, Error, Result};
use crate::harness::jobs::Order;
use crate::repl::{Shell, job_news};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "bg",
    aliases: &[],
    arguments: "TASK [FLAGS]",
    about: "Give a task and this conversation to a job, which works in a copy while you go on",
    complete: nothing,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(start(shell, typed)),
};

async fn start(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    if shell.session.config().invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "--ephemeral stores no job")
            .hint("start Codexa without it"));
    }
    let (request, rules) = task_and_rules(shell, "bg", typed).await?;
    if rules.commit {
        return Err(Error::usage(Code::Usage, "a job cannot commit")
            .hint("/apply it, and then use /commit"));
    }
    let order = Order::new(&shell.session, request, rules)?;
    let id = order.place(shell.session.config(), shell.console).await?;
    shell.console.out.print(&format!("Started job {id}. /attach {id} watches it."))?;
    job_news::watch(shell, id);
    Ok(())
}
