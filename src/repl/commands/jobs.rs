//! `/jobs`.

use std::sync::Arc;

use super::{DuringTurn, SlashCommand, Typed, nothing, parse_args};
use crate::config::Config;
use crate::error::Result;
use crate::harness::jobs;
use crate::repl::Shell;
use crate::repl::args::JobsArgs;
use crate::session::frontend::interruptible;
use crate::term::{Printer, Printout, Showing};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "jobs",
    aliases: &[],
    arguments: "[--limit N]",
    about: "List the jobs, newest first",
    complete: nothing,
    during_turn: DuringTurn::Shows(|view, typed| showing(view.setup.config, typed)),
    run: |shell, typed| Box::pin(list(shell, typed)),
};

/// A completer.
pub(super) fn open_job_ids(typed: &Typed) -> Vec<String> {
    let all = jobs::begun(typed.config).unwrap_or_default();
    all.into_iter().filter(|job| job.is_open()).map(|job| job.id).collect()
}

async fn list(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let listing = showing(Arc::clone(shell.session.config()), typed.to_owned());
    let print = interruptible(shell.console, listing).await??;
    print(&mut shell.console.out)
}

fn showing(config: Arc<Config>, typed: String) -> Showing {
    Box::pin(async move {
        let args: JobsArgs = parse_args("jobs", &typed)?;
        let table = jobs::table(&jobs::list(&config, args.limit).await?);
        Ok(Box::new(move |out: &mut Printer| out.print(&table)) as Printout)
    })
}
