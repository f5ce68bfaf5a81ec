//! Two sessions that write to one folder at once.

use crate::common::stored::json;
use crate::support::{Signal, World, wait_until};

fn detach(world: &World, task: &str) -> String {
    json(world, &["run", "--detach", task])["id"].as_str().unwrap().to_owned()
}

/// The first writes `early` alone. The second then writes `b`, while the first is still at work.
fn overlapping_runs(world: &World) -> [String; 2] {
    let first = detach(world, "@@ run touch early ;; after ../go say one");
    wait_until("the first file", || world.exists("early"));
    let second = detach(world, "@@ run touch b ;; say two");
    world.codexa(&["attach", &second]).run().success();
    world.write("../go", "");
    world.wait_until_gone("");
    [first, second]
}

#[test]
fn undo_names_the_overlap_and_takes_the_other_sessions_files_only_when_told_to() {
    let world = World::new();
    let [first, second] = overlapping_runs(&world);
    let refused = world.codexa(&["undo", &first]).run().exits(1).warns(&second);
    assert!(refused.stderr.contains("that session's:\n  b\n"), "{refused}");
    world.codexa(&["rewind", "1", "--session", &first]).run().exits(1).warns(&second);
    assert!(world.exists("early") && world.exists("b"));

    let mut asked = world.codexa(&["undo", &first]).pty();
    asked.answer(&second, "n");
    assert_eq!(asked.wait(), 0);
    world.codexa(&["undo", &first, "--skip", "b"]).run().success();
    assert!(!world.exists("early") && world.exists("b"));
    world.codexa(&["redo"]).run().success();
    world.codexa(&["undo", &first, "--yes"]).run().success().warns(&second);
    assert!(!world.exists("b"));
}

#[test]
fn a_killed_run_overlaps_only_with_what_ran_beside_it() {
    let world = World::new();
    let task = "@@ after ../write run touch a ;; after ../never say no";
    let mut killed = world.codexa(&["run", task]).spawn();
    wait_until("its turn", || world.model.request_count() == 1);
    let beside = detach(&world, "@@ after ../go run touch b");
    world.write("../write", "");
    wait_until("its command's end", || world.model.request_count() == 3);
    killed.signal(Signal::KILL);
    world.write("../go", "");
    world.wait_until_gone("");
    world.codexa(&["exec", "@@ run touch later"]).run().success();
    world.codexa(&["undo"]).run().success();
    world.codexa(&["undo", &beside]).run().exits(1).warns("overlapped");
    assert!(world.exists("a") && !world.exists("later"));
}
