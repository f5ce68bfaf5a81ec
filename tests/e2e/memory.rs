use serde_json::json;

use crate::common::stored::{each, json, restore, run, token};
use crate::support::World;

const RELEVANT: &str = "The staging database listens on port 6543";
const IRRELEVANT: &str = "Logos are exported as SVG";
const PROMPT: &str = "Why is the staging database slow?";

fn remember(world: &World, texts: &[&str]) {
    for text in texts {
        world.codexa(&["memory", "add", text]).run().success();
    }
}

fn is_sent_once_and_shown(world: &World, provider: &str) {
    remember(world, &[RELEVANT, IRRELEVANT]);
    let shell = world.codexa(&["--script", "--provider", provider]);
    let output = shell.stdin(format!("{PROMPT}\n{PROMPT} Look again.\n")).run().success();
    assert_eq!(output.stderr.matches(&format!("memory 1: {RELEVANT}")).count(), 1, "{output:?}");
    let mut requests = world.model.requests().into_iter().map(|request| request.text());
    let last = requests.rfind(|text| text.contains("Look again") && text.contains(RELEVANT));
    let last = last.unwrap_or_else(|| panic!("{provider} was not sent the entry"));
    assert_eq!(last.matches(RELEVANT).count(), 1, "{provider}");
    assert!(!last.contains(IRRELEVANT), "{provider}");
}

#[test]
fn a_relevant_entry_reaches_the_model_once_and_an_irrelevant_one_never() {
    is_sent_once_and_shown(&World::new(), "local");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn every_real_agent_gets_the_relevant_entry() {
    for provider in ["codex", "claude", "vibe"] {
        is_sent_once_and_shown(&World::with_agents(), provider);
    }
}

#[test]
fn a_resumed_conversation_is_not_sent_an_entry_again_and_a_setting_sends_none() {
    let world = World::new();
    remember(&world, &[RELEVANT]);
    let times_sent = |flags: &[&str]| {
        world.codexa(&["exec", "--provider", "local", PROMPT]).args(flags).run().success();
        world.model.last_request().text().matches(RELEVANT).count()
    };
    assert_eq!(times_sent(&[]), 1);
    assert_eq!(times_sent(&["--continue"]), 1);
    assert_eq!(times_sent(&["-c", "codexa.memory=false"]), 0);
    assert_eq!(times_sent(&["-c", "codexa.memory_bytes=10"]), 0);
}

#[test]
fn the_shell_remembers_and_shows_what_it_sends() {
    let world = World::new();
    let mut shell = world.codexa(&["--provider", "local"]).term("dumb").pty();
    assert!(shell.ask("/remember").contains("usage: /remember TEXT"));
    assert!(shell.ask(&format!("/remember {RELEVANT}")).contains("Remembered as 1"));
    assert!(shell.ask(PROMPT).contains(&format!("memory 1: {RELEVANT}")));
    assert!(!shell.raw().contains(&0x1b));
}

#[test]
fn entries_are_added_found_and_forgotten_in_their_own_folder() {
    let world = World::new();
    assert_eq!(json(&world, &["memory", "search", "port"]), json!([]));
    assert!(!world.data.exists(), "reading creates nothing");
    let labels = ["--kind", "fact", "--tags", "db,ops", "--source", "wiki"];
    let added = json(&world, &[&["memory", "add", RELEVANT], &labels[..]].concat());
    assert_eq!((&added["id"], &added["tags"]), (&json!(1), &json!(["db", "ops"])));
    world.codexa(&["memory", "add", "-"]).stdin("\u{feff}Zoë\r\nagrees\r\n").run().success();
    assert_eq!(each(&json(&world, &["memory", "list"]), "text"), ["Zoë\nagrees", RELEVANT]);
    world.codexa(&["memory", "search", "ops"]).run().says("6543  [fact, #db, #ops, wiki]");
    for typed in ["port\" OR (", "NOT port", "text:port*", "port'; DROP TABLE entries; --"] {
        let found = each(&json(&world, &["memory", "search", typed]), "id");
        assert!(found.iter().all(|id| id == 1), "{typed}");
    }
    assert_eq!(json(&world, &["memory", "-C", world.home.to_str().unwrap()]), json!([]));
    world.codexa(&["memory", "forget", "1", "9"]).run().exits(2).warns("no memory entry 9");
    world.codexa(&["memory", "forget", "1"]).run().success();
    assert_eq!(each(&json(&world, &["memory"]), "id"), [2]);
    world.codexa(&["memory", "add", " "]).run().exits(2);
    world.codexa(&["memory", "add", &"x".repeat(4001)]).run().exits(2).warns("4000 bytes");
}

#[test]
fn a_secret_is_never_stored() {
    let world = World::new();
    let token = token();
    let text = format!("deploy with {token} and password=hunter22");
    let output = world.codexa(&["memory", "add", &text, "--tags", &token]).run().success();
    let file = std::fs::read(world.workspace_data().join("memory.sqlite")).unwrap();
    for place in [&output.stdout, &*String::from_utf8_lossy(&file)] {
        assert!(place.contains("deploy with [redacted]"));
        assert!(!place.contains(&token[4..]) && !place.contains("hunter22"));
    }
}

#[test]
fn curating_merges_duplicates_and_only_reports_the_rest() {
    let world = World::new();
    remember(&world, &["Always use tabs", "Never use tabs", "Read src/gone.rs first"]);
    world.codexa(&["memory", "add", "--tags", "style", "always  use tabs."]).run().success();
    world.codexa(&["memory", "curate", "--dry-run"]).run().says("Would merge 1 into");
    let found = json(&world, &["memory", "curate"]);
    assert_eq!(found["merged"][0]["removed"], json!([1]));
    assert_eq!(each(&found["stale"], "reason"), ["it names src/gone.rs, which does not exist"]);
    assert_eq!(each(&found["conflicts"][0]["entries"], "id"), [2, 4]);
    assert_eq!(each(&json(&world, &["memory"]), "id"), [4, 3, 2]);
}

#[test]
fn an_import_leaves_its_source_and_keeps_the_dates_that_pruning_uses() {
    let world = World::new();
    world.codexa(&["memory", "import"]).run().exits(2).warns(".codexus");
    let entry = |id, year, text| {
        json!({"schemaVersion": 1, "id": id, "createdAt": format!("{year}-01-01T00:00:00.000Z"),
            "sourceRunId": "manual", "kind": "repo_fact", "text": text, "tags": ["a"], "confidence": "high"})
    };
    let saved = format!("\u{feff}{}\r\n{{cut\r\n", entry("m1", 2020, "Café first"));
    world.write(".codexus/memory/entries.jsonl", &saved);
    world.write(".codex-harness/memory/entries.jsonl", entry("m2", 2022, "Older name").to_string());
    let import = || world.codexa(&["memory", "import"]).run().success();
    import().says("entries.jsonl, line 2").says("Imported 2 entries; 0 already here, 1 skipped");
    import().says("Imported 0 entries; 2 already here");
    assert_eq!(world.read(".codexus/memory/entries.jsonl"), saved);

    world.codexa(&["memory", "prune"]).run().exits(2);
    world.codexa(&["memory", "prune", "--before", "soon"]).run().exits(2).warns("2026-01-31");
    remember(&world, &["Today's"]);
    world.codexa(&["memory", "prune", "--older-than", "30", "--dry-run"]).run().says("2 entries");
    let pruned = json(&world, &["memory", "prune", "--before", "2021-06-01"]);
    assert_eq!(each(&pruned["deleted"], "text"), ["Café first"]);
    assert_eq!(each(&json(&world, &["memory"]), "text"), ["Today's", "Older name"]);
}

#[test]
fn writers_at_the_same_time_all_land() {
    let world = World::new();
    let start = |n| world.codexa(&["memory", "add", &format!("fact {n}")]).spawn();
    for writer in (0..12).map(start).collect::<Vec<_>>() {
        writer.wait().success();
    }
    assert_eq!(each(&json(&world, &["memory"]), "id").len(), 12);
}

#[test]
fn a_damaged_database_is_reported_and_kept_and_the_turn_goes_on() {
    let world = World::new();
    let path = world.workspace_data().join("memory.sqlite");
    let damage = "damage ".repeat(100);
    world.write(&path, &damage);
    world.codexa(&["memory", "add", "more"]).run().exits(1).warns("memory.sqlite is damaged");
    world.codexa(&["exec", "--provider", "local", PROMPT]).run().success().warns("is damaged");
    assert_eq!(world.read(&path), damage);
}

#[test]
fn the_first_format_opens() {
    let world = World::new();
    restore(&world, "memory/v1.sqlite", "memory.sqlite");
    world.codexa(&["memory", "search", "ports"]).run().says("6543  [fact, #db, wiki]");
}

#[test]
fn the_second_format_opens() {
    let world = World::new();
    restore(&world, "memory/v2.sqlite", "memory.sqlite");
    world.codexa(&["memory", "search", "ports"]).run().says("6543  [fact, #db, wiki]");
    world.codexa(&["exec", "--provider", "local", "怎么部署？"]).run().success();
    assert!(world.model.last_request().text().contains("部署前必须先运行数据库迁移"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces; run tests/run"]
fn the_first_format_is_read_where_it_cannot_be_upgraded() {
    let world = World::new();
    restore(&world, "memory/v1.sqlite", "memory.sqlite");
    let script =
        r#"mount --bind -o ro "$CODEXA_DATA_DIR" "$CODEXA_DATA_DIR" && codexa memory search ports"#;
    let read_only = world.command("unshare", &["--map-root-user", "--mount", "sh", "-c", script]);
    read_only.run().success().says("6543");
}

const NEEDS_REPAIR: &str = "test -f schema.sql || { echo 'error: no schema yet'; exit 1; }";

#[test]
fn a_repair_leaves_a_lesson_for_the_next_conversation() {
    let world = World::new();
    world.model.when("no schema yet", "run touch schema.sql");
    let id = run(&world, NEEDS_REPAIR, "@@ run touch first.txt", 0);
    let entries = json(&world, &["memory"]);
    assert_eq!(each(&entries, "source"), [format!("run {id}")]);
    let lesson = format!(
        "The check `{NEEDS_REPAIR}` failed with \"error: no schema yet\". It was fixed by changing schema.sql."
    );
    assert_eq!(each(&entries, "text"), [lesson.as_str()]);
    world.codexa(&["exec", "--provider", "local", "Where is the schema?"]).run().success();
    assert!(world.model.last_request().text().contains(&lesson));
}

#[test]
fn a_lesson_that_cannot_be_stored_leaves_the_run_complete() {
    let world = World::new();
    world.write(world.workspace_data().join("memory.sqlite"), "damage ".repeat(100));
    world.model.when("no schema yet", "run touch schema.sql");
    let command = world.codexa(&["run", "--provider", "local", "--verify", NEEDS_REPAIR, "Begin"]);
    command.run().success().warns("the repair is not remembered");
}
