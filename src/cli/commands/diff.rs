//! `codexa diff`.

use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::undo;
use crate::repl::args::DiffArgs;

pub async fn run(args: DiffArgs, cx: &mut Context) -> Result<u8> {
    let diff = undo::diff(&cx.config()?, &args.target()).await?;
    if cx.console.out.json() {
        cx.console.out.print_json(&diff)?;
    } else if diff.changes.file_count == 0 {
        cx.console.out.note("there is no change to show");
    } else if args.stat {
        cx.console.out.print(&diff.stat())?;
    } else {
        cx.console.out.print_diff(&diff.patch)?;
    }
    Ok(0)
}
