//! `CODEXA_TRACE`.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::World;

const FILE: &str = "../trace.jsonl";
/// No part of either is anywhere else in a trace.
const OWN_SECRET: &str = "own-QQQQQQQQQQQQQQQQ";
const KEY: &str = "key-WWWWWWWWWWWWWWWW";

fn traced(mut world: World) -> World {
    world.set_env("CODEXA_TRACE", FILE);
    world
}

fn records(world: &World) -> Vec<Value> {
    world.read(FILE).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Runs a turn whose answer streams a secret in three pieces, and returns each kind of record as `direction kind`.
fn trace_a_turn(world: World, provider: &str) -> BTreeSet<String> {
    let mut world = traced(world);
    world.set_env("DEPLOY_TOKEN", OWN_SECRET);
    world.set_env("CODEX_API_KEY", KEY);
    world.set_env("CODEXA_LOCAL_API_KEY", KEY);
    let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>();
    let pieces = ["zebra ", &OWN_SECRET[..9], &OWN_SECRET[9..15], &OWN_SECRET[15..]].map(hex);
    world.model.when("the question", &format!("hex {}", pieces.join(" ")));
    let prompt = "the question about https://me:JJJJJJ@host.test";
    world.codexa(&["exec", "--provider", provider, prompt]).run().success().says(OWN_SECRET);

    let text = world.read(FILE);
    for secret in ["QQQQ", "WWWW", "JJJJ"] {
        assert!(!text.contains(secret), "{secret} is in:\n{text}");
    }
    assert_eq!(world.path(FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let records = records(&world);
    for record in &records {
        assert_eq!(record["peer"], provider);
        record["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    }
    for (direction, said) in [("sent", "the question"), ("received", "zebra")] {
        let has = |one: &Value| one["direction"] == direction && one.to_string().contains(said);
        assert!(records.iter().any(has), "{said} is not {direction} in:\n{text}");
    }
    let kind = |one: &Value| format!("{} {}", one["direction"], one["kind"]).replace('"', "");
    records.iter().map(kind).collect()
}

#[test]
fn a_local_turn_is_traced_without_its_secrets() {
    let kinds = trace_a_turn(World::new(), "local");
    for kind in ["sent request", "received response", "received message"] {
        assert!(kinds.contains(kind), "{kinds:?}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_agents_turn_is_traced_without_its_secrets() {
    for provider in ["codex", "claude", "vibe"] {
        let kinds = trace_a_turn(World::with_agents(), provider);
        for kind in ["sent start", "sent message", "received message", "received exit"] {
            assert!(kinds.contains(kind), "{provider}: {kinds:?}");
        }
    }
}

#[test]
fn an_agent_that_breaks_leaves_its_arguments_output_and_exit() {
    let world = traced(World::new());
    world.install("broken", "echo a banner; echo no such flag >&2; read -r request; exit 7");
    let agent = "[[agents]]\nname = 'mine'\nplugin = 'acp'\ncommand = 'broken --api-key hush'";
    world.write(world.codexa_config(), agent);
    world.codexa(&["exec", "--provider", "mine", "hi"]).run().warns("status 7");
    let records = records(&world);
    let data = |kind: &str| &records.iter().find(|record| record["kind"] == kind).unwrap()["data"];
    let arguments = data("start")["arguments"].as_array().unwrap();
    assert!(arguments.ends_with(&["--api-key".into(), "[redacted]".into()]), "{arguments:?}");
    assert_eq!(data("text"), "a banner\n");
    assert_eq!(data("stderr"), "no such flag\n");
    assert_eq!(data("exit")["code"], 7);
}

#[test]
fn a_trace_that_cannot_be_written_is_reported() {
    let world = World::new();
    let exec =
        |file| world.codexa(&["exec", "--provider", "local", "hi"]).env("CODEXA_TRACE", file);
    exec("absent/trace").run().exits(2).warns("CODEXA_TRACE").warns("absent/trace");
    world.install("claude", "echo '2.1.358 (Claude Code)'");
    let on_claude = world.codexa(&["exec", "--provider", "claude", "hi"]);
    on_claude.env("CODEXA_TRACE", "absent/trace").run().exits(2).warns("absent/trace");
    assert_eq!(world.model.request_count(), 0);
    #[cfg(target_os = "linux")]
    exec("/dev/full").run().success().warns("the trace stops here");
}

#[test]
fn several_processes_append_whole_records_to_one_private_file() {
    let world = traced(World::new());
    world.write(FILE, "{\"pid\": 0}\n");
    world.write("inner/keep", "");
    let nested =
        "@@ run cd inner && codexa exec --provider local --ephemeral hello ;; stream 200 0";
    let turn = world.codexa(&["exec", "--provider", "local", "--yolo", "--ephemeral", nested]);
    let running: Vec<_> = (0..4).map(|_| turn.clone().spawn()).collect();
    for turn in running {
        turn.wait().success();
    }
    let writers: BTreeSet<_> =
        records(&world).iter().map(|record| record["pid"].as_u64()).collect();
    assert_eq!(writers.len(), 1 + 4 + 4);
    assert_eq!(world.path(FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
