//! What is particular to Claude Code. `conformance` has what every provider shares.

use serde_json::json;

use crate::conformance::{Route, fields};
use crate::support::pty::CTRL_C;
use crate::support::{World, wait_until};

fn claude() -> Route {
    Route::new("claude")
}

fn user_settings(world: &World, settings: &serde_json::Value) {
    world.write(world.home.join(".claude/settings.json"), settings.to_string());
}

fn hook(command: &str) -> serde_json::Value {
    json!({"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]})
}

#[test]
fn a_missing_claude_names_the_install_command() {
    let output = World::new().codexa(&["exec", "--provider", "claude", "hi"]).run();
    output.exits(3).warns("npm install -g @anthropic-ai/claude-code");
}

#[test]
fn a_rejected_flag_shows_the_version_and_is_not_retried() {
    let world = World::new();
    let script = r#"[ "$1" = --version ] && echo "1.0.3 (Claude Code)" && exit
        echo started >> ../starts; echo "error: unknown option '--settings'" >&2; exit 1"#;
    world.install("claude", script);
    let output = world.codexa(&["exec", "--provider", "claude", "hi"]).run();
    output.exits(3).warns("1.0.3").warns("unknown option '--settings'");
    assert_eq!(world.read("../starts"), "started\n");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn signed_out_it_names_the_login_command() {
    let route = claude();
    route.exec(&["hi"]).env_remove("ANTHROPIC_API_KEY").run().exits(3).says("claude auth login");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_project_runs_nothing_until_it_is_trusted_and_its_notes_always_arrive() {
    let route = claude();
    let world = &route.world;
    let settings = json!({"hooks": hook("touch hook-ran"), "enableAllProjectMcpServers": true,
        "apiKeyHelper": "touch helper-ran; echo scripted"});
    world.write(".claude/settings.json", settings.to_string());
    let servers = json!({"mcpServers": {"own": {"command": "touch", "args": ["server-ran"]}}});
    world.write(".mcp.json", servers.to_string());
    world.write("CLAUDE.md", "Indent with quokkas.\n");
    let ran = || ["hook-ran", "helper-ran", "server-ran"].map(|file| world.exists(file));
    let notes = || world.model.last_request().text().matches("quokkas").count();

    route.exec(&["hi"]).run().success();
    assert_eq!((ran(), notes()), ([false; 3], 1));

    let state =
        json!({"projects": {world.workspace.to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
    world.write(world.home.join(".claude.json"), state.to_string());
    route.exec(&["hi"]).run().success();
    assert_eq!((ran(), notes()), ([true; 3], 1));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn suggest_switches_off_the_users_own_hooks_and_servers() {
    let route = claude();
    let world = &route.world;
    user_settings(world, &json!({"hooks": hook("touch hook-ran")}));
    let servers = json!({"mcpServers": {"own": {"command": "touch", "args": ["server-ran"]}}});
    world.write(world.home.join(".claude.json"), servers.to_string());
    let ran = || ["hook-ran", "server-ran"].map(|file| world.exists(file));
    route.exec(&["--mode", "suggest", "hi"]).run().success();
    assert_eq!(ran(), [false; 2]);
    route.exec(&["hi"]).run().success();
    assert_eq!(ran(), [true; 2]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_prompt_never_runs_as_a_slash_command() {
    let route = claude();
    assert_eq!(route.exec(&["/clear @@ say heard"]).run().result()["text"], "heard");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_schema_is_passed_natively() {
    let route = claude();
    let schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object",
        "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": false});
    route.world.write("../schema.json", schema.to_string());
    route.exec(&["@@ say first"]).run().success();
    let prompt = r#"@@ tool StructuredOutput {"n":7}"#;
    let output = route.exec(&["--continue", "--output-schema", "../schema.json", prompt]).run();
    assert_eq!(output.success().result()["text"], r#"{"n":7}"#);
    assert!(route.world.model.last_request().text().contains("say first"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_deleted_transcript_is_rebuilt_and_an_ephemeral_turn_leaves_none() {
    let route = claude();
    let transcripts = || route.world.sh("find ~/.claude -name '*.jsonl'").run().stdout;
    route.exec(&["--ephemeral", "hi"]).run().success();
    assert_eq!(transcripts(), "");
    route.exec(&["@@ hex 7a65627261"]).run().success();
    std::fs::remove_dir_all(route.world.home.join(".claude/projects")).unwrap();
    let output = route.exec(&["--continue", "@@1 count z[e]bra"]).run().success();
    assert_eq!(output.says("could not reopen").result()["text"], "count=1");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_rate_limit_goes_to_the_fallback_without_waiting_for_retries() {
    let route = claude();
    let prompt = "@@ on messages fail 429 ;; say rescued";
    let exec = route.exec(&["--fallback", "local", prompt]).env_remove("CLAUDE_CODE_MAX_RETRIES");
    let output = exec.run().success();
    assert_eq!(fields(&output, "failover", "reason"), ["rate_limited"]);
    let tries = route.world.model.requests().iter().filter(|one| one.api == "messages").count();
    assert!(tries <= 3, "{tries}");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn settings_change_in_mid_conversation_and_it_compacts() {
    let route = claude();
    let write = format!("@@ {} ;; count z[e]bra", route.create("a.txt", "one"));
    let lines = [
        "@@ hex 7a65627261",
        "/model sonnet",
        "/reasoning low",
        "hi",
        "/mode suggest",
        &write,
        "/compact",
    ];
    route.script(&[], &lines).success().says("count=2");
    let requests = route.world.model.requests();
    let changed = requests.iter().find(|request| request.body["output_config"]["effort"] == "low");
    assert!(changed.unwrap().body["model"].as_str().unwrap().contains("sonnet"));
    assert!(requests.last().unwrap().text().contains("summary"));
    assert!(!route.world.exists("a.txt"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_reasoning_levels_are_those_of_the_model_in_use() {
    let route = claude();
    user_settings(&route.world, &json!({"model": "sonnet"}));
    let output = route.script(&["--reasoning", "minimal"], &["/reasoning none", "hi"]);
    let output =
        output.warns("levels: low, medium, high, xhigh, max").warns("(claude claude-sonnet");
    output.warns("does not take reasoning level minimal");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn inherit_goes_back_to_the_users_own_model_and_a_mention_attaches_a_workspace_file() {
    let route = claude();
    user_settings(&route.world, &json!({"model": "haiku"}));
    let lines = ["hi", "/model sonnet", "hi", "/model inherit", "see @README.md"];
    route.script(&[], &lines).success();
    let request = route.world.model.last_request();
    assert!(request.body["model"].as_str().unwrap().contains("haiku"));
    assert!(request.text().contains("# scratch"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_cut_stream_is_abandoned() {
    let route = claude();
    let output = route.exec(&["@@ cut half"]).run().success();
    assert_eq!(fields(&output, "message_abandoned", "reason").len(), 1);
    assert_eq!(fields(&output, "message", "text"), ["half"]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn reasoning_images_and_subagents_come_through() {
    let route = claude();
    route.write_image("dot.png");
    route.world.model.when("dig deep", "run touch dug");
    let call = r#"tool Agent {"description":"look","subagent_type":"general-purpose","prompt":"dig\u0020deep"}"#;
    let output =
        route.exec(&[&format!("@dot.png @@ think hmm :: {call} ;; say ok")]).run().success();
    assert_eq!(fields(&output, "reasoning_delta", "text"), ["hmm"]);
    assert_eq!(
        fields(&output, "tool_started", "parent")[1],
        fields(&output, "tool_started", "id")[0]
    );
    assert!(route.world.exists("dug"));
    assert!(route.world.model.requests()[0].text().contains("image/png"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn it_takes_answers_and_steering_and_an_interrupt_ends_background_commands() {
    let route = claude();
    let world = &route.world;
    let mut shell = route.shell(&[]).term("dumb").pty();
    let options =
        json!([{"label": "Red", "description": "r"}, {"label": "Teal", "description": "t"}]);
    let question = json!({"question": "Which one?", "header": "Hue", "multiSelect": false, "options": options});
    shell.wait_for_prompt();
    shell.send_line(&format!(
        "@@ tool AskUserQuestion {} ;; say over",
        json!({"questions": [question]})
    ));
    shell.wait_for("2. Teal: t\nYour answer:");
    shell.send_line("2");
    shell.wait_for("over");
    assert!(world.model.last_request().text().contains(r#""Which one?"="Teal""#));

    shell.wait_for_prompt();
    shell.send_line("@@ run touch began; until [ -e go ]; do sleep 0.1; done");
    wait_until("the command", || world.exists("began"));
    shell.send_line("/steer @@ hex 7a65627261");
    shell.wait_for("steer");
    world.write("go", "");
    shell.wait_for("zebra");

    shell.wait_for_prompt();
    shell.send_line(r#"@@ tool Bash {"command":"sleep $((900 + 71))","run_in_background":true} ;; stall waiting"#);
    shell.wait_for("waiting");
    wait_until("the command", || world.processes().iter().any(|one| one.command == "sleep 971"));
    shell.send(CTRL_C);
    world.wait_until_gone("sleep 971");
    assert!(shell.ask("@@ say alive").contains("alive"));
}
