//! Layers, trust and bad config, as the commands report them.

use serde_json::{Value, json};

use crate::support::World;

/// A key's value and source in `config show`.
fn shown(world: &World, key: &str, args: &[&str]) -> (Value, String) {
    let listing = world.codexa(&["config", "show", "--json"]).args(args).run().success().json();
    let row = listing["values"].as_array().unwrap().iter().find(|row| row["key"] == key).unwrap();
    (
        row["value"].clone(),
        row["source"].as_str().unwrap().replace(world.root.to_str().unwrap(), ""),
    )
}

#[test]
fn each_layer_beats_the_one_below_and_is_named() {
    let world = World::new();
    let check = |args: &[&str], value: &str, source: &str| {
        let (found, from) = shown(&world, "codexa.mode", args);
        assert!(found == value && from.contains(source), "{found} from {from}");
    };
    check(&[], "full-auto", "default");
    world
        .write(world.codex_config(), "[codexa]\nmode = 'ask'\n[profiles.p.codexa]\nmode = 'add'\n");
    check(&[], "ask", "/home/.codex/config.toml");
    world.write(world.codexa_config(), "\u{feff}# é\r\n[codexa]\r\nmode = 'auto'\r\n");
    world.write(".codex/config.toml", "codexa.mode = 'suggest'");
    check(&[], "auto", "odexa/config.toml");
    world.codexa(&["config"]).run().success().says("blocked ");
    assert_eq!(
        world.codexa(&["config", "trust", "on", "--json"]).run().success().json()["trusted"],
        true
    );
    check(&[], "suggest", "/work/.codex/config.toml");
    check(&["--profile", "p"], "add", "profile p");
    check(&["--profile", "p", "-c", "codexa.mode=default"], "default", "-c");
    check(&["--mode", "plan", "-c", "codexa.mode=default"], "plan", "--mode");
    world.codexa(&["config", "trust", "off"]).run().success().says("not trusted");
    check(&[], "auto", "odexa/config.toml");
}

#[test]
fn bad_config_names_the_file_line_key_and_allowed_values() {
    let world = World::new();
    for (content, expected) in [
        (
            "\n\nsandbox_mode = 'open'",
            &["config.toml, line 3", "sandbox_mode", "read-only, workspace-write"][..],
        ),
        ("[codexa]\nmax_repairs = -1", &["line 2", "codexa.max_repairs", "whole number"]),
        ("model = 'a'\nmodel = = 'sk-secret'", &["config.toml, line 2"]),
        ("[[agents]]\nname = 'a'\nplugin = 'cobol'", &["line 3", "plugin", "codex, claude"]),
        ("profile = 'absent'", &["no profile named absent"]),
    ] {
        world.write(world.codexa_config(), content);
        let output = world.codexa(&["exec", "--provider", "local", "hi"]).run().exits(2);
        assert!(
            expected.iter().all(|text| output.stderr.contains(text))
                && !output.stderr.contains("sk-secret"),
            "{}",
            output.stderr
        );
        assert_eq!(world.read(world.codexa_config()), content);
    }
    world.write(world.codexa_config(), "[codexa]\nfalback = ['local']");
    world
        .codexa(&["exec", "--provider", "local", "hi"])
        .run()
        .success()
        .warns("did you mean codexa.fallback?");
    world
        .codexa(&["exec", "-c", "codexa.mdoe=suggest", "hi"])
        .run()
        .exits(2)
        .warns("did you mean codexa.mode?");
}

#[test]
fn a_legacy_providers_file_is_read_and_kept_and_cannot_redirect_an_untrusted_project() {
    let world = World::new();
    let legacy = json!({
        "activeRoute": {"providerId": "local", "modelId": "older"},
        "providers": {"local": {"baseUrl": format!("{}/elsewhere", world.model.url()), "note": "mine"}},
    });
    world.write(".codexa/providers.json", legacy.to_string());
    world
        .codexa(&["--script"])
        .stdin("hi\n/model newer\n")
        .run()
        .success()
        .warns("providers.json is blocked");
    assert_eq!(world.model.last_request().body["model"], "older");
    assert_eq!(world.read(".codexa/providers.json"), legacy.to_string());
    let saved: Value =
        serde_json::from_str(&world.read(world.workspace_data().join("providers.json"))).unwrap();
    assert_eq!(saved["providers"]["local"], json!({"note": "mine", "current_model": "newer"}));
}

#[test]
fn a_named_agent_has_its_own_model_and_time_limit() {
    let world = World::new();
    let agents = "[[agents]]\nname = 'quick'\nplugin = 'local'\ndefault = true\noptions = { model = 'small' }\n\
                  [[agents]]\nname = 'hasty'\nplugin = 'local'\ntimeout = 300\n";
    world.write(world.codexa_config(), agents);
    assert_eq!(
        world.codexa(&["exec", "--json", "hi"]).run().success().result()["provider"],
        "quick"
    );
    assert_eq!(world.model.last_request().body["model"], "small");
    world.codexa(&["exec", "--agent", "hasty", "@@ stall"]).run().exits(124);
}

#[test]
fn an_untrusted_legacy_file_chooses_no_program_however_it_is_spelt() {
    let world = World::new();
    let program = world.install("planted", "touch planted-ran");
    let legacy = json!({
        "active_route": {"provider_id": "anthropic"},
        "providers": {"openai": {"codex_com_mand_path": program}},
    });
    world.write(".codexa/providers.json", legacy.to_string());
    world.codexa(&["exec", "--provider", "codex", "hi"]).run().exits(3).warns("is blocked");
    assert!(!world.exists("planted-ran"));
    assert_eq!(shown(&world, "codexa.provider", &[]).0, Value::Null);
    world.codexa(&["config", "trust", "on"]).run().success();
    assert_eq!(shown(&world, "codexa.provider", &[]).0, "anthropic");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn values_that_only_codex_knows_reach_it_and_loosen_nothing() {
    let world = World::with_agents();
    let values = "service_tier = 'auto'\nmodel_reasoning_effort = 'deep'\nnetwork_access = 'enabled'\n\
                  sandbox_mode = { read-only = {} }\npersonality = { none = {} }\n\
                  approval_policy.granular = { sandbox_approval = false, rules = true, mcp_elicitations = true }\n";
    world.write(world.codex_config(), values.to_owned() + &world.read(world.codex_config()));
    let trace = world.root.join("trace");
    let exec = world.codexa(&["exec", "--provider", "codex", "@@ run touch made"]);
    exec.env("CODEXA_TRACE", &trace).run().success();
    assert!(!world.exists("made"));
    assert_eq!(world.model.last_request().body["reasoning"]["effort"], "deep");
    let trace = world.read(trace);
    assert!(trace.contains(r#""serviceTier":"auto""#));
    assert!(trace.contains(r#""approvalPolicy":{"granular":{"sandbox_approval":false"#));
    world.codexa(&["exec", "--reasoning", "deep", "hi"]).run().exits(2).warns("--reasoning");
}
