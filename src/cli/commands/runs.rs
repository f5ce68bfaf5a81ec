//! `codexa runs`.

use crate::cli::context::{Context, lines_or};
use crate::error::Result;
use crate::repl::args::ListArgs;
use crate::store::sessions::{Sessions, Summary};

pub fn run(args: ListArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let runs = Sessions::new(&config.paths).list(None, args.limit);
    let lines = runs.iter().map(Summary::line);
    cx.console.out.report(&runs, lines_or(lines, "There is no run in this folder yet."))?;
    cx.point_elsewhere(&config);
    Ok(0)
}
