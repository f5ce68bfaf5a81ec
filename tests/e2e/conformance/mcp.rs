//! The user's own MCP server, on every agent that starts one itself.

use serde_json::json;

use super::{Route, add_settings};
use crate::support::pty::CTRL_C;

/// Longer than Codex, Claude Code and Qwen wait by themselves, and usual for a server that `npx` fetches.
const SLOW_START: &str = "sleep 3";
const LONGER_THAN_WE_WAIT: &str = "sleep 13";

const SERVER: &str = r#"
import json, sys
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

/// The shell command `delay` runs before the server.
fn add_server(route: &Route, delay: &str) {
    let world = &route.world;
    let script = world.home.join("server.py");
    world.write(&script, SERVER);
    let start = format!("{delay}; exec python3 {}", script.display());
    let entry = format!("command = 'sh'\nargs = ['-c', '{start}']\n");
    let servers = json!({"mcpServers": {"tardy": {"command": "sh", "args": ["-c", start]}}});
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
            let servers =
                json!({"mcp": {"tardy": {"type": "local", "command": ["sh", "-c", start]}}});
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
    add_server(route, SLOW_START);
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
        add_server(&route, LONGER_THAN_WE_WAIT);
        check_first_request(&route, &["hello"]);
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_interrupt_ends_the_wait_and_claude_code_stays() {
    let route = Route::new("claude");
    let world = &route.world;
    add_server(&route, "echo started >> starts; until [ -e go ]; do sleep 0.1; done");
    // The warning about this level is the last thing before the wait.
    let mut shell = route.shell(&["--reasoning", "minimal"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("hello");
    shell.wait_for("does not take reasoning level");
    shell.send(CTRL_C);
    shell.wait_for("interrupted");
    assert_eq!(world.model.request_count(), 0);
    world.write("go", "");
    shell.ask("again");
    assert!(world.model.last_request().body.to_string().contains("knock"));
    assert_eq!(world.read("starts"), "started\n");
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
