//! `codexa checkpoint`.

use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::undo;
use crate::repl::args::CheckpointArgs;

pub async fn run(args: CheckpointArgs, cx: &mut Context) -> Result<u8> {
    let checkpoint = undo::save(&cx.config()?, &args.label()).await?;
    cx.console.out.report(&checkpoint, checkpoint.saved())?;
    Ok(0)
}
