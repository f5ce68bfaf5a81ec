//! Two undos at once, `kill -9`, a damaged store, and a store of 0.1.0.

use std::path::Path;

use super::{turn, undo};
use crate::common::runs::tree;
use crate::support::{Signal, World};

#[test]
fn of_two_undos_at_once_each_takes_a_turn_or_is_refused() {
    let world = World::new();
    for _ in 0..5 {
        turn(&world, "touch one");
        turn(&world, "touch two");
        let both = [(); 2].map(|()| world.codexa(&["undo", "-y"]).spawn()).map(|undo| undo.wait());
        let done = both.iter().filter(|output| output.stdout.contains("Undid")).count();
        assert_eq!(["one", "two"].iter().filter(|name| !world.exists(name)).count(), done);
        if done == 1 {
            assert!(both.iter().any(|output| output.stderr.contains("another undo")));
            undo(&world, &[]).success();
        }
    }
}

#[test]
fn a_kill_at_any_point_of_an_undo_or_rewind_loses_nothing() {
    let world = World::new();
    world
        .sh("mkdir d; for n in $(seq 100 499); do echo old > d/$n; done; echo file > swap")
        .run()
        .success();
    turn(&world, "touch earlier");
    let before = tree(&world);
    let mess =
        "for f in d/*; do echo new > $f; touch $f.new; done; rm swap; mkdir swap; touch swap/in";
    world.codexa(&["exec", "--continue", &format!("@@1 run {mess} # z[e]bra")]).run().success();
    let after = tree(&world);
    let is_old = |name| std::fs::read(world.path(name)).is_ok_and(|content| content == b"old\n");
    let points: [&dyn Fn() -> bool; 4] =
        [&|| true, &|| !world.exists("d/499.new"), &|| is_old("d/100"), &|| is_old("d/499")];
    for command in [&["undo"][..], &["rewind", "1"]] {
        for (point, goes_on) in points.iter().flat_map(|point| [(point, true), (point, false)]) {
            let mut running = world.codexa(command).spawn();
            let deadline = std::time::Instant::now() + crate::support::PATIENCE;
            while !point() {
                assert!(std::time::Instant::now() < deadline);
            }
            running.signal(Signal::KILL);
            running.wait();
            let journal = world.read(world.workspace_data().join("checkpoints/journal.jsonl"));
            let last = journal.lines().last().unwrap();
            let has_ended = last.contains(r#""kind":"undo""#) && !last.contains("restoring");
            if !has_ended && (goes_on || !last.contains("restoring")) {
                world.codexa(command).run().success();
                assert_eq!(tree(&world), before);
            }
            world.codexa(&["redo"]).run().success();
            assert_eq!(tree(&world), after);
        }
    }
    world.codexa(&["sessions", "export"]).run().success().says("z[e]bra");
}

#[test]
fn a_damaged_store_changes_nothing_and_heals() {
    let world = World::new();
    world.write("a", "the first content");
    world.write("b", "the second content");
    turn(&world, "echo > a; touch made");
    let packs = world.workspace_data().join("checkpoints/packs");
    world.sh(&format!("sed -i s/first/f1rst/ {}/*", packs.display())).run().success();
    undo(&world, &[]).exits(1).warns("nothing was changed, because of a").warns("damaged");
    assert!(world.exists("made"));

    world.sh(&format!("truncate -s 20 {}/*", packs.display())).run().success();
    turn(&world, "rm b");
    undo(&world, &[]).success();
    assert_eq!(world.read("b"), "the second content");
}

#[test]
fn a_checkpoint_of_the_first_release_is_undone_and_survives_pruning() {
    let world = World::new().without_git();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/checkpoints/v1");
    let data = world.workspace_data();
    let copy =
        format!("mkdir -p {0} && cp -r {1} {0}/checkpoints", data.display(), fixture.display());
    world.sh(&copy).run().success();
    world.write("a.txt", "old\n");
    world.sh("chmod 644 a.txt").run().success();
    world.codexa(&["redo"]).run().success();
    assert_eq!(world.read("a.txt"), "new\n");
    turn(&world, "touch made");
    world.codexa(&["sessions", "prune", "--older-than", "36500"]).run().success();
    undo(&world, &[]).success();
    undo(&world, &[]).success();
    assert_eq!(world.read("a.txt"), "old\n");
}

#[test]
fn the_store_stays_within_its_size_unasked() {
    let world = World::new();
    let lines = "@@ run head -c 1000000 /dev/urandom > noise\n".repeat(12);
    world.codexa(&["--script", "-c", "codexa.checkpoint_store_mib=6"]).stdin(lines).run().success();
    let packs = std::fs::read_dir(world.workspace_data().join("checkpoints/packs")).unwrap();
    let stored: u64 = packs.map(|pack| pack.unwrap().metadata().unwrap().len()).sum();
    assert!(stored <= 6 << 20, "{stored}");
    undo(&world, &[]).success();
    undo(&world, &[]).success();
    world.codexa(&["rewind", "12"]).run().exits(1).warns("pruning");
}
