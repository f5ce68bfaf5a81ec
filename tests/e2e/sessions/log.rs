//! What the log says of each turn, and what follows from it.

use serde_json::Value;

use super::turn;
use crate::common::runs::{CHECK, events, status, with_a_failing_check};
use crate::shell::last_prompt;
use crate::support::{World, wait_until};

/// A run, a good turn, a prompt that was too large and a cut answer, as 0.1.0 logged them.
const RUN_V1: &str = include_str!("../../fixtures/sessions/v1-run.jsonl");

fn field(events: &[Value], name: &str) -> Vec<Value> {
    events.iter().map(|event| event[name].clone()).collect()
}

#[test]
fn each_turn_has_an_id_and_its_trees_in_a_run_and_after_a_resume() {
    let world = with_a_failing_check(World::new());
    world
        .codexa(&["run", "--provider", "local", "--verify", CHECK, "@@ run touch a.txt"])
        .run()
        .success();
    turn(&world, &["--continue", "@@9 run touch b.txt"]);
    let [started, snapshots, finished] =
        ["turn_started", "snapshot", "turn_finished"].map(|kind| events(&world, kind));
    for events in [&started, &snapshots, &finished] {
        assert_eq!(field(events, "turn"), [1, 2, 3]);
    }
    let before = field(&snapshots, "tree");
    let after = field(&finished, "tree");
    assert_eq!(before[1..], after[..2]);
    assert!(before.iter().zip(&after).all(|(before, after)| after.is_string() && before != after));

    world.codexa(&["sessions", "prune", "--older-than", "1"]).run().success();
    let journal = world.read(world.workspace_data().join("checkpoints/journal.jsonl"));
    for tree in after.iter().map(|tree| tree.as_str().unwrap()) {
        assert!(journal.contains(tree), "{tree} was pruned");
    }
    world.codexa(&["check", "ledger"]).run().success();
}

#[test]
fn an_open_question_is_in_the_log_and_a_grant_ends_with_its_process() {
    let world = World::new();
    let start = |flags: &[&str]| {
        let asking = ["--provider", "local", "-c", "approval_policy=untrusted"];
        world.codexa(&asking).args(flags).term("dumb").pty()
    };
    let mut shell = start(&[]);
    shell.wait_for_prompt();
    shell.send_line("@@ run echo once >> a.txt ;; run echo once >> a.txt");
    shell.wait_for("[y/N/a]");
    assert_eq!(field(&events(&world, "approval_requested"), "subject"), ["echo once >> a.txt"]);
    shell.send_line("a");
    wait_until("both commands", || world.exists("a.txt") && world.read("a.txt") == "once\nonce\n");
    shell.wait_for_prompt();
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);

    let mut resumed = start(&["--continue"]);
    resumed.wait_for_prompt();
    resumed.send_line("@@9 run echo once >> a.txt");
    resumed.wait_for("[y/N/a]");
    resumed.send("\x03");
    wait_until("the withdrawal", || events(&world, "question_withdrawn").len() == 1);
}

#[test]
fn a_prompt_that_is_too_large_leaves_the_turn_before_it_alone() {
    let world = World::new();
    turn(&world, &["@@ say the good answer"]);
    let oversized = world.codexa(&["exec", "--continue", "and this"]).stdin("x".repeat(4 << 20));
    oversized.run().exits(2).warns("limit of 4 MiB");
    assert_eq!(events(&world, "turn_finished").len(), 1);
    turn(&world, &["--continue", "go on"]);
    let sent = last_prompt(&world);
    assert!(
        sent.contains("the good answer") && !sent.contains("ended as") && !sent.contains("xxx"),
        "{sent}"
    );
}

#[test]
fn a_version_1_run_opens_whole_and_goes_on() {
    let world = World::new();
    let stored: Vec<Value> =
        RUN_V1.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let id = stored[0]["id"].as_str().unwrap();
    world.write(world.workspace_data().join("sessions").join(id).join("events.jsonl"), RUN_V1);
    assert_eq!(world.codexa(&["events"]).run().success().json_lines(), stored);
    assert_eq!(status(&world, &[])["error"]["code"], "outage");

    turn(&world, &["--resume", id, "@@9 say fine"]);
    let sent = last_prompt(&world);
    assert!(sent.contains("made it") && sent.contains("the good answer"), "{sent}");
    assert_eq!(sent.matches("ended as failed").count(), 1, "{sent}");
    assert_eq!(events(&world, "turn_started").last().unwrap()["turn"], 4);
    world.codexa(&["check", "ledger"]).run().success();
}

#[test]
fn resume_and_verify_pass_over_a_later_review_or_plan() {
    let world = with_a_failing_check(World::new());
    let local = |args: &[&str]| world.codexa(args).args(&["--provider", "local"]).run();
    local(&["plan", "@@ say a plan"]).success();
    world.codexa(&["resume", "--no-stdin"]).run().exits(2).warns("there is no run");

    let run = local(&["run", "--json", "--verify", CHECK, "--max-repairs", "0", "@@ say done"]);
    let id = run.exits(4).result()["id"].clone();
    local(&["review"]).exits(1);
    assert_eq!(world.codexa(&["verify", "--json"]).run().exits(4).result()["id"], id);
    local(&["plan", "@@ say another plan"]).success();
    turn(&world, &["a question on the side"]);
    assert_eq!(world.codexa(&["resume", "--json"]).run().success().result()["id"], id);
}
