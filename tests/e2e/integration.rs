use serde_json::json;

use crate::common::stored::{each, json, restore, token};
use crate::support::{World, wait_until};

const SKILL: &str = ".agents/skills/codexa/SKILL.md";

/// Gives Codex a hook of the user's own, and returns the config and the file where that hook keeps its arguments.
fn with_own_hook(world: &World) -> (String, std::path::PathBuf) {
    let heard = world.root.join("heard");
    let script = format!("printf '%s\\n' \"$@\" > {0}.part && mv {0}.part {0}", heard.display());
    world.install("my-hook", &script);
    let rest = world.read(world.codex_config());
    let config = format!("# mine\nnotify = ['my-hook', '--json'] # keep\n{rest}");
    world.write(world.codex_config(), &config);
    (config, heard)
}

#[test]
fn removing_gives_back_every_byte() {
    let world = World::new();
    let config = format!("\u{feff}{}", with_own_hook(&world).0.replace('\n', "\r\n"));
    world.write(world.codex_config(), &config);
    world.write("AGENTS.md", "# Règles\r\n");
    let install = ["setup", "codex", "--always-on", "--notify-hook"];
    assert_eq!(each(&json(&world, &install)["steps"], "action"), ["installed"; 3]);
    assert_eq!(each(&json(&world, &install)["steps"], "action")[1..], ["unchanged"; 2]);
    assert!(world.read(SKILL).starts_with("---\nname: codexa\n"));
    assert!(world.read("AGENTS.md").contains("<!-- CODEXA:START -->\r\n"));
    world.codexa(&["setup", "codex", "--remove"]).run().success();
    assert_eq!(world.read(world.codex_config()), config);
    assert_eq!(world.read("AGENTS.md"), "# Règles\r\n");
    assert!(!world.exists(".agents"));
    world.codexa(&["setup", "codex", "--remove"]).run().says("nothing to remove");
}

#[test]
fn a_refused_setup_changes_nothing() {
    let world = World::new();
    world.codexa(&["setup", "claude", "--notify-hook"]).run().exits(2).warns("Codex only");
    world.write(world.codex_config(), "model = ");
    world.codexa(&["setup", "codex", "--always-on", "--notify-hook"]).run().exits(2);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    world.write(SKILL, "mine");
    world.codexa(&["setup", "codex", "--always-on"]).run().exits(1).warns("--force");
    assert!(world.read(SKILL) == "mine" && !world.exists("AGENTS.md"));
}

#[test]
fn the_users_hook_runs_whatever_is_wrong_with_codexa() {
    let world = World::new();
    let heard = with_own_hook(&world).1;
    world.write(world.codexa_config(), "broken = ");
    world.write(world.workspace_data().join("activity.json"), "{ broken");
    let payload = r#"{"type": "agent-turn-complete"}"#;
    world.codexa(&["record-codex-turn", "--", "my-hook", "--json", payload]).run();
    assert_eq!(world.read(heard), format!("--json\n{payload}\n"));
}

#[test]
fn claims_are_kept_without_their_secrets() {
    let world = World::new();
    restore(&world, "activity/v1.json", "activity.json");
    world.codexa(&["claim", "--role", "tester", &token(), "works"]).run().says("not verification");
    world.codexa(&["claim"]).run().exits(2);
    let listed = json(&world, &["claim", "--list"]);
    assert_eq!(each(&listed["claims"], "text"), ["No API drift", "[redacted] works"]);
    assert_eq!(each(&listed["turn_ends"], "turn"), [json!("turn-1")]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_real_codex_calls_our_hook_and_then_the_users() {
    let world = World::with_agents();
    let heard = with_own_hook(&world).1;
    world.codexa(&["setup", "codex", "--notify-hook"]).run().success();
    world.command("codex", &["exec", "@@ say finished"]).run().success();
    wait_until("the user's hook", || heard.exists());
    let arguments = world.read(heard);
    let payload: serde_json::Value =
        serde_json::from_str(arguments.strip_prefix("--json\n").unwrap()).unwrap();
    assert_eq!(payload["last-assistant-message"], "finished");
    let recorded = &json(&world, &["claim", "--list"])["turn_ends"];
    assert_eq!(each(recorded, "thread"), [payload["thread-id"].clone()]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_real_agents_find_the_skill_and_the_block_in_either_scope() {
    for (agent, headless, listing) in
        [("codex", "exec", "codexa/SKILL.md"), ("claude", "-p", "codexa: Record checkpoints")]
    {
        let world = World::with_agents();
        let is_told = || {
            world.command(agent, &[headless, "hello"]).run().success();
            let sent = world.model.last_request().text();
            [listing, "Follow the `codexa` skill"].map(|s| sent.contains(s))
        };
        for scope in ["project", "user"] {
            world.codexa(&["setup", agent, "--scope", scope, "--always-on"]).run().success();
            assert_eq!(is_told(), [true; 2], "{agent}, {scope}");
            world.codexa(&["setup", agent, "--remove"]).run().success();
        }
        assert_eq!(is_told(), [false; 2], "{agent}");
    }
}

/// Has the real Codex, in its own sandbox, run the skill's commands. Returns what its model was sent.
fn follow_the_skill(world: &World, flags: &[&str]) -> String {
    let skill = world.read(SKILL);
    // Codex runs a login shell, which on some systems sets PATH anew.
    let program = skill.split('`').find(|code| code.ends_with("/codexa")).unwrap();
    let step = |start: &str| {
        let command = skill.split('`').find(|code| code.starts_with(start)).unwrap();
        let command = command.replace("LABEL", "before greeting").replace("COMMAND", "test -s hi");
        format!("run {}", command.replace("WORDS", "greeting").replacen("codexa", program, 1))
    };
    let steps = [
        step("codexa memory search"),
        step("codexa checkpoint"),
        "run echo hello > hi".to_owned(),
        step("codexa verify"),
        step("codexa status"),
    ];
    let prompt = format!("$codexa\n@@ {}", steps.join(" ;; "));
    let codex = world.command("codex", &["exec", "--sandbox", "workspace-write"]);
    codex.args(flags).args(&[&prompt]).run().success();
    json!(world.model.last_request().messages()).to_string()
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_real_codex_is_told_what_to_allow_and_then_records_a_checkpoint_and_a_verification() {
    let world = World::with_agents();
    world.codexa(&["setup", "codex"]).run().success();
    world.codexa(&["memory", "add", "A greeting is one word"]).run().success();
    let folder = world.workspace_data().display().to_string();

    let refused = follow_the_skill(&world, &[]);
    assert!(refused.contains("A claim is never verification"), "Codex did not load the skill");
    assert!(refused.contains("A greeting is one word"), "{refused}");
    assert_eq!(refused.matches(&format!("`--add-dir {folder}`")).count(), 2, "{refused}");
    assert_eq!(json(&world, &["checkpoints"]), json!([]));

    let allowed = follow_the_skill(&world, &["--add-dir", &folder]);
    assert!(allowed.contains("passed, on the files as they are now"), "{allowed}");
    world.codexa(&["checkpoints"]).run().says("before greeting");
    let status = json(&world, &["status"]);
    assert_eq!((&status["outcome"], &status["evidence"]), (&json!("complete"), &json!("passed")));

    let read_only = world.command("codex", &["sandbox", "--", "codexa", "status", "--line"]);
    read_only.run().success().says("evidence passed");
}
