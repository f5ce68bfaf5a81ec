//! The user's rules and hooks for Mistral Vibe, and its own safety check.

use serde_json::json;

use super::{Machine, Route, assert_each_has, denials, on, reasons};

fn add_config(route: &Route, tables: &str) {
    route.world.append(route.world.home.join(".vibe/config.toml"), tables);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_users_rules_deny_and_ask_as_they_do_in_vibe() {
    let route = Route::new("vibe");
    let rules = "[tools.bash]\ndenylist = ['mkdir']\nsensitive_patterns = ['rm']\n\
                 [tools.write_file]\npermission = 'never'\n";
    add_config(&route, rules);
    route.world.write(".env", "pangolin");
    let steps = [
        "run mkdir made",
        &route.create("written", "a"),
        "run ls && rm README.md",
        &route.read(".env"),
        "run touch free",
    ];
    let output = route.take(&[], &steps);
    assert_each_has(&denials(&output), &["rule", "rule", "nobody to ask", "nobody to ask"]);
    assert_each_has(&reasons(&output), &["takes `rm` as sensitive", "Vibe's safety check"]);
    assert_eq!(route.exist(["made", "written", "README.md", "free"]), [false, false, true, true]);
    assert!(!route.model_saw("pangolin"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_hooks_denial_is_told_from_a_call_that_is_wrong() {
    let route = Route::new("vibe");
    let deny = r#"grep -q banned && echo '{"decision": "deny", "reason": "numbat"}'; true"#;
    let hook = route.world.install("hook", deny);
    let hooks = format!("[[hooks]]\nname = 'guard'\ntype = 'pre_tool'\ncommand = {hook:?}\n");
    route.write_home(".vibe/hooks.toml", hooks);
    let steps = ["run touch banned", r#"tool read_file {"nothing":1}"#, "tool absent {}"];
    assert_each_has(&denials(&route.take(&[], &steps)), &["numbat"]);
    assert!(!route.world.exists("banned"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_untrusted_project_can_only_forbid_and_the_users_allow_rule_spares_a_question() {
    let route = on("vibe", Machine::NoSandbox);
    add_config(&route, "[tools.bash]\nallowlist = ['touch']\n");
    let auto_edit = ["--mode", "auto-edit"];
    route.take(&auto_edit, &["run touch allowed", "run mkdir asked"]);
    assert_eq!(route.exist(["allowed", "asked"]), [true, false]);

    let projects = "[tools.bash]\ndenylist = ['git tag']\nallowlist = ['mkdir']\n";
    route.world.write(".vibe/config.toml", projects);
    let steps = ["run ls; git tag v1", "run mkdir asked"];
    let output = route.take(&auto_edit, &steps);
    assert_each_has(&denials(&output), &["rule: the project's Vibe config", "nobody to ask"]);
    assert_eq!(route.exist([".git/refs/tags/v1", "asked"]), [false; 2]);
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn code_and_background_commands_stay_in_the_sandbox() {
    let route = Route::new("vibe");
    let code = |call| {
        let code = format!("async function main() {{ return await tools.{call}; }}");
        format!("tool run_typescript {}", json!({"code": code}))
    };
    let steps = [
        &code("file_system.bash({command: 'touch ~/a; touch a'})"),
        &code("process.start({command: 'touch ~/b; touch b'})"),
        &code("process.start({command: 'touch c', env: {LD_PRELOAD: 'mine.so'}})"),
        "run until [ -e b ]; do sleep 0.05; done",
    ];
    assert_each_has(&reasons(&route.take(&[], &steps)), &["variables"]);
    assert_eq!(route.exist(["a", "b", "c"]), [true, true, false]);
    assert_eq!(route.exist(["../home/a", "../home/b"]), [false; 2]);
}
