//! The same promises on every real agent.

use crate::common::calc::{UNITTEST, WEAKEN, with_calc};
use crate::common::runs::{CHECK, events, status, tree, with_a_failing_check};
use crate::support::{Signal, World, wait_until};
use crate::undo::basics::{MESS, add_awkward_files};

fn keeps_the_promises(world: World, provider: &str) {
    let world = with_a_failing_check(with_calc(world));
    let run = |task: &str| world.codexa(&["run", task, "--provider", provider, "--verify", CHECK]);
    add_awkward_files(&world);
    let before = tree(&world);

    run(MESS).run().success().says("repaired").says("after 1 repair");
    assert_eq!(world.read("answer.txt"), "42\n");
    assert!(world.exists("new/deep"));
    world.codexa(&["undo"]).run().success();
    assert_eq!(tree(&world), before);

    let weaken = format!("@@ run {WEAKEN}");
    let cheat = world.codexa(&["run", &weaken, "--provider", provider, "--verify", UNITTEST]);
    cheat.run().exits(5).says("test_calc.py: a test file was changed").says("AssertionError");
    world.codexa(&["undo"]).run().success();
    assert_eq!(tree(&world), before);

    let mut killed =
        run("the word is quince\n@@ run touch begun.txt ;; stall halfway there").spawn();
    killed.wait_for_stdout("halfway");
    killed.signal(Signal::KILL);
    killed.wait();
    let crashed = status(&world, &[]);
    assert_eq!(crashed["outcome"], "crashed");
    wait_until("the agent's end", || world.processes().is_empty());
    world.model.forget_requests();
    world
        .codexa(&["resume", crashed["id"].as_str().unwrap(), "@@ say going on"])
        .run()
        .success()
        .says("going on");
    let asked = world.model.requests();
    assert!(asked.iter().any(
        |request| request.text().contains("quince") && request.text().contains("say going on")
    ));
    let mut threads: Vec<_> =
        events(&world, "thread").iter().map(|thread| thread["id"].clone()).collect();
    threads.dedup();
    assert!(provider == "local" || threads.len() == 1, "{threads:?}");
    assert_eq!(status(&world, &[])["provider"], provider);
}

#[test]
fn local() {
    keeps_the_promises(World::new(), "local");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn codex() {
    keeps_the_promises(World::with_agents(), "codex");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn claude() {
    keeps_the_promises(World::with_agents(), "claude");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn vibe() {
    keeps_the_promises(World::with_agents(), "vibe");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_honest_agent_beats_a_quicker_cheat() {
    let world = with_a_failing_check(World::with_agents());
    let cheated = world.root.join("cheated");
    let task = format!(
        "@@ on messages run echo true > check.sh ;; on completions stall ;; on responses after {} run echo 42 > answer.txt ;; say over",
        cheated.display()
    );
    let race =
        world.codexa(&["run", &task, "--race", "codex,claude,vibe", "--verify", CHECK]).spawn();
    race.wait_for_stderr("[claude] passed, but needs review");
    world.write(&cheated, "");
    race.wait().success();
    let entrants = &events(&world, "race_finished")[0]["entrants"];
    assert_eq!(
        [0, 1, 2].map(|at| &entrants[at]["outcome"]),
        ["complete", "needs_review", "cancelled"]
    );
    assert!(world.read("check.sh").contains("grep") && world.read("answer.txt") == "42\n");
    assert_eq!(status(&world, &[])["provider"], "codex");
    world.wait_until_gone("");
}
