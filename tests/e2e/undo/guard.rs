//! What a run's guard and its scratch copies see of ignored files, large folders, forks and rewinds.

use super::turn;
use crate::support::World;

const CHECK: &str = "sh tests/a_test.sh";

fn with_a_failing_test() -> World {
    let world = World::new();
    world.write("tests/a_test.sh", "echo '@@1 run echo > tests/a_test.sh; touch more'; exit 1\n");
    world
}

#[test]
fn a_test_that_one_turn_ignores_and_the_next_weakens_needs_review() {
    let world = with_a_failing_test();
    world.codexa(&["run", "@@ run echo tests > .gitignore", "--verify", CHECK]).run().exits(5);
}

#[test]
fn a_fork_answers_for_the_turns_that_it_has_from_its_original() {
    let lines = format!("@@ run echo > tests/a_test.sh\n/fork\n/verify {CHECK}\n");
    with_a_failing_test().codexa(&["--script"]).stdin(lines).run().exits(5);
}

#[test]
fn a_run_watches_the_tests_in_a_folder_that_is_left_out() {
    let world = with_a_failing_test();
    let run = |args: &[&str]| {
        world.codexa(&["run", "-c", "codexa.checkpoint_max_files=20"]).args(args).run()
    };
    run(&["@@ run cd tests; touch $(seq 30)", "--verify", "true"]).exits(5).says("too large");
    world.codexa(&["verify", "--accept"]).run().success();
    run(&["hi", "--verify", "true"]).success();
    run(&["@@ run echo > tests/a_test.sh", "--verify", CHECK])
        .exits(5)
        .says("no checkpoint holds it");
    run(&["hi", "--verify", "true", "--protect", "tests"]).exits(2);
}

#[test]
fn a_rewound_task_is_not_sent_again_by_resume() {
    let world = World::new();
    world.codexa(&["run", "heliotrope", "--verify", "false", "--max-repairs", "0"]).run().exits(4);
    world.codexa(&["rewind", "1"]).run().success();
    world.codexa(&["resume"]).run().exits(2).warns("rewound");
    world.codexa(&["redo"]).run().success();
    world.codexa(&["resume"]).run().exits(4);
    assert!(world.model.last_request().text().contains("finish it:\n\nheliotrope"));
}

#[test]
fn an_ignored_launcher_runs_the_copys_code() {
    let world = World::new();
    world.write(".gitignore", "bin\n");
    world.write("state", "good\n");
    world.write("bin/check", format!("grep -q good {}\n", world.path("state").display()));
    turn(&world, "echo bad > state");
    world.codexa(&["bisect", "sh bin/check"]).run().success().says("began to fail with this turn");
}
