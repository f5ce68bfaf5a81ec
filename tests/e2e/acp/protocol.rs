//! Antigravity, Gemini and named ACP commands, against the protocol.

use serde_json::{Value, json};

use super::stand_in::StandIn;
use crate::conformance::fields;
use crate::support::command::Running;
use crate::support::{Pty, Signal, World};

pub fn exec(world: &World, provider: &str, args: &[&str]) -> Running {
    world.codexa(&["exec", "--json", "--provider", provider]).args(args).spawn()
}

/// A world whose provider `mine` is a stand-in.
pub fn named_agent() -> (World, StandIn) {
    let world = World::new();
    let table = "[[agents]]\nname = \"mine\"\nplugin = \"acp\"\ncommand = \"mine --stdio\"\n";
    world.write(world.codexa_config(), table);
    let agent = StandIn::install(&world, "mine", "0.1.0");
    (world, agent)
}

fn select(id: &str, category: &str, values: &[&str]) -> Value {
    let options: Vec<Value> = values.iter().map(|one| json!({"value": one, "name": one})).collect();
    json!({"id": id, "name": id, "category": category, "type": "select",
        "currentValue": values[0], "options": options})
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_socket_that_closes_as_bubblewrap_starts_does_not_stop_the_agent() {
    // What bubblewrap says depends on how far it had come.
    for complaint in [
        "Can't create file /run/docker.sock: Read-only file system",
        "Can't bind mount /dev/null on /run/docker.sock: Unable to find it in mount table",
    ] {
        let (world, agent) = named_agent();
        let real = world.sh("command -v bwrap").run().success().stdout;
        let once = format!(
            r#"case "$*" in *--stdio) [ -e ~/failed ] || {{ touch ~/failed; echo "bwrap: {complaint}" >&2; exit 1; }} ;; esac"#
        );
        world.install("bwrap", &format!("{once}\nexec {} \"$@\"", real.trim()));
        let running = exec(&world, "mine", &["hello"]);
        agent.greet(json!({}));
        agent.answer("session/new", json!({"sessionId": "s1"}));
        agent.finish(&agent.expect("session/prompt"), "hi");
        running.wait().success();
        assert!(world.exists(world.home.join("failed")));
    }
}

#[test]
fn steering_typed_while_the_agent_starts_becomes_the_next_prompt() {
    let (world, agent) = named_agent();
    let mut shell = world.codexa(&["--provider", "mine"]).pty();
    shell.wait_for_prompt();
    shell.send_line("begin");
    shell.wait_for("working");
    shell.send_line("/steer !use tabs");
    shell.wait_for("queued as your next input");
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    for expected in ["begin", "!use tabs"] {
        let prompt = agent.expect("session/prompt");
        assert_eq!(prompt["params"]["prompt"][0]["text"], expected);
        agent.finish(&prompt, "done");
    }
}

#[test]
fn antigravity_gets_its_mode_model_and_level_and_the_mode_again_on_resume() {
    let world = World::new();
    let agent = StandIn::install(&world, "agy", "1.5.4");
    let modes = select("mode", "mode", &["plan", "default", "accept-edits"]);
    let options =
        [modes, select("m", "model", &["a", "b"]), select("t", "thought_level", &["low", "high"])];
    let set = || {
        let params = agent.answer("session/set_config_option", json!({}));
        format!("{}={}", params["configId"].as_str().unwrap(), params["value"].as_str().unwrap())
    };

    let run = exec(&world, "agy", &["-m", "b", "--reasoning", "high", "hello"]);
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1", "configOptions": options}));
    assert_eq!([set(), set(), set()], ["mode=accept-edits", "m=b", "t=high"]);
    let prompt = agent.expect("session/prompt");
    assert_eq!(prompt["params"]["prompt"], json!([{"type": "text", "text": "hello"}]));
    agent.finish(&prompt, "hi there");
    assert_eq!(run.wait().success().result()["text"], "hi there");
    assert_eq!(world.read("../tmp/arguments"), "acp\n");

    let run = exec(&world, "agy", &["--continue", "-c", "approval_policy=untrusted", "again"]);
    agent.greet(json!({"sessionCapabilities": {"resume": {}}}));
    assert_eq!(
        agent.answer("session/resume", json!({"configOptions": options}))["sessionId"],
        "s1"
    );
    assert_eq!(set(), "mode=default");
    agent.finish(&agent.expect("session/prompt"), "back");
    assert!(fields(&run.wait().success(), "handoff", "to").is_empty());
}

#[test]
fn antigravity_is_found_by_its_variable_takes_images_and_is_steered_by_a_second_prompt() {
    let world = World::new();
    let agent = StandIn::install(&world, "renamed", "1.5.4");
    world.write("shot.png", b"\x89PNG\r\n\x1a\n");
    let shell = world.codexa(&["--provider", "agy"]).env("AGY_EXECUTABLE", "renamed");
    let mut shell = shell.term("dumb").pty();
    agent.greet(json!({"promptCapabilities": {"image": true}}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    shell.wait_for_prompt();
    shell.send_line("describe @shot.png");
    let first = agent.expect("session/prompt");
    assert_eq!(first["params"]["prompt"][1]["mimeType"], "image/png");
    agent.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "title": "working",
        "kind": "execute", "status": "in_progress"}));
    shell.wait_for("working");
    shell.send_line("/steer be brief");
    let second = agent.expect("session/prompt");
    assert_eq!(second["params"]["prompt"][0]["text"], "be brief");
    agent.reply(&first, json!({"stopReason": "end_turn"}));
    agent.finish(&second, "steered");
    shell.wait_for("(antigravity");
    assert!(shell.recent().contains("steered"), "{}", shell.recent());
}

#[test]
fn an_agy_with_no_acp_is_never_started() {
    let world = World::new();
    StandIn::install(&world, "agy", "1.4.12");
    exec(&world, "antigravity", &["hi"])
        .wait()
        .exits(3)
        .says("1.4.12 is too old")
        .says("agy update");
    assert!(!world.exists("../tmp/arguments"));
}

#[test]
fn an_agy_with_known_faults_gets_a_warning_and_its_late_text_counts() {
    let world = World::new();
    let agent = StandIn::install(&world, "agy", "1.5.0");
    let run = exec(&world, "agy", &["hi"]);
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    agent.answer("session/prompt", json!({"stopReason": "end_turn"}));
    agent.say("late");
    assert_eq!(run.wait().success().says("agy update").result()["text"], "late");
}

#[test]
fn gemini_runs_as_a_named_agent_with_the_older_model_methods() {
    let world = World::new();
    world.write(world.codexa_config(), "[[agents]]\nname = \"gem\"\nplugin = \"gemini\"\n");
    let agent = StandIn::install(&world, "gemini", "0.40.0");
    let run = exec(&world, "gem", &["-m", "pro", "hi"]);
    agent.greet(json!({}));
    let modes =
        json!({"currentModeId": "yolo", "availableModes": [{"id": "default"}, {"id": "yolo"}]});
    let models =
        json!({"currentModelId": "auto", "availableModels": [{"modelId": "pro", "name": "Pro"}]});
    agent.answer("session/new", json!({"sessionId": "s1", "modes": modes, "models": models}));
    assert_eq!(agent.answer("session/set_mode", json!({}))["modeId"], "default");
    assert_eq!(agent.answer("session/set_model", json!({}))["modelId"], "pro");
    agent.refuse(&agent.expect("session/prompt"), 429, "slow down");
    run.wait().exits(6).says("slow down");
    assert_eq!(world.read("../tmp/arguments"), "--acp\n");
}

#[test]
fn requests_are_answered_by_the_policy_and_unknown_ones_are_refused() {
    let (world, agent) = named_agent();
    let run = exec(&world, "mine", &["hi"]);
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    let prompt = agent.expect("session/prompt");
    let edit = |id, path| json!({"toolCallId": id, "title": "Edit", "kind": "edit", "locations": [{"path": world.path(path)}]});
    for (call, expected) in [
        (json!({"toolCallId": "1", "title": "ls", "kind": "execute"}), "allow_once"),
        (edit("2", "a.txt"), "allow_once"),
        (edit("3", "../a.txt"), "reject_once"),
        (json!({"toolCallId": "never announced"}), "reject_once"),
    ] {
        agent.ask_to(call);
        assert_eq!(agent.next()["result"]["outcome"]["optionId"], expected);
    }
    agent.request("fs/write_text_file", json!({"path": world.path("b.txt"), "content": ""}));
    assert_eq!(agent.next()["error"]["code"], -32601);
    agent.finish(&prompt, "over");
    assert_eq!(fields(&run.wait().success(), "approval", "decision"), ["unattended", "unattended"]);
    assert_eq!(world.read("../tmp/arguments"), "--stdio\n");
}

#[test]
fn a_replay_is_not_shown_and_a_lost_session_is_rebuilt() {
    let (world, agent) = named_agent();
    let run = exec(&world, "mine", &["hi"]);
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    agent.finish(&agent.expect("session/prompt"), "zebra");
    run.wait().success();

    let run = exec(&world, "mine", &["--continue", "more"]);
    agent.greet(json!({"loadSession": true}));
    let load = agent.expect("session/load");
    agent.say("zebra");
    agent.reply(&load, Value::Null);
    agent.finish(&agent.expect("session/prompt"), "okapi");
    assert!(!run.wait().success().stdout.contains("zebra"));

    let run = exec(&world, "mine", &["--continue", "last"]);
    agent.greet(json!({"loadSession": true}));
    agent.refuse(&agent.expect("session/load"), -32602, "no such session");
    agent.answer("session/new", json!({"sessionId": "s2"}));
    agent.speak_in("s2");
    let prompt = agent.expect("session/prompt");
    assert!(["zebra", "okapi"].iter().all(|word| prompt.to_string().contains(word)), "{prompt}");
    agent.finish(&prompt, "over");
    run.wait().success();
}

#[test]
fn an_interrupt_cancels_the_prompt_and_any_later_request() {
    let (world, agent) = named_agent();
    let mut run = exec(&world, "mine", &["hi"]);
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    let prompt = agent.expect("session/prompt");
    run.signal(Signal::INT);
    agent.expect("session/cancel");
    agent.ask_to(json!({"toolCallId": "1", "title": "ls", "kind": "execute"}));
    assert_eq!(agent.next()["result"], json!({"outcome": {"outcome": "cancelled"}}));
    agent.reply(&prompt, json!({"stopReason": "cancelled"}));
    run.wait().exits(130);
}

#[test]
fn an_agent_that_cannot_serve_exits_3() {
    let (world, agent) = named_agent();
    exec(&world, "mine", &["--mode", "suggest", "hi"]).wait().exits(3).says("cannot_enforce");

    let run = exec(&world, "mine", &["hi"]);
    agent.greet(json!({}));
    agent.refuse(&agent.expect("session/new"), -32000, "Authentication required");
    run.wait().exits(3).says("sign in to mine");

    let run = exec(&world, "mine", &["hi"]);
    agent.answer("initialize", json!({"protocolVersion": 2}));
    run.wait().exits(3).says("version 2 of ACP");

    world.install("mine", "echo 'no such flag: --stdio' >&2; exit 2");
    exec(&world, "mine", &["hi"]).wait().exits(3).says("no such flag: --stdio");
}

/// A shell whose first turn, on `local`, answered "zebra", and which has then switched to the stand-in.
fn after_a_switch() -> (World, StandIn, Pty) {
    let (world, agent) = named_agent();
    let mut shell = world.codexa(&["--provider", "local"]).term("dumb").pty();
    shell.ask("@@ hex 7a65627261");
    shell.send_line("/provider mine");
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    shell.wait_for("Now on mine");
    shell.wait_for_prompt();
    (world, agent, shell)
}

#[test]
fn a_handoff_goes_again_until_the_agent_has_taken_it() {
    let (_world, agent, mut shell) = after_a_switch();
    let mut next_prompt = |carries_it: bool| {
        shell.wait_for_prompt();
        shell.send_line("go on");
        let prompt = agent.expect("session/prompt");
        assert_eq!(prompt.to_string().contains("zebra"), carries_it, "{prompt}");
        prompt
    };
    agent.refuse(&next_prompt(true), -32602, "no such model");
    agent.finish(&next_prompt(true), "done");
    next_prompt(false);
}

#[test]
fn a_switch_holds_on_resume_with_no_turn_after_it() {
    let (world, agent, mut shell) = after_a_switch();
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);
    let run = world.codexa(&["exec", "--json", "--continue", "go on"]).spawn();
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    agent.finish(&agent.expect("session/prompt"), "done");
    assert_eq!(run.wait().success().result()["provider"], "mine");
}

#[test]
fn a_summary_is_no_answer_and_what_it_writes_can_be_undone() {
    let (world, agent, mut shell) = after_a_switch();
    shell.send_line("/compact");
    let prompt = agent.expect("session/prompt");
    world.write("stray", "");
    agent.say("gist");
    let usage = json!({"inputTokens": 70, "outputTokens": 7, "totalTokens": 77});
    agent.reply(&prompt, json!({"stopReason": "end_turn", "usage": usage}));
    shell.wait_for("Compacted");
    let usage = shell.ask("/usage");
    assert!(usage.contains("mine: 70 tokens in"), "{usage}");
    shell.ask("/save last ../answer");
    assert_eq!(world.read("../answer").trim(), "zebra");
    world.codexa(&["undo", "-y"]).run().success();
    assert!(!world.exists("stray"));
}

#[test]
fn an_update_that_cannot_be_read_and_an_error_with_no_id_are_reported() {
    let (world, agent) = named_agent();
    let run = exec(&world, "mine", &["hello"]);
    agent.greet(json!({}));
    agent.answer("session/new", json!({"sessionId": "s1"}));
    let prompt = agent.expect("session/prompt");
    agent.update(json!({"sessionUpdate": "agent_message_chunk", "content": 7}));
    agent.update(json!({"sessionUpdate": "of_a_newer_kind"}));
    agent.refuse(&json!({"id": null}), -32700, "Parse error");
    agent.finish(&prompt, "done");
    let output = run.wait().success().says("`agent_message_chunk` message").says("Parse error");
    assert!(!output.stdout.contains("of_a_newer_kind"), "{}", output.stdout);
}
