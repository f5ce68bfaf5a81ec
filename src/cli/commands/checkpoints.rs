//! `codexa checkpoints`.

use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::undo;
use crate::repl::args::ListArgs;

pub fn run(args: ListArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let checkpoints = undo::list(&config, args.limit)?;
    cx.console.out.report(&checkpoints, undo::table(&checkpoints))?;
    cx.point_elsewhere(&config);
    Ok(0)
}
