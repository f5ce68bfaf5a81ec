//! `codexa attach`.

use crate::cli::context::Context;
use crate::cli::flags::Stored;
use crate::error::Result;
use crate::repl;

/// Exits with the run's exit code.
pub async fn run(stored: Stored, cx: &mut Context) -> Result<u8> {
    let (_, sessions, id) = stored.find(cx)?;
    Ok(repl::attach(&mut cx.console, &sessions, &id).await?.exit_code())
}
