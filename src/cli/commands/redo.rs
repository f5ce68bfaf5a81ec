//! `codexa redo`.

use super::undo::restore;
use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::undo::{Direction, Target};
use crate::repl::args::ConfirmArgs;

pub async fn run(args: ConfirmArgs, cx: &mut Context) -> Result<u8> {
    restore(Direction::Redo, &Target::default(), args.choice(), cx).await
}
