use serde_json::json;

use crate::support::World;

const CONFIG: &str = r#"
[mcp_servers.files]
command = "npx"
args = ["-y", "@scope/files", "--key", "hush-1"]
env = { SERVICE = "hush-2" }

[mcp_servers.web]
url = "https://me:hush-3@web.test/hush-4/mcp?k=hush-5"
http_headers = { X-Who = "hush-6" }

[projects."/srv/café"]
trust_level = "trusted"
"#;

fn world_with_set_up(config: &str) -> World {
    let world = World::new();
    world.write(world.codex_config(), config);
    world.write(
        "../home/.codex/auth.json",
        r#"{"auth_mode": "apikey", "OPENAI_API_KEY": "hush-7"}"#,
    );
    let prompt = |id, ts| json!({"session_id": id, "ts": ts, "text": "hush-8"}).to_string();
    let history = [prompt("older", 10), "broken".into(), prompt("newer", 20), prompt("newer", 30)];
    world.write("../home/.codex/history.jsonl", history.join("\n"));
    world
}

#[test]
fn the_set_up_is_listed_without_any_secret() {
    let world = world_with_set_up(CONFIG);
    world.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "serve", "args": ["hush-9"]}}}"#);
    let text = world.codexa(&["inspect"]).run().success();
    let text = text
        .says("npx -y @scope/files --key [redacted]")
        .says("env: SERVICE")
        .says("headers: X-Who")
        .says("serve [redacted]");
    let output = world.codexa(&["inspect", "--json"]).run().success();
    assert!(!text.stdout.contains("hush") && !output.stdout.contains("hush"));
    let inventory = output.json();
    assert_eq!(inventory["codex_signed_in"], true);
    assert_eq!(
        inventory["projects"],
        json!([{"owner": "codex", "path": "/srv/café", "trusted": true}])
    );
    assert_eq!(
        inventory["codex_sessions"],
        json!([{"id": "newer", "prompts": 2, "first": 20, "last": 30}, {"id": "older", "prompts": 1, "first": 10, "last": 10}])
    );
}

#[test]
fn a_config_saved_on_windows_gives_the_same_inventory() {
    let world = world_with_set_up(CONFIG);
    let clean = world.codexa(&["inspect"]).run().success().stdout;
    world.write(world.codex_config(), format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")));
    assert_eq!(world.codexa(&["inspect"]).run().success().stdout, clean);
}

#[test]
fn a_bare_home_and_a_broken_file_are_reported_as_such() {
    let world = World::new();
    world.write("../home/.claude.json", "{ broken");
    world.write(".codex/config.toml", "[projects.\"/x\"]\ntrust_level = \"trusted\"\n");
    let inventory = world.codexa(&["inspect", "--json"]).run().success().json();
    assert_eq!(
        (&inventory["codex_signed_in"], &inventory["projects"]),
        (&json!(false), &json!([]))
    );
    assert!(inventory["problems"][0].as_str().unwrap().contains(".claude.json"));
    assert_eq!(inventory["config_files"][2]["state"], "blocked");
}

#[test]
fn tools_come_from_the_protocol_where_it_lists_them() {
    let world = World::new();
    world.codexa(&["inspect", "--tools"]).run().success().says("Tools of local\n  list_files");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn otherwise_the_model_is_asked_in_a_turn_that_writes_and_keeps_nothing() {
    let world = World::with_agents();
    world.model.when("every tool", "run touch a.txt ;; say - first_tool\\n- second_tool");
    let inventory = world.codexa(&["inspect", "--tools", "--json"]).run().success().json();
    assert_eq!(
        inventory["tools"],
        json!({"provider": "codex", "from_model": true, "names": ["first_tool", "second_tool"]})
    );
    assert!(!world.exists("a.txt") && !world.exists("../home/.codex/sessions"));
    assert!(!world.workspace_data().join("sessions").exists());
}
