//! Verified runs, their ledger, and undo.

use super::Command;

pub const COMMANDS: &[Command] = &[];
