use serde_json::Value;

use crate::support::World;
use crate::support::http::Server;

/// The checks with that id, each as `status summary details remedy`.
fn checks(report: &Value, id: &str) -> String {
    let all = report["checks"].as_array().unwrap().iter().filter(|check| check["id"] == id);
    let line = |check: &Value| {
        format!(
            "{} {} {} {}\n",
            check["status"].as_str().unwrap(),
            check["summary"],
            check["details"],
            check["remedy"]
        )
    };
    all.map(line).collect()
}

#[test]
fn one_ready_agent_is_enough_and_no_model_is_called() {
    let world = World::new();
    let text = world.codexa(&["doctor"]).run().success().says("Codexa is ready.").stdout;
    assert!(text.is_ascii() && !text.contains('\x1b'));
    let report = world.codexa(&["doctor", "--json"]).run().success().json();
    for id in ["local", "git", "data", "config"] {
        assert!(checks(&report, id).starts_with("pass"), "{report:#}");
    }
    let codex = checks(&report, "codex");
    assert!(codex.starts_with("absent") && codex.contains("@openai/codex"), "{codex}");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn with_no_agent_it_fails() {
    let world = World::new();
    let hangs_up = Server::start(|_, _| Ok(()));
    let doctor = world.codexa(&["doctor"]).env("CODEXA_LOCAL_BASE_URL", hangs_up.url());
    doctor.run().exits(1).says("No agent is ready").says("fix: start LM Studio");
}

#[test]
fn every_config_problem_is_listed() {
    let world = World::new();
    world.write(world.codexa_config(), "sandbox_mode = \"open\"\n[codexa]\nmdoe = \"suggest\"\n");
    world.write(world.codex_config(), "api_key = \"plain-words\n");
    world.write(".codex/config.toml", "");
    let output = world.codexa(&["doctor", "--json"]).run().exits(1);
    let config = checks(&output.json(), "config");
    for part in
        [".codex/config.toml, line 1", "read-only, workspace-write", "mdoe", "config trust on"]
    {
        assert!(config.contains(part), "{part} is not in {config}");
    }
    assert!(!output.stdout.contains("plain-words"));
}

#[test]
fn shadowed_broken_and_legacy_programs_are_reported() {
    let world = World::new();
    let second = world.install("old", "echo codexa 0.0.1");
    world.write("../home/.local/bin/keep", "");
    std::fs::rename(second, world.home.join(".local/bin/codexa")).unwrap();
    world.install("codex", "echo something else");
    let gemini = world.install("my-gemini", "echo 9.9.9");
    world.write("../file", "");
    let doctor = world.codexa(&["doctor", "--json"]).env("GEMINI_EXECUTABLE", gemini);
    let report = doctor.env("CODEXA_DATA_DIR", world.root.join("file/data")).run().success().json();
    for (id, status, part) in [
        ("path", "warn", ".local/bin/codexa (codexa 0.0.1)"),
        ("codex", "warn", "does not answer --version"),
        ("gemini-cli", "warn", "my-gemini (9.9.9)"),
        ("data", "warn", "CODEXA_DATA_DIR"),
    ] {
        let found = checks(&report, id);
        assert!(found.starts_with(status) && found.contains(part), "{found}");
    }
}

#[test]
fn diagnose_providers_adds_models_and_limits() {
    let world = World::new();
    let shell = world.codexa(&["--script"]).stdin("/diagnose providers\n");
    shell.run().success().says("1 model: scripted").says("full-auto: ").says("Ready: 1 of 10.");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_real_agents_are_found_ready() {
    let world = World::with_agents();
    let report = world.codexa(&["doctor", "--json"]).run().success().json();
    for id in ["codex", "claude", "vibe"] {
        let found = checks(&report, id);
        assert!(found.starts_with("pass") && !found.contains("unknown version"), "{found}");
    }
    assert_eq!(world.model.request_count(), 0);
    world.wait_until_gone("");
}
