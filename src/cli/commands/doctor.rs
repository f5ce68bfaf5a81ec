//! `codexa doctor`.

use std::sync::Arc;

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::diagnose;
use crate::error::Result;

pub async fn run(cx: &mut Context) -> Result<u8> {
    let config = Arc::new(cx.config_with_errors(&TurnArgs::default())?);
    let diagnosis = diagnose::doctor(&config).await;
    cx.console.out.report(&diagnosis, &diagnosis)?;
    Ok(diagnosis.failed.into())
}
