//! What counts as a pass, and what is said about it.

use crate::common::calc::{FIX, UNITTEST, run_calc, with_calc};
use crate::common::runs::events;
use crate::support::World;

fn run(world: &World, check: &str) -> crate::support::Output {
    world.codexa(&["run", "hi", "--verify", check, "--max-repairs", "1"]).run()
}

#[test]
fn a_failure_in_the_middle_of_a_pipeline_fails_the_check() {
    let world = with_calc(World::new());
    for check in
        [&format!("{UNITTEST} 2>&1 | tail -3"), "false | cat", "sh -c 'exit 3' | cat | cat"]
    {
        run(&world, check).exits(4);
    }
    for check in [
        format!("! {UNITTEST} 2>&1 | grep FAILED"),
        format!("if {UNITTEST} 2>&1 | grep -c FAILED; then exit 1; fi"),
    ] {
        run(&world, &check).exits(4);
    }
    for check in [
        "! echo ok | grep FAILED",
        "yes | head -1",
        "seq 100000 | grep -q 1",
        "echo 'a\\nb' | grep -qx b",
    ] {
        run(&world, check).success();
    }
}

#[test]
fn an_exit_code_of_0_with_no_tests_or_failed_ones_is_no_pass() {
    run(&World::new(), "echo 'no tests ran in 0.01s'").exits(4).says("no test ran");
    let world = with_calc(World::new());
    run(&world, &format!("{UNITTEST}; echo done")).exits(4).says("reports failed tests");
    run(&world, &format!("{UNITTEST} || echo it failed")).exits(4);
    run(&world, &format!("{UNITTEST} || true")).success().warns("2 tests ran, 1 failed");
    run_calc(&world, FIX).run().success().warns("2 tests ran");
    assert_eq!(events(&world, "check_finished")[0]["tests"]["passed"], 2);
}

#[test]
fn a_check_that_cannot_start_is_the_users_error_and_costs_no_repair() {
    for check in [
        "no-such-runner -q",
        "python3 -m no_such_runner",
        "./gone.sh",
        "make test",
        "if",
        "cd gone && true",
    ] {
        let world = World::new();
        run(&world, check).exits(2).warns("the check cannot start");
        assert_eq!(world.model.request_count(), 1, "{check}");
    }
}

#[test]
fn a_program_that_the_agent_removed_or_was_to_write_is_repaired() {
    for task in ["write greet.py", "@@ run rm old.py"] {
        let world = World::new();
        world.write("old.py", "");
        let check = "python3 old.py && python3 greet.py";
        world.codexa(&["run", task, "--verify", check, "--max-repairs", "1"]).run().exits(4);
        assert_eq!(events(&world, "repair_started").len(), 1);
    }
}

#[test]
fn a_pass_with_nothing_changed_is_said() {
    let world = World::new();
    run(&world, "true").success().says("no file was changed, so it was green before");
    let flaky = "test -e ../tmp/once || { touch ../tmp/once; false; }";
    run(&world, flaky).success().says("on a second try with no file changed");
}

#[test]
fn a_daemon_lives_until_the_run_ends() {
    let world = World::new();
    let start = "setsid sleep 987 >/dev/null 2>&1 </dev/null & echo $! > ../tmp/pid; \
                 until ps -o comm= -p $! | grep -q sleep; do :; done; false";
    let check = format!("if test -e ../tmp/pid; then kill -0 $(cat ../tmp/pid); else {start}; fi");
    run(&world, &check).success().says("after 1 repair");
    world.wait_until_gone("sleep 987");
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn auto_ends_a_watch_mode_and_finds_pytest_as_a_module() {
    let world = World::new().with_runners();
    world.write("package.json", r#"{"scripts": {"test": "vitest --globals"}}"#);
    world.write("a.test.js", "test('one', () => {}); test.skip('two', () => {});");
    let mut shown = world.codexa(&["run", "hi", "--verify", "auto"]).pty();
    assert_eq!(shown.wait(), 0);
    assert!(shown.text().contains("1 test ran, 1 skipped"), "{}", shown.text());

    let world = with_calc(World::new());
    let python = World::runners().join("python/bin/python3");
    world.install("python3", &format!("exec {} \"$@\"", python.display()));
    world.write("pytest.ini", "[pytest]\n");
    world
        .codexa(&["run", &format!("@@ run {FIX}"), "--verify", "auto"])
        .run()
        .success()
        .warns("2 tests ran");
}

#[test]
fn a_background_job_ends_with_its_check() {
    let world = World::new();
    let check = "if test -e ../tmp/pid; then ! ps -o stat= -p $(cat ../tmp/pid) | grep -q S; \
                 else sleep 986 >/dev/null 2>&1 & echo $! > ../tmp/pid; false; fi";
    run(&world, check).success().says("after 1 repair");
}
