//! Commits, reviews, plans, and the commands that users bring from their agents.

use serde_json::json;

use super::{begin, last_prompt, leave, local};
use crate::common::answers::{REVIEWING, SECOND_TRY, answers, blocker, verdict};
use crate::conformance::Route;
use crate::support::World;
use crate::support::command::Cmd;

const WRITING_A_MESSAGE: &str = "Write the commit message";

fn script(world: &World, lines: &[&str]) -> Cmd {
    local(world).args(&["--script"]).stdin(lines.join("\n") + "\n")
}

fn commits_the_sessions_work_after_asking(route: &Route) {
    let world = &route.world;
    world.write("list.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    world
        .sh("git add . && git commit -qm 'list: add it' && sed -i s/1/mine/ list.txt")
        .run()
        .success();
    world.write("private.txt", "not the agent's");
    world
        .model
        .when(WRITING_A_MESSAGE, r"say ```\nlist: spell out nine\n\n# It reads better.\n```");
    let mut shell = route.shell(&[]).term("dumb").pty();
    assert!(shell.ask("/commit").contains("no change"));
    shell.ask("@@ run sed -i s/9/nine/ list.txt; echo new > new.txt");
    world.append("new.txt", "my own line\n");
    begin(&mut shell, "/commit");
    shell.answer("list: spell out nine", "say why, and don't use --force");
    shell.answer("list: spell out nine", "n");
    shell.wait_for("Nothing was committed");
    let sent = world.model.last_request().text();
    assert!(
        sent.contains("+nine")
            && sent.contains("say why, and don't use --force")
            && sent.contains("list: add it")
    );
    assert!(!sent.contains("+mine") && !sent.contains("not the agent's"));
    assert_eq!(world.git(&["log", "-1", "--format=%s"]).trim(), "list: add it");

    begin(&mut shell, "/commit");
    shell.answer("2 files changed", "y");
    shell.wait_for("Committed as");
    assert_eq!(
        world.git(&["log", "-1", "--format=%B"]).trim(),
        "list: spell out nine\n\n# It reads better."
    );
    assert!(world.git(&["show", "HEAD:list.txt"]).starts_with("1\n2"));
    assert_eq!(world.git(&["status", "--short"]).trim(), "M list.txt\n M new.txt\n?? private.txt");
    assert_eq!(world.git(&["show", "HEAD:new.txt"]).trim(), "new");
    world.sh("sed -i s/nine/nein/ list.txt").run().success();
    assert!(shell.ask("/commit").contains("no change"));
}

#[test]
fn commit_takes_the_sessions_work_alone_and_asks_first() {
    commits_the_sessions_work_after_asking(&Route::new("local"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn every_agent_writes_a_commit_message() {
    for provider in ["codex", "claude", "vibe"] {
        commits_the_sessions_work_after_asking(&Route::new(provider));
    }
}

#[test]
fn a_second_commit_goes_on_from_the_first_and_a_script_must_say_yes() {
    let world = World::new();
    world.model.when(WRITING_A_MESSAGE, "say Retitle");
    let edit = |title: &str| format!("@@ run echo '# {title}' > README.md");
    script(&world, &[&edit("one"), "/commit"]).run().exits(2).warns("add --yes");
    world.git(&["checkout", "."]);
    let done = script(&world, &[&edit("one"), "/commit --yes", &edit("two"), "/commit -y"])
        .run()
        .success();
    assert!(!done.stderr.contains("warning"), "{}", done.stderr);
    assert_eq!(world.git(&["log", "--format=%s"]).trim(), "Retitle\nRetitle\ninit");
    assert_eq!(world.git(&["status", "--short"]), "");
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn review_takes_a_provider_a_commit_and_a_focus() {
    let world = World::with_agents();
    world
        .sh("echo committed > a && git add a && git commit -qm a && echo loose > b")
        .run()
        .success();
    let rejection = json!({"approved": false, "summary": "No.", "findings": blocker()});
    world.model.when(REVIEWING, &answers(&rejection));
    for typed in [
        "/review claude HEAD mind the signs",
        "/review --provider claude --commit main mind the signs",
    ] {
        world.model.forget_requests();
        let done = script(&world, &[typed, "fix that"]).run().exits(4).says("Verdict: rejected");
        assert!(done.stderr.contains("claude reviews") && !done.stderr.contains("checks_failed"));
        let sent: Vec<String> =
            world.model.requests().iter().map(|request| request.text()).collect();
        let review = sent.iter().find(|text| text.contains(REVIEWING)).unwrap();
        assert!(
            review.contains("+committed")
                && review.contains("mind the signs")
                && !review.contains("+loose")
        );
        assert!(last_prompt(&world).contains("It subtracts."));
    }
    script(&world, &["/review --commit nope"]).run().exits(2).warns("no commit named nope");
}

#[test]
fn review_reads_a_first_commit_and_shows_an_answer_in_prose() {
    let world = World::new();
    world.model.queue(&verdict(false, blocker()));
    world
        .codexa(&["review", "--provider", "local", "--commit", "HEAD"])
        .run()
        .exits(4)
        .says("rejected");
    assert!(world.model.last_request().text().contains("+# scratch"));

    world.codexa(&["sessions"]).run().success().says(" rejected ");
    assert_eq!(world.codexa(&["status", "--json"]).run().json()["outcome"], "checks_failed");

    world
        .sh("git checkout -qb work && echo branched > a && git add a && git commit -qm a")
        .run()
        .success();
    world.write("b", "loose");
    world.model.when(REVIEWING, &verdict(true, json!([])));
    for (words, focus, has_branch) in [
        ("main", "", true),
        ("main loop", "main loop", false),
        ("local variables", "local variables", false),
        (
            r#"HEADER: don't pass --force "to" C:\dir"#,
            r#"HEADER: don't pass --force "to" C:\dir"#,
            false,
        ),
    ] {
        script(&world, &[&format!("/review {words}")]).run().success();
        let sent = last_prompt(&world);
        assert!(sent.ends_with(format!("Review these changes. {focus}").trim()), "{sent}");
        assert_eq!(sent.contains("+branched"), has_branch, "{words}");
    }

    world.model.when(REVIEWING, "say Line 3 subtracts.");
    world.model.when(SECOND_TRY, "say As I said.");
    script(&world, &["/review focus on signs"])
        .args(&["--quiet"])
        .run()
        .exits(1)
        .warns("Line 3 subtracts.")
        .warns("As I said.");
}

#[test]
fn a_plan_takes_its_task_and_feedback_as_words_and_comes_back_on_resume() {
    let world = World::new();
    world.model.when("add a flag", "say PLAN for a flag");
    world.model.when("use tabs", "say PLAN with tabs");
    let mut shell = local(&world).pty();
    assert!(shell.ask("/plan add a flag").contains("PLAN for a flag"));
    assert!(shell.ask("please use tabs").contains("PLAN with tabs"));
    assert!(shell.ask("implement it now").contains("is not in the list"));
    assert!(shell.ask("!true").contains("The plan is waiting"));
    shell.wait_for("(exit 0)");
    assert!(shell.ask("/plan implement now").contains("does not take"));
    leave(shell);

    let mut shell = local(&world).args(&["--continue"]).pty();
    shell.wait_for("PLAN with tabs\nThe plan is waiting");
    shell.ask("/plan implement");
    assert!(last_prompt(&world).contains("approved") && last_prompt(&world).contains("with tabs"));
    assert!(shell.ask("/rewind 1 --yes").contains("The plan is waiting"));
    shell.ask("/plan cancel");
    leave(shell);
    script(&world, &["/plan show"]).args(&["--continue"]).run().exits(2).warns("no plan waiting");
}

#[test]
fn compact_takes_what_to_keep() {
    let world = World::new();
    script(&world, &["hello", "/compact keep the notes"]).run().success().says("Compacted");
    assert!(
        last_prompt(&world).contains("Summarise") && last_prompt(&world).contains("keep the notes")
    );
}

#[test]
fn the_names_that_users_bring_work() {
    let world = World::new();
    let outside = world.root.join("outside");
    world.write(outside.join("keep"), "");
    let lines = [
        "/effort high",
        "/add-dir ../outside",
        "@@ run touch ../outside/made ;; say the answer",
        "/cost",
        "/export",
        "/export my notes.md",
        "/memory add the parser is generated",
        "/memory",
        "/memory forget 1",
        "/memory search parser",
    ];
    let done = script(&world, &lines).run().success();
    let done = done.says("high").says("tokens in").says("Forgot").says("No entry matches");
    assert_eq!(done.stdout.matches("the parser is generated").count(), 3);
    assert!(outside.join("made").exists() && world.read("my notes.md").contains("the answer"));
    assert!(world.sh("cat codexa-*.md").run().success().stdout.contains("the answer"));

    let editor = world.install("editor", r#"echo 'USE-TABS' >> "$1""#);
    let mut shell = local(&world).env("EDITOR", editor).pty();
    shell.ask("/memory edit");
    shell.ask("hello");
    assert!(
        world.read("AGENTS.md") == "USE-TABS\n"
            && world.model.last_request().text().contains("USE-TABS")
    );
}

#[test]
fn output_prints_all_that_a_command_or_check_printed() {
    let world = World::new();
    let numbers = |count: usize| (1..=count).map(|n| format!("{n}\n")).collect::<String>();
    script(&world, &["/output"]).run().exits(2).warns("has run 0 commands");
    let lines = [
        "@@ run seq 6000 ;; run echo short ;; say .",
        "/output 2",
        "/output",
        "/verify seq 30",
        "/output",
        "/output 9",
    ];
    let done =
        script(&world, &lines).run().exits(2).warns("has run 3 commands").warns("$ seq 6000");
    assert!(
        done.stdout.starts_with(&format!(".\n{}short\n", numbers(6000)))
            && done.stdout.ends_with(&numbers(30))
    );
    assert!(
        local(&world).pty().ask("@@ run seq 30").contains("24 lines before; /output shows all")
    );
}

#[test]
fn quiet_leaves_the_answer_and_errors() {
    let world = World::new();
    let exec =
        |prompt: &str| world.codexa(&["exec", "--quiet", "--provider", "local", prompt]).run();
    let done = exec("@@ think hm :: run echo tool > made ;; say the answer").success();
    assert_eq!((done.stdout.as_str(), done.stderr.as_str()), ("the answer\n", ""));
    assert!(exec("@@ fail 400 refused").exits(1).stderr.starts_with("error: "));

    let mut shell = local(&world).args(&["-q", "-c", "approval_policy=untrusted"]).pty();
    shell.ask("@@ say first");
    assert_eq!(shell.text(), "local> @@ say first\nfirst\nlocal> ");
    begin(&mut shell, "@@ run true ;; say second");
    shell.answer("approval", "y");
    shell.wait_for("second");
}

#[test]
fn a_stored_transcript_goes_whole_to_stdout() {
    let world = World::new();
    script(&world, &["@@ run echo printed ;; fail 400 refused"]).run().exits(1);
    let shown = world.sh("codexa sessions show > ../file").run().success();
    assert_eq!(shown.stderr, "");
    let file = world.read("../file");
    assert!(file.contains("run: echo printed\n  printed\n") && file.contains("error: "), "{file}");
}
