//! Work that a turn starts and does not wait for: it is shown, it stops on an interrupt, or it does not happen.

use serde_json::json;

use super::{Route, fields};
use crate::support::pty::CTRL_C;
use crate::support::{Signal, World, wait_until};

const CREATE_GOAL: &str = r#"tool goals.create_goal {"objective":"keep going"}"#;

/// The step that starts a subagent in the background, which then follows `script`.
fn spawn_subagent(route: &Route, script: &str) -> String {
    route.world.model.when("dig deep", script);
    // The escape keeps the rule above from matching the parent's own prompt.
    let call = match route.provider {
        "codex" => r#"multi_agent_v1.spawn_agent {"message":"dig\u0020deep"}"#,
        _ => r#"Agent {"description":"look","prompt":"dig\u0020deep","run_in_background":true}"#,
    };
    format!("tool {call}")
}

fn is_running(world: &World, command: &str) -> bool {
    world.processes().iter().any(|process| process.command == command)
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_subagent_that_is_not_waited_for_is_shown_and_undone_with_its_turn() {
    for provider in ["codex", "claude"] {
        let route = Route::new(provider);
        let spawn = spawn_subagent(&route, "after ../go run touch dug");
        let exec = route.exec(&[&format!("@@ {spawn} ;; hex 7a65627261")]).spawn();
        exec.wait_for_stdout("zebra");
        route.world.write("../go", "");
        let output = exec.wait().success();
        let calls = output.json_lines();
        let command = calls.iter().find(|event| event["title"] == "touch dug").expect(provider);
        assert!(fields(&output, "tool_started", "id").contains(&command["parent"]), "{provider}");
        assert!(route.world.exists("dug"), "{provider}");
        route.world.codexa(&["undo", "-y"]).run().success();
        assert!(!route.world.exists("dug"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_interrupt_stops_a_subagent_that_outlasts_the_answer() {
    for provider in ["codex", "claude"] {
        let route = Route::new(provider);
        let spawn = spawn_subagent(&route, "run sleep $((900 + 72)) ;; run touch late");
        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.wait_for_prompt();
        shell.send_line(&format!("@@ {spawn} ;; hex 7a65627261"));
        shell.wait_for("zebra");
        wait_until("the subagent's command", || is_running(&route.world, "sleep 972"));
        shell.send(CTRL_C);
        route.world.wait_until_gone("sleep 972");
        let shown = shell.ask("@@1 count z[e]bra");
        assert!(shown.contains("count=") && !shown.contains("count=0"), "{provider}: {shown}");
        assert!(!route.world.exists("late"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_turn_lasts_until_codexs_goal_is_met() {
    let route = Route::new("codex");
    let finish = r#"run touch later ;; tool goals.update_goal {"status":"complete"} ;; say met"#;
    route.world.model.when("Continue working toward the active thread goal", finish);
    // Codex adds the goal as a second tool result, which uses up a step.
    let output = route.exec(&[&format!("@@ {CREATE_GOAL} ;; empty ;; say begun")]).run().success();
    assert_eq!(fields(&output, "message", "text"), ["begun", "met"]);
    assert_eq!(fields(&output, "tool_started", "title"), ["touch later"]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn codexs_goal_does_not_outlive_an_interrupt_or_a_crash() {
    for signal in [Signal::INT, Signal::KILL] {
        let route = Route::new("codex");
        let world = &route.world;
        let mut exec = route.exec(&[&format!("@@ {CREATE_GOAL}")]).spawn();
        wait_until("a turn for the goal", || world.model.request_count() > 3);
        exec.signal(signal);
        world.wait_until_gone("");
        world.model.forget_requests();
        let output = route.exec(&["--continue", "@@1 say next"]).run().success();
        assert_eq!(fields(&output, "message", "text"), ["next"]);
        assert_eq!(world.model.request_count(), 1);
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn claudes_turn_about_a_background_command_waits_for_the_next_prompt_and_is_no_answer() {
    let route = Route::new("claude");
    let world = &route.world;
    // Claude Code runs the user's hook as it starts that turn.
    let hook =
        json!({"type": "command", "command": "grep -q task-notification && touch woke; true"});
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}});
    world.write(world.home.join(".claude/settings.json"), settings.to_string());
    let call = json!({"command": "until rm go; do sleep 0.1; done", "run_in_background": true});
    let mut shell = route.shell(&[]).term("dumb").pty();
    let wake_claude = |shell: &mut crate::support::Pty| {
        shell.ask(&format!("@@ tool Bash {call} ;; say begun"));
        world.model.forget_requests();
        world.write("go", "");
        wait_until("its own turn", || std::fs::remove_file(world.path("woke")).is_ok());
    };

    wake_claude(&mut shell);
    shell.ask("/model sonnet");
    assert_eq!(world.model.request_count(), 0);
    let shown = shell.ask("@@1 say next");
    assert!(shown.contains("after a background command"), "{shown}");
    assert!(shown.lines().any(|line| line == "next"), "{shown}");
    assert!(!shown.lines().any(|line| line == "begun"), "{shown}");

    wake_claude(&mut shell);
    shell.send_line("/exit");
    assert_eq!(shell.wait(), 0);
    world.wait_until_gone("");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_interrupt_ends_a_background_command_that_the_turn_started() {
    let command = "sleep $((900 + 74))";
    let code =
        format!("async function main() {{ await tools.process.start({{command: '{command}'}}) }}");
    for (provider, start) in [
        ("codex", format!("exec_command {}", json!({"cmd": command, "yield_time_ms": 250}))),
        ("vibe", format!("run_typescript {}", json!({"code": code}))),
    ] {
        let route = Route::new(provider);
        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.wait_for_prompt();
        shell.send_line(&format!("@@ tool {start} ;; stall wait\\ning "));
        shell.wait_for("wait\ning");
        wait_until("the command", || is_running(&route.world, "sleep 974"));
        shell.send(CTRL_C);
        route.world.wait_until_gone("sleep 974");
        let shown = shell.ask("@@1 hex 7a65627261");
        assert!(shown.contains("zebra") && !shown.contains("handoff"), "{provider}: {shown}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn steering_is_answered_while_only_a_subagent_works() {
    for provider in ["codex", "claude"] {
        let route = Route::new(provider);
        let spawn = spawn_subagent(&route, "run touch began; until [ -e go ]; do sleep 0.1; done");
        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.wait_for_prompt();
        shell.send_line(&format!("@@ {spawn} ;; hex 7a656272610a"));
        shell.wait_for("zebra");
        wait_until("the subagent's command", || route.world.exists("began"));
        shell.send_line("/steer @@1 hex 6f6b6170690a");
        shell.wait_for("okapi");
        route.world.write("go", "");
        shell.wait_for_prompt();
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_interrupt_during_a_wait_for_a_rate_limit_ends_the_turns_background_command() {
    let route = Route::new("claude");
    let call = json!({"command": "sleep $((900 + 75))", "run_in_background": true});
    let mut shell = route.shell(&["-c", "codexa.rate_limit_wait=600"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line(&format!("@@ tool Bash {call} ;; fail 429"));
    shell.wait_for("rate limited; waiting");
    wait_until("the command", || is_running(&route.world, "sleep 975"));
    shell.send(CTRL_C);
    route.world.wait_until_gone("sleep 975");
    assert!(shell.ask("@@1 hex 7a65627261").contains("zebra"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_turn_that_fails_on_codex_ends_the_command_that_it_reports_as_interrupted() {
    let route = Route::new("codex");
    let call = json!({"cmd": "sleep $((900 + 76))", "yield_time_ms": 250});
    let mut shell = route.shell(&[]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line(&format!("@@ tool exec_command {call} ;; after go fail 400"));
    wait_until("the command", || is_running(&route.world, "sleep 976"));
    route.world.write("go", "");
    shell.wait_for("stopped");
    route.world.wait_until_gone("sleep 976");
}
