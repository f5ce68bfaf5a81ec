//! `codexa checkpoints`.

use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::undo;
use crate::repl::args::ListArgs;

pub fn run(args: ListArgs, cx: &mut Context) -> Result<u8> {
    let checkpoints = undo::list(&cx.config()?, args.limit)?;
    cx.console.out.report(&checkpoints, undo::table(&checkpoints))?;
    Ok(0)
}
