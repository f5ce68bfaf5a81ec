//! `codexa bisect` and `/bisect`.

use super::{turn, with_ignored_files};
use crate::common::runs::tree;
use crate::support::World;

const CHECK: &str = "touch left-behind; grep good state";

#[test]
fn it_finds_the_turn_and_leaves_the_workspace_alone() {
    for culprit in 0..6 {
        let world = World::new();
        world.write("state", "good\n");
        let line = |n| {
            format!(
                "turn {n} @@{n} run touch f{n}{}\n",
                if n == culprit { "; echo bad > state" } else { "" }
            )
        };
        let lines: String = (0..6).map(line).collect();
        let shell =
            world.codexa(&["--script"]).stdin(format!("{lines}/bisect {CHECK}\n")).run().success();
        let shell = shell.says(&format!("> turn {culprit} ")).says("2 files, +1 -1");
        assert!(
            shell.stderr.matches("exit code 1").count() + shell.stderr.matches("passed in").count()
                <= 5
        );
        let before = tree(&world);
        let found = world.codexa(&["bisect", "--json", CHECK]).run().success().json();
        assert_eq!(found["prompt"], line(culprit).trim());
        assert_eq!((tree(&world), world.exists("left-behind")), (before, false));
    }
}

#[test]
fn it_says_when_no_turn_is_to_blame() {
    let world = World::new();
    world.write("state", "good\n");
    world.codexa(&["bisect", "false"]).run().exits(1).warns("no turn to look through");
    turn(&world, "touch one");
    world.codexa(&["bisect", CHECK]).run().success().says("passes now");
    world.codexa(&["bisect", "false"]).run().exits(4).says("fails at the start too");
    world.codexa(&["bisect", "no-such-program"]).run().exits(2).warns("cannot start");
    world.write("state", "bad\n");
    turn(&world, "touch two");
    world
        .codexa(&["bisect", "--", "grep", "-q", "good", "state"])
        .run()
        .success()
        .says("outside any turn")
        .says("state");
}

#[test]
fn it_goes_back_through_sessions_as_far_as_the_check_exists() {
    let world = with_ignored_files(World::new());
    world.write("node_modules/tool", "grep -q heliotrope .env");
    turn(&world, "touch before-the-check");
    turn(&world, "echo 'sh node_modules/tool' > check.sh");
    turn(&world, "echo COLOUR=red > .env");
    turn(&world, "touch after");
    let check = format!("sh {}", world.path("check.sh").display());
    world.codexa(&["bisect", &check]).run().success().says("> @@ run echo COLOUR=red").says(".env");
}

#[test]
fn the_check_runs_in_the_sandbox() {
    let world = World::new();
    turn(&world, "touch one");
    world.codexa(&["bisect", "touch ~/escaped"]).run().exits(4).warns("the sandbox stopped");
    assert!(!world.exists(world.home.join("escaped")));
}

#[test]
fn a_test_that_one_turn_wrote_is_traced_to_the_turn_that_broke_it() {
    let world = World::new();
    let lines = "@@ run touch a\n@@ run echo true > t.sh\n@@ run touch b\n@@ run echo false > t.sh\n@@ run touch c\n";
    world.codexa(&["--script"]).stdin(lines).run().success();
    world.codexa(&["bisect", "sh t.sh"]).run().success().says("> @@ run echo false");
    world.codexa(&["bisect", "python3", "-c", "assert 1 == 2"]).run().exits(2).warns("in quotes");
}
