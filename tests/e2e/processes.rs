//! What ends with Codexa, and what is left running on purpose.
#![cfg(target_os = "linux")]

use crate::support::{Signal, World};

/// The command lines of what `daemons` starts.
const DAEMONS: [&str; 2] = ["sleep 951", "titled daemon"];

/// Adds `daemons`, which starts two orphans in sessions of their own. One has an empty environment, and the other
/// writes its title over it. Given an argument, the command then waits for `../go`.
fn with_daemons(world: World) -> World {
    let script = r#"
        env -i setsid sh -c 'sleep 951 & touch ../tmp/cleared' >/dev/null 2>&1
        setsid perl -e 'fork and exit; $0 = "titled daemon"; open F, ">../tmp/titled"; sleep 952' >/dev/null 2>&1
        until [ -e ../tmp/titled ] && [ -z "$1" -o -e ../go ]; do sleep 0.05; done"#;
    world.install("daemons", script);
    world
}

fn wait_for_daemons(world: &World) {
    for daemon in DAEMONS {
        world.wait_until_running(daemon);
    }
}

fn daemons_end_with_codexa(new_world: fn() -> World, args: &[&str]) {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let world = with_daemons(new_world());
        let mut codexa = world.codexa(args).spawn();
        wait_for_daemons(&world);
        match signal {
            Some(signal) => codexa.signal(signal),
            None => world.write("../go", ""),
        }
        codexa.wait();
        world.wait_until_gone("");
    }
}

fn daemons_of_a_turn_end_with_codexa(new_world: fn() -> World, provider: &str) {
    let prompt = "@@ run ../bin/daemons wait";
    for sandbox in ["workspace-write", "danger-full-access"] {
        let turn = ["exec", "--sandbox", sandbox, "--provider", provider, prompt];
        daemons_end_with_codexa(new_world, &turn);
    }
}

#[test]
fn the_daemons_of_a_local_command_end_with_codexa() {
    daemons_of_a_turn_end_with_codexa(World::new, "local");
}

#[test]
fn the_daemons_of_a_check_end_with_codexa() {
    let check = ["verify", "--verify", "daemons wait", "--no-sandbox-checks"];
    daemons_end_with_codexa(World::new, &check);
    daemons_end_with_codexa(World::new, &check[..3]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_daemons_of_an_agents_command_end_with_codexa() {
    for provider in ["codex", "claude", "vibe"] {
        daemons_of_a_turn_end_with_codexa(World::with_agents, provider);
    }
}

#[test]
fn what_the_users_own_command_leaves_running_lives_on() {
    let world = with_daemons(World::new());
    let shell = world.codexa(&["--script", "--provider", "local", "--yolo"]);
    shell.stdin("!daemons\n@@ run true\n").run().success();
    world.wait_until_gone("codexa");
    wait_for_daemons(&world);
}

#[test]
fn a_run_that_a_command_detached_lives_on() {
    let world = World::new();
    world.write("../task", "@@ after ../go run touch done.txt");
    let detach = "@@ run codexa run --detach --provider local --yolo - < ../task";
    world.codexa(&["exec", "--provider", "local", "--yolo", detach]).run().success();
    world.write("../go", "");
    crate::support::wait_until("the detached run's edit", || world.exists("done.txt"));
}
