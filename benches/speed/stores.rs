//! Checkpoints of a large tree, and the ledger with many sessions.

use crate::measure::{pair, wall_time};
use crate::report::{Target, row};
use crate::support::World;
use crate::turns::add_files;

pub fn checkpoint() {
    let world = World::new();
    add_files(&world, 50_000);
    // Git reads a file again for as long as it is no older than the index.
    std::thread::sleep(std::time::Duration::from_secs(2));
    let ours = || wall_time(world.codexa(&["checkpoint", "unchanged"]), "unchanged");
    let times = pair(11, ours, || wall_time(world.command("git", &["status"]), "clean"));
    row("Checkpoint of 50,000 unchanged files", "`git status`", times, "ms", Target::Times(1.5));
}

pub fn ledger() {
    let [many, few] = [10_000, 100].map(|sessions| {
        let world = World::new();
        world.converse(&"hello\n/clear\n".repeat(sessions));
        let stored = world.codexa(&["runs", "--json", "--limit", "20000"]).run().success().json();
        assert_eq!(stored.as_array().unwrap().len(), sessions);
        world
    });
    for command in ["runs", "status"] {
        let time = |world: &World| wall_time(world.codexa(&[command]), "complete");
        let times = pair(21, || time(&many), || time(&few));
        row(
            &format!("`{command}` with 10,000 sessions"),
            "100 sessions",
            times,
            "ms",
            Target::Times(3.0),
        );
    }
}
