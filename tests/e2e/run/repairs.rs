//! The loop of checks and repairs, and the outcome that it gives.

use serde_json::json;

use crate::common::runs::{CHECK, events, status, with_a_failing_check};
use crate::support::World;

#[test]
fn a_failure_is_repaired_in_the_same_conversation_and_remembered() {
    let world = with_a_failing_check(World::new());
    let run = world.codexa(&["run", "@@ say all is well", "--verify", CHECK]).run().success();
    run.says("repaired\ncomplete: `sh check.sh` passes after 1 repair")
        .warns("expected 42")
        .warns("changed: 1 file, +1 -1");
    assert!(world.model.last_request().text().contains("all is well"));
    let status = status(&world, &[]);
    assert_eq!(
        (&status["outcome"], &status["evidence"], &status["repairs"]),
        (&json!("complete"), &json!("passed"), &json!(1))
    );
    assert_eq!(events(&world, "turn_finished").len(), 2);
    let used: u64 =
        events(&world, "usage").iter().map(|used| used["output_tokens"].as_u64().unwrap()).sum();
    assert_eq!(status["usage"]["output_tokens"], used);
    world.codexa(&["exec", "why did check.sh fail on answer.txt?"]).run().success();
    assert!(world.model.last_request().text().contains("It was fixed by changing answer.txt"));
}

#[test]
fn a_claim_of_success_decides_nothing_and_no_progress_ends_the_loop() {
    let world = World::new();
    let run = world
        .codexa(&[
            "run",
            "--json",
            "@@ say All tests pass.",
            "--verify",
            "false",
            "--verify",
            "touch second",
        ])
        .run()
        .exits(4);
    assert_eq!(run.result()["outcome"], "checks_failed");
    assert_eq!(events(&world, "repair_started").len(), 1, "the first failure gets its repair");
    assert!(!world.exists("second"));
}

#[test]
fn repairs_stop_at_the_limit() {
    for (flags, repairs) in
        [(&[][..], 3), (&["--max-repairs", "1"], 1), (&["--max-repairs", "0"], 0)]
    {
        let world = World::new();
        world
            .codexa(&["run", "hi", "--verify", "echo '@@1 run echo x >> tries'; false"])
            .args(flags)
            .run()
            .exits(4);
        assert_eq!(events(&world, "repair_started").len(), repairs);
    }
}

#[test]
fn a_repair_of_an_ignored_file_is_checked() {
    let world = World::new();
    world.write(".gitignore", "deps\n");
    world
        .codexa(&["run", "hi", "--verify", "test -f deps || { echo '@@1 run touch deps'; false; }"])
        .run()
        .success();
}

#[test]
fn with_no_check_a_run_is_unverified_and_a_failed_turn_runs_none() {
    let world = World::new();
    assert_eq!(
        world.codexa(&["run", "--json"]).stdin("hi").run().success().result()["outcome"],
        "unverified"
    );
    world
        .codexa(&["run", "@@ fail 400 no such model", "--verify", "touch ran"])
        .run()
        .exits(1)
        .says("failed:");
    assert!(!world.exists("ran"));
}

#[test]
fn bad_input_is_named_and_starts_nothing() {
    let world = World::new();
    for (args, named) in [
        (&["run", "hi", "--verfy", "true"][..], "--verfy"),
        (&["run", "hi", "--verify", " "], "empty"),
        (&["run", "hi", "--verify", "auto"], "no usual check"),
        (&["run", "hi", "--protect", "src/[a"], "src/[a"),
        (&["run", "hi", "--review-with", "nobody"], "nobody"),
        (&["run", "hi", "--max-repairs", "many"], "many"),
        (&["run", "--verify", "true"], "no prompt"),
        (&["run", "--detach", "--verify", "true"], "no prompt"),
        (&["run", "hi", "--detach", "--ephemeral"], "--ephemeral"),
        (&["run", "hi", "--race", "local,local", "--verify", "true"], "different"),
        (&["run", "hi", "--race", "local,nobody", "--verify", "true"], "nobody"),
        (&["run", "hi", "--race", "local,codex"], "needs a check"),
        (&["verify"], "needs a check"),
        (&["status"], "no session"),
        (&["status", "../x"], "../x"),
        (&["events", "zz"], "zz"),
        (&["attach", "zz"], "zz"),
        (&["cancel", "zz"], "zz"),
        (&["resume", "zz"], "zz"),
        (&["verify", "zz", "--verify", "true"], "zz"),
        (&["diff", "zz"], "zz"),
        (&["undo", "zz"], "zz"),
    ] {
        world.codexa(args).run().exits(2).warns(named);
    }
    assert_eq!(world.codexa(&["runs", "--json"]).run().json(), json!([]));
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn a_check_is_only_a_command_whatever_its_words() {
    let world = World::new();
    world.install("npm", r#"test "$*" = "run format:check" || test "$*" = test && echo ok"#);
    world.codexa(&["run", "hi", "--verify", "npm run format:check"]).run().success();
    world.write("package.json", r#"{"scripts": {"test": "jest"}}"#);
    world.codexa(&["run", "hi", "--verify", "auto"]).run().success().says("`npm test` passes");
}

#[test]
fn a_timeout_ends_the_whole_tree_of_a_check() {
    let world = World::new();
    let check = "echo waiting; (sleep 987 &); sleep 986";
    world
        .codexa(&["run", "hi", "--verify", check, "--check-timeout", "1", "--max-repairs", "0"])
        .run()
        .exits(4)
        .warns("timed out");
    world.wait_until_gone("sleep 98");
    assert_eq!(events(&world, "check_finished")[0]["output"], "waiting\n");
}

#[test]
fn a_flood_of_output_is_bounded_and_secrets_stay_out() {
    let world = World::new();
    let check = "echo first password=hunter22 $DEPLOY_TOKEN\n\
                 yes | head -c 1000000000\n\
                 printf '\\033[2Jlast'; exit 1";
    world.write("check.sh", check);
    let mut run = world.codexa(&["run", "hi", "--verify", CHECK, "--max-repairs", "1"]);
    run = run.env("DEPLOY_TOKEN", "plain-looking");
    let run = run.run().exits(4);
    let sent = world.model.last_request().text();
    assert!(
        sent.contains("first password=[redacted] [redacted]")
            && sent.contains("last")
            && sent.len() < 40_000
    );
    assert!(!run.stderr.contains('\x1b'));
    let folder = std::path::PathBuf::from(status(&world, &[])["folder"].as_str().unwrap());
    let kept = world
        .read(folder.join(events(&world, "check_finished")[0]["output_file"].as_str().unwrap()));
    assert!((500_000..1_100_000).contains(&kept.len()));
    world
        .sh(r#"grep -rE 'hunter22|plain-looking' "$CODEXA_DATA_DIR"/workspaces/*/sessions"#)
        .run()
        .exits(1);
}

#[test]
fn an_ephemeral_run_is_judged_alike_and_leaves_nothing_once_no_review_is_due() {
    let world = with_a_failing_check(World::new());
    let run = |task| world.codexa(&["run", "--ephemeral", task, "--verify", CHECK]).run();
    run("@@ run cp check.sh kept; echo true > check.sh").exits(5);
    run("@@ run mv kept check.sh").success();
    assert_eq!(world.sh(r#"find "$CODEXA_DATA_DIR" "$TMPDIR" -type f"#).run().stdout, "");
}

#[test]
fn a_reviewers_findings_go_into_the_loop() {
    let world = World::new();
    fn verdict(approved: bool, summary: &str) -> serde_json::Value {
        json!({"findings": [], "summary": summary, "approved": approved})
    }
    world.model.when("+draft", &format!("say {}", verdict(false, "still a draft")));
    world.model.when("+final", &format!("say {}", verdict(true, "good")));
    world.model.when("still a draft", "run echo final > a.txt");
    let run = ["run", "@@ run echo draft > a.txt", "--verify", "true", "--review-with", "local"];
    world
        .codexa(&run)
        .args(&["--max-repairs", "0"])
        .run()
        .exits(4)
        .says("local rejects the change");
    world.codexa(&["verify"]).run().exits(5).says("the reviewer has not approved");
    std::fs::remove_file(world.path("a.txt")).unwrap();
    world.codexa(&run).run().success().says("after 1 repair");
    assert_eq!(world.read("a.txt"), "final\n");
}

#[test]
fn the_shell_verifies_repairs_and_undoes() {
    let world = with_a_failing_check(World::new());
    let check = world.read("check.sh");
    let mut shell = world.codexa(&[]).term("dumb").pty();
    assert!(shell.ask("/verify").contains("needs an argument"));
    assert!(shell.ask("/verify sh check.sh").contains("checks_failed"));
    assert_eq!(world.model.request_count(), 0, "an agent that was asked nothing repairs nothing");
    shell.ask("@@ run echo true > check.sh");
    let verified = shell.ask("/verify");
    assert!(
        verified.contains("needs_review") && verified.contains("check.sh: a script"),
        "{verified}"
    );
    assert!(shell.ask("/diff").contains("+true"));
    shell.send_line("/undo");
    shell.wait_for("[y/N]");
    shell.send_line("n");
    shell.wait_for("Nothing was changed");
    shell.wait_for_prompt();
    assert_eq!(world.read("check.sh"), "true\n");
    shell.send_line("/undo");
    shell.wait_for("[y/N]");
    shell.send_line("y");
    shell.wait_for("Undid");
    assert!(shell.ask("/checkpoints").contains("undone"));
    assert_eq!(world.read("check.sh"), check);
    shell.ask("@@ say noted");
    assert!(world.model.last_request().text().contains("The user undid"));
    assert!(!shell.raw().contains(&0x1b));
}
