//! `/bg` and the slash commands for jobs.

use super::listed;
use crate::common::stored::json;
use crate::shell::{begin, leave, local};
use crate::support::pty::{ENTER, ESC};
use crate::support::{Pty, World};

#[track_caller]
fn start(shell: &mut Pty, task: &str) -> String {
    let said = shell.ask(&format!("/bg {task}"));
    let Some((_, rest)) = said.split_once("Started job ") else { panic!("{said}") };
    rest[..12].to_owned()
}

#[test]
fn a_job_gets_the_conversation_and_its_end_is_told_without_harm_to_a_draft() {
    for term in ["xterm", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).size(24, 120).pty();
        shell.ask("@@ hex 7a65627261");
        let id = start(
            &mut shell,
            "@@1 after ../go run touch made ;; count z[e]bra --verify 'test -f made'",
        );
        assert!(shell.ask("/jobs").contains(&format!("{id}  running")));
        shell.send("/diff --stat ");
        world.write("../go", "");
        shell.wait_for("ended as complete");
        shell.wait_until("the draft", |shell| shell.before_cursor().ends_with("> /diff --stat "));
        shell.send(&format!("{id}{ENTER}"));
        shell.wait_for("added  made");
        assert!(shell.ask(&format!("/attach {id}")).contains("count=1") && !world.exists("made"));

        assert!(shell.ask(&format!("/apply {id}")).contains("Applied") && world.exists("made"));
        shell.ask("@@2 say noted");
        assert!(world.model.last_request().text().contains("work by a job"));
        shell.ask("/undo --yes");
        assert!(!world.exists("made"));
        assert!(shell.ask(&format!("/discard {id}")).contains("Discarded"));
        let raw = leave(shell);
        assert!(term != "dumb" || !raw.contains(&0x1b));
    }
}

#[test]
fn a_job_works_under_the_shells_settings_and_asks_through_it() {
    let world = World::new();
    let flags = ["-m", "flagged", "--instructions", "be a pangolin"];
    let mut shell = local(&world).args(&flags).size(24, 120).pty();
    shell.ask("/permissions approval-policy untrusted");
    let id = start(&mut shell, "@@ run touch made ;; after ../go say over");
    shell.wait_for("waits for your answer");
    assert_eq!(listed(&world, &id)["state"], "waiting");
    let request = world.model.last_request();
    assert!(request.body["model"] == "flagged" && request.text().contains("be a pangolin"));
    begin(&mut shell, &format!("/attach {id}"));
    shell.answer("wants to run this command", "y");
    shell.wait_for("ok");
    shell.send(ESC);
    shell.wait_for("no longer watching");
    leave(shell);

    let mut next = local(&world).size(24, 120).pty();
    next.wait_for("1 job neither applied");
    next.wait_for_prompt();
    world.write("../go", "");
    next.wait_for("ended as unverified");
    assert_eq!(listed(&world, &id)["changes"]["file_count"], 1);
}

#[test]
fn a_job_that_cannot_be_had_is_refused_with_the_reason() {
    let world = World::new();
    let script = |flags: &[&str], line| world.codexa(&["--script"]).args(flags).stdin(line).run();
    script(&[], "/bg\n").exits(2).warns("needs an argument");
    script(&[], "/bg do it --commit\n").exits(2).warns("cannot commit");
    script(&["--ephemeral"], "/bg do it\n").exits(2).warns("stores no job");
    script(&["--mode", "suggest"], "/bg do it\n").exits(2).warns("suggest");
    script(&["--provider", "claude"], "/bg do it\n").exits(3).warns("did not start");
    for flag in ["--commit", "--ephemeral"] {
        world.codexa(&["run", "--isolate", flag, "do it"]).run().exits(2);
    }
    assert_eq!(json(&world, &["jobs"]), serde_json::json!([]));
    assert_eq!(super::copies_of(&world, "README.md"), 0);
}
