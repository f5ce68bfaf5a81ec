//! The copies of races and jobs are held to the rules of the real project, and cannot reach it.

use serde_json::json;

use super::Route;
use crate::conformance::trust_codex_hook_in;

#[test]
fn a_racer_writes_through_a_link_only_into_its_own_copy() {
    for flags in [&[][..], &["--yolo"]] {
        let world = Route::new("local").world;
        world.write(world.codexa_config(), "[[agents]]\nname = 'twin'\nplugin = 'local'\n");
        world.write("src/keep", "");
        world.sh("ln -s $PWD/src whole; ln -s ../work/src round").run().success();
        let prompt = "@@ run touch whole/a round/b";
        let race =
            ["run", "--race", "local,twin", "--max-repairs", "0", "--verify", "false", prompt];
        world.codexa(&race).args(flags).run().exits(4).says("2 files");
        assert!(!world.exists("src/a") && !world.exists("src/b"), "{flags:?}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_rules_above_the_workspace_and_in_ignored_files_hold_in_each_copy() {
    let route = Route::new("claude");
    let world = &route.world;
    world.write("sub/keep", "");
    world.write(".gitignore", "*.local.json\n");
    world.write(
        ".claude/settings.local.json",
        json!({"permissions": {"deny": ["Bash(touch:*)"]}}).to_string(),
    );
    world.write(".codex/rules/own.rules", "prefix_rule(['touch'], decision = 'forbidden')");
    world.write(".vibe/config.toml", "[tools.bash]\ndenylist = ['touch']\n");
    world.codexa(&["config", "trust", "on"]).run().success();
    let race = ["run", "--race", "claude,codex,vibe", "--max-repairs", "0", "--verify"];
    let attempt = |line| world.codexa(&race).args(&["test -e made", line]).cwd("sub").run();
    attempt("@@ run touch made").exits(4);
    attempt("@@ run cp keep made").success();
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_project_that_codex_keeps_read_only_is_so_in_its_copy() {
    let world = Route::new("codex").world;
    let trust = format!("[projects.{:?}]\ntrust_level = 'trusted'\n", world.workspace);
    world.append(world.codex_config(), &trust);
    world.write(".codex/config.toml", "sandbox_mode = 'read-only'\n");
    let prompt = "@@ on responses run touch made";
    let race = ["run", "--race", "codex,local", "--max-repairs", "0", "--verify", "test -e made"];
    world.codexa(&race).args(&[prompt]).run().exits(4);
}

/// Whether a job's agent makes `file` with `step`.
fn job_makes(route: &Route, step: &str, file: &str) -> bool {
    let task = format!("@@ {step} ;; say over");
    let run = ["run", "--isolate", "--provider", route.provider, "--max-repairs", "0", &task];
    let output =
        route.world.codexa(&run).args(&["--json", "--verify", &format!("test -e {file}")]).run();
    let outcome = output.result()["outcome"].clone();
    assert!(outcome == "complete" || outcome == "checks_failed", "{output}");
    outcome == "complete"
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_hooks_of_a_project_that_only_the_agent_trusts_hold_in_a_job() {
    for provider in ["claude", "codex", "vibe"] {
        let route = Route::new(provider);
        let world = &route.world;
        let folder = &world.workspace;
        let refuse = r#"echo '{"decision": "deny", "reason": "no"}'"#;
        let refuse = if provider == "vibe" { refuse } else { "echo no >&2; exit 2" };
        let hook = world.install("hook", &format!("if grep -q 'touch banned'; then {refuse}; fi"));
        let hooks =
            json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": hook}]}]}});
        match provider {
            "claude" => {
                world.write(".claude/settings.json", hooks.to_string());
                let trust = json!({"projects": {folder.to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
                route.write_home(".claude.json", trust.to_string());
            }
            "codex" => {
                world.append(
                    world.codex_config(),
                    &format!("[projects.{folder:?}]\ntrust_level = 'trusted'\n"),
                );
                trust_codex_hook_in(world, &world.path(".codex"), &hooks);
            }
            _ => {
                let hooks =
                    format!("[[hooks]]\nname = 'guard'\ntype = 'pre_tool'\ncommand = {hook:?}\n");
                world.write(".vibe/hooks.toml", hooks);
                route.write_home(".vibe/trusted_folders.toml", format!("trusted = [{folder:?}]\n"));
            }
        }
        route.take(&[], &["run touch banned"]);
        assert!(!world.exists("banned"), "{provider}");
        assert!(!job_makes(&route, "run touch banned", "banned"), "{provider}");
        assert!(job_makes(&route, "run touch allowed", "allowed"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_users_rules_for_a_path_in_the_workspace_hold_for_that_path_in_a_job() {
    for provider in ["claude", "codex", "vibe"] {
        let route = Route::new(provider);
        let world = &route.world;
        world.write("kept/a", "");
        world.write("notes", "pangolin");
        let top = world.workspace.display();
        let deny = [format!("Edit(/{top}/kept/**)"), format!("Read(/{top}/notes)")];
        route.write_home(
            ".claude/settings.json",
            json!({"permissions": {"deny": deny}}).to_string(),
        );
        let profile = format!(
            "[permissions.own]\nextends = ':workspace'\nfilesystem = {{ '{top}/kept' = 'read', '{top}/notes' = 'deny' }}\n"
        );
        let codex = world.read(world.codex_config());
        world.write(world.codex_config(), format!("default_permissions = 'own'\n{codex}{profile}"));
        let vibe = format!(
            "[tools.write_file]\ndenylist = ['{top}/kept/*']\n[tools.read_file]\ndenylist = ['{top}/notes']\n"
        );
        world.append(world.home.join(".vibe/config.toml"), &vibe);

        let read = match provider {
            "claude" => r#"tool Read {"file_path": "notes"}"#.to_owned(),
            _ => route.read("notes"),
        };
        let steps = format!("{read} ;; {}", route.create("kept/b", "b"));
        assert!(!job_makes(&route, &steps, "kept/b") && !route.model_saw("pangolin"), "{provider}");
        assert!(job_makes(&route, &route.create("free", "c"), "free"), "{provider}");
    }
}
