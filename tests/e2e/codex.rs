//! What is particular to the real Codex: its config, trust, keys and transcripts.

use serde_json::json;

use crate::conformance::fields;
use crate::support::{Signal, World};

/// Puts top-level keys and tables ahead of the tables that point Codex at the model.
fn configure(world: &World, keys: &str, tables: &str) -> String {
    let config = format!("{keys}\n{}\n{tables}\n", world.read(world.codex_config()));
    world.write(world.codex_config(), &config);
    config
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn it_runs_the_native_binary_and_neither_trusts_nor_obeys_a_new_project() {
    let world = World::with_agents();
    let before = world.read(world.codex_config());
    let marker = world.root.join("mcp-ran");
    world.write(
        ".codex/config.toml",
        format!("model = 'theirs'\n[mcp_servers.a]\ncommand = 'touch'\nargs = [{marker:?}]\n"),
    );
    let mut shell = world.codexa(&[]).term("dumb").pty();
    shell.ask("@@ run touch a");
    assert!(shell.text().contains(".codex/config.toml is blocked"), "{}", shell.text());
    assert!(
        world.processes().iter().all(|process| !process.command.starts_with("node")),
        "{:#?}",
        world.processes()
    );
    assert!(world.exists("a") && !marker.exists());
    assert_eq!(world.model.last_request().body["model"], "scripted");

    shell.ask("/config trust on");
    shell.ask("@@ say again");
    assert_eq!(world.model.last_request().body["model"], "theirs");
    crate::support::wait_until("the project's MCP command", || marker.exists());
    assert_eq!(world.read(world.codex_config()), before);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn profiles_and_keys_that_codex_refuses_work_and_the_file_is_untouched() {
    let world = World::with_agents();
    let tables = "[codexa]\nmode = 'full-auto'\ngemini_command_path = 'C:\\tools\\gemini.cmd'\nprofile = 'dev'\n\
                  [profiles.dev]\nmodel = 'gpt-5.5'\nmodel_reasoning_effort = 'low'\n\
                  [profiles.careful]\napproval_policy = 'untrusted'\n";
    let original = world.read(world.codex_config());
    for keys in ["", "profile = 'dev'\napproval_policy = 'untrusted'"] {
        world.write(world.codex_config(), &original);
        let config = configure(&world, keys, tables);
        let output = world.codexa(&["exec", "@@ hex 7a65627261"]).run().success();
        assert!(!output.stderr.contains("warning"), "{}", output.stderr);
        let body = world.model.last_request().body;
        assert_eq!([&body["model"], &body["reasoning"]["effort"]], ["gpt-5.5", "low"]);
        let output = world
            .codexa(&[
                "exec",
                "--json",
                "--continue",
                "--profile",
                "careful",
                "@@ run touch a ;; count z[e]bra",
            ])
            .run()
            .success();
        assert_eq!(fields(&output, "approval", "decision"), ["unattended"]);
        assert!(
            output.result()["text"] == "count=1" && fields(&output, "handoff", "to").is_empty(),
            "{}",
            output.stdout
        );
        assert_eq!(world.read(world.codex_config()), config);
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_setting_reaches_codex() {
    let world = World::with_agents();
    let beside = world.root.join("beside");
    std::fs::create_dir(&beside).unwrap();
    let probe = |name: &str| {
        format!(
            "@@ run touch ../beside/{name}; git ls-remote {}/{name} 2>&1 | grep -q connect || touch online-{name}",
            world.model.url()
        )
    };
    let lines = [
        &probe("closed"),
        "/permissions writable-roots add ../beside",
        "/permissions network on",
        &probe("open"),
        "/permissions sandbox read-only",
        "@@ run touch unwritten",
        "/model gpt-5.5",
        "/reasoning extra high",
        "/runtime service-tier fast",
        "/runtime personality pragmatic",
        "@@ count beside/clos[e]d",
    ];
    let output = world
        .codexa(&["--script", "-c", "model_verbosity=high"])
        .stdin(lines.join("\n"))
        .run()
        .success();
    assert!(!output.stdout.contains("count=0"));
    assert_eq!(
        ["../beside/closed", "online-closed", "../beside/open", "online-open", "unwritten"]
            .map(|file| world.exists(file)),
        [false, false, true, true, false]
    );
    let request = world.model.last_request();
    let body = &request.body;
    assert_eq!(
        [
            &body["model"],
            &body["reasoning"]["effort"],
            &body["service_tier"],
            &body["text"]["verbosity"]
        ],
        ["gpt-5.5", "xhigh", "priority", "high"]
    );
    assert!(request.text().contains("direct, practical tone"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_allow_rule_does_not_lift_suggest_and_a_forbidding_one_holds() {
    let world = World::with_agents();
    let rules = "prefix_rule(pattern = ['touch'], decision = 'allow')\nprefix_rule(pattern = ['id'], decision = 'forbidden', justification = 'quokka')";
    world.write(world.home.join(".codex/rules/default.rules"), rules);
    world.write(".codex/rules/project.rules", "prefix_rule(pattern = ['mkdir'])");
    world.codexa(&["config", "trust", "on"]).run().success();
    let escalated = json!({"cmd": "cp README.md c", "sandbox_permissions": "require_escalated", "justification": "needed"});
    let attempts = format!(
        "@@ run touch a ;; run mkdir b ;; tool exec_command {escalated} ;; run id ;; count quokk[a]"
    );
    let lines = ["@@ run touch ../allowed ;; run mkdir ../made", "/mode suggest", &attempts];
    let output = world.codexa(&["--script"]).stdin(lines.join("\n")).run();
    assert_eq!(
        ["../allowed", "../made", "a", "b", "c"].map(|file| world.exists(file)),
        [true, true, false, false, false]
    );
    assert!(
        output.stdout.contains("count=")
            && !output.stdout.contains("count=0")
            && !output.stderr.contains("handoff"),
        "{}{}",
        output.stdout,
        output.stderr
    );
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_command_that_a_rule_forbids_is_shown_with_the_reason() {
    let world = World::with_agents();
    let rule = "prefix_rule(pattern = ['id'], decision = 'forbidden', justification = 'quokka')";
    world.write(world.home.join(".codex/rules/default.rules"), rule);
    for flags in [&[][..], &["--continue"]] {
        let output = world.codexa(&["exec", "--json", "@@ run id"]).args(flags).run().success();
        assert_eq!(fields(&output, "tool_started", "title"), ["id"]);
        assert_eq!(fields(&output, "tool_finished", "status"), ["declined"]);
        let denial = json!({"by": "rule", "reason": "quokka"});
        assert_eq!(fields(&output, "tool_finished", "denial"), [denial]);
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn reasoning_and_plan_steps_are_shown_apart_from_the_answer() {
    let world = World::with_agents();
    let plan = json!({"plan": [{"step": "read", "status": "completed"}, {"step": "write", "status": "in_progress"}]});
    let output = world
        .codexa(&["exec", &format!("@@ tool update_plan {plan} ;; think pondering :: say over")])
        .run()
        .success();
    assert_eq!(
        output.warns("thinking: pondering").warns("[done] read").warns("[now] write").stdout,
        "over\n"
    );
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_deleted_transcript_is_rebuilt_from_our_log_after_a_kill() {
    let world = World::with_agents();
    let mut shell = world.codexa(&[]).term("dumb").pty();
    shell.ask("@@ hex 7a65627261");
    shell.signal(Signal::KILL);
    world.wait_until_gone("");
    std::fs::remove_dir_all(world.home.join(".codex/sessions")).unwrap();
    world
        .codexa(&["exec", "--continue", "@@ count z[e]bra"])
        .run()
        .success()
        .says("count=1")
        .warns("rebuilt from Codexa's log");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn keys_follow_their_rules_and_are_not_saved() {
    let world = World::with_agents();
    world.write(world.codex_config(), format!("model = 'scripted'\nopenai_base_url = '{}/v1'\n[features]\nplugins = false\n[analytics]\nenabled = false\n", world.model.url()));
    let auth = |variables: &[(&str, &str)]| {
        let shell = world.codexa(&["--script", "--provider", "codex"]).stdin("/auth status\n");
        variables.iter().fold(shell, |shell, (name, value)| shell.env(name, value)).run()
    };
    auth(&[]).exits(3).warns("codex login");
    auth(&[("OPENAI_API_KEY", "second-key")]).success().says("API key from OPENAI_API_KEY");
    auth(&[("OPENAI_API_KEY", "second-key"), ("OPENAI_BASE_URL", &world.model.url())]).exits(3);
    auth(&[("OPENAI_API_KEY", "second-key"), ("CODEX_API_KEY", "first-key")])
        .success()
        .says("API key from CODEX_API_KEY");
    assert!(!world.home.join(".codex/auth.json").exists());
    world.sh("grep -rl -e first-key -e second-key ../data").run().exits(1);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_image_is_attached_where_the_agent_takes_one() {
    for provider in ["codex", "claude", "local"] {
        let route = crate::conformance::Route::new(provider);
        route.write_image("a shot.png");
        route.exec(&["what is @\"a shot.png\"?"]).run().success();
        assert!(route.world.model.last_request().text().contains("iVBORw0KGgo"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_command_that_the_sandbox_stops_is_shown_once() {
    let world = World::with_agents();
    let prompt = format!("@@ {}say over", "run touch a ;; ".repeat(6));
    let output = world.codexa(&["exec", "--json", "--mode", "suggest", &prompt]).run().success();
    assert_eq!(fields(&output, "tool_started", "title"), ["touch a"; 6]);
    assert_eq!(fields(&output, "tool_finished", "status"), ["failed"; 6]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_command_that_the_sandbox_stops_is_shown_on_a_resumed_thread() {
    let world = World::with_agents();
    world.codexa(&["exec", "--mode", "suggest", "@@ run touch old"]).run().success();
    let prompt = format!("@@ {}say over", "run touch a ;; ".repeat(6));
    let args = ["exec", "--json", "--continue", "--mode", "suggest", &prompt];
    let output = world.codexa(&args).run().success();
    assert!(fields(&output, "handoff", "to").is_empty());
    assert_eq!(fields(&output, "tool_started", "title"), ["touch a"; 6]);
    assert_eq!(fields(&output, "tool_finished", "status"), ["failed"; 6]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_native_binary_gets_the_environment_that_the_launcher_would_give_it() {
    let world = World::with_agents();
    let line = r#"odd=$(printf '/a\377'); PATH="$PATH:$odd" ODD="$odd" codexa exec "$0""#;
    world.sh(line).args(&["@@ run env > seen"]).run().success();
    let seen = world.read("seen");
    assert!(seen.contains("ODD=/a\u{fffd}\n"), "{seen}");
    assert!(seen.contains("CODEX_MANAGED_BY_NPM=1\n"), "{seen}");
    assert!(seen.contains("CODEX_MANAGED_PACKAGE_ROOT=/"), "{seen}");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_prompt_at_the_input_limit_is_sent_and_a_longer_one_is_refused() {
    let world = World::with_agents();
    let exec = |characters| world.codexa(&["exec", "--json", "-"]).stdin("é".repeat(characters));
    assert_eq!(fields(&exec((1 << 20) + 1).run(), "error", "code"), ["prompt_too_large"]);
    assert_eq!(world.model.request_count(), 0);
    exec(1 << 20).run().success();
}
