//! `codexa redo`.

use super::undo::restore;
use crate::cli::context::Context;
use crate::error::Result;
use crate::repl::args::RedoArgs;

pub async fn run(args: RedoArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let paths = args.skip.filter(&config)?;
    restore(&config, args.confirm.choice(), cx, async |restorer| restorer.redo(paths).await).await
}
