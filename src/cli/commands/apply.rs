//! `codexa apply`.

use crate::cli::context::{Context, errors_only_in_json};
use crate::cli::place::Needs;
use crate::error::Result;
use crate::harness::jobs;
use crate::repl::args::ApplyArgs;

pub async fn run(args: ApplyArgs, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(Some(&args.job.id), Needs::Files)?;
    let config = cx.config()?;
    let paths = args.skip.filter(&config)?;
    let applied =
        jobs::apply(&config, &args.job.id, paths, None, &mut errors_only_in_json(&mut cx.console))
            .await?;
    cx.console.out.report(&applied, &applied)?;
    Ok(0)
}
