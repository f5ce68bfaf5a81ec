//! `codexa runs`.

use super::sessions::{self, ListingArgs};
use crate::cli::context::Context;
use crate::error::Result;

pub fn run(args: ListingArgs, cx: &mut Context) -> Result<u8> {
    let config = cx.config()?;
    sessions::list(&config, &args, "run", cx).map(|()| 0)
}
