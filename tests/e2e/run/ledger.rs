//! Runs as other processes see them.

use serde_json::json;

use crate::common::runs::{CHECK, events, status, waiting_run, with_a_failing_check};
use crate::support::{Signal, World, wait_until};

#[test]
fn an_edit_makes_evidence_stale_and_a_commit_does_not() {
    let world = with_a_failing_check(World::new());
    world.write(".gitignore", "*.log\n");
    world
        .codexa(&["run", "hi", "--verify", CHECK, "--verify", "date > made-by-the-check"])
        .run()
        .success();
    world.sh("git add . && git commit -qm done && touch answer.txt build.log").run().success();
    world.codexa(&["status", "--line"]).run().success().says("complete, evidence passed");
    world.write("answer.txt", "43\n");
    world.codexa(&["status"]).run().success().says("stale");
    let asked = world.model.request_count();
    world.codexa(&["verify"]).run().exits(4);
    world.codexa(&["status", "--line"]).run().says("checks_failed, evidence failed");
    world.codexa(&["status"]).run().says("expected 42");
    assert_eq!(world.model.request_count(), asked);
    assert_eq!(world.codexa(&["runs", "--json"]).run().json().as_array().unwrap().len(), 1);
}

#[test]
fn verify_starts_a_record_of_its_own_when_it_has_none_to_join() {
    let world = World::new().without_git();
    world.codexa(&["verify", "--verify", "true"]).run().success();
    let own = status(&world, &[]);
    assert_eq!((&own["evidence"], &own["provider"]), (&json!("passed"), &json!("")));
    let _run = waiting_run(&world, &["--verify", "false"]);
    let busy = status(&world, &[])["id"].as_str().unwrap().to_owned();
    world.codexa(&["verify", &busy]).run().exits(1).warns("open in another process");
    world.codexa(&["verify"]).run().exits(4);
    assert_eq!(status(&world, &[&busy])["outcome"], "running");
}

#[test]
fn a_killed_run_is_crashed_at_once_and_still_answers_for_its_edits() {
    let world = with_a_failing_check(World::new());
    let task = "@@ run echo true > check.sh ;; stall";
    let mut run = world.codexa(&["run", task, "--verify", CHECK]).spawn();
    wait_until("the edit", || world.read("check.sh") == "true\n");
    assert_eq!(status(&world, &[])["outcome"], "running");
    run.signal(Signal::KILL);
    run.wait();
    assert_eq!(status(&world, &[])["outcome"], "crashed");
    world.codexa(&["attach"]).run().exits(1).warns("codexa resume");
    world.codexa(&["cancel"]).run().success().says("had already ended as crashed");
    world.model.when("This task ended as crashed", "say back");
    world
        .codexa(&["resume"])
        .run()
        .exits(5)
        .says("check.sh: a script that a check runs was changed");
}

#[test]
fn a_run_that_was_killed_before_its_first_step_is_crashed_too() {
    let world = World::new();
    world.codexa(&["run", "hi"]).run().success();
    let log = format!("{}/events.jsonl", status(&world, &[])["folder"].as_str().unwrap());
    let header = world.read(&log).lines().next().unwrap().to_owned();
    for left in [format!("{header}\n"), header[..20].to_owned()] {
        world.write(&log, left);
        assert_eq!(status(&world, &[])["outcome"], "crashed");
    }
}

#[test]
fn runs_that_end_together_keep_their_own_outcomes_and_warn_of_each_other() {
    let world = World::new();
    let passing = waiting_run(&world, &["--verify", "true", "--json"]);
    let failing = world
        .codexa(&["run", "@@ after ../go say too", "--verify", "false", "--max-repairs", "0"])
        .spawn();
    failing.wait_for_stderr("another Codexa session is changing this folder");
    world.codexa(&["undo"]).run().exits(1).warns("an agent is changing this folder");
    world.write("../go", "");
    assert!(!passing.wait().success().stdout.contains("another Codexa session"));
    failing.wait().exits(4);
    let runs = world.codexa(&["runs", "--json"]).run().json();
    assert_eq!([&runs[0]["outcome"], &runs[1]["outcome"]], ["checks_failed", "complete"]);
}

#[test]
fn cancel_stops_a_turn_or_a_check_and_keeps_the_reason() {
    let world = World::new();
    let run = waiting_run(&world, &[]);
    world.codexa(&["cancel", "--reason", "wrong branch"]).run().success().says("is cancelled");
    run.wait().exits(130).warns("wrong branch");
    world.codexa(&["status"]).run().says("cancelled").says("wrong branch");

    for by_signal in [false, true] {
        let mut run = world.codexa(&["run", "hi", "--verify", "sleep 985"]).spawn();
        run.wait_for_stderr("check: sleep");
        if by_signal {
            run.signal(Signal::INT)
        } else {
            drop(world.codexa(&["cancel"]).run().success())
        }
        run.wait().exits(130);
        world.wait_until_gone("sleep 985");
        assert_eq!(status(&world, &[])["outcome"], "cancelled");
    }
}

#[test]
fn a_detached_run_outlives_its_terminal_and_can_be_followed() {
    let world = World::new();
    let start = "echo piped words | codexa run --detach --verify 'test -f made' -- '@@ after ../go run touch made ;; say finished'";
    let mut terminal = world.sh(&format!("{start} && codexa attach")).pty();
    terminal.wait_for("prompt:");
    terminal.hang_up();
    world.wait_until_gone("codexa attach");
    let mut watcher = world.codexa(&["attach"]).spawn();
    watcher.wait_for_stderr("prompt:");
    watcher.signal(Signal::INT);
    watcher.wait().exits(130);
    let attached = world.codexa(&["attach"]).spawn();
    let following = world.codexa(&["events", "--follow"]).spawn();
    following.wait_for_stdout("turn_started");
    assert_eq!(status(&world, &[])["outcome"], "running");
    world.write("../go", "");
    attached.wait().success().says("finished\ncomplete:");
    assert_eq!(following.wait().success().result()["outcome"], "complete");
    assert!(world.model.last_request().text().contains("piped words"));

    let id = status(&world, &[])["id"].as_str().unwrap().to_owned();
    world.wait_until_gone("");
    world.codexa(&["resume", &id]).run().exits(2).warns("nothing to finish");
    let again = world
        .codexa(&["resume", &id[..6], "@@ run rm made", "--detach", "--json"])
        .run()
        .success()
        .json();
    assert_eq!(again, json!({"id": id, "outcome": "running"}));
    world.codexa(&["attach"]).run().exits(4);
    assert_eq!(events(&world, "run_started").len(), 2);
}

#[test]
fn a_detached_run_that_cannot_start_says_why() {
    let world = World::new();
    world.write(&world.data, "a file where the data folder should be");
    world
        .codexa(&["run", "--detach", "hi"])
        .run()
        .exits(1)
        .warns("did not start")
        .warns(world.data.to_str().unwrap());
}

#[test]
fn a_detached_run_reports_a_missing_agent() {
    let run = ["run", "--detach", "--provider", "vibe", "fix it"];
    World::new().codexa(&run).run().exits(3).warns("the run did not start");
}

#[test]
fn cancel_finds_the_running_session_behind_a_newer_one() {
    let world = World::new();
    let run = waiting_run(&world, &[]);
    world.codexa(&["verify", "--verify", "true"]).run().success();
    world.codexa(&["cancel"]).run().success().says("is cancelled");
    run.wait().exits(130);
}
