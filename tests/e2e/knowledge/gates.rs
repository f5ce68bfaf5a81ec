use super::{json, token};
use crate::support::World;

/// The rules that do not pass. `--gate` must exit 4 exactly when there is one, and without it the exit is 0.
#[track_caller]
fn objections(world: &World, args: &[&str]) -> Vec<String> {
    let args = [&["check"], args].concat();
    let report = json(world, &args);
    let findings = report["findings"].as_array().unwrap().iter();
    let found: Vec<String> = findings
        .filter(|finding| finding["status"] != "pass")
        .map(|finding| format!("{} {}", finding["status"], finding["rule"]).replace('"', ""))
        .collect();
    assert_eq!(report["status"] == "pass", found.is_empty(), "{report:#}");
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
    let policy = include_str!("../../fixtures/supply-chain-policy/v1.json");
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
