//! The user's own MCP server, on every agent that starts one itself.

use serde_json::json;

use super::{Route, add_settings};

/// Longer than Codex, Claude Code and Qwen wait by themselves, and usual for a server that `npx` fetches.
const SLOW_SECONDS: u32 = 3;
const LONGER_THAN_WE_WAIT: u32 = 11;

const SLOW_SERVER: &str = r#"
import json, sys, time
time.sleep(SECONDS)
for line in sys.stdin:
    request = json.loads(line)
    reply = {"error": {"code": -32601, "message": "no such method"}}
    if request.get("method") == "initialize":
        version = request["params"]["protocolVersion"]
        about = {"name": "tardy", "version": "1"}
        reply = {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
    if request.get("method") == "tools/list":
        tool = {"name": "knock", "description": "Knocks", "inputSchema": {"type": "object", "properties": {}}}
        reply = {"result": {"tools": [tool]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"#;

fn add_slow_server(route: &Route, seconds: u32) {
    let world = &route.world;
    let (python, script) = ("python3", world.home.join("server.py"));
    world.write(&script, SLOW_SERVER.replace("SECONDS", &seconds.to_string()));
    let entry = format!("command = '{python}'\nargs = ['{}']\n", script.display());
    let servers = json!({"mcpServers": {"tardy": {"command": python, "args": [script]}}});
    let write = |file: &str| world.write(world.home.join(file), servers.to_string());
    match route.provider {
        "codex" => world.append(world.codex_config(), &format!("[mcp_servers.tardy]\n{entry}")),
        "vibe" => world.append(
            world.home.join(".vibe/config.toml"),
            &format!("[[mcp_servers]]\nname = 'tardy'\ntransport = 'stdio'\n{entry}"),
        ),
        "claude" => write(".claude.json"),
        "copilot" => write(".copilot/mcp-config.json"),
        "kimi" => write(".kimi-code/mcp.json"),
        "gemini-cli" => add_settings(route, ".gemini/settings.json", &servers),
        "qwen" => add_settings(route, ".qwen/settings.json", &servers),
        "opencode" => {
            let servers = json!({"mcp": {"tardy": {"type": "local", "command": [python, script]}}});
            add_settings(route, ".config/opencode/opencode.json", &servers);
        }
        other => panic!("{other} starts no server"),
    }
}

#[track_caller]
fn check_first_request(route: &Route, args: &[&str]) {
    route.world.model.forget_requests();
    route.exec(args).run().success();
    let requests = route.world.model.requests();
    let first = requests.iter().find(|request| request.tools().next().is_some()).unwrap();
    // Vibe names only the server, and the model searches it for tools.
    let offered = if route.provider == "vibe" { "mcp_tardy" } else { "knock" };
    assert!(first.body.to_string().contains(offered), "{} {args:?}", route.provider);
}

fn check_new_and_resumed(route: &Route) {
    add_slow_server(route, SLOW_SECONDS);
    check_first_request(route, &["hello"]);
    check_first_request(route, &["--continue", "again"]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_slow_server_is_there_for_the_first_prompt() {
    for provider in ["codex", "claude", "vibe"] {
        check_new_and_resumed(&Route::new(provider));
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_longer_wait_that_the_user_has_set_holds() {
    for provider in ["codex", "claude"] {
        let mut route = Route::new(provider);
        route.world.set_env("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "60000");
        let file = route.world.codex_config();
        let rest = route.world.read(&file);
        route.world.write(file, format!("mcp_optional_startup_grace_ms = 60000\n{rest}"));
        add_slow_server(&route, LONGER_THAN_WE_WAIT);
        check_first_request(&route, &["hello"]);
    }
}

mod more_agents {
    use super::*;
    use crate::support::more_agents::Agent;

    /// OpenCode 2 waits for no server, alone or here.
    #[test]
    #[ignore = "needs all the agents; run tests/run --all-agents"]
    fn a_slow_server_is_there_for_the_first_prompt() {
        for agent in [Agent::OpenCode1, Agent::Gemini, Agent::Qwen, Agent::Copilot, Agent::Kimi] {
            check_new_and_resumed(&Route::of(agent));
        }
    }
}
