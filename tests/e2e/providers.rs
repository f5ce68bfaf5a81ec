//! Choosing a provider, and carrying one conversation between several.

use serde_json::Value;

use crate::conformance::fields;
use crate::support::World;

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn one_conversation_goes_round_every_agent() {
    let world = World::with_agents();
    // Each answers with a word that no prompt holds: zebra1, zebra2 and so on.
    let mut lines = vec!["@@ run echo made > a.txt ;; hex 7a6562726130".to_owned()];
    for (at, provider) in ["claude", "vibe", "local", "codex"].into_iter().enumerate() {
        lines.extend([
            format!("/provider {provider}"),
            "@@ count z[e]bra".to_owned(),
            format!("@@ hex 7a656272613{}", at + 1),
        ]);
    }
    let output = world.codexa(&["--script"]).stdin(lines.join("\n")).run().success();
    let starting = |start: &str| {
        output.stdout.lines().filter(|line| line.starts_with(start)).collect::<Vec<_>>()
    };
    // Back on Codex, its own first answer is not sent again.
    assert_eq!(
        starting("count="),
        ["count=1", "count=2", "count=3", "count=4"],
        "{}",
        output.stdout
    );
    let switches = starting("Now on");
    assert!(
        switches[0].contains("1 earlier turn") && switches[3].contains("6 earlier turns"),
        "{switches:?}"
    );
    let to_claude = world
        .model
        .requests()
        .into_iter()
        .find(|request| request.text().contains("<earlier_conversation>"))
        .unwrap();
    assert!(to_claude.text().contains("Command (exit 0): echo made > a.txt"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_rate_limit_on_codex_is_finished_by_claude() {
    let world = World::with_agents();
    let prompt = "@@ on responses fail 429 ;; run touch a ;; say finished";
    world.codexa(&["exec", prompt]).run().exits(6).warns("--fallback");
    let output = world
        .codexa(&["exec", "--fallback", "agy,claude", prompt])
        .run()
        .success()
        .says("finished");
    output.warns("antigravity is skipped").warns("claude takes over");
    assert!(world.exists("a"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn failover_follows_the_protocol_and_never_loosens_the_limits() {
    let world = World::with_agents();
    let exec = |args: &[&str]| {
        world
            .codexa(&["exec", "--json", "-c", "codexa.fallback=['claude', 'local']"])
            .args(args)
            .run()
    };
    assert!(
        fields(&exec(&["@@ say Error 429: rate limit exceeded"]).success(), "failover", "to")
            .is_empty()
    );
    assert!(fields(&exec(&["@@ fail 400 rate limit"]).exits(1), "failover", "to").is_empty());
    let write =
        r#"@@ on responses fail 500 ;; tool Write {"file_path":"a","content":"a"} ;; say tried"#;
    assert_eq!(
        fields(&exec(&["--mode", "suggest", write]).success(), "failover", "to"),
        ["claude"]
    );
    assert!(!world.exists("a"));
    let output = exec(&["@@ on responses fail 429 ;; run touch ~/outside ;; say over"]).success();
    assert_eq!(fields(&output, "failover", "to"), ["claude"]);
    assert!(!world.exists("../home/outside"));
}

#[test]
fn the_wait_for_a_reset_is_opt_in_and_bounded() {
    let world = World::new();
    let exec = || {
        world.codexa(&["exec", "--provider", "local", "-c", "codexa.rate_limit_wait=1", "hi"]).run()
    };
    world.model.queue("fail 429");
    world.model.otherwise("say at last");
    exec().success().says("at last").warns("waiting");
    world.model.otherwise("fail 429");
    exec().exits(6);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn choices_in_the_shell_are_saved_per_provider_and_flags_never_are() {
    let world = World::with_agents();
    let model = |args: &[&str]| {
        world.codexa(&["exec", "hi"]).args(args).run().success();
        world.model.last_request().body["model"].clone()
    };
    world
        .codexa(&["--script"])
        .stdin("/model gpt-5.5\n/provider local\n/model mine\n")
        .run()
        .success();
    assert_eq!(
        [model(&[]), model(&["--provider", "openai"]), model(&["-m", "once"]), model(&[])],
        ["mine", "gpt-5.5", "once", "mine"]
    );
    world
        .codexa(&["exec", "--provider", "gemini", "hi"])
        .run()
        .success()
        .warns("Codex is used")
        .warns("(codex");
    world
        .codexa(&["--script"])
        .stdin("/provider agy\n/route\n")
        .run()
        .exits(3)
        .warns("not installed")
        .says("provider: local");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn models_come_from_the_agent_and_are_cached() {
    let world = World::with_agents();
    let models = world.codexa(&["models", "--json"]).run().success().json();
    assert!(models[0]["reasoning_levels"].as_array().unwrap().contains(&"high".into()), "{models}");
    let cache: Value =
        serde_json::from_str(&world.read(world.home.join(".codexa-model-cache.json"))).unwrap();
    assert_eq!(cache["providers"]["openai"]["models"][0]["modelId"], models[0]["id"]);
    let lines = format!("/model {}\n/reasoning none\n", models[0]["id"].as_str().unwrap());
    world.codexa(&["--script"]).stdin(lines).run().exits(2).warns("levels: low");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn compact_shortens_what_each_agent_carries_and_usage_adds_up() {
    for provider in ["codex", "claude", "local"] {
        let world = World::with_agents();
        let lines = "@@ hex 7a65627261\n@@ say gist\n/usage\n/compact\n@@ count z[e]bra\n";
        let output =
            world.codexa(&["--script", "--provider", provider]).stdin(lines).run().success();
        output
            .says(&format!("{provider}: 200 tokens in, 20 out"))
            .says("Compacted")
            .says("count=0");
    }
}

#[test]
fn an_agent_is_found_in_a_version_managers_folder() {
    let world = World::new();
    let script = world.install(
        "stand-in",
        "[ \"$1\" = --version ] && exec echo codex-cli 9.9.9\necho \"I am $0\" >&2; exit 1",
    );
    for version in ["v9.0.0", "v22.1.0"] {
        let folder = world.home.join(".nvm/versions/node").join(version).join("bin");
        std::fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(&script, folder.join("codex")).unwrap();
    }
    world.codexa(&["exec", "hi"]).run().exits(3).warns("v22.1.0/bin/codex");
}

#[test]
fn discuss_and_login_hand_the_terminal_to_the_agent() {
    let world = World::new();
    world.install("codex", "[ \"$1\" = --version ] && exec echo codex-cli 9.9.9\ntest -t 0 && echo \"own: $*\"; exit 4");
    let mut terminal = world
        .codexa(&[
            "discuss",
            "--provider",
            "codex",
            "--mode",
            "suggest",
            "-m",
            "m",
            "--",
            "--help me",
        ])
        .pty();
    assert_eq!(terminal.wait(), 4);
    assert!(
        terminal.text().contains(
            "own: --sandbox read-only -c approval_policy=\"never\" --model=m -- --help me"
        ),
        "{}",
        terminal.text()
    );
    let mut terminal =
        world.codexa(&["discuss", "--provider", "claude", "--mode", "suggest"]).pty();
    assert_eq!(terminal.wait(), 3);

    let mut shell = world.codexa(&["--provider", "local"]).pty();
    shell.wait_for_prompt();
    shell.send_line("/login codex");
    shell.wait_for("[y/N]");
    shell.send_line("y");
    shell.wait_for("own: login");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_broken_mcp_server_is_named_once_and_stays_out_of_the_answer() {
    let world = World::with_agents();
    world.append(world.codex_config(), "[mcp_servers.quokka]\ncommand = '/absent'\n");
    let server = "[[mcp_servers]]\nname = 'quokka'\ntransport = 'stdio'\ncommand = '/absent'\n";
    world.append(world.home.join(".vibe/config.toml"), server);
    let servers = r#"{"mcpServers": {"quokka": {"command": "/absent"}}}"#;
    world.write(world.home.join(".claude.json"), servers);
    for provider in ["codex", "claude", "vibe"] {
        let shell = world.codexa(&["--script", "--provider", provider]);
        let output = shell.stdin("@@ say one\n@@ say two\n").run().success();
        assert_eq!(output.stdout, "one\ntwo\n", "{provider}");
        assert_eq!(output.stderr.matches("quokka").count(), 1, "{provider}: {}", output.stderr);
    }
}
