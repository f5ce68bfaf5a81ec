//! What a background command writes after its turn has ended.

use serde_json::json;

use crate::conformance::Route;
use crate::support::{Pty, wait_until};

/// A shell whose first turn has made `first` and left `command` running.
fn start(route: &Route, command: &str) -> Pty {
    let command = format!("until test -e ../tmp/go; do sleep 0.1; done; {command}");
    let code =
        format!("async function main() {{ await tools.process.start({{command: '{command}'}}) }}");
    let call = match route.provider {
        "claude" => format!("Bash {}", json!({"command": command, "run_in_background": true})),
        "codex" => format!("exec_command {}", json!({"cmd": command, "yield_time_ms": 250})),
        _ => format!("run_typescript {}", json!({"code": code})),
    };
    let mut shell = route.shell(&[]).term("dumb").pty();
    shell.ask("@@ say a turn that changes nothing");
    shell.ask(&format!("@@ run touch first ;; tool {call} ;; say begun"));
    route.world.write("../tmp/go", "");
    wait_until("its write", || route.world.exists("late"));
    shell
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_job_that_ends_is_undone_with_its_turn_and_later_edits_stay() {
    for provider in ["claude", "codex"] {
        let route = Route::new(provider);
        let world = &route.world;
        let mut shell = start(&route, "touch late");
        wait_until("its checkpoint", || {
            world.codexa(&["checkpoints", "--json"]).run().stdout.contains("sequel")
        });
        world.write("mine", "mine");
        assert!(shell.ask("/undo --yes").contains("2 files removed"), "{provider}");
        assert!(world.exists("mine") && !world.exists("late") && !world.exists("first"));
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn what_changes_while_a_server_runs_goes_back_only_if_the_user_says_so() {
    for provider in ["claude", "codex", "vibe"] {
        let route = Route::new(provider);
        let world = &route.world;
        let mut shell = start(&route, "touch named lat${e:-e}; sleep 900");
        let shown = shell.ask("/undo --yes");
        assert!(
            shown.contains("may be your own edits") && shown.contains("late"),
            "{provider}: {shown}"
        );
        assert!(world.exists("late") && !world.exists("first") && !world.exists("named"));
        assert!(shell.ask("/undo --yes").contains("nothing to undo") && world.exists("late"));
        shell.ask("/redo --yes");
        shell.send_line("/undo");
        shell.answer("They can go back too", "y");
        shell.answer("The files above will go back", "y");
        shell.wait_for("3 files removed");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_command_that_a_shell_left_behind_is_followed_too() {
    for provider in ["claude", "vibe"] {
        let route = Route::new(provider);
        let world = &route.world;
        let checkpoints = || world.codexa(&["checkpoints", "--json"]).run().stdout;
        let mut shell = route.shell(&[]).term("dumb").pty();
        shell.ask("@@ run touch good");
        assert!(!checkpoints().contains("background"), "{provider}");
        shell.ask("@@ run (until test -e ../tmp/go; do sleep 0.1; done; echo late >> README.md) >/dev/null 2>&1 &");
        world.write("../tmp/go", "");
        wait_until("its checkpoint", || checkpoints().contains("sequel"));
        shell.ask("/undo --yes");
        assert!(world.exists("good") && !world.read("README.md").contains("late"), "{provider}");
    }
}
