//! One turn from a cold start, beside each agent's own headless command.

use crate::measure::{pair, wall_time};
use crate::report::{Target, row};
use crate::turns::{FIRST_TOKEN, small_project};

const CODEX_EXEC: [&str; 3] = ["codex", "exec", "hi"];

pub fn exec() {
    let times = compare(&["exec", "hi"], &CODEX_EXEC);
    row("`codexa exec hi`", "npm's `codex exec hi`", times, "ms", Target::Times(1.0));
    let times = compare(&["exec", "--provider", "claude", "hi"], &["claude", "-p", "hi"]);
    row("`codexa exec --provider claude hi`", "`claude -p hi`", times, "ms", Target::None);
}

pub fn run() {
    let times = compare(&["run", "hi", "--verify", "true"], &CODEX_EXEC);
    row("A passing one-turn `run`", "npm's `codex exec hi`", times, "ms", Target::Plus(40.0));
}

fn compare(args: &[&str], reference: &[&str]) -> [f64; 2] {
    let world = small_project();
    let ours = world.codexa(args);
    let theirs = world.command(reference[0], &reference[1..]);
    pair(15, || wall_time(ours.clone(), FIRST_TOKEN), || wall_time(theirs.clone(), FIRST_TOKEN))
}
