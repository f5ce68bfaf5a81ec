//! Plans and reviews.

use super::Command;

pub const COMMANDS: &[Command] = &[];

/// Takes each prompt while plan review is on.
pub async fn plan_prompt(
    shell: &mut crate::repl::Shell<'_>,
    request: crate::session::Request,
) -> crate::error::Result<()> {
    shell.ask(request).await;
    Ok(())
}
