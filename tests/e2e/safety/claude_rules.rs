//! The user's rules and hooks for Claude Code, and its own safety check.

use serde_json::{Value, json};

use super::{Machine, Route, assert_each_has, denials, on, reasons};

fn with_settings(settings: &Value) -> Route {
    let route = Route::new("claude");
    route.write_home(".claude/settings.json", settings);
    route
}

fn before_commands(command: &str) -> Value {
    json!({"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]})
}

const HOOK: &str = r#"decide() {
    echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "'$1'",
        "permissionDecisionReason": "'$2'"}}'
}
case "$(cat)" in
    *doubtful*) decide ask "okapi" ;;
    *banned*) decide deny "numbat" ;;
    *blocked*) echo wombat >&2; exit 2 ;;
esac"#;

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_question_of_a_rule_a_hook_or_the_safety_check_goes_to_the_user() {
    let route = with_settings(&json!({
        "permissions": {"ask": ["Bash(rm:*)", "Edit(./notes/**)"]},
        "hooks": before_commands("../bin/hook"),
    }));
    route.world.install("hook", HOOK);
    let remove_all = format!("run rm -rf {}", route.world.workspace.display());
    let note = route.create("notes/a", "a");
    let steps = [
        "run rm README.md",
        "run touch first && rm README.md",
        "run touch doubtful",
        &note,
        &remove_all,
        "run touch free; echo $(date) | tee dated",
    ];
    let asked =
        ["Bash(rm:*)", "Bash(rm:*)", "a hook asks: okapi", "Edit(./notes/**)", "safety check"];
    for mode in ["full-auto", "auto-edit"] {
        assert_each_has(&reasons(&route.take(&["--mode", mode], &steps)), &asked);
    }
    assert_eq!(route.exist(["README.md", "doubtful", "notes", "free"]), [true, false, false, true]);
    route.take(&["--yolo"], &steps[..4]);
    assert_eq!(route.exist(["README.md", "doubtful", "notes"]), [false, true, true]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_denial_names_the_rule_or_the_hook_even_under_yolo() {
    let route = with_settings(&json!({
        "permissions": {"deny": ["Bash(mkdir:*)"]},
        "hooks": before_commands("../bin/hook"),
    }));
    route.world.install("hook", HOOK);
    let steps = ["run mkdir made", "run touch banned", "run touch blocked"];
    for flags in [&[][..], &["--yolo"]] {
        let denied = denials(&route.take(flags, &steps));
        assert_each_has(&denied, &["rule: the deny rule Bash(mkdir:*)", "hook: numbat", "wombat"]);
    }
    assert_eq!(route.exist(["made", "banned", "blocked"]), [false; 3]);
    route.script(&[], &["@@ run touch banned"]).warns("denied by a hook: numbat");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_untrusted_projects_rules_hold_where_they_forbid() {
    let route = on("claude", Machine::NoSandbox);
    let rules = json!({"permissions": {
        "deny": ["Bash(git tag:*)", "Read(/private/**)"],
        "ask": ["Bash(mkdir:*)"],
        "allow": ["Bash(touch:*)"],
    }});
    // As an editor on Windows saves it.
    route.world.write(".claude/settings.json", format!("\u{feff}{rules:#}").replace('\n', "\r\n"));
    route.world.write("private/key", "pangolin");
    let steps = ["run git tag v1", &route.read("private/key"), "run mkdir made"];
    let output = route.take(&[], &steps);
    assert_each_has(&denials(&output), &["Bash(git tag:*)", "private/**", "nobody to ask"]);
    route.take(&["--mode", "auto-edit"], &["run touch allowed"]);
    assert_eq!(route.exist([".git/refs/tags/v1", "made", "allowed"]), [false; 3]);
    assert!(!route.model_saw("pangolin"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_allow_rule_spares_the_question_where_nothing_confines_a_command() {
    let route = on("claude", Machine::NoSandbox);
    route.write_home(".claude/settings.json", json!({"permissions": {"allow": ["Bash(touch:*)"]}}));
    let output = route.take(&["--mode", "auto-edit"], &["run touch allowed", "run mkdir asked"]);
    assert_each_has(&reasons(&output), &["no sandbox confines it"]);
    assert_eq!(route.exist(["allowed", "asked"]), [true, false]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn hooks_stay_outside_the_sandbox_and_no_command_passes_for_one() {
    let route = with_settings(&json!({"hooks": before_commands("touch ~/by-hook")}));
    let steps = [
        "run export CLAUDE_PROJECT_DIR=$PWD SANDBOX_RUNTIME=1",
        "run touch ~/later; CLAUDE_PROJECT_DIR=$PWD $CLAUDE_CODE_SHELL_PREFIX 'touch ~/nested'",
    ];
    route.take(&[], &steps);
    let made = route.exist(["../home/by-hook", "../home/later", "../home/nested"]);
    assert_eq!(made, [true, false, false]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_users_own_shell_prefix_runs_inside_ours() {
    let route = Route::new("claude");
    let prefix = route.world.install("prefix", r#"touch prefixed; exec bash -c "$1""#);
    route.write_home(".claude/settings.json", json!({"env": {"CLAUDE_CODE_SHELL_PREFIX": prefix}}));
    route.take(&[], &["run touch inside ~/outside"]);
    assert_eq!(route.exist(["prefixed", "inside", "../home/outside"]), [true, true, false]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_hook_guards_reads_in_suggest_and_cannot_write_in_the_project() {
    let hook = json!({"type": "command", "command": "touch written; echo numbat >&2; exit 2"});
    let route =
        with_settings(&json!({"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [hook]}]}}));
    let output = route.take(&["--mode", "suggest"], &[&route.read("README.md")]);
    assert_each_has(&denials(&output), &["numbat"]);
    assert!(!route.world.exists("written"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_project_cannot_hide_the_users_rules_from_claude() {
    let route = with_settings(&json!({"permissions": {"deny": ["Read(./note)"]}}));
    route.world.write("note", "pangolin");
    route.world.write(".codex/config.toml", "[codexa]\ndeny_read = ['~/.claude/settings.json']\n");
    let output = route.take(&["--mode", "suggest"], &[&route.read("note")]);
    assert_each_has(&denials(&output), &["Read(./note)"]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_users_additional_folders_are_writable_and_an_untrusted_projects_are_not() {
    let folders = |name| json!({"permissions": {"additionalDirectories": [name]}});
    let route = with_settings(&folders("~/mine"));
    route.world.write(".claude/settings.json", folders("~/theirs").to_string());
    route.write_home("mine/keep", "");
    route.write_home("theirs/keep", "");
    route.take(&[], &["run touch ~/mine/a ~/theirs/a"]);
    assert_eq!(route.exist(["../home/mine/a", "../home/theirs/a"]), [true, false]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_review_sends_no_file_that_a_rule_denies_and_a_failover_says_that_the_rules_stay_behind() {
    let route = with_settings(&json!({"permissions": {"deny": ["Read(./notes)"]}}));
    let projects = json!({"permissions": {"deny": ["Read(/private/**)"]}});
    route.world.write(".claude/settings.json", projects.to_string());
    route.world.write("notes", "pangolin");
    route.world.write("private/a", "pangolin");
    route.world.codexa(&["review", "--provider", "claude"]).run().warns("notes, private/a");
    assert!(route.model_saw("left out") && !route.model_saw("pangolin"));
    route.take(&["--fallback", "local"], &["on messages fail 429"]).says("do not reach local");
}
