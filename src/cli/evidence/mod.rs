//! Verified runs, their ledger, and undo.

use super::Context;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    /// Returns the exit code.
    pub async fn run(self, _cx: &mut Context) -> Result<u8> {
        match self {}
    }
}
