//! What our sandbox costs, beside the same work with `--sandbox danger-full-access`.

use std::time::Instant;

use crate::measure::{pair, since};
use crate::report::{Target, row};
use crate::support::World;
use crate::turns::{FIRST_TOKEN, first_token, small_project};

const LIFTED: [&str; 2] = ["--sandbox", "danger-full-access"];
const AGENTS: [(&str, &str); 2] = [("claude", "Claude Code"), ("vibe", "Vibe")];

pub fn command() {
    for (provider, name) in AGENTS.into_iter().chain([("local", "local")]) {
        let worlds = [small_project(), small_project()];
        let [mut confined, mut free] =
            [(&worlds[0], &[][..]), (&worlds[1], &LIFTED)].map(|(world, flags)| {
                world.model.when("try it", &format!("run sh -c : ;; say {FIRST_TOKEN} broke."));
                world.codexa(&["--provider", provider]).args(flags).pty()
            });
        let times =
            pair(41, || first_token(&mut confined, "try it"), || first_token(&mut free, "try it"));
        row(
            &format!("A turn of one command, {name}"),
            "no sandbox",
            times,
            "ms",
            Target::Plus(20.0),
        );
    }
}

pub fn start() {
    for (provider, name) in AGENTS {
        let world = small_project();
        let times = pair(
            21,
            || to_first_token(&world, provider, &[]),
            || to_first_token(&world, provider, &LIFTED),
        );
        row(
            &format!("Start to first token, {name}"),
            "no sandbox",
            times,
            "ms",
            Target::Plus(50.0),
        );
    }
}

fn to_first_token(world: &World, provider: &str, flags: &[&str]) -> f64 {
    let start = Instant::now();
    let exec = world.codexa(&["exec", "--json", "--provider", provider, "hi"]).args(flags).spawn();
    exec.wait_for_stdout(FIRST_TOKEN);
    let time = since(start);
    exec.wait().success();
    time
}
