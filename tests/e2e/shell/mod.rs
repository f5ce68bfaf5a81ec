//! The shell on a terminal. What no agent bears on is tested on the local route, which needs none.

mod commands;
mod input;
mod output;

use crate::support::command::Cmd;
use crate::support::{Pty, World};

pub fn local(world: &World) -> Cmd {
    world.codexa(&["--provider", "local"])
}

/// Sends `line` at the next prompt, and does not wait for the turn.
fn begin(shell: &mut Pty, line: &str) {
    shell.wait_for_prompt();
    shell.send_line(line);
}

fn leave(mut shell: Pty) -> Vec<u8> {
    begin(&mut shell, "/exit");
    assert_eq!(shell.wait(), 0);
    assert!(shell.is_restored());
    shell.raw()
}

/// The text of the newest user message that reached the model.
pub fn last_prompt(world: &World) -> String {
    let request = world.model.last_request();
    let message = request.messages().iter().rfind(|message| message["role"] == "user").unwrap();
    message["content"].as_str().unwrap().to_owned()
}
