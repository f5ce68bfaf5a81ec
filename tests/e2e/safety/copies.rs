//! A race's copies are held to the rules of the real project, and cannot reach it.

use serde_json::json;

use super::Route;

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
