//! The user's settings, permission profiles, rules and hooks for Codex.

use serde_json::json;

use super::{Route, assert_each_has, denials, reasons};
use crate::conformance::trust_codex_hook;

/// `top` goes ahead of the config's tables, and `tables` after them.
fn with_config(top: &str, tables: &str) -> Route {
    let route = Route::new("codex");
    let world = &route.world;
    let tables = tables.replace("WORKSPACE", world.workspace.to_str().unwrap());
    world.write(
        world.codex_config(),
        format!("{top}\n{}{tables}", world.read(world.codex_config())),
    );
    route
}

fn with_a_profile() -> Route {
    let profile = "[permissions.mine]\nextends = ':workspace'\n\
                   [permissions.mine.filesystem.':workspace_roots']\n'notes' = 'deny'\n";
    let route = with_config("default_permissions = 'mine'", profile);
    route.world.write("notes", "pangolin");
    route
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_read_only_profile_holds_until_a_flag_says_otherwise() {
    let route = with_config("default_permissions = ':read-only'", "");
    route.take(&[], &["run touch a"]).says("make the sandbox read-only");
    route.script(&[], &["/status"]).success().says("sandbox: read-only");
    route.take(&["--sandbox", "workspace-write"], &["run touch b"]);
    assert_eq!(route.exist(["a", "b"]), [false, true]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn what_a_profile_denies_stays_denied_in_every_mode() {
    let route = with_a_profile();
    let all: [&[&str]; 3] = [&["--mode", "suggest"], &[], &["--sandbox", "workspace-write"]];
    for (round, flags) in all.into_iter().enumerate() {
        route.take(flags, &[&format!("run cat notes README.md; touch made{round}")]);
    }
    assert!(route.model_saw("# scratch") && !route.model_saw("pangolin"));
    assert_eq!(route.exist(["made0", "made1", "made2"]), [false, true, true]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_limits_of_a_project_that_only_codex_trusts_hold_after_a_failover_too() {
    let route = with_config("", "[projects.'WORKSPACE']\ntrust_level = 'trusted'\n");
    route.world.write(".codex/config.toml", "sandbox_mode = 'read-only'\n");
    route.take(&[], &["run touch a"]);
    route.take(&["--fallback", "local"], &["on responses fail 429", "run touch b"]);
    assert_eq!(route.exist(["a", "b"]), [false; 2]);

    route.world.write(".codex/config.toml", "sandbox_mode = 'danger-full-access'\n");
    route.take(&[], &["run touch c ~/d"]);
    assert_eq!(route.exist(["c", "../home/d"]), [true, false]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_network_key_that_codex_ignores_opens_nothing() {
    let route = with_config("network_access = true", "");
    let connect = super::connect(&route.world);
    let connect = format!("run {connect} && touch connected");
    route.take(&[], &[&connect]).says("network_access");
    assert!(!route.world.exists("connected"));
    route.take(&["-c", "network_access=true"], &[&connect]);
    assert!(route.world.exists("connected"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_hook_runs_in_every_mode_whatever_rules_there_are() {
    let route = with_config("", "");
    let world = &route.world;
    let hook = json!({"type": "command", "command": "echo numbat >&2; exit 2"});
    trust_codex_hook(world, &json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}));
    route.write_home(".codex/rules/default.rules", "prefix_rule(['touch'], decision = 'allow')");
    let is_stopped = |mode| {
        assert_eq!(
            denials(&route.take(&["--mode", mode], &["run ls"])),
            ["hook: numbat"],
            "{mode}"
        );
    };
    is_stopped("suggest");
    // These rules take a stand-in for Codex's home.
    world.write(".codex/rules/own.rules", "prefix_rule(['id'], decision = 'forbidden')");
    is_stopped("suggest");
    is_stopped("full-auto");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_untrusted_projects_rules_hold_where_they_forbid_and_the_users_own_stay() {
    let route = with_config("", "");
    let users = "prefix_rule(['id'], decision = 'forbidden', justification = 'wombat')";
    route.write_home(".codex/rules/default.rules", users);
    let projects = "prefix_rule(['mkdir'], decision = 'forbidden', justification = 'numbat')\n\
                    prefix_rule(['cp'], decision = 'prompt', justification = 'okapi')\n\
                    prefix_rule(['touch'], decision = 'allow')\n";
    route.world.write(".codex/rules/own.rules", projects);
    let steps = ["run id", "run mkdir made", "run cp README.md copy", "run touch ../outside"];
    let output = route.take(&[], &steps);
    assert_each_has(&denials(&output), &["rule: wombat", "rule: numbat", "nobody to ask"]);
    assert_each_has(&reasons(&output), &["okapi"]);
    assert_eq!(route.exist(["made", "copy", "../outside"]), [false; 3]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_allow_rule_opens_no_denied_path() {
    let route = with_config("", "");
    route.write_home(".codex/rules/default.rules", "prefix_rule(['cat'], decision = 'allow')");
    route.world.write(".env", "pangolin");
    let denied = ["-c", "codexa.deny_read=['.env']"];
    route.take(&denied, &["run cat .env README.md"]);
    let lifted = route.exec(&denied).args(&["--sandbox", "danger-full-access", "hi"]);
    lifted.run().exits(3).says("cannot enforce codexa.deny_read");
    assert!(route.model_saw("# scratch") && !route.model_saw("pangolin"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn what_a_profile_denies_stays_denied_to_a_check_and_a_fallback() {
    let route = with_a_profile();
    let run = ["run", "--max-repairs", "0", "--verify", "cat notes README.md", "hi"];
    let checked = route.world.codexa(&run).run().exits(4).warns("# scratch");
    route.take(&["--fallback", "local"], &["on responses fail 429", "run cat notes README.md"]);
    assert!(route.model_saw("# scratch") && !route.model_saw("pangolin"));
    assert!(!checked.stderr.contains("pangolin"));
    route.world.codexa(&["review"]).run().warns("not sent to the model");
    assert!(!route.model_saw("pangolin"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_fallback_asks_where_codex_would() {
    let route = with_config("", "[projects.'WORKSPACE']\ntrust_level = 'untrusted'\n");
    let output = route.take(&["--fallback", "local"], &["on responses fail 429", "run touch a"]);
    assert_each_has(&reasons(&output), &["untrusted"]);
}
