//! `--only`, `--skip`, and naming a whole session.

use super::{turn, undo};
use crate::support::World;

fn with_a_growing_log() -> World {
    let world = World::new();
    world.write("dev.log", "start\n");
    turn(&world, "touch earlier");
    turn(&world, "echo turn >> dev.log; touch made");
    world.append("dev.log", "later\n");
    world
}

#[test]
fn a_file_that_goes_on_growing_can_be_skipped() {
    let world = with_a_growing_log();
    undo(&world, &[]).exits(1).warns("`--skip dev.log`");
    assert!(world.exists("made"));
    undo(&world, &["--skip", "./dev.log"]).success().says("1 file removed");
    world.append("dev.log", "more\n");
    world.codexa(&["redo"]).run().success();
    undo(&world, &["--skip", world.path("dev.log").to_str().unwrap()]).success();
    undo(&world, &[]).success();
    assert!(!world.exists("made") && !world.exists("earlier"));
    assert_eq!(world.read("dev.log"), "start\nturn\nlater\nmore\n");
}

#[test]
fn a_terminal_is_offered_the_rest() {
    let world = with_a_growing_log();
    for (answer, is_left) in [("n", true), ("y", false)] {
        let mut terminal = world.codexa(&["undo"]).pty();
        terminal.answer("the rest go back", answer);
        assert_eq!((terminal.wait(), world.exists("made")), (0, is_left));
    }
    assert_eq!(world.read("dev.log"), "start\nturn\nlater\n");
}

#[test]
fn only_leaves_the_rest_of_the_turn_for_the_next_undo() {
    let world = World::new();
    turn(&world, "touch earlier");
    turn(&world, "mkdir -p src/deep; echo 1 > src/deep/a; echo 2 > srcs; echo 3 > c");
    world.codexa(&["diff", "--stat", "--only", "src/"]).run().success().says("1 file, +1 -0");
    world.codexa(&["diff", "--stat", "--skip", "c"]).run().success().says("2 files, +2 -0");
    undo(&world, &["--only", "earlier"]).exits(2).warns("earlier is not among");
    undo(&world, &["--only", "../elsewhere"]).exits(2).warns("not in this folder");
    undo(&world, &["--only", "src/deep/a"]).success();
    assert!(!world.exists("src") && world.exists("srcs"));
    undo(&world, &[]).success().says("2 files removed");
    assert!(world.exists("earlier"));
}

#[test]
fn a_sessions_id_means_all_of_its_turns_and_keeps_the_edits_between_them() {
    let world = World::new();
    world.write("list", "1\n2\n3\n4\n5\n");
    let lines = "@@ run sed -i s/1/one/ list\n!sed -i s/3/mine/ list; touch notes\n\
                 @@ run sed -i s/5/five/ list; touch brief\n@@ run rm brief; touch made\n/diff --all --stat\n";
    world.codexa(&["--script"]).stdin(lines).run().success().says("2 files");
    let id = world.codexa(&["status", "--json"]).run().json()["id"].as_str().unwrap().to_owned();
    let diff = world.codexa(&["diff", &id]).run().success().says("+one").says("+five");
    assert!(!diff.stdout.contains("notes") && !diff.stdout.contains("brief"));
    assert_eq!(world.codexa(&["diff", "--all"]).run().stdout, diff.stdout);
    undo(&world, &[&id]).success().warns("2 earlier turns").says("1 file restored, 1 removed");
    assert_eq!(world.read("list"), "1\n2\nmine\n4\n5\n");
    undo(&world, &[]).exits(1).warns("nothing to undo");
    assert!(world.exists("notes"));
}

#[test]
fn a_short_number_is_no_id() {
    let world = World::new();
    world
        .codexa(&["--script"])
        .stdin("@@ run touch a\n/undo 3\n")
        .run()
        .exits(2)
        .warns("`/rewind 3`");
    undo(&world, &["1"]).exits(2).warns("codexa rewind 1");
}
