//! `codexa undo`.

use crate::cli::context::Context;
use crate::error::Result;
use crate::harness::undo::{self, Confirm, Direction, Target};
use crate::repl::args::UndoArgs;
use crate::session::frontend::{Frontend, Unattended};

pub async fn run(args: UndoArgs, cx: &mut Context) -> Result<u8> {
    restore(Direction::Undo, &args.target(), args.confirm.choice(), cx).await
}

pub(super) async fn restore(
    direction: Direction,
    target: &Target,
    confirm: Confirm,
    cx: &mut Context,
) -> Result<u8> {
    let config = cx.config()?;
    let ui: &mut dyn Frontend =
        if cx.console.out.json() { &mut Unattended } else { &mut cx.console };
    let restored = undo::restore(&config, direction, target, confirm, ui).await?;
    cx.console.out.report(&restored, &restored)?;
    Ok(0)
}
