//! The local provider's own MCP client, against a server on the official Python SDK.

use serde_json::json;

use super::{counts, install_server, trust, write_home};
use crate::conformance::{Route, fields};
use crate::support::{World, wait_until};

const SHOUT: &str = r#"@@ tool mcp__notes__shout {"text": "quiet"}"#;

/// `more` goes into the server's table.
fn with_server(more: &str) -> Route {
    let world = World::with_agents();
    let [python, script] = install_server(&world);
    let entry = format!("[mcp_servers.notes]\ncommand = '{python}'\nargs = ['{script}']\n{more}\n");
    world.append(world.codex_config(), &entry);
    Route { world, provider: "local", agent: None }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_tool_asks_unless_it_only_reads_or_the_user_has_allowed_it() {
    let mut route =
        with_server("env = { GIVEN = 'yes' }\nenv_vars = ['PASSED']\ndisabled_tools = ['trouble']");
    route.world.set_env("PASSED", "too");
    let world = &route.world;
    let calls = ["GIVEN", "PASSED", "ANTHROPIC_API_KEY"]
        .map(|name| format!(r#"tool mcp__notes__variable {{"name": "{name}"}}"#));
    let read = route.exec(&[&format!("@@ {}", calls.join(" ;; "))]).run().success();
    assert_eq!(
        fields(&read, "tool_finished", "output"),
        ["GIVEN is yes", "PASSED is too", "ANTHROPIC_API_KEY is unset"]
    );
    assert_eq!(counts(world, ["mcp__notes__shout", "mcp__notes__trouble"]), [1, 0]);

    let limited = route
        .exec(&["-c", "codexa.deny_read=['.env']", &format!("@@ {}", calls[0])])
        .run()
        .success();
    assert_eq!(fields(&limited, "tool_finished", "status"), ["declined"]);

    let denied = route.exec(&[SHOUT]).run().success();
    assert_eq!(fields(&denied, "approval", "subject"), [r#"notes.shout {"text":"quiet"}"#]);
    let allowing = ["-c", "mcp_servers.notes.tools.shout.approval_mode='approve'"];
    route
        .exec(&["--mode", "suggest", SHOUT])
        .args(&allowing)
        .run()
        .success()
        .says("There is no tool named");
    assert!(!world.exists("shouted"));
    route.exec(&[SHOUT]).args(&allowing).run().success().says("QUIET");

    let mut shell = route.shell(&[]).pty();
    shell.wait_for_prompt();
    shell.send_line(SHOUT);
    shell.answer("outside the sandbox", "y");
    shell.wait_for_prompt();
    assert_eq!(counts(world, ["QUIET"]), [1]);
    shell.ask("/mode suggest");
    assert!(shell.ask("/mcp").contains("runs no MCP server"));
    world.wait_until_gone("server.py");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_tool_that_fails_hangs_or_kills_its_server_costs_only_that_call() {
    let route = with_server("tool_timeout_sec = 1");
    let call =
        |kind: &str| format!(r#"@@ tool mcp__notes__trouble {{"kind": "{kind}"}} ;; say went on"#);
    let mut shell = route.shell(&[]).term("dumb").pty();
    for (kind, told) in
        [("error", "no such note"), ("hang", "did not answer within"), ("exit", "Error: ")]
    {
        assert!(shell.ask(&call(kind)).contains("went on"));
        assert!(
            route.world.model.last_request().messages().last().unwrap().to_string().contains(told),
            "{kind}"
        );
        if kind == "hang" {
            wait_until("the server to stop the call", || route.world.exists("cancelled"));
        }
    }
    route.world.wait_until_gone("server.py");
    assert!(shell.ask("/mcp").contains("notes: connected"));
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);
    route.world.wait_until_gone("server.py");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_server_is_reached_over_http() {
    let world = World::with_agents();
    let [python, script] = install_server(&world);
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let server =
        world.command(python, &[&script, "streamable-http"]).env("PORT", port.to_string()).spawn();
    server.wait_for_stderr("running on");
    world.append(
        world.codex_config(),
        &format!("[mcp_servers.notes]\nurl = 'http://127.0.0.1:{port}/mcp'\n"),
    );
    Route { world, provider: "local", agent: None }
        .exec(&["--yolo", SHOUT])
        .run()
        .success()
        .says("QUIET");
}

#[test]
fn a_server_that_cannot_start_is_named_once_and_the_turn_goes_on() {
    let route = Route::new("local");
    let world = &route.world;
    let servers = "[mcp_servers.absent]\ncommand = '/absent'\n\
        [mcp_servers.crashes]\ncommand = 'sh'\nargs = ['-c', 'echo bad key $KEY >&2; exit 3']\nenv = { KEY = 'hunter2hunter2' }\n\
        [mcp_servers.silent]\ncommand = 'sleep'\nargs = ['600']\nstartup_timeout_sec = 0.2\n\
        [mcp_servers.mistyped]\ncommand = 'true'\nargs = 'hunter2hunter2'\n\
        [mcp_servers.keyless]\nurl = 'http://127.0.0.1:1/mcp'\nbearer_token_env_var = 'NOTES_TOKEN'\n\
        [mcp_servers.off]\ncommand = 'touch'\nargs = ['started']\nenabled = false\n";
    world.append(world.codex_config(), &servers.replace("http://127.0.0.1:1", &world.model.url()));
    world.write(
        ".codex/config.toml",
        "[mcp_servers.project]\ncommand = 'touch'\nargs = ['started']",
    );
    let shell = route
        .script(&[], &["@@ say one", "@@ say two", "/mcp"])
        .success()
        .says("one\ntwo\n")
        .says("off: disabled");
    assert_eq!(shell.stderr.matches("failed to start").count(), 5, "{}", shell.stderr);
    assert!(
        !(shell.stdout.clone() + &shell.stderr).contains("hunter2") && !world.exists("started")
    );
    shell
        .warns("status 3: bad key")
        .warns("did not answer within")
        .warns("`args` has the wrong type")
        .warns("NOTES_TOKEN is not set");
    world.wait_until_gone("sleep 600");
    trust(world);
    route.script(&[], &["/mcp"]).success().says("project: failed");
    assert!(world.exists("started"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_servers_prompt_is_a_command_on_claude_code() {
    let route = Route::new("claude");
    let [python, script] = install_server(&route.world);
    let servers = json!({"mcpServers": {"notes": {"command": python, "args": [script]}}});
    write_home(&route.world, ".claude.json", servers.to_string());
    route
        .script(&[], &["/mcp__notes__greet Ada", "/notes:greet Bo", "/help all"])
        .success()
        .says("/mcp__notes__greet");
    assert_eq!(counts(&route.world, ["Greetings to Ada", "Greetings to Bo"]), [1, 1]);
}
