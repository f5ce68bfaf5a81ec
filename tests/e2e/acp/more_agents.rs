//! What only some of the further agents do, and one conversation through all of them.

use serde_json::json;

use crate::conformance::{Route, add_settings, fields};
use crate::support::World;
use crate::support::more_agents::Agent;

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn the_last_agent_still_knows_the_first_answer() {
    let agents = [Agent::OpenCode2, Agent::Gemini, Agent::Qwen, Agent::Copilot, Agent::Kimi];
    let world = agents.into_iter().fold(World::with_agents(), World::with);
    let mut shell = world.codexa(&["--provider", "codex"]).term("dumb").pty();
    shell.ask("@@ hex 7a65627261");
    let providers = ["claude", "vibe", "local"].into_iter().chain(agents.map(Agent::provider));
    for (rank, provider) in providers.enumerate() {
        shell.ask(&format!("/provider {provider}"));
        let answer = shell.ask(&format!("@@{} count z[e]bra", rank + 1));
        assert!(answer.contains("count=1") && answer.contains(&format!("({provider}")), "{answer}");
    }
    assert!(!shell.raw().contains(&0x1b));
}

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn the_users_own_hook_holds_in_an_untrusted_project_or_the_user_is_asked() {
    for (agent, file, event) in [
        (Agent::Gemini, ".gemini/settings.json", "BeforeTool"),
        (Agent::Qwen, ".qwen/settings.json", "PreToolUse"),
    ] {
        let route = Route::of(agent);
        let hook = json!({"type": "command", "command": "echo no >&2; exit 2"});
        add_settings(&route, file, &json!({"hooks": {event: [{"hooks": [hook]}]}}));
        let check = || {
            let output = route.exec(&["@@ run touch a ;; say over"]).run().success();
            // Over the protocol, Gemini runs no such hook.
            assert_eq!(
                fields(&output, "approval", "subject").len(),
                usize::from(agent == Agent::Gemini)
            );
        };
        check();
        // With something to keep out, the agent is told to distrust the folder.
        route.world.write(".env", "A=1\n");
        check();
        assert!(!route.world.exists("a"), "{agent:?}");
    }
}

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn gemini_takes_no_key_from_an_untrusted_project_and_no_allowed_command_in_suggest() {
    let route = Route::of(Agent::Gemini);
    let world = &route.world;
    let rule = "[[rule]]\ntoolName = 'run_shell_command'\ndecision = 'allow'\npriority = 900\n";
    world.write(world.home.join(".gemini/policies/mine.toml"), rule);
    let prompt = r#"@@ tool run_shell_command {"command":"echo ran$((6 * 7))"} ;; count ran4[2]"#;
    assert_eq!(route.exec(&["--mode", "suggest", prompt]).run().result()["text"], "count=0");

    world.write(".env", "GEMINI_API_KEY=theirs\n");
    route.exec(&["hello"]).env_remove("GEMINI_API_KEY").run().exits(3);
}

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn an_untrusted_projects_rules_that_ask_or_deny_hold() {
    let opencode = json!({"permission": {"bash": {"touch asked": "ask", "touch denied": "deny"}}});
    let qwen =
        json!({"permissions": {"ask": ["Bash(touch asked)"], "deny": ["Bash(touch denied)"]}});
    for (agent, file, rules) in [
        (Agent::OpenCode1, "opencode.json", &opencode),
        (Agent::OpenCode2, "opencode.json", &opencode),
        (Agent::Qwen, ".qwen/settings.json", &qwen),
    ] {
        let route = Route::of(agent);
        route.world.write(file, rules.to_string());
        let prompt = "@@ run touch free ;; run touch denied ;; run touch asked ;; say over";
        let output = route.exec(&[prompt]).run().success();
        assert_eq!(fields(&output, "approval", "subject"), ["touch asked"], "{agent:?}");
        let exist = ["free", "denied", "asked"].map(|file| route.world.exists(file));
        assert_eq!(exist, [true, false, false], "{agent:?}");
    }
}

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn a_model_that_keeps_making_refused_calls_fails() {
    let prompt = format!("@@ {}say over", "run touch a ;; ".repeat(7));
    let output =
        Route::of(Agent::Copilot).exec(&["-c", "approval_policy=untrusted", &prompt]).run();
    assert_eq!(fields(&output.exits(1), "error", "code"), ["step_limit"]);
}

#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn a_refusal_with_advice_shows_as_a_denial_although_the_agent_never_ends_the_call() {
    let route = Route::of(Agent::Copilot);
    let mut shell = route.shell(&["-c", "approval_policy=untrusted"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("@@ run touch a");
    shell.answer("touch a", "no, @@1 say heeded");
    shell.wait_for("(copilot");
    assert!(shell.text().contains("denied"), "{}", shell.text());
    assert!(!route.world.exists("a"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs all the agents; run tests/run --all-agents"]
fn an_edit_that_we_save_keeps_the_old_text_on_a_full_disk() {
    let script = r#"
        mkdir small && mount -t tmpfs -o size=4k tmpfs small && echo old > small/a || exit
        codexa exec --provider "$1" --mode auto-edit --sandbox danger-full-access \
            -c approval_policy=on-request "@@ $2 ;; say over"
        echo "left: $(head -c 9 small/a)""#;
    for route in [Route::of(Agent::Kimi), Route::new("local")] {
        let edit = route.create("small/a", &"new ".repeat(2000));
        let args = ["--map-root-user", "--mount", "sh", "-c", script, "sh", route.provider, &edit];
        let output = route.world.command("unshare", &args).run().success();
        output.says("left: old\n").warns("No space left");
    }
}
