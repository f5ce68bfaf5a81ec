//! Checkpoints around each turn that may write.

use super::{Frontend, Session};
use crate::error::Result;

#[derive(Default)]
pub struct State;

/// Runs after `turn_started` is logged and before the agent gets the prompt, which meanwhile starts in the background.
pub(super) async fn before_turn(
    _session: &mut Session,
    _may_write: bool,
    _ui: &mut dyn Frontend,
) -> Result<()> {
    Ok(())
}

/// Runs however the turn ended, before `turn_finished` is logged.
pub(super) async fn after_turn(_session: &mut Session, _ui: &mut dyn Frontend) -> Result<()> {
    Ok(())
}
