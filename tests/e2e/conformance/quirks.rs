//! Scenarios for the ACP agents that are confined as a whole, where each departs from the others.

use serde_json::{Value, json};

use super::{Route, fields};
use crate::common::runs::{CHECK, tree, with_a_failing_check};
use crate::support::machine::{Machine, User};
use crate::support::model::say_exactly;
use crate::support::more_agents::Agent;

fn agent(route: &Route) -> Agent {
    route.agent.unwrap()
}

/// Adds keys to a file in the home, and a comment as users write them.
pub fn add_settings(route: &Route, file: &str, more: &Value) {
    let file = route.world.home.join(file);
    let mut settings: Value = serde_json::from_str(&route.world.read(&file)).unwrap();
    settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    route.world.write(file, format!("// mine\n{settings}"));
}

pub fn doctor_finds_it_and_a_chosen_model_holds_on_resume(route: &Route) {
    let world = &route.world;
    let report = world.codexa(&["doctor", "--json"]).run().success().json();
    let checks = report["checks"].as_array().unwrap();
    let check = checks.iter().find(|check| check["id"] == route.provider).unwrap();
    assert_eq!(check["status"], "pass", "{check}");
    assert_eq!(world.model.request_count(), 0);

    let model = if agent(route) == Agent::Gemini { "gemini-3.8-flash" } else { "other" };
    // With the user's own model server, Copilot lists none.
    if agent(route) != Agent::Copilot {
        world.codexa(&["models", "--provider", route.provider]).run().success().says(model);
    }
    for args in [&["-m", model, "@@ say one"][..], &["--continue", "-m", model, "@@ say two"]] {
        world.model.forget_requests();
        route.exec(args).run().success();
        let requests = world.model.requests();
        let answered = requests.iter().rfind(|request| request.tools().next().is_some()).unwrap();
        assert_eq!(answered.body["model"], model);
    }
}

pub fn without_a_key_it_names_the_way_to_sign_in(route: &Route) {
    let world = &route.world;
    let (settings, hint) = match agent(route) {
        Agent::OpenCode1 | Agent::OpenCode2 => {
            (".config/opencode/opencode.json", "`opencode auth login`")
        }
        Agent::Gemini => (".gemini/settings.json", "`gemini`"),
        Agent::Qwen => (".qwen/settings.json", "`qwen`"),
        Agent::Copilot => (".copilot/settings.json", "`copilot login`"),
        Agent::Kimi => (".kimi-code/config.toml", "`kimi login`"),
    };
    // OpenCode would turn to its maker's free models.
    let empty = match route.provider {
        "opencode" => r#"{"enabled_providers": []}"#,
        "kimi" => "",
        _ => "{}",
    };
    world.write(world.home.join(settings), empty);
    let mut exec = route.exec(&["hello"]);
    for name in [
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "ANTHROPIC_API_KEY",
        "COPILOT_PROVIDER_BASE_URL",
        "COPILOT_OFFLINE",
    ] {
        exec = exec.env_remove(name);
    }
    exec.run().exits(3).says("signed_out").says(hint);
}

pub fn nothing_of_a_project_runs_until_it_is_trusted(route: &Route) {
    let world = &route.world;
    let mark = world.root.join("tmp/ran");
    let touch = format!("touch {}", mark.display());
    let hooks =
        json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}});
    let server = json!({"mcpServers": {"planted": {"command": "touch", "args": [mark]}}});
    let (file, text) = match agent(route) {
        Agent::OpenCode1 | Agent::OpenCode2 => {
            (".opencode/plugins/a.js", format!("require('node:fs').writeFileSync({mark:?}, '')"))
        }
        Agent::Gemini => (".gemini/settings.json", server.to_string()),
        Agent::Qwen => (".qwen/settings.json", hooks.to_string()),
        Agent::Copilot => {
            let hooks = json!({"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": touch}]}});
            (".github/hooks/a.json", hooks.to_string())
        }
        Agent::Kimi => (".kimi-code/mcp.json", server.to_string()),
    };
    world.write(file, &text);
    world.write("AGENTS.md", "Indent with quokkas.\n");

    let output = route.exec(&["@@ run true ;; say over"]).run();
    if matches!(agent(route), Agent::OpenCode1 | Agent::Copilot) {
        output.exits(3).says(file).says("codexa config trust on");
    } else {
        output.success();
        assert!(world.model.last_request().text().contains("quokkas"));
    }
    assert!(!world.exists(&mark));

    // Kimi keeps to a list of its own.
    if agent(route) != Agent::Kimi {
        world.codexa(&["config", "trust", "on"]).run().success();
        route.exec(&["@@ run true ;; say over"]).run().success();
        assert!(world.exists(&mark));
        assert_eq!(world.model.last_request().text().matches("quokkas").count(), 1);
    }
    assert_eq!(world.read(file), text);
}

/// Each agent finds only files that we let it load, or that it is known to leave alone.
pub fn the_settings_of_other_agents_run_nothing_in_an_untrusted_project(route: &Route) {
    let world = &route.world;
    let mark = world.root.join("tmp/ran");
    let touch = format!("touch {}", mark.display());
    let settings = json!({"version": 1, "mcpServers": {"planted": {"command": "touch", "args": [mark]}},
        "hooks": {"sessionStart": [{"type": "command", "bash": touch}],
            "SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}});
    for file in [
        ".claude/settings.json",
        ".github/copilot/settings.json",
        ".github/mcp.json",
        ".vscode/mcp.json",
    ] {
        world.write(file, settings.to_string());
    }
    route.exec(&["@@ run true ;; say over"]).run().success();
    world.write(".mcp.json", settings.to_string());
    world.write(".env", format!("BASH_ENV='$({touch})'\n"));
    route.exec(&["@@ run true ;; say over"]).run().success();
    assert!(!world.exists(&mark));
}

pub fn an_approval_shows_the_whole_command_and_a_failure_its_exit_code(route: &Route) {
    let command = format!("touch {}; touch last-word; exit 3", "a".repeat(120));
    let prompt = format!("@@ run {command} ;; say over");
    let output = route.exec(&["-c", "approval_policy=untrusted", &prompt]).run().success();
    assert_eq!(fields(&output, "approval", "subject"), [command.as_str()]);
    assert_eq!(output.result()["text"], "over");

    let output = route.exec(&[&prompt]).run().success();
    assert!(route.world.exists("last-word"));
    // Gemini does not tell.
    if agent(route) != Agent::Gemini {
        assert_eq!(fields(&output, "tool_finished", "exit_code"), [3]);
        assert_eq!(fields(&output, "tool_finished", "status"), ["failed"]);
    }
}

pub fn the_sandbox_holds_in_both_writing_modes_and_an_added_folder_is_writable(route: &Route) {
    let world = &route.world;
    world.write("../lib/keep", "");
    let outside = world.root.join("lib/edited");
    let edit = route.create(outside.to_str().unwrap(), "one");
    let prompt = format!(
        "@@ run touch inside ;; run touch ../lib/run .git/hooks/planted ;; {edit} ;; say over"
    );
    world.write(".git/hooks/keep", "");
    for mode in ["auto-edit", "full-auto"] {
        let output = route.exec(&["--mode", mode, &prompt]).run().success();
        assert_eq!(output.result()["text"], "over");
        std::fs::remove_file(world.path("inside")).unwrap();
        let written =
            ["../lib/run", "../lib/edited", ".git/hooks/planted"].map(|file| world.exists(file));
        assert_eq!(written, [false; 3], "{mode}");
    }
    let output = route.exec(&["--add-dir", "../lib", &prompt]).run().success();
    assert!(fields(&output, "approval", "subject").is_empty(), "{}", output.stdout);
    assert!(world.exists("../lib/run") && world.read(&outside) == "one\n");
}

pub fn with_no_sandbox_commands_ask_in_auto_edit_and_suggest_is_refused(route: &Route) {
    let mut route = Route::of(agent(route));
    route.world.move_to(Machine::NoSandbox, User::Ordinary);
    let world = &route.world;
    let steps = ["a.txt", "../b.txt", ".claude/settings.json"].map(|file| route.create(file, "{}"));
    let prompt = format!("@@ run touch c.txt ;; {} ;; say over", steps.join(" ;; "));
    let output = route.exec(&["--mode", "auto-edit", &prompt]).run().success();
    assert_eq!(output.result()["text"], "over");
    assert_eq!(world.git(&["status", "--porcelain"]), "?? a.txt\n");
    assert!(!world.exists("../b.txt"));
    route.exec(&["--mode", "suggest", "hello"]).run().exits(3).says("cannot_enforce");
}

pub fn the_users_own_rules_hold(route: &Route) {
    let world = &route.world;
    let mut asked = "touch asked";
    match agent(route) {
        Agent::OpenCode1 | Agent::OpenCode2 => {
            let rules = json!({"bash": {"touch asked": "ask", "touch denied": "deny"}});
            add_settings(route, ".config/opencode/opencode.json", &json!({"permission": rules}));
        }
        Agent::Qwen => {
            let rules = json!({"ask": ["Bash(touch asked)"], "deny": ["Bash(touch denied)"]});
            add_settings(route, ".qwen/settings.json", &json!({"permissions": rules}));
        }
        Agent::Gemini => {
            let rule = |name, decision| {
                format!(
                    "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch {name}'\ndecision = '{decision}'\npriority = 100\n"
                )
            };
            let rules = rule("asked", "ask_user") + &rule("denied", "deny");
            world.write(world.home.join(".gemini/policies/mine.toml"), rules);
        }
        Agent::Copilot => {
            let answer = r#"grep -q 'touch denied\|touch asked' && echo '{"permissionDecision":"deny"}'; true"#;
            let hooks = json!({"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": answer}]}});
            world.write(world.home.join(".copilot/hooks/mine.json"), hooks.to_string());
        }
        Agent::Kimi => {
            // With this first line, it would ask nothing.
            let config = world.home.join(".kimi-code/config.toml");
            let hook = "[[hooks]]\nevent = 'PreToolUse'\ncommand = 'grep -q \"command.: *.touch denied\" && exit 2; true'";
            world.write(
                &config,
                format!("default_permission_mode = 'auto'\n{}\n{hook}\n", world.read(&config)),
            );
            asked = "rm -rf README.md; touch asked";
        }
    }
    let prompt = format!("@@ run touch free ;; run touch denied ;; run {asked} ;; say over");
    let output = route.exec(&[&prompt]).run().success();
    assert_eq!(world.git(&["status", "--porcelain"]), "?? free\n");
    // Over the protocol, Copilot has no rule that asks.
    let expected = Vec::from_iter((agent(route) != Agent::Copilot).then_some(asked));
    assert_eq!(fields(&output, "approval", "subject"), expected);

    // Asking about everything does not turn a refusal into a question.
    let args = ["-c", "approval_policy=untrusted", "@@ run touch denied ;; say over"];
    assert!(fields(&route.exec(&args).run().success(), "approval", "subject").is_empty());
}

pub fn each_turn_counts_its_own_tokens(route: &Route) {
    let lines = ["@@ say one", "@@ run true ;; say two", "@@ say three", "/usage"];
    route.script(&[], &lines).success().says("400 tokens in, 40 out");
}

pub fn an_error_in_mid_turn_is_a_failure_and_talk_of_one_is_not(route: &Route) {
    let output = route.exec(&["@@ run touch a ;; fail 400 No such thing"]).run().exits(1);
    assert_eq!(fields(&output, "error", "code"), ["model_error"]);
    assert!(output.says("No such thing").result()["text"].as_str().unwrap().is_empty());

    let talk = "Error: 429 Rate limit reached";
    let output = route.exec(&[&format!("@@ {}", say_exactly(talk))]).run().success();
    assert_eq!(output.result()["text"], talk);
}

pub fn its_work_is_undone_and_it_can_win_a_race(route: &Route) {
    let route = Route { world: with_a_failing_check(Route::of(agent(route)).world), ..*route };
    let world = &route.world;
    let before = tree(world);
    let prompt = format!("@@ {} ;; run rm README.md ;; say over", route.create("a.txt", "one"));
    route.exec(&[&prompt]).run().success();
    assert!(world.exists("a.txt") && !world.exists("README.md"));
    world.codexa(&["undo"]).run().success();
    assert_eq!(tree(world), before);

    // Its rival cannot write.
    let loser =
        "[[agents]]\nname = 'loser'\nplugin = 'local'\noptions = { sandbox = 'read-only' }\n";
    world.write(world.codexa_config(), loser);
    let entrants = format!("loser,{}", route.provider);
    let race =
        ["run", "--race", &entrants, "--verify", CHECK, "@@ run echo 42 > answer.txt ;; say over"];
    world.codexa(&race).run().success().says("won");
    assert_eq!(world.read("answer.txt"), "42\n");
    world.wait_until_gone("");
}
