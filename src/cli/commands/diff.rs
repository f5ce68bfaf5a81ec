//! `codexa diff`.

use crate::cli::context::Context;
use crate::cli::place::Needs;
use crate::error::Result;
use crate::harness::undo;
use crate::repl::args::DiffArgs;
use crate::repl::commands::diff_printout;

pub async fn run(args: DiffArgs, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(args.target().name(), Needs::Files)?;
    let config = cx.config()?;
    let diff = undo::diff(&config, &args.target(), args.paths.filter(&config)?).await?;
    if cx.console.out.json() {
        cx.console.out.print_json(&diff.json().await?)?;
    } else if diff.summary.file_count == 0 {
        cx.console.out.note("there is no change to show");
        cx.point_elsewhere(&config);
    } else {
        let print = diff_printout(diff, &args).await?;
        print(&mut cx.console.out)?;
    }
    Ok(0)
}
