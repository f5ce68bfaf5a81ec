//! A data folder that the binary of 0.1.0 wrote, opened by this one.
//!
//! In `fixtures/release-0.1.0`, `project` is the workspace, and `workspace` and `story` are the two folders that the data
//! folder named by a hash of a path. The one edit is `{workspace}` for the path in each log. What was done, in order:
//!
//! 1. In the shell, `/provider twin`, a question, and a turn that changed `README.md` and added `notes.txt`
//! 2. An `exec` that added `draft.txt`, and an `undo` of it
//! 3. The first story of `prd.json`
//! 4. A named checkpoint, and a run with a check that added `page.txt`
//! 5. A skill from that run, replayed and promoted; a memory; a claim; a search

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::common::stored::{each, json};
use crate::common::stories::{DONE, passing, run_cart};
use crate::support::World;

const CHAT: &str = "8f88633b1376";
const DRAFT: &str = "f2056c6b5e1b";
const STORIES: &str = "8f5213a0a615";
const RUN: &str = "0e388ac22142";
const SKILL: &str = "generate-greeting-page-ff0dd1";

fn after_an_upgrade() -> World {
    let world = World::new();
    world.write(world.codexa_config(), "[[agents]]\nname = 'twin'\nplugin = 'local'\n");
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release-0.1.0");
    let story = world.data.join("stories").join(short_hash(&world.path("prd.json")));
    copy(&world, &fixture.join("project"), &world.workspace);
    copy(&world, &fixture.join("workspace"), &world.workspace_data());
    copy(&world, &fixture.join("story"), &story);
    let start = SystemTime::now() - Duration::from_secs(60);
    for (second, id) in (0..).zip([CHAT, DRAFT, STORIES, RUN]) {
        let log = world.workspace_data().join("sessions").join(id).join("events.jsonl");
        world.write(
            &log,
            world.read(&log).replace("{workspace}", world.workspace.to_str().unwrap()),
        );
        // Sessions are listed by their logs' times, which git does not keep.
        File::open(log).unwrap().set_modified(start + Duration::from_secs(second)).unwrap();
    }
    world
}

fn short_hash(path: &Path) -> String {
    let hash = Sha256::digest(path.as_os_str().as_encoded_bytes());
    hash[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn copy(world: &World, from: &Path, to: &Path) {
    if from.is_file() {
        return world.write(to, std::fs::read(from).unwrap());
    }
    for entry in from.read_dir().unwrap() {
        let name = entry.unwrap().file_name();
        copy(world, &from.join(&name), &to.join(name));
    }
}

#[test]
fn its_sessions_are_listed_shown_searched_and_resumed_on_the_saved_provider() {
    let world = after_an_upgrade();
    let sessions = json(&world, &["sessions"]);
    assert_eq!(each(&sessions, "id"), [RUN, STORIES, DRAFT, CHAT]);
    assert_eq!(each(&sessions, "outcome"), ["complete", "failed", "complete", "complete"]);
    for id in [RUN, STORIES, DRAFT, CHAT] {
        world.codexa(&["check", "ledger", id, "--gate"]).run().success();
    }
    world.codexa(&["sessions", "show", CHAT]).run().success().says("The heron does.");
    world.codexa(&["status", RUN]).run().success().says("grep -q hello page.txt");
    assert_eq!(each(&json(&world, &["sessions", "search", "heron"]), "id"), [CHAT]);

    assert_eq!(
        world.codexa(&["exec", "--json", "hi"]).run().success().result()["provider"],
        "twin"
    );
    world.codexa(&["exec", "--resume", CHAT, "@@ say An egret too."]).run().success();
    assert!(world.model.last_request().text().contains("The heron does."));
    assert_eq!(each(&json(&world, &["sessions", "search", "egret"]), "id"), [CHAT]);

    world.write("page.txt", "broken\n");
    world.codexa(&["verify", RUN]).run().exits(4);
    world.codexa(&["resume", RUN, "@@ run echo hello > page.txt"]).run().success();
}

#[test]
fn its_checkpoints_are_undone_and_redone() {
    let world = after_an_upgrade();
    let listed = world.codexa(&["checkpoints"]).run().success();
    listed.says("before the page").says("Write the notes").says("undone");
    world.codexa(&["diff"]).run().success().says("+hello");

    world.codexa(&["undo", "--yes"]).run().success();
    assert!(!world.exists("page.txt") && world.exists("notes.txt"));
    world.codexa(&["undo", "--yes"]).run().success();
    assert!(!world.exists("notes.txt") && !world.exists("draft.txt"));
    assert_eq!(world.read("README.md"), "# scratch\n");

    for _ in 0..2 {
        world.codexa(&["redo", "--yes"]).run().success();
    }
    assert_eq!(world.read("README.md"), "# scratch\nsecond\n");
    assert_eq!(world.read("page.txt"), "hello\n");
    world.codexa(&["undo", "--yes", "before the page"]).run().success();
    assert!(!world.exists("page.txt") && world.exists("notes.txt"));
}

#[test]
fn its_memory_skill_claim_and_story_notes_are_used() {
    let world = after_an_upgrade();
    let found = json(&world, &["memory", "search", "money"]);
    assert_eq!(each(&found, "text"), ["Prices are kept in cents"]);
    world.codexa(&["claim", "--list"]).run().success().says("The page greets");

    let skills = json(&world, &["skill", "list"]);
    assert_eq!((&skills[0]["id"], &skills[0]["status"]), (&json!(SKILL), &json!("active")));
    world.model.when("Write hello", "run echo hello > page.txt");
    world.codexa(&["skill", "replay", SKILL]).run().success().says("passed");

    world.model.otherwise(DONE);
    run_cart(&world, &[]).run().success();
    assert_eq!(passing(&world).len(), 4);
    assert!(world.model.last_request().text().contains("- use cents"));
}
