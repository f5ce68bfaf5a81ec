//! `codexa jobs`.

use crate::cli::context::{Context, conclude};
use crate::cli::flags::TurnArgs;
use crate::error::{IoContext, Result};
use crate::harness::jobs::{self, Order};
use crate::repl::args::JobsArgs;

pub async fn run(args: JobsArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let listed = jobs::list(&config, args.limit).await?;
    cx.console.out.report(&listed, jobs::table(&listed))?;
    cx.point_elsewhere(&config);
    Ok(0)
}

/// The process that `/bg` starts.
pub async fn run_order(cx: &mut Context) -> Result<u8> {
    let text = std::io::read_to_string(std::io::stdin()).at("read", "stdin".as_ref())?;
    let order = Order::read(&text)?;
    let config = cx.config_with_errors(&TurnArgs::default())?;
    let (session, finished) = order.carry_out(&config, &mut cx.console).await?;
    Ok(conclude(session, &finished, &mut cx.console).await)
}
