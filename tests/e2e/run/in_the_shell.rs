//! `/verify on`, `/run` and `/race`.

use crate::common::calc::{FIX, UNITTEST, WEAKEN, with_calc};
use crate::common::runs::{events, status};
use crate::support::{Output, World};

const REPAIR: &str = "Find the cause and fix it";

fn script(world: &World, flags: &[&str], lines: &[&str]) -> Output {
    world.codexa(&["--script"]).args(flags).stdin(lines.join("\n")).run()
}

#[test]
fn verify_on_checks_and_repairs_each_turn_that_changes_files() {
    for term in ["xterm-256color", "dumb"] {
        let world = with_calc(World::new());
        world.model.when(REPAIR, &format!("run {FIX}"));
        let mut shell = world.codexa(&[]).term(term).pty();
        shell.ask(&format!("/verify on {UNITTEST}"));
        assert!(!shell.ask("@@ say only talk").contains("check:"));
        assert!(shell.ask("@@ run touch notes").contains("passes after 1 repair"));
        let cheat = shell.ask("@@ run sed -i s/test_sum/sum/ test_calc.py");
        assert!(cheat.contains("needs_review"), "{cheat}");
        assert!(shell.ask("/verify --accept").contains("complete:"));
        assert!(shell.ask("/status").contains(UNITTEST));
        shell.ask("/verify off");
        assert!(!shell.ask("@@ run touch more").contains("check:"));
        assert!(term != "dumb" || !shell.raw().contains(&0x1b));
    }
}

#[test]
fn a_checked_turn_and_its_repairs_are_rewound_as_one() {
    let world = with_calc(World::new());
    world.model.when(REPAIR, &format!("run {FIX}"));
    let on = format!("/verify on {UNITTEST}");
    script(&world, &[], &[&on, "first", "quince @@ run touch notes", "/rewind 1 --yes", "again"])
        .success();
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    let sent = world.model.last_request().text();
    assert!(sent.contains("first") && !sent.contains("quince") && !sent.contains(REPAIR), "{sent}");
    world.codexa(&["check", "ledger"]).run().success();
}

#[test]
fn a_config_key_makes_it_the_default_with_checkpoints_off_too() {
    for more in ["codexa.checkpoints=true", "codexa.checkpoints=false"] {
        let world = with_calc(World::new());
        world.write("Makefile", format!("test:\n\t{UNITTEST}\n"));
        let flags = ["-c", "codexa.verify_turns=true", "-c", more];
        script(&world, &flags, &[&format!("@@ run {WEAKEN}")]).exits(5);
        script(&world, &flags, &["@@ run ls", &format!("@@ run git checkout .; {FIX}")])
            .success()
            .says("complete:");
    }
    let flags = ["-c", "codexa.verify_turns=true"];
    script(&World::new(), &flags, &["@@ run touch a"]).success().warns("turns are not checked");
}

#[test]
fn a_session_whose_later_turns_were_not_checked_is_not_verified() {
    let verify = format!("/verify {UNITTEST}");
    for (first, later, outcome) in [
        (FIX, "@@ say only talk", "complete"),
        (FIX, "@@ run echo >> calc.py", "unverified"),
        (WEAKEN, "@@ say only talk", "needs_review"),
    ] {
        let world = with_calc(World::new());
        script(&world, &[], &[&format!("@@ run {first}"), &verify, later]);
        assert_eq!(status(&world, &[])["outcome"], outcome);
        world.codexa(&["exec", "--continue", "@@ say more talk"]).run().success();
        world.codexa(&["runs"]).run().says(outcome);
    }
}

#[test]
fn run_has_the_conversation_and_answers_for_its_earlier_turns() {
    let world = with_calc(World::new());
    let run = format!("/run don't use --fast @@ run {FIX} --verify '{UNITTEST}'");
    script(&world, &[], &["the word is quince", &run]).success().says("complete:");
    let sent = world.model.last_request().text();
    assert!(sent.contains("quince") && sent.contains("don't use --fast"), "{sent}");

    let run = format!("/run --verify '{UNITTEST}' go on");
    script(&with_calc(World::new()), &[], &[&format!("@@ run {WEAKEN}"), &run]).exits(5);
    script(&world, &[], &["/run"]).exits(2).warns("usage: /run");
}

#[test]
fn each_racer_gets_the_conversation_and_the_conversation_learns_who_won() {
    let world = with_calc(World::new());
    let agent = |name| format!("[[agents]]\nname = \"{name}\"\nplugin = \"local\"\n");
    world.write(world.codexa_config(), agent("one") + &agent("two"));
    world.model.when("mend add", &format!("run {FIX} ;; say all-mended"));
    let race = format!("/race one,two mend add --verify '{UNITTEST}'");
    script(&world, &[], &["the word is quince", &race]).success().says("won");
    assert!(world.model.requests()[1..].iter().all(|one| one.text().contains("quince")));
    assert_eq!(events(&world, "run_finished")[0]["outcome"], "complete");
    world.codexa(&["exec", "--continue", "and now?"]).run().success();
    assert!(world.model.last_request().text().contains("Its answer: all-mended"));
}
