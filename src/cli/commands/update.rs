//! `codexa update`.

use crate::cli::context::Context;
use crate::error::Result;
use crate::update;

#[derive(clap::Args)]
pub struct UpdateArgs {
    /// Only check for a newer version
    #[arg(long)]
    check: bool,
}

pub async fn run(args: UpdateArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    let status =
        if args.check { update::check(&config).await? } else { update::install(&config).await? };
    cx.console.out.report(&status, &status)?;
    Ok(0)
}
