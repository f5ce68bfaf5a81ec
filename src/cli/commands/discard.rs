//! `codexa discard`.

use crate::cli::context::Context;
use crate::cli::place::Needs;
use crate::error::Result;
use crate::harness::jobs;
use crate::repl::args::JobArgs;

pub async fn run(JobArgs { id }: JobArgs, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(Some(&id), Needs::Log)?;
    let config = cx.config()?;
    let discarded = jobs::discard(&config, &id, &mut cx.console).await?;
    cx.console.out.report(&discarded, &discarded)?;
    Ok(0)
}
