//! A shell's turn that outlives its terminal, and the terminal that comes back to it.

mod approvals;
mod hangup;
mod takeover;

use crate::shell::{begin, local};
use crate::support::{Pty, World};

/// Streams `w0` to `w89`. It pauses after `w29` until `../one` exists, and after `w59` until `../two` does.
const IN_THIRDS: &str = "gate 30 ../one gate 60 ../two stream 90 1";

/// A local shell whose turn has written `made`, and has paused after `w29`.
fn in_mid_turn(world: &World, flags: &[&str]) -> Pty {
    let mut shell = local(world).args(flags).pty();
    begin(&mut shell, &format!("@@ run touch made ;; {IN_THIRDS}"));
    shell.wait_for("w29");
    shell
}

fn let_it_end(world: &World) {
    world.write("../one", "");
    world.write("../two", "");
}

fn come_back(world: &World) -> Pty {
    world.codexa(&["--continue"]).term("dumb").pty()
}

#[track_caller]
fn assert_each_word_once(shell: &mut Pty, count: usize) {
    let text = shell.text();
    let is_streamed =
        |word: &&str| word.strip_prefix('w').is_some_and(|rest| rest.parse::<usize>().is_ok());
    let words: Vec<&str> = text.split_whitespace().filter(is_streamed).collect();
    let expected: Vec<String> = (0..count).map(|n| format!("w{n}")).collect();
    assert!(words == expected, "{}", &text[..text.floor_char_boundary(4000)]);
}
