//! `codexa apply`.

use crate::cli::context::Context;
use crate::cli::place::Needs;
use crate::error::Result;
use crate::event::Event;
use crate::harness::jobs;
use crate::repl::args::ApplyArgs;
use crate::session::Sieve;

pub async fn run(args: ApplyArgs, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(Some(&args.job.id), Needs::Files)?;
    let config = cx.config()?;
    let paths = args.skip.filter(&config)?;
    let is_json = cx.console.out.json();
    let mut ui = Sieve::new(&mut cx.console, |_: &Event| !is_json);
    let applied = jobs::apply(&config, &args.job.id, paths, None, &mut ui).await?;
    cx.console.out.report(&applied, &applied)?;
    Ok(0)
}
