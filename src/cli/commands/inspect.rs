//! `codexa inspect`.

use std::sync::Arc;

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::diagnose;
use crate::error::Result;

#[derive(clap::Args)]
pub struct InspectArgs {
    /// Also ask the agent for its tools
    #[arg(long)]
    tools: bool,
    /// The provider to ask
    #[arg(long, visible_alias = "agent", value_name = "NAME")]
    provider: Option<String>,
}

pub async fn run(args: InspectArgs, cx: &mut Context) -> Result<u8> {
    let config =
        cx.config_with_errors(&TurnArgs { provider: args.provider, ..TurnArgs::default() })?;
    let inventory = diagnose::inspect(&Arc::new(config), args.tools).await?;
    cx.console.out.report(&inventory, &inventory)?;
    Ok(0)
}
