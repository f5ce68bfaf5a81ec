//! From Enter to the first token on the terminal, in a warm shell. The workspace is a small git
//! project and the mode is the default, so each turn pays for its checkpoint and its log.

use std::time::Instant;

use crate::bare;
use crate::measure::{pair, since};
use crate::report::{Target, row};
use crate::support::pty::ENTER;
use crate::support::{Pty, World};

pub const PROMPT: &str = "what should change next";
pub const FIRST_TOKEN: &str = "Nothing";

pub fn codex() {
    compare("codex", "Codex", bare::codex);
}

pub fn claude() {
    compare("claude", "Claude Code", bare::claude);
}

pub fn vibe() {
    compare("vibe", "Vibe", bare::vibe);
}

pub fn local() {
    compare("local", "local", bare::local);
}

fn compare<Turn: FnMut() -> f64>(provider: &str, name: &str, bare_client: impl Fn(&World) -> Turn) {
    let [ours, theirs] = [small_project(), small_project()];
    let mut shell = ours.codexa(&["--provider", provider]).pty();
    // An agent's own time varies from turn to turn by about as much as the target.
    let times = pair(101, || first_token(&mut shell, PROMPT), bare_client(&theirs));
    row(
        &format!("Follow-up to first token, {name}"),
        "a bare client",
        times,
        "ms",
        Target::Plus(15.0),
    );
}

/// A hundred committed files, and a model that starts each answer with `FIRST_TOKEN`.
pub fn small_project() -> World {
    let world = World::with_agents();
    add_files(&world, 100);
    world.model.otherwise(&format!("say {FIRST_TOKEN} needs to change."));
    world
}

pub fn add_files(world: &World, count: usize) {
    add_files_of(world, count, "");
}

/// Each has a line of its own, and then `content`.
pub fn add_files_of(world: &World, count: usize, content: &str) {
    for n in 0..count {
        world.write(
            format!("src/part{}/file{n}.txt", n / 50),
            format!("This is file {n}.\n{content}"),
        );
    }
    world.git(&["add", "."]);
    world.git(&["-c", "gc.auto=0", "commit", "-qm", "files"]);
}

pub fn first_token(shell: &mut Pty, prompt: &str) -> f64 {
    shell.wait_for_prompt();
    shell.send(prompt);
    shell.wait_until("the echo", |shell| shell.recent().ends_with(prompt));
    let offset = shell.output.len();
    let start = Instant::now();
    shell.send(ENTER);
    shell.output.find(offset, FIRST_TOKEN);
    let time = since(start);
    shell.wait_for_prompt();
    time
}
