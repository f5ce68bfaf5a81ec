use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::stored::{each, json, run, token};
use crate::support::World;

/// The rules that do not pass. `--gate` must exit 4 exactly when there is one, and without it the exit is 0.
#[track_caller]
fn objections(world: &World, args: &[&str]) -> Vec<String> {
    let args = [&["check"], args].concat();
    let result = json(world, &args);
    let findings = result["findings"].as_array().unwrap().iter();
    let found: Vec<String> = findings
        .filter(|finding| finding["status"] != "pass")
        .map(|finding| format!("{} {}", finding["status"], finding["rule"]).replace('"', ""))
        .collect();
    assert_eq!(result["status"] == "pass", found.is_empty(), "{result:#}");
    world.codexa(&args).args(&["--gate"]).run().exits(if found.is_empty() { 0 } else { 4 });
    found
}

const NONE: [&str; 0] = [];

#[test]
fn the_supply_chain_gate_names_a_secrets_place_and_what_it_left_out() {
    let world = World::new();
    assert_eq!(objections(&world, &["supply-chain"]), ["unknown manifest"]);
    world.write("package.json", r#"{"files": ["lib"], "scripts": {"postinstall": "node x"}}"#);
    world.write("lib/a.js", format!("\nconst key = '{}'", token()));
    assert_eq!(objections(&world, &["supply-chain"]), ["fail secrets", "fail scripts"]);
    let told = world.codexa(&["check", "supply-chain"]).run().says("lib/a.js:2");
    assert!(!told.says("Not examined: known vulnerabilities").stdout.contains(&token()));
    world.write("lib/a.js", "");
    let policy = include_str!("../fixtures/supply-chain-policy/v1.json");
    world.write(".codexa/supply-chain-policy.json", policy);
    assert_eq!(objections(&world, &["supply-chain"]), NONE);
}

#[test]
fn the_ledger_gate_names_the_line_that_is_wrong() {
    let world = World::new();
    world.codexa(&["check", "ledger", "nope"]).run().exits(2);
    let result = world.codexa(&["exec", "--json", "--provider", "local", "hi"]).run().result();
    assert_eq!(objections(&world, &["ledger"]), NONE);
    let id = result["id"].as_str().unwrap();
    let path = world.workspace_data().join("sessions").join(id).join("events.jsonl");
    let log = world.read(&path);
    world.write(&path, log.replace(r#""prompt":"hi""#, r#""prompt":7"#));
    assert_eq!(objections(&world, &["ledger", id]), ["fail schema"]);
    world.codexa(&["check", "ledger"]).run().says("line 3: turn_started/prompt");
    let unfinished = log.lines().take(3).map(|line| format!("{line}\n"));
    world.write(&path, unfinished.collect::<String>());
    assert_eq!(objections(&world, &["ledger"]), ["unknown finished"]);
}

#[test]
fn slop_wants_checks_that_passed_on_the_current_files() {
    for world in [World::new(), World::new().without_git()] {
        let says = |verdict: &str| drop(world.codexa(&["check", "slop"]).run().says(verdict));
        world.codexa(&["claim", "--role", "tester", "all tests pass"]).run().success();
        says("not counted: tester claims: all tests pass");
        assert_eq!(objections(&world, &["slop"])[0], "fail evidence");
        run(&world, "grep -q one a.txt", "@@ run echo one > a.txt", 0);
        assert_eq!(objections(&world, &["slop", "--scope", "*.{txt,md},lib"]), NONE);
        assert_eq!(objections(&world, &["slop", "--scope", "./"]), NONE);
        assert_eq!(objections(&world, &["slop", "--scope", "lib"]), ["fail scope"]);
        world.write("a.txt", "two\n");
        says("evidence: stale");
        world.codexa(&["verify"]).run().exits(4);
        says("evidence: failed");
        assert_eq!(objections(&world, &["slop"]), ["fail evidence"]);
    }
}

#[test]
fn slop_finds_lost_tests_and_placeholders_before_and_after_a_commit() {
    let world = World::new();
    world.write("src/sum.rs", "#[test]\r\nfn adds() {}\r\n");
    world.write("tests/café.sh", "exit 0\n");
    world.sh("git add . && git commit -qm tests && git checkout -qb work").run().success();
    world.write("src/sum.rs", "fn sum() {}\r\n");
    world.write("src/new.test.js", "\u{feff}it.skip('adds', f)\r\n// FIXME later\r\n");
    std::fs::remove_file(world.path("tests/café.sh")).unwrap();
    world.codexa(&["verify", "--verify", "true"]).run().success();
    let finds_all = |flags: &[&str]| {
        let args = [&["slop", "--scope", "src/**"], flags].concat();
        assert_eq!(objections(&world, &args), ["fail scope", "fail tests", "fail placeholders"]);
        let told = world.codexa(&["check"]).args(&args).run();
        let told = told.says("src/sum.rs: removed #[test]").says("tests/café.sh is deleted");
        told.says("src/new.test.js:1: it.skip").says("src/new.test.js:2: // FIXME later");
    };
    finds_all(&[]);
    world.sh("git add . && git commit -qm work").run().success();
    assert_eq!(objections(&world, &["slop"]), NONE);
    finds_all(&["--base", "main"]);
    world.codexa(&["check", "slop", "--base", "nowhere"]).run().exits(2);
    world.codexa(&["check", "slop", "--scope", "a[b"]).run().exits(2);
}

/// Holds every stored log, and `printed`, to the published schema. Returns the types that the logs hold.
#[track_caller]
fn validate_all(world: &World, printed: &[Value]) -> BTreeSet<String> {
    let schema = serde_json::from_str(include_str!("../../docs/events.schema.json")).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let mut records = printed.to_vec();
    for id in each(&json(world, &["sessions"]), "id") {
        let id = id.as_str().unwrap();
        assert_eq!(objections(world, &["ledger", id]), NONE, "{id}");
        let log = world.read(world.workspace_data().join("sessions").join(id).join("events.jsonl"));
        records.extend(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    }
    assert_eq!(records.iter().find(|record| !validator.is_valid(record)), None);
    records.iter().map(|record| record["type"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_holds(types: &BTreeSet<String>, wanted: &str) {
    let missing: Vec<&str> = wanted.split(' ').filter(|kind| !types.contains(*kind)).collect();
    assert_eq!(missing, NONE);
}

#[test]
fn the_schema_accepts_what_turns_runs_and_stories_write() {
    let world = World::new();
    world.codexa(&["memory", "add", "Zebras are striped"]).run().success();
    let story = |id, title| json!({"id": id, "title": title, "passes": false});
    let stories = [story("A", "@@ say <promise>COMPLETE</promise>"), story("B", "@@ fail 400")];
    world.write("prd.json", json!({"name": "All", "userStories": stories}).to_string());
    let repaired = "test -f b || { seq 20000; echo '@@1 run touch b'; exit 1; }";
    let commands: [&[&str]; 8] = [
        &["exec", "Zebras?\n@@ think hm :: run seq 20000 ;; run echo a > a"],
        &["exec", "--continue", "@@ fail 429"],
        &["exec", "--timeout", "0.5", "@@ stall half"],
        &["run", "--verify", repaired, "Begin"],
        &["run", "--verify", "true", "--protect", "a", "@@ run rm a"],
        &["run", "--verify", "sleep 60", "--check-timeout", "1", "--max-repairs", "0", "Wait"],
        &["resume", "--verify", "true"],
        &["run", "--prd", "prd.json", "--verify", "true"],
    ];
    let print = |args: &[&str]| {
        let command = world.codexa(args).args(&["--json", "--provider", "local"]);
        command.stdin(if args[0] == "exec" { "piped" } else { "" }).run().json_lines()
    };
    let mut printed: Vec<Value> = commands.into_iter().flat_map(print).collect();
    printed.extend(world.codexa(&["verify", "--json", "--verify", "false"]).run().json_lines());
    assert_holds(
        &validate_all(&world, &printed),
        "context recalled reasoning_delta tool_finished error run_started files_changed check_finished \
         verified repair_started run_finished stories_started story",
    );
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_schema_accepts_what_the_real_agents_write() {
    let world = World::with_agents();
    let turns = ["codex", "claude", "vibe"]
        .map(|agent| format!("/provider {agent}\n@@ run echo hi > {agent} ;; say made it\n"));
    world.codexa(&["--script"]).stdin(turns.concat()).run().success();
    let commands: [&[&str]; 2] = [
        &["exec", "--provider", "codex", "--fallback", "claude", "@@ on responses fail 429"],
        &["run", "--race", "codex,claude", "--verify", "test -f won", "@@ run touch won"],
    ];
    let print = |args: &[&str]| world.codexa(args).args(&["--json"]).run().success().json_lines();
    let printed: Vec<Value> = commands.into_iter().flat_map(print).collect();
    assert_holds(&validate_all(&world, &printed), "thread handoff usage failover race_finished");
}
