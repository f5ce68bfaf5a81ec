//! What a terminal asks and offers.

use super::{IN_OUR_SANDBOX, PROVIDERS, Route};

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_approval_says_who_asks_and_why_and_a_refusal_carries_advice() {
    for provider in PROVIDERS {
        let route = Route::new(provider);
        let mut shell = route.begin(&["-c", "approval_policy=untrusted"], &["run touch a"]);
        shell.wait_for("[y/N/a]");
        let asked = shell.recent();
        assert!(asked.contains(&format!("approval: {provider} wants")), "{asked}");
        assert!(asked.contains("the approval policy is untrusted"), "{asked}");
        route.world.model.when("use unittest", "say heard");
        route.world.model.forget_requests();
        shell.send_line("no, use unittest");
        shell.wait_for_prompt();
        let shown = shell.recent();
        assert!(shown.contains("denied by you"), "{shown}");
        let next = route.world.model.requests()[0].text();
        assert!(next.contains("use unittest") && !route.world.exists("a"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_stopped_command_is_explained_and_can_run_again_outside() {
    for provider in IN_OUR_SANDBOX {
        let route = Route::new(provider);
        let home = route.world.home.display();
        let unattended = route.take(&[], &["run touch ~/unasked"]);
        unattended.says(&format!("stopped a write to {home}/unasked")).says("--add-dir");
        assert!(route.model_saw("sandbox stopped a write"), "{provider}");

        let mut shell = route.begin(&[], &["run touch ~/refused", "run touch ~/allowed"]);
        for (file, answer) in [("refused", "n"), ("allowed", "y")] {
            shell.answer(&format!("\ntouch ~/{file}  # not sandboxed"), answer);
        }
        shell.wait_for("over");
        let made = route.exist(["../home/unasked", "../home/refused", "../home/allowed"]);
        assert_eq!(made, [false, false, true], "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_command_that_is_let_out_still_reads_no_denied_path() {
    for provider in IN_OUR_SANDBOX {
        let route = Route::new(provider);
        route.world.write(".env", "pangolin");
        let flags = ["-c", "codexa.deny_read=['.env']"];
        let mut shell = route.begin(&flags, &["run touch ~/out && cat $(echo .env)"]);
        shell.answer("not sandboxed", "y");
        shell.wait_for("over");
        assert!(route.world.exists("../home/out") && !route.model_saw("pangolin"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn what_codexs_sandbox_stopped_can_be_allowed_for_the_session() {
    let route = Route::new("codex");
    route.world.write("../beside/keep", "");
    let mut shell = route.begin(&[], &["run touch ../beside/made"]);
    shell.answer("for the rest of this session", "y");
    assert!(shell.ask("go ahead").contains("over"));
    assert!(route.world.exists("../beside/made"));
}
