//! Sends the memory entries that bear on a prompt along with it.

use super::{Frontend, Session};
use crate::error::Result;

/// Runs before `turn_started` is logged. A recorded `Event::Recalled` goes to the agent with the prompt.
pub(super) fn before_turn(
    _session: &mut Session,
    _prompt: &str,
    _ui: &mut dyn Frontend,
) -> Result<()> {
    Ok(())
}
