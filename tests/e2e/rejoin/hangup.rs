//! The terminal closes.

use super::{IN_THIRDS, assert_each_word_once, come_back, in_mid_turn, let_it_end};
use crate::common::runs::{collect_notices, notices, status};
use crate::common::ssh::ssh_into;
use crate::shell::{begin, leave, local, type_line};
use crate::support::pty::ESC;
use crate::support::{Signal, World, wait_until};

#[test]
#[ignore = "needs the real agents and sshd; run tests/run"]
fn a_connection_that_is_killed_in_mid_turn_is_rejoined_with_no_word_lost_or_doubled() {
    for (provider, term) in [("codex", "xterm"), ("claude", "dumb"), ("local", "xterm")] {
        let world = World::with_agents();
        let ssh = ssh_into(&world);
        let mut first = ssh(&format!("codexa --provider {provider}")).term(term).pty();
        begin(&mut first, &format!("@@ run touch made ;; {IN_THIRDS}"));
        first.wait_for("w28");
        first.signal(Signal::KILL);
        let is_connected = || world.processes().iter().any(|one| one.command.contains("@pts"));
        wait_until("the hang-up", || !is_connected());
        world.write("../one", "");

        let mut second = ssh("codexa --continue").term(term).pty();
        second.wait_for("w58");
        assert_eq!(status(&world, &[])["outcome"], "running", "{provider}");
        world.write("../two", "");
        second.wait_for_prompt();
        assert_each_word_once(&mut second, 90);
        assert!(second.ask("@@1 count w8[9]").contains("count=1"), "{provider}");
        assert!(term != "dumb" || !second.raw().contains(&0x1b));
        second.ask("/undo --yes");
        assert!(!world.exists("made"), "{provider}");
        second.send_line("/exit");
        assert_eq!(second.wait(), 0);
        world.wait_until_gone("codexa --");
    }
}

#[test]
fn the_turn_goes_on_to_its_end_and_what_was_missed_is_shown_once() {
    let world = World::new();
    collect_notices(&world);
    let mut first = local(&world).pty();
    first.ask("@@ hex 7a65627261");
    first.send_line(&format!("@@1 run touch made ;; {IN_THIRDS}"));
    first.wait_for("w29");
    type_line(&mut first, "a queued prompt");
    first.wait_for("queued: a queued prompt");
    first.hang_up();
    let_it_end(&world);
    assert_eq!(first.wait(), 129);
    world.wait_until_gone("");
    assert_eq!(world.model.request_count(), 3);
    let told = notices(&world, 1);
    assert_eq!((told.len(), &told[0]["id"]), (1, &status(&world, &[])["id"]));
    assert_eq!([&told[0]["type"], &told[0]["outcome"]], ["result", "complete"]);

    let mut second = come_back(&world);
    second.wait_for_prompt();
    assert_each_word_once(&mut second, 90);
    let shown = second.text();
    assert!(shown.contains("not sent:\na queued prompt") && !shown.contains("zebra"), "{shown}");
    second.hang_up();
    second.wait();
    let mut third = come_back(&world);
    third.wait_for_prompt();
    assert!(!third.text().contains("w89"));
    third.ask("/undo --yes");
    assert!(!world.exists("made"));
}

#[test]
fn a_second_hang_up_loses_nothing_either() {
    let world = World::new();
    let mut first = in_mid_turn(&world, &[]);
    first.hang_up();
    let mut second = come_back(&world);
    second.wait_for("w29");
    type_line(&mut second, "a queued prompt");
    second.wait_for("queued: a queued prompt");
    second.hang_up();
    assert_eq!(second.wait(), 129);
    world.write("../one", "");
    let mut third = come_back(&world);
    third.wait_for("w59");
    world.write("../two", "");
    third.wait_for_prompt();
    assert_each_word_once(&mut third, 90);
    assert!(world.read(world.workspace_data().join("history")).contains("a queued prompt"));
}

#[test]
fn a_turn_that_ended_just_before_the_hang_up_may_have_been_missed_too() {
    for term in ["xterm", "dumb"] {
        let world = World::new();
        // With the signal ignored, only the end of input tells of the hang-up.
        let mut first = world.sh("trap '' HUP; exec codexa --provider local").term(term).pty();
        first.ask("@@ stream 90 0");
        first.hang_up();
        assert_eq!(first.wait(), 129);
        let mut second = come_back(&world);
        second.wait_for_prompt();
        assert_each_word_once(&mut second, 90);
    }
}

#[test]
fn the_new_terminal_steers_looks_queues_and_interrupts() {
    let world = World::new();
    let mut first = in_mid_turn(&world, &[]);
    first.hang_up();
    let mut second = world.codexa(&["--continue"]).pty();
    second.wait_for("w29");
    type_line(&mut second, "/diff --stat");
    second.wait_for("added  made");
    type_line(&mut second, "/steer @@1 stall on another course");
    second.wait_until("the new answer", |shell| shell.text().contains("\non another course"));
    type_line(&mut second, "@@2 hex 7a65627261");
    second.send(ESC);
    second.wait_for("zebra");
    assert!(second.text().contains("interrupted"));
    assert_eq!(first.wait(), 129);
    leave(second);
}

#[test]
fn all_else_ends_with_its_terminal() {
    let world = World::new();
    let task = "@@ run sleep 612";
    let stop = "codexa.on_hangup=stop";
    for args in [&["exec", task][..], &["run", task], &["-c", stop, task], &["--ephemeral", task]] {
        let mut terminal = world.codexa(args).pty();
        world.wait_until_running("sleep 612");
        terminal.hang_up();
        assert_eq!(terminal.wait(), 129, "{args:?}");
        world.wait_until_gone("");
    }
    let mut idle = local(&world).pty();
    idle.ask("hello");
    idle.hang_up();
    assert_eq!(idle.wait(), 129);
    world.wait_until_gone("");
}

#[test]
fn a_turn_with_no_terminal_can_be_cancelled_or_killed() {
    let world = World::new();
    let mut first = in_mid_turn(&world, &[]);
    first.hang_up();
    world.codexa(&["cancel"]).run().success().says("is cancelled");
    assert_eq!(first.wait(), 129);

    let mut first = in_mid_turn(&world, &[]);
    first.hang_up();
    let mut second = come_back(&world);
    second.wait_for("w29");
    first.signal(Signal::KILL);
    second.wait_for("did not end");
    assert!(second.ask("@@1 hex 7a65627261").contains("zebra"));
}

#[test]
fn a_turn_that_is_suspended_goes_on_when_the_users_own_shell_hangs_up() {
    let world = World::new();
    let mut bash = world.command("bash", &["--norc", "-i"]).env("PS1", "bash> ").pty();
    begin(&mut bash, "codexa --provider local");
    begin(&mut bash, &format!("@@ {IN_THIRDS}"));
    bash.wait_for("w29");
    bash.send("\x1a");
    bash.wait_for("Stopped");
    bash.hang_up();
    bash.wait();
    let mut second = come_back(&world);
    second.wait_for("w29");
    let_it_end(&world);
    second.wait_for_prompt();
    assert_each_word_once(&mut second, 90);
}

#[test]
fn a_shell_whose_output_is_piped_outlives_its_reader_too() {
    let world = World::new();
    let mut first = world.sh("codexa --provider local | cat").pty();
    begin(&mut first, &format!("@@ {IN_THIRDS}"));
    first.wait_for("w29");
    first.hang_up();
    let_it_end(&world);
    world.wait_until_gone("");
    assert_eq!(status(&world, &[])["outcome"], "complete");
}
