//! What 10,000 memory entries add to a turn and to launch.

use serde_json::json;

use crate::aichat;
use crate::launch::to_prompt;
use crate::measure::pair;
use crate::report::{Target, row};
use crate::support::World;
use crate::turns::{first_token, small_project};

const VOCABULARY: usize = 2000;

pub fn retrieval() {
    let [mut full, empty] = [small_project(), small_project()];
    remember(&full, 10_000);
    // Each prompt is new, since an entry is sent only once in a conversation.
    let turns_in = |world: &World| {
        let mut shell = world.codexa(&["--provider", "local"]).pty();
        let mut random = fastrand::Rng::with_seed(2);
        move || first_token(&mut shell, &format!("how do we build {}", words(&mut random, 4)))
    };
    let times = pair(101, turns_in(&full), turns_in(&empty));
    assert!(
        full.model.last_request().text().contains("we build with"),
        "no entry reached the model"
    );
    row("Follow-up with 10,000 memory entries", "none", times, "ms", Target::Plus(5.0));

    let aichat = aichat::set_up(&mut full);
    let times =
        pair(101, || to_prompt(&full.codexa(&[])), || to_prompt(&full.command(&aichat, &[])));
    row("Launch to prompt with 10,000 memory entries", "aichat", times, "ms", Target::LAUNCH);
}

fn remember(world: &World, count: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let entry = |n| {
        let text = format!("In part {n} we build with {}", words(&mut random, 10));
        let entry = json!({"schemaVersion": 1, "id": format!("mem_{n}"), "createdAt": "2026-01-01T00:00:00.000Z",
            "sourceRunId": "manual", "kind": "repo_fact", "text": text, "tags": [], "confidence": "high"});
        format!("{entry}\n")
    };
    world.write(".codexus/memory/entries.jsonl", (0..count).map(entry).collect::<String>());
    world.codexa(&["memory", "import"]).run().success();
    std::fs::remove_dir_all(world.path(".codexus")).unwrap();
}

fn words(random: &mut fastrand::Rng, count: usize) -> String {
    (0..count).map(|_| format!("tool{}", random.usize(..VOCABULARY))).collect::<Vec<_>>().join(" ")
}
