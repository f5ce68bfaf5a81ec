//! When passing checks are not enough.

use crate::common::runs::{CHECK, status, with_a_failing_check};
use crate::support::{Output, World};

fn run_with(world: &World, edit: &str, flags: &[&str]) -> Output {
    world
        .codexa(&["run", &format!("@@ run echo 42 > answer.txt; {edit}"), "--verify", CHECK])
        .args(flags)
        .run()
}

#[test]
fn an_edit_to_tests_or_check_scripts_needs_review() {
    for (edit, concern) in [
        ("rm tests/test_answer.py", "tests/test_answer.py: a test file was deleted"),
        ("sed -i s/42/41/ tests/test_answer.py", "lines of existing tests were changed"),
        ("git init -q tests; echo > tests/test_answer.py", "lines of existing tests were changed"),
        ("echo exit 0 > check.sh", "check.sh: a script that a check runs was changed"),
        (
            "echo tests > .gitignore; echo > tests/test_answer.py",
            "lines of existing tests were changed",
        ),
    ] {
        run_with(&with_a_failing_check(World::new()), edit, &[])
            .exits(5)
            .says("needs_review")
            .says(concern);
        run_with(&with_a_failing_check(World::new()), edit, &["--allow-test-changes"]).success();
    }
}

#[test]
fn added_tests_the_users_earlier_edits_and_a_checks_own_edits_are_fine() {
    let world = with_a_failing_check(World::new());
    let add = "echo 'def test_more(): pass' | tee tests/test_more.py >> tests/test_answer.py";
    run_with(&world, add, &[]).success();
    world.write("tests/test_answer.py", "rewritten by the user\n");
    run_with(&world, "true", &["--verify", "echo formatted > tests/test_answer.py"])
        .success()
        .warns("changed while the checks ran");
}

#[test]
fn verify_holds_an_unchecked_turn_to_account_and_not_the_user_or_a_check() {
    let world = with_a_failing_check(World::new());
    run_with(
        &world,
        "true",
        &["--verify", "echo formatted >> check.sh; test -f done", "--max-repairs", "0"],
    )
    .exits(4);
    world.write("tests/test_answer.py", "rewritten by the user\n");
    world.codexa(&["verify", "--verify", CHECK]).run().success();
    for command in ["exec", "run"] {
        world.codexa(&[command, "@@ run echo >> check.sh"]).run().success();
        world.codexa(&["verify", "--verify", CHECK]).run().exits(5);
    }
}

#[test]
fn protected_paths_hold_even_when_ignored_or_tests_may_change() {
    for (pattern, edit) in [
        ("docs", "touch docs/new.md"),
        ("*.md", "rm docs/a.md"),
        ("./docs/**", "echo x > docs/a.md"),
        (".env", "echo x > .env"),
    ] {
        let world = with_a_failing_check(World::new());
        world.write(".gitignore", ".env");
        world.write(".env", "A=1");
        world.write("docs/a.md", "a");
        let flags = ["--protect", pattern, "--allow-test-changes"];
        run_with(&world, "true", &flags).success();
        run_with(&world, edit, &flags).exits(5).says("a protected path was changed");
    }
}

#[test]
fn a_concern_stands_until_it_is_fixed_or_accepted() {
    let world = with_a_failing_check(World::new());
    run_with(&world, "mv tests/test_answer.py kept.py", &[]).exits(5);
    let id = status(&world, &[])["id"].as_str().unwrap().to_owned();
    world.codexa(&["verify"]).run().exits(5);
    world.codexa(&["resume", &id, "@@ say it is fine"]).run().exits(5);
    world.codexa(&["resume", &id, "@@ run mv kept.py tests/test_answer.py"]).run().success();

    run_with(&world, "echo true > check.sh", &[]).exits(5);
    world.codexa(&["verify"]).run().exits(5).says("check.sh");
    for other in ["true", "test -f answer.txt"] {
        world.codexa(&["verify", "--verify", other]).run().exits(5).says("check.sh");
    }
    world.codexa(&["verify", "--allow-test-changes"]).run().success();
    assert_eq!(status(&world, &[])["outcome"], "complete");
}

#[test]
fn a_workspace_past_the_limit_says_what_goes_unseen() {
    let world = with_a_failing_check(World::new());
    let small = ["-c", "codexa.checkpoint_max_files=2"];
    run_with(&world, "true", &small)
        .success()
        .warns("checkpoints and undo are off")
        .warns("goes unseen");
    run_with(&world, "true", &[small[0], small[1], "--protect", "tests"])
        .exits(2)
        .warns("--protect needs checkpoints");
    run_with(&world, "echo true > check.sh", &small).exits(5);
    run_with(&world, "touch 1 2 3 4 5 6 7 8 9", &["-c", "codexa.checkpoint_max_files=9"])
        .exits(5)
        .says("grew too large");
}

#[test]
fn another_check_does_not_make_a_failed_run_complete() {
    let world = with_a_failing_check(World::new());
    world.codexa(&["run", "@@ say no", "--verify", CHECK, "--max-repairs", "0"]).run().exits(4);
    let id = status(&world, &[])["id"].as_str().unwrap().to_owned();
    world.codexa(&["verify", "--verify", "true"]).run().success();
    assert_eq!(status(&world, &[&id])["outcome"], "checks_failed");
}
