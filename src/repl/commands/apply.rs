//! `/apply`.

use std::sync::Arc;

use super::jobs::open_job_ids;
use super::{DuringTurn, SlashCommand, Typed, parse_args};
use crate::error::Result;
use crate::harness::{jobs, run};
use crate::repl::Shell;
use crate::repl::args::ApplyArgs;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "apply",
    aliases: &[],
    arguments: "ID [--skip PATH]",
    about: "Merge a job's work into the workspace",
    complete: job_or_path,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(apply(shell, typed)),
};

fn job_or_path(typed: &Typed) -> Vec<String> {
    if typed.before.last() == Some(&"--skip") { typed.paths() } else { open_job_ids(typed) }
}

async fn apply(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args: ApplyArgs = parse_args("apply", typed)?;
    let config = Arc::clone(shell.session.config());
    let paths = args.skip.filter(&config)?;
    let session = Some(shell.session.id());
    let applied = jobs::apply(&config, &args.job.id, paths, session, shell.console).await?;
    if applied.changes.file_count > 0 {
        let job = run::standing(&config, &applied.id)?;
        let files = applied.files();
        let told = format!("The task: {}\n\nIts answer: {}\n\n{files}", job.task, job.answer);
        shell
            .session
            .add_context("work by a job, whose changes are now in the workspace", &told)?;
    }
    shell.console.out.print(&applied.to_string())
}
