//! Ten times the usual conversation should cost at most twelve times the time.
//!
//! These use the local route with a fixed context length. Any other agent sends its model the whole
//! conversation on every turn, a cost that is not Codexa's and that would hide it.

use std::time::Instant;

use crate::measure::{pair, since, wall_time};
use crate::report::{Target, row};
use crate::support::World;

pub fn world() -> World {
    let world = World::new();
    world.limit_local_context(4096);
    world.model.otherwise("stream 200 0");
    world
}

pub fn prompts(turns: usize) -> String {
    (0..turns).map(|n| format!("question {n}\n")).collect()
}

pub fn long_shell() {
    let time = |turns| {
        let world = world();
        let prompts = prompts(turns);
        let start = Instant::now();
        world.converse(&prompts);
        since(start)
    };
    row(
        "1,000 turns in one shell",
        "100 turns",
        pair(3, || time(1000), || time(100)),
        "ms",
        Target::GROWTH,
    );
}

pub fn long_resume() {
    let [long, usual] = [10_000, 1000].map(|turns| {
        let world = world();
        world.converse(&prompts(turns));
        move || wall_time(world.codexa(&["exec", "--continue", "go on"]), "w199")
    });
    row(
        "Resuming 10,000 turns, and one more",
        "1,000 turns",
        pair(5, long, usual),
        "ms",
        Target::GROWTH,
    );
}

pub fn long_search() {
    let [long, usual] = [20_000, 2000].map(|lines| {
        let world = World::new();
        world.converse(&format!("@@ lines {lines} 0\n"));
        move || {
            // Without its index, each search pays for indexing the answer too.
            let _absent_at_first =
                std::fs::remove_file(world.workspace_data().join("search.sqlite"));
            wall_time(world.codexa(&["sessions", "search", "line"]), "line")
        }
    });
    row(
        "`sessions search` of an answer with 20,000 matching lines",
        "2,000 lines",
        pair(5, long, usual),
        "ms",
        Target::GROWTH,
    );
}
