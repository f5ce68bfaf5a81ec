//! The banner, `/status`, `/mode`, `/permissions` and `doctor` give one account, and it is true.

use serde_json::json;

use super::{Machine, Route, assert_each_has, on, reasons};

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn every_view_says_what_confines_claude_on_this_machine() {
    for (machine, mode, enforcer, warning) in [
        (Machine::Bubblewrap, "unasked inside the sandbox", "(bubblewrap) confines", None),
        (
            Machine::LandlockAlone,
            "unasked inside the sandbox",
            "(Landlock) confines",
            Some("cannot protect"),
        ),
        (
            Machine::NoSandbox,
            "nothing confines commands",
            "Nothing confines",
            Some("not sandboxed"),
        ),
    ] {
        let route = on("claude", machine);
        for command in ["/status", "/permissions"] {
            route.script(&[], &[command]).success().says(mode).says(enforcer);
        }
        route.script(&[], &["/mode"]).success().says(mode);
        let doctor = route.world.codexa(&["doctor"]).run().stdout;
        assert!(doctor.split("claude").last().unwrap().contains(mode), "{doctor}");

        let mut shell = route.begin(&[], &["run touch ~/outside || true"]);
        shell.wait_for("over");
        let shown = String::from_utf8(shell.raw()).unwrap().to_lowercase();
        assert_eq!(
            shown.matches("with claude, ").count(),
            usize::from(warning.is_some()),
            "{shown}"
        );
        assert!(shown.contains(warning.unwrap_or_default()), "{shown}");
        assert_eq!(route.world.exists("../home/outside"), machine == Machine::NoSandbox);
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn status_names_the_trust_that_only_claude_has() {
    let route = Route::new("claude");
    route.script(&[], &["/status"]).says("(not trusted");
    let workspace = route.world.workspace.to_str().unwrap();
    route.write_home(
        ".claude.json",
        json!({"projects": {workspace: {"hasTrustDialogAccepted": true}}}),
    );
    route.script(&[], &["/status"]).says("trusted in claude, which loads its own settings");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn with_no_sandbox_auto_edit_asks_and_a_limit_that_was_asked_for_refuses_the_provider() {
    for provider in ["claude", "vibe", "local"] {
        let route = on(provider, Machine::NoSandbox);
        let output = route.take(&["--mode", "auto-edit"], &["run touch a"]);
        assert_each_has(&reasons(&output), &["sandbox"]);
        output.says("commands are not sandboxed");
        for limit in [["-c", "codexa.deny_read=['.env']"], ["--sandbox", "workspace-write"]] {
            route.exec(&limit).args(&["hi"]).run().exits(3).says("cannot enforce");
        }
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_switch_and_a_failover_say_that_nothing_confines_the_next_provider() {
    let mut route = on("claude", Machine::NoSandbox);
    route.provider = "local";
    route.script(&[], &["/provider claude"]).success().says("commands are not sandboxed");
    let output = route.take(&["--fallback", "claude"], &["on completions fail 429"]);
    output.says("with claude, commands are not sandboxed");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_limit_that_changes_in_mid_conversation_holds_at_once() {
    for provider in ["claude", "vibe"] {
        let route = Route::new(provider);
        route.world.write("../beside/keep", "");
        let connect = super::connect(&route.world);
        let attempt = |name| format!("@@ run touch ../beside/{name}; {connect} && touch {name}");
        let lines = [
            &attempt("before"),
            "/permissions network off",
            "/permissions writable-roots add ../beside",
            &attempt("after"),
        ];
        route.script(&[], &lines).success();
        let made = route.exist(["before", "../beside/before", "after", "../beside/after"]);
        assert_eq!(made, [true, false, false, true], "{provider}");
    }
}
