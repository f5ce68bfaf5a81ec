use super::Command;
pub const COMMANDS: &[Command] = &[];
pub fn next_mode(_: &crate::repl::Shell) -> &'static str { "" }
