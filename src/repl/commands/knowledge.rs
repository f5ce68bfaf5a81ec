//! Memory, skills, gates and set-up inside an agent.

use super::Command;

pub const COMMANDS: &[Command] = &[];
