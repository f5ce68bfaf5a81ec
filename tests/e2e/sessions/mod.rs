//! Stored conversations: listing, searching, exporting, pruning, and every stored format.

mod log;

use serde_json::Value;

use crate::support::World;

const LOG_V1: &str = include_str!("../../fixtures/sessions/v1.jsonl");

fn turn(world: &World, args: &[&str]) -> String {
    let result = world
        .codexa(&["exec", "--json", "--provider", "local"])
        .args(args)
        .run()
        .success()
        .result();
    result["id"].as_str().unwrap().to_owned()
}

fn ids(world: &World, args: &[&str]) -> Vec<String> {
    let listed = world.codexa(&["sessions", "--json"]).args(args).run().success().json();
    listed
        .as_array()
        .unwrap()
        .iter()
        .map(|session| session["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_list_is_newest_first_and_search_follows_the_logs() {
    let world = World::new();
    assert!(ids(&world, &["search", "anything"]).is_empty());
    let [first, second] =
        ["the café tests are flaky", "@@ hex 7a65627261"].map(|prompt| turn(&world, &[prompt]));
    assert_eq!(ids(&world, &[]), [&*second, &*first]);
    assert_eq!(ids(&world, &["--limit", "1"]), [&*second]);
    assert_eq!(ids(&world, &["search", "CAFE", "test\"*("]), [&*first]);
    assert_eq!(ids(&world, &["search", "zebra"]), [&*second]);
    turn(&world, &["--resume", &first[..6], "quokka"]);
    assert_eq!(ids(&world, &["search", "quokka"]), [&*first]);
    world.write(world.workspace_data().join("search.sqlite"), "damaged");
    world.codexa(&["sessions", "search", "flaky"]).run().success().says("café tests are flaky");
    world.codexa(&["sessions", "show", "zzz"]).run().exits(2).warns("zzz");
}

#[test]
fn a_version_1_log_is_shown_exported_resumed_and_pruned() {
    let world = World::new();
    let store = |id: &str, log: &str| {
        let sessions = world.workspace_data().join("sessions");
        world.write(sessions.join(id).join("events.jsonl"), log);
        // The file system's clock is coarse, so the folder could otherwise look no newer than its index.
        std::fs::File::open(sessions).unwrap().set_modified(std::time::SystemTime::now()).unwrap();
    };
    store("0123456789ab", LOG_V1);
    let shown = world.codexa(&["sessions", "show", "--json"]).run().success().json();
    let stored: Vec<Value> =
        LOG_V1.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(shown["events"], Value::Array(stored));
    world
        .codexa(&["sessions", "export", "012"])
        .run()
        .success()
        .says("## You\n\nAdd a greeting")
        .says("+hello")
        .says("Added it.");
    turn(&world, &["--resume", "012", "go on"]);
    assert!(world.model.last_request().text().contains("Added it."));

    store("aaaaaaaaaaaa", LOG_V1);
    world
        .codexa(&["sessions", "prune", "--dry-run"])
        .run()
        .success()
        .says("Would delete 1 session");
    assert_eq!(ids(&world, &[]).len(), 2);
    world.codexa(&["sessions", "prune"]).run().success();
    assert_eq!(ids(&world, &[]), ["0123456789ab"]);

    store("bbbbbbbbbbbb", &LOG_V1.replacen("\"version\":1", "\"version\":2", 1));
    world.codexa(&["sessions", "show", "bbb"]).run().exits(1).warns("codexa update");
}

#[test]
fn a_conversation_of_the_original_codexa_is_resumed_and_left_unchanged() {
    let world = World::new();
    let folder = world.workspace_data().join("conversations/chat_42");
    let messages = r#"[{"role": "user", "content": "Name an animal"}, {"role": "assistant", "content": "A zebra."}]"#;
    world.write(folder.join("messages.json"), messages);
    world.write(
        folder.join("metadata.json"),
        r#"{"version": 1, "updatedAt": "2025-03-01T10:00:00.000Z", "providerId": "local"}"#,
    );
    world.codexa(&["sessions"]).run().success().says("Name an animal");
    assert_eq!(ids(&world, &["search", "zebra"]), ["chat_42"]);
    world
        .codexa(&["exec", "--resume", "chat_4", "@@ count z[e]bra"])
        .run()
        .success()
        .says("count=1");
    assert_eq!(world.read(folder.join("messages.json")), messages);
    assert_eq!(ids(&world, &[]), ["chat_42"]);
}

#[test]
fn a_session_is_private_and_has_one_writer() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    let mut shell = world.codexa(&["--provider", "local"]).pty();
    shell.ask("hi");
    world.codexa(&["exec", "--continue", "hi"]).run().exits(1).warns("open in another process");
    assert_eq!(world.data.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn prune_takes_checkpoints_with_their_sessions_and_spares_the_kept() {
    let world = World::new();
    let [_, newer] =
        ["@@ run echo old > a", "@@ run echo new > b"].map(|prompt| turn(&world, &[prompt]));
    let prune = world.codexa(&["sessions", "prune", "--older-than", "0", "--keep", "1"]);
    prune.run().success().says("Deleted 1 session and 1 checkpoint");
    assert_eq!(ids(&world, &[]), [newer]);
    world.codexa(&["undo"]).run().success();
    assert_eq!([world.exists("a"), world.exists("b")], [true, false]);
}
