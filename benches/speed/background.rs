//! Coming back to a session, and starting a job.

use std::time::Instant;

use crate::growth::{prompts, world};
use crate::measure::{pair, since};
use crate::report::{Target, row};
use crate::support::{Pty, World};
use crate::turns::add_files_of;

/// A shell that has lost its terminal halfway through an answer. The rest comes once `../go` exists.
fn hang_up_in_a_turn(world: &World) -> Pty {
    let _absent_at_first = std::fs::remove_file(world.path("../go"));
    let mut shell = world.codexa(&["--continue"]).pty();
    shell.wait_for_prompt();
    shell.send_line("@@ gate 100 ../go stream 200 0");
    shell.wait_for("w99");
    shell.hang_up();
    shell
}

pub fn rejoin() {
    let [long, usual] = [1000, 100].map(|turns| {
        let world = world();
        world.converse(&prompts(turns));
        world
    });
    let leave = |mut shell: Pty| {
        shell.send_line("/exit");
        assert_eq!(shell.wait(), 0);
    };
    let in_mid_turn = |world: &World| {
        let _left = hang_up_in_a_turn(world);
        let start = Instant::now();
        let mut shell = world.codexa(&["--continue"]).pty();
        shell.output.find(0, "w98");
        world.write("../go", "");
        shell.wait_for_prompt();
        let time = since(start);
        leave(shell);
        time
    };
    let afterwards = |world: &World| {
        let mut left = hang_up_in_a_turn(world);
        world.write("../go", "");
        left.wait();
        let start = Instant::now();
        let mut shell = world.codexa(&["--continue"]).pty();
        shell.wait_for_prompt();
        let time = since(start);
        shell.output.find(0, "w199");
        leave(shell);
        time
    };
    let compare = |when: &str, measure: &dyn Fn(&World) -> f64| {
        let times = pair(15, || measure(&long), || measure(&usual));
        row(
            &format!("Rejoining 1,000 turns, {when}"),
            "100 turns",
            times,
            "ms",
            Target::Times(2.0),
        );
    };
    compare("in mid-turn", &in_mid_turn);
    compare("after the turn has ended", &afterwards);
}

pub fn job_start() {
    let source = include_str!("../../tests/e2e/support/world.rs");
    for (files, name) in [(20_000, "20,000"), (1000, "1,000")] {
        let world = World::new();
        add_files_of(&world, files, &source[..source.floor_char_boundary(4096)]);
        world.git(&["gc", "--quiet"]);
        let ours = || {
            let start = Instant::now();
            let run = world.codexa(&["run", "--isolate", "--json", "@@ say answered"]).spawn();
            run.wait_for_stdout("answered");
            let time = since(start);
            let result = run.wait().success().result();
            world.codexa(&["discard", result["id"].as_str().unwrap()]).run().success();
            time
        };
        let theirs = || {
            let start = Instant::now();
            world.command("cp", &["-a", "--reflink=auto", ".", "../copy"]).run().success();
            let time = since(start);
            std::fs::remove_dir_all(world.path("../copy")).unwrap();
            time
        };
        let measure = format!("A job's start to its first token, in {name} files of 4 KiB");
        row(&measure, "`cp -a --reflink=auto`", pair(7, ours, theirs), "ms", Target::Times(1.5));
    }
}
