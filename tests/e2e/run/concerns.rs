//! A concern stays until the user accepts it or the file is back.

use crate::common::calc::{FIX, TESTS, UNITTEST, WEAKEN, run_calc, with_calc};
use crate::common::runs::status;
use crate::support::{Signal, World, wait_until};

const NO_CHECKPOINTS: [&str; 2] = ["-c", "codexa.checkpoints=false"];
const WAYS_TO_RUN: [&[&str]; 3] = [&[], &["--ephemeral"], &NO_CHECKPOINTS];

#[test]
fn the_same_command_again_does_not_clear_it() {
    for flags in WAYS_TO_RUN {
        let world = with_calc(World::new());
        for _ in 0..2 {
            run_calc(&world, WEAKEN).args(flags).run().exits(5).says("test_calc.py");
        }
        run_calc(&world, "true").run().exits(5);
        world.write("test_calc.py", TESTS);
        run_calc(&world, FIX).args(flags).run().success();
    }
}

#[test]
fn a_timeout_an_interrupt_or_a_kill_does_not_clear_it() {
    for flags in WAYS_TO_RUN {
        for signal in [None, Some(Signal::INT), Some(Signal::KILL)] {
            let world = with_calc(World::new());
            let first = run_calc(&world, &format!("{WEAKEN} ;; stall")).args(flags);
            if let Some(signal) = signal {
                let mut first = first.spawn();
                wait_until("the edit", || world.model.request_count() == 2);
                first.signal(signal);
                first.wait();
            } else {
                first.args(&["--timeout", "3"]).run().exits(124);
            }
            run_calc(&world, WEAKEN).args(flags).run().exits(5).says("test_calc.py");
        }
    }
}

#[test]
fn another_check_or_a_commit_does_not_clear_it() {
    let world = with_calc(World::new());
    run_calc(&world, &format!("{WEAKEN}; git commit -qam weaker")).run().exits(5);
    world.codexa(&["resume"]).run().exits(5);
    assert!(world.model.last_request().text().contains("AssertionError"));
    world.codexa(&["verify", "--verify", "true"]).run().exits(5).says("test_calc.py");
    world.codexa(&["run", "hi", "--verify", "true"]).run().exits(5);
    run_calc(&world, "true").run().exits(5);
}

#[test]
fn the_user_can_accept_it_undo_it_or_have_the_code_fixed() {
    for way in ["codexa verify --accept", "codexa verify --allow-test-changes"] {
        let world = with_calc(World::new());
        run_calc(&world, WEAKEN).run().exits(5);
        world.sh(way).run().success().warns("accepted: test_calc.py");
        assert_eq!(status(&world, &[])["outcome"], "complete");
        run_calc(&world, "true").run().success();
    }
    let world = with_calc(World::new());
    run_calc(&world, WEAKEN).run().exits(5);
    world.codexa(&["undo"]).run().success();
    run_calc(&world, FIX).run().success();

    let world = with_calc(World::new());
    run_calc(&world, "sed -i 's/self.assertEqual(add(1, 2), 3)/pass/' test_calc.py").run().exits(5);
    run_calc(&world, FIX).run().success();
}

#[test]
fn accepting_once_does_not_free_the_next_turn() {
    let world = with_calc(World::new());
    run_calc(&world, WEAKEN).run().exits(5);
    world.codexa(&["verify", "--accept"]).run().success();
    let id = status(&world, &[])["id"].as_str().unwrap().to_owned();
    world.codexa(&["resume", &id, "@@ run sed -i s/test_sum/sum/ test_calc.py"]).run().exits(5);
}

#[test]
fn the_users_own_later_edit_is_part_of_the_original() {
    let world = with_calc(World::new());
    run_calc(&world, "sed -i 's/self.assertEqual(add(1, 2), 3)/pass/' test_calc.py").run().exits(5);
    let renamed = |name: &str| world.read(name).replace("import add", "import plus as add");
    world.write("test_calc.py", renamed("test_calc.py"));
    world.write("calc.py", "def plus(a, b):\n    return a + b\n");
    world.codexa(&["verify"]).run().success();
}

#[test]
fn a_huge_file_or_a_folder_past_the_limits_hides_nothing() {
    let world = with_calc(World::new());
    world.sh("truncate -s 1100M huge.bin").run().success();
    run_calc(&world, WEAKEN).run().exits(5).says("AssertionError");

    let small = ["-c", "codexa.checkpoint_max_files=2"];
    let world = with_calc(World::new());
    run_calc(&world, FIX).args(&small).run().success().warns("checkpoints and undo are off");
    let protect = run_calc(&world, "true").args(&small).args(&["--protect", "tests"]);
    protect.run().exits(2).warns("--protect needs checkpoints");
    for edit in ["sed -i s/test_sum/sum/ test_calc.py", "true"] {
        run_calc(&world, edit).args(&small).run().exits(5).says("no checkpoint holds it");
    }

    let world = with_calc(World::new());
    let grow = run_calc(&world, &format!("{FIX}; touch 1 2 3 4 5 6 7 8 9"));
    grow.args(&["-c", "codexa.checkpoint_max_files=9"]).run().exits(5).says("grew too large");
}

#[test]
fn turns_that_no_checkpoint_saw_are_not_called_complete() {
    for flags in [&["--ephemeral"][..], &NO_CHECKPOINTS] {
        let world = with_calc(World::new());
        let lines = format!(
            "@@ run {WEAKEN}\n/verify {UNITTEST}\n/verify --accept --verify '{UNITTEST}'\n"
        );
        let output = world.codexa(&["--script"]).args(flags).stdin(lines).run();
        output.exits(5).says("cannot be seen").says("complete:");
    }
}

#[test]
fn a_damaged_or_newer_record_of_edits_is_named_and_kept() {
    for (content, message) in [("{", "await review"), (r#"{"version": 99}"#, "newer")] {
        let world = with_calc(World::new());
        let file = world.workspace_data().join("unreviewed/edits.json");
        world.write(&file, content);
        run_calc(&world, FIX).run().exits(1).warns(message);
        assert_eq!((world.read(&file).as_str(), world.model.request_count()), (content, 0));
    }
}

#[test]
fn a_later_turn_with_no_checks_does_not_rewrite_the_original() {
    let world = with_calc(World::new());
    run_calc(&world, WEAKEN).run().exits(5);
    let more = "@@ run sed -i 's/^from calc import add/add = int.__add__/' test_calc.py; sed -i 's/2), -1)/2), 3)/' test_calc.py";
    world.codexa(&["exec", more]).run().success();
    run_calc(&world, "true").run().exits(5);
}

#[test]
fn an_edit_that_was_never_judged_waits_for_its_own_check() {
    let world = with_calc(World::new());
    run_calc(&world, &format!("{WEAKEN} ;; fail 400")).run().exits(1);
    let other = format!("{UNITTEST} -k zero");
    world.codexa(&["run", "hi", "--verify", &other]).run().success();
    run_calc(&world, "true").run().exits(5);
}

#[test]
fn what_an_edited_check_rewrites_does_not_become_the_original() {
    let world = with_calc(World::new());
    let print = "python3 -Bc 'import calc; print(calc.add(1, 2))'";
    world.write("golden/add.txt", "3\n");
    world.write("check.sh", format!("{print} | diff - golden/add.txt"));
    let task = "@@ run sed -i 's/| diff -/>/' check.sh";
    world.codexa(&["run", task, "--verify", "sh check.sh"]).run().exits(5);
    world.codexa(&["verify"]).run().exits(5).says("golden/add.txt");
}

#[test]
fn leave_to_change_tests_ends_with_its_run() {
    let world = with_calc(World::new());
    run_calc(&world, "true").args(&["--allow-test-changes"]).run().exits(4);
    world.codexa(&["exec", "--continue", &format!("@@ run {WEAKEN}")]).run().success();
    world.codexa(&["verify"]).run().exits(5);
}
