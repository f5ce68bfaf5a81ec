//! The shell on a terminal. What no agent bears on is tested on the local route, which needs none.

mod commands;
mod daily_commands;
mod during_turn;
mod in_tmux;
mod input;
mod output;
mod picture;
mod prompt;
mod questions;
mod reading;

use crate::support::command::Cmd;
use crate::support::pty::ENTER;
use crate::support::{Pty, World};

pub fn local(world: &World) -> Cmd {
    world.codexa(&["--provider", "local"])
}

/// Sends `line` at the next prompt, and does not wait for the turn.
pub fn begin(shell: &mut Pty, line: &str) {
    shell.wait_for_prompt();
    shell.send_line(line);
}

/// Waits until the cursor stands after `row`.
#[track_caller]
fn wait_for_row(shell: &mut Pty, row: &str) {
    shell.wait_until(row, |shell| shell.before_cursor() == row);
}

/// Types a line during a turn. Enter follows its echo, since two lines at once would be a paste.
#[track_caller]
pub fn type_line(shell: &mut Pty, line: &str) {
    shell.send(line);
    wait_for_row(shell, &format!("next: {line}"));
    shell.send(ENTER);
}

pub fn leave(mut shell: Pty) -> Vec<u8> {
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
