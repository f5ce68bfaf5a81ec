//! Checkpoints of a large tree, and the ledger with many sessions.

use crate::measure::{pair, wall_time};
use crate::report::{Target, row};
use crate::support::World;
use crate::turns::{add_files, add_files_of};

pub fn checkpoint() {
    let world = World::new();
    add_files(&world, 50_000);
    // Git reads a file again for as long as it is no older than the index.
    std::thread::sleep(std::time::Duration::from_secs(2));
    let ours = || wall_time(world.codexa(&["checkpoint", "unchanged"]), "unchanged");
    let times = pair(11, ours, || wall_time(world.command("git", &["status"]), "clean"));
    row("Checkpoint of 50,000 unchanged files", "`git status`", times, "ms", Target::Times(1.5));
}

/// With files of one line, and with files of about 4 KiB of source code.
pub fn first_turn() {
    let source = include_str!("../../tests/e2e/support/world.rs");
    for (size, content) in
        [("one line", ""), ("4 KiB", &source[..source.floor_char_boundary(4096)])]
    {
        let world = World::new();
        add_files_of(&world, 50_000, content);
        std::thread::sleep(std::time::Duration::from_secs(2));
        let ours = || {
            let _ = std::fs::remove_dir_all(world.workspace_data());
            wall_time(world.codexa(&["exec", "@@ say answered"]), "answered")
        };
        let times = pair(7, ours, || wall_time(world.command("git", &["status"]), "clean"));
        let measure = format!("First turn in 50,000 committed files of {size}");
        row(&measure, "`git status`", times, "ms", Target::Times(10.0));
    }
}

pub fn appends() {
    let world = World::new();
    world.sh("head -c 20971520 /dev/urandom > large").run().success();
    let turns = "@@ run head -c 100000 /dev/urandom >> large\n".repeat(20);
    world.codexa(&["--script"]).stdin(turns).run().success();
    let files = ignore::WalkBuilder::new(world.workspace_data().join("checkpoints"))
        .standard_filters(false)
        .build();
    let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    world.codexa(&["rewind", "20"]).run().success();
    assert_eq!(std::fs::metadata(world.path("large")).unwrap().len(), 20 << 20);
    let sizes = [bytes as f64 / f64::from(1 << 20), 60.0];
    row(
        "Checkpoints of 20 appends to a file of 20 MiB",
        "the limit",
        sizes,
        "MiB",
        Target::Times(1.0),
    );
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
