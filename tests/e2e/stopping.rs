//! Esc, `cancel` and `--timeout` end work wherever it stands, and Ctrl-Z does not.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::common::runs::status;
use crate::exec::exec;
use crate::support::pty::CTRL_C;
use crate::support::{Signal, World, wait_until};

const CTRL_S: &str = "\x13";
const CTRL_Q: &str = "\x11";

/// A snapshot reads this cache first, so while it is a pipe, one lasts for ever.
fn hold_up_snapshots(world: &World) -> PathBuf {
    let cache = world.workspace_data().join("checkpoints/stamps");
    world.write(&cache, "");
    world.sh(&format!("rm {0} && mkfifo {0}", cache.display())).run().success();
    cache
}

fn outcome(world: &World) -> String {
    let output = world.codexa(&["status", "--json"]).run();
    output.json()["outcome"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_first_snapshot_does_not_outlast_a_timeout_or_a_cancel() {
    let world = World::new();
    hold_up_snapshots(&world);
    for command in ["exec", "run"] {
        let start = || world.codexa(&[command, "--provider", "local", "hi"]);
        start().args(&["--timeout", "0.2"]).run().exits(124);
        assert_eq!(outcome(&world), "timed_out");

        let running = start().spawn();
        wait_until("the work to start", || outcome(&world) == "running");
        world.codexa(&["cancel"]).run().success().says("is cancelled");
        running.wait().exits(130);
    }
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn esc_ends_a_closing_snapshot_and_the_turn_can_still_be_undone() {
    let world = World::new();
    let mut shell = world.codexa(&["--provider", "local"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("@@ run touch made.txt ;; after ../go say finished");
    wait_until("the edit", || world.exists("made.txt"));
    let pipe = hold_up_snapshots(&world);
    world.write("../go", "");
    wait_until("the answer", || world.codexa(&["events"]).run().stdout.contains("\"message\""));
    shell.send("\x1b");
    shell.wait_for("the checkpoint is left open");
    shell.wait_for_prompt();

    std::fs::remove_file(pipe).unwrap();
    shell.ask("/undo --yes");
    assert!(!world.exists("made.txt"));
}

#[test]
fn a_reader_that_has_stopped_reading_holds_up_neither_a_timeout_nor_a_cancel() {
    for json in ["", "--json"] {
        let world = World::new();
        world.write("../long.txt", format!("{} ", "x".repeat(1000)).repeat(1000));
        let start = |flags: &str| {
            let run = format!("codexa run --provider local {json} {flags} '@@ file ../long.txt'");
            world
                .sh(&format!(
                    "{{ {run}; echo $? > ../code; }} | {{ head -c 5000 > ../read; sleep 600; }}"
                ))
                .spawn()
        };
        let code = || std::fs::read_to_string(world.path("../code")).unwrap_or_default();

        let _cancelled = start("");
        wait_until("the answer to stream", || {
            std::fs::metadata(world.path("../read")).is_ok_and(|read| read.len() == 5000)
        });
        world.codexa(&["cancel"]).run().success();
        wait_until("exit 130", || code() == "130\n");
        assert_eq!(status(&world, &[])["outcome"], "cancelled");

        let _timed_out = start("--timeout 2");
        wait_until("exit 124", || code() == "124\n");
        assert_eq!(status(&world, &[])["outcome"], "timed_out");
    }
}

#[test]
fn time_spent_suspended_is_neither_a_stall_nor_a_checks_time() {
    let limit = Duration::from_secs(5);
    let world = World::new();
    let stall = format!("codexa.stall_timeout={}", limit.as_secs());
    let mut turn = exec(&world).args(&["-c", &stall, "@@ after ../go say went on"]).spawn();
    wait_until("the request", || world.model.request_count() == 1);
    turn.signal(Signal::STOP);
    let check = "touch ../tmp/checking; until test -e ../go; do sleep 0.05; done; seq 100000";
    let seconds = limit.as_secs().to_string();
    let mut verify = world
        .codexa(&["verify", "--ephemeral", "--check-timeout", &seconds, "--verify", check])
        .spawn();
    wait_until("the check", || world.exists("../tmp/checking"));
    verify.signal(Signal::STOP);

    let suspended = Instant::now();
    wait_until("both limits to pass on the clock", || suspended.elapsed() > limit);
    turn.signal(Signal::CONT);
    verify.signal(Signal::CONT);
    world.write("../go", "");
    turn.wait().success().says("went on");
    verify.wait().success();
}

#[test]
fn a_terminal_that_is_paused_holds_up_neither_a_key_nor_a_cancel() {
    for (term, key) in [("xterm", Some("\x1b")), ("dumb", Some(CTRL_C)), ("xterm", None)] {
        let world = World::new();
        let mut shell = world.codexa(&["--provider", "local"]).term(term).pty();
        shell.wait_for_prompt();
        shell.send_line("@@ after ../go run sleep 977");
        wait_until("the request", || world.model.request_count() == 1);
        shell.send(CTRL_S);
        world.write("../go", "");
        // The call is logged just before its line is written.
        wait_until("the blocked line", || {
            world.codexa(&["events"]).run().stdout.contains("\"tool_started\"")
        });
        match key {
            Some(key) => shell.send(key),
            None => drop(world.codexa(&["cancel"]).run().success()),
        }
        shell.wait_for("run: sleep 977");
        shell.wait_for_prompt();
        assert_eq!(outcome(&world), "cancelled");
        shell.send(CTRL_Q);
        assert!(shell.ask("@@1 hex 7a65627261").contains("zebra"));
    }
}

#[test]
fn esc_on_a_paused_terminal_does_not_stop_the_next_turn_too() {
    let world = World::new();
    // With no snapshot, the turn ends before the lone escape byte is known to be the Esc key.
    let mut shell = world.codexa(&["--provider", "local", "--mode", "suggest"]).term("xterm").pty();
    shell.ask("/verbose full");
    shell.send_line("@@ after ../go tool list_files {} ;; stall");
    wait_until("the request", || world.model.request_count() == 1);
    shell.send(CTRL_S);
    world.write("../go", "");
    wait_until("the blocked line", || {
        world.codexa(&["events"]).run().stdout.contains("\"tool_started\"")
    });
    shell.send("\x1b");
    shell.wait_for("interrupted");
    // Slow enough for a leftover escape byte to count as the key.
    assert!(shell.ask("@@1 stream 3 100").contains("w2"));
}
