use super::Command;
pub const COMMANDS: &[Command] = &[];
pub async fn sign_in(_: &mut crate::repl::Shell<'_>, _: &crate::config::Provider) -> crate::error::Result<()> { Ok(()) }
