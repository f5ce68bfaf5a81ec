//! `codexa undo`.

use crate::cli::context::Context;
use crate::cli::place::Needs;
use crate::config::Config;
use crate::error::Result;
use crate::harness::undo::{Confirm, Restored, Restorer};
use crate::repl::args::UndoArgs;
use crate::session::frontend::{Frontend, Unattended};

pub async fn run(args: UndoArgs, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(args.target().name(), Needs::Files)?;
    let config = cx.config()?;
    let paths = args.paths.filter(&config)?;
    restore(&config, args.confirm.choice(), cx, async |restorer| {
        restorer.undo(args.target(), paths).await
    })
    .await
}

pub(super) async fn restore(
    config: &Config,
    confirm: Confirm,
    cx: &mut Context,
    work: impl AsyncFnOnce(Restorer) -> Result<Restored>,
) -> Result<u8> {
    let ui: &mut dyn Frontend =
        if cx.console.out.json() { &mut Unattended } else { &mut cx.console };
    let restored = work(Restorer::new(config, confirm, ui, None)?).await?;
    cx.console.out.report(&restored, &restored)?;
    Ok(0)
}
