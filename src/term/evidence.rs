//! Checkpoints, checks and runs as lines for a person.

use super::Console;
use crate::error::Result;
use crate::event::evidence::Evidence;

pub(super) fn render(_console: &mut Console, _evidence: &Evidence) -> Result<()> {
    Ok(())
}
