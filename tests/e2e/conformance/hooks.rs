//! A user's `UserPromptSubmit` hook refuses a prompt, on the agents that have such hooks.

use serde_json::{Value, json};

use super::{Route, fields};
use crate::support::{World, wait_until};

/// The word that makes the hook refuse, in each of its three ways, and the reason that it gives.
const REFUSALS: [(&str, &str); 3] =
    [("okapi", "by status"), ("quokka", "by decision"), ("numbat", "by stopping")];

const HOOK: &str = r#"case "$(cat)" in
    *okapi*) echo by status >&2; exit 2 ;;
    *quokka*) echo '{"decision": "block", "reason": "by decision"}' ;;
    *numbat*) echo '{"continue": false, "stopReason": "by stopping"}' ;;
esac"#;

const COUNT_WORDS: &str = "@@9 count okap[i]|quokk[a]|numba[t]";

fn with_hook(provider: &'static str) -> Route {
    let route = Route::new(provider);
    let world = &route.world;
    let hook = json!({"type": "command", "command": world.install("refuse", HOOK)});
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}});
    if provider == "claude" {
        world.write(world.home.join(".claude/settings.json"), settings.to_string());
    } else {
        trust_codex_hook(world, &settings);
    }
    route
}

/// Saves the one hook in `settings`. Codex runs it only once its hash is trusted.
pub fn trust_codex_hook(world: &World, settings: &Value) {
    trust_codex_hook_in(world, &world.home.join(".codex"), settings);
}

pub fn trust_codex_hook_in(world: &World, folder: &std::path::Path, settings: &Value) {
    world.write(folder.join("hooks.json"), settings.to_string());
    let mut server = world.command("codex", &["app-server"]).open_stdin().spawn();
    let client = json!({"clientInfo": {"name": "test", "version": "1"}});
    server.write(&format!("{}\n", json!({"id": 1, "method": "initialize", "params": client})));
    server.write(&format!("{}\n", json!({"id": 2, "method": "hooks/list", "params": {}})));
    server.wait_for_stdout("currentHash");
    server.close_stdin();
    let reply: Value = server.wait().json_lines().into_iter().find(|one| one["id"] == 2).unwrap();
    let listed = &reply["result"]["data"][0]["hooks"][0];
    let trust =
        format!("[hooks.state.{}]\ntrusted_hash = {}\n", listed["key"], listed["currentHash"]);
    world.append(world.codex_config(), &trust);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_blocked_prompt_fails_with_the_reason_and_reaches_no_model() {
    for provider in ["codex", "claude"] {
        let route = with_hook(provider);
        route.exec(&["@@ hex 7a65627261"]).run().success();
        for (word, reason) in REFUSALS {
            let output = route.exec(&["--continue", word]).run().exits(1).says(reason);
            assert_eq!(fields(&output, "error", "code"), ["prompt_blocked"], "{provider}");
        }
        assert_eq!(route.world.model.request_count(), 1, "{provider}");
        for next in [provider, "local"] {
            let args = ["exec", "--continue", "--provider", next, COUNT_WORDS];
            route.world.codexa(&args).run().success().says("count=0");
            assert!(route.world.model.last_request().text().contains("zebra"), "{next}");
        }
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_blocked_first_prompt_stays_out_of_the_warm_agent() {
    for provider in ["codex", "claude"] {
        let output = with_hook(provider).script(&[], &["numbat", COUNT_WORDS]);
        output.exits(1).warns("by stopping").says("count=0");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn blocked_steering_is_reported_and_the_turn_goes_on() {
    for provider in ["codex", "claude"] {
        let route = with_hook(provider);
        let world = &route.world;
        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.wait_for_prompt();
        shell
            .send_line("@@ run touch began; until [ -e go ]; do sleep 0.1; done ;; hex 7a65627261");
        wait_until("the command", || world.exists("began"));
        shell.send_line("/steer quokka");
        shell.wait_for("steer");
        world.write("go", "");
        shell.wait_for("by decision");
        shell.wait_for("zebra");
        assert!(shell.ask(COUNT_WORDS).contains("count=0"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_agent_answers_again_after_blocked_steering_cuts_its_answer() {
    for provider in ["codex", "claude"] {
        let route = with_hook(provider);
        route.world.model.when("go on", "stall half\\n");
        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.wait_for_prompt();
        shell.send_line("go on");
        shell.wait_for("half");
        route.world.model.when("go on", "say whole");
        shell.send_line("/steer quokka");
        shell.wait_for("by decision");
        shell.wait_for("whole");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_resume_does_not_send_a_blocked_task_on() {
    let world = with_hook("claude").world;
    let run = world.codexa(&["run", "--json", "--provider", "claude", "--verify", "true", "okapi"]);
    let id = run.run().exits(1).result()["id"].clone();
    let resume = || world.codexa(&["resume", "--provider", "local", "--no-stdin"]);
    resume().run().exits(2).warns("was refused");
    resume().args(&[id.as_str().unwrap(), COUNT_WORDS]).run().success().says("count=0");
}
