//! Questions that come while nobody is there.

use super::come_back;
use crate::common::runs::{collect_notices, events, notices, status};
use crate::common::stored::{json, token};
use crate::shell::{begin, leave, local};
use crate::support::{World, wait_until};

const ASKS: [&str; 2] = ["-c", "approval_policy=untrusted"];

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn an_approval_waits_for_the_user_and_its_grant_lasts() {
    for provider in ["codex", "claude", "vibe", "local"] {
        let world = World::with_agents();
        collect_notices(&world);
        let mut first = world.codexa(&["--provider", provider]).args(&ASKS).pty();
        begin(&mut first, "@@ run mktemp made.XXXX ;; say over");
        first.wait_for("Allow?");
        first.hang_up();
        let told = &notices(&world, 1)[0];
        assert_eq!([&told["type"], &told["outcome"]], ["approval_requested", "running"]);
        assert!(told["text"].as_str().unwrap().contains("mktemp"), "{told}");
        assert_eq!(status(&world, &[])["waiting"], true);

        let mut second = come_back(&world);
        second.answer("wants to run this command", "a");
        second.wait_for_prompt();
        second.ask("@@1 run mktemp made.XXXX ;; say again");
        assert_eq!(world.sh("ls made.* | wc -l").run().stdout.trim(), "2", "{provider}");
        leave(second);
        assert_eq!(notices(&world, 1).len(), 1);

        let mut later = come_back(&world);
        begin(&mut later, "@@2 run mktemp made.XXXX ;; say last");
        later.answer("wants to run this command", "n");
    }
}

#[test]
fn past_its_limit_an_approval_is_denied_and_the_turn_ends() {
    let world = World::new();
    let mut first = local(&world).args(&ASKS).args(&["-c", "codexa.approval_wait=1"]).pty();
    begin(&mut first, "@@ run touch one ;; run touch two ;; say over");
    first.wait_for("Allow?");
    first.hang_up();
    assert_eq!(first.wait(), 129);
    assert!(!world.exists("one") && !world.exists("two"));
    let decisions: Vec<_> =
        events(&world, "approval").iter().map(|event| event["decision"].clone()).collect();
    assert_eq!(decisions, ["unattended"; 2]);
    let mut second = come_back(&world);
    second.wait_for("denied: touch two");
}

#[test]
fn an_answer_counts_only_for_the_question_that_it_was_given_to() {
    let world = World::new();
    let mut first = local(&world).args(&ASKS).pty();
    begin(&mut first, "@@ run touch one ;; run touch two ;; say over");
    first.wait_for("Allow?");
    first.hang_up();
    let mut second = come_back(&world);
    second.answer("touch one", "y");
    second.wait_for("touch two");
    let inbox = format!("{}/live/inbox.jsonl", status(&world, &[])["folder"].as_str().unwrap());
    world.append(&inbox, &world.read(&inbox));
    second.answer("touch two", "no, leave it");
    second.wait_for_prompt();
    assert!(world.exists("one") && !world.exists("two"));
    assert!(world.model.last_request().text().contains("leave it"));
}

#[test]
fn an_open_undo_is_not_done_when_the_terminal_goes() {
    let world = World::new();
    let mut shell = local(&world).pty();
    shell.ask("@@ run touch made");
    shell.send_line("/undo");
    shell.wait_for("Go ahead?");
    shell.hang_up();
    assert_eq!(shell.wait(), 129);
    assert!(world.exists("made"));
}

#[test]
fn a_detached_run_waits_only_if_somebody_can_be_told() {
    let world = World::new();
    let task = format!("@@ run touch made # {} ;; say over", token());
    let start = ["run", "--detach", ASKS[0], ASKS[1], &task];
    json(&world, &start);
    world.codexa(&["attach"]).run().success().warns("nobody to ask");

    collect_notices(&world);
    let id = json(&world, &start)["id"].clone();
    assert_eq!(notices(&world, 1)[0]["id"], id);
    world.codexa(&["status"]).run().says("to answer its question");
    let mut terminal = world.codexa(&["attach"]).pty();
    terminal.answer("wants to run this command", "y");
    assert_eq!(terminal.wait(), 0);
    assert!(world.exists("made"));
    assert_eq!(notices(&world, 2)[1]["outcome"], "unverified");
    assert!(!world.read("../notices").contains(&token()));
}

#[test]
fn notify_comes_only_from_the_user_or_a_trusted_project_and_its_failure_is_logged() {
    let world = World::new();
    world
        .write(".codex/config.toml", "[codexa]\nnotify = 'touch ran; echo no pager >&2; exit 3'\n");
    let detach = || {
        json(&world, &["run", "--detach", "hello"]);
        world.wait_until_gone("");
    };
    detach();
    assert!(!world.exists("ran"));
    world.codexa(&["config", "trust", "on"]).run().success();
    world.codexa(&["run", "hello"]).run().success();
    assert!(!world.exists("ran"));
    detach();
    wait_until("the command", || world.exists("ran"));
    world.codexa(&["attach"]).run().success().warns("codexa.notify exited with 3\nno pager");
}
