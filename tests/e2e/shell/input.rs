//! Typing, pasting, interrupting and leaving.

use super::{begin, last_prompt, leave, local, type_line};
use crate::support::pty::{CTRL_C, CTRL_D, ENTER, ESC};
use crate::support::{Signal, World, wait_until};

#[test]
fn a_bracketed_paste_is_one_prompt_and_runs_nothing() {
    let world = World::new();
    let mut shell = local(&world).pty();
    let large = "a line of a long log, pasted whole\r".repeat(6000);
    for pasted in ["explain\r/quit\r!touch x", "!touch x\r/quit", large.trim_end()] {
        let before = world.model.request_count();
        shell.wait_for_prompt();
        shell.paste(pasted);
        shell.send(ENTER);
        wait_until("the request", || world.model.request_count() > before);
        assert_eq!(last_prompt(&world), pasted.replace('\r', "\n"));
        shell.wait_until("the turn's end", |shell| shell.text().matches("(local").count() > before);
    }
    assert!(!world.exists("x"));
    assert_eq!(world.model.request_count(), 3);
}

#[test]
fn a_prompt_can_have_several_lines_or_come_from_the_editor() {
    let world = World::new();
    let editor = world.install("my editor", r#"printf 'then edited\r\n' >> "$1""#);
    let mut shell = local(&world).env("EDITOR", &editor).pty();
    shell.ask("one\x1b\rtwo\nthree");
    wait_until("the request", || world.model.request_count() == 1);
    assert_eq!(last_prompt(&world), "one\ntwo\nthree");
    shell.wait_until("the turn's end", |shell| shell.text().contains("(local"));
    shell.send("typed, \x07");
    wait_until("the edited prompt", || world.model.request_count() == 2);
    assert_eq!(last_prompt(&world), "typed, then edited");

    let mut shell = local(&world).term("dumb").pty();
    shell.ask("four\\");
    shell.ask("five");
    assert_eq!(last_prompt(&world), "four\nfive");
}

#[test]
fn history_is_saved_and_searched_and_tab_completes() {
    let world = World::new();
    let mut shell = local(&world).pty();
    shell.ask("@@ say remembered");
    shell.ask("something else");
    leave(shell);
    let mut shell = local(&world).pty();
    shell.wait_for_prompt();
    shell.send("\x12remem");
    shell.wait_until("the search", |shell| shell.text().contains("@@ say remembered"));
    shell.send(ENTER);
    shell.wait_for("(local");
    assert_eq!(last_prompt(&world), "@@ say remembered");
    assert!(shell.ask("/permis\t sandb\t read\t").contains("sandbox: read-only"));
}

#[test]
fn a_bang_runs_on_the_terminal_and_two_share_the_output() {
    let world = World::new();
    let mut shell = local(&world).pty();
    begin(
        &mut shell,
        "!test -t 0 && test -t 1 && printf 'name: ' && read name && echo hi $name; exit 7",
    );
    shell.wait_for("name: ");
    shell.send_line("Ada");
    shell.wait_for("(exit 7)");
    assert!(shell.recent().contains("hi Ada"));
    begin(&mut shell, "!echo started; sleep 600");
    shell.wait_for("started");
    // dash holds back a Ctrl-C that comes just before it forks, until the new command ends.
    world.wait_until_running("sleep 600");
    shell.send(CTRL_C);
    shell.wait_for("(exit 130)");
    assert!(shell.ask("!!echo shared$((6 * 7))").contains("shared42"));
    shell.ask("look");
    assert!(last_prompt(&world).contains("shared42") && !last_prompt(&world).contains("Ada"));
}

#[test]
fn esc_stops_the_turn_and_what_was_typed_meanwhile_is_kept() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).pty();
        begin(&mut shell, "@@ stall thinking");
        shell.wait_for("thinking");
        type_line(&mut shell, "@@ say queued");
        shell.wait_until("the queue", |shell| shell.text().contains("queued: "));
        shell.send("@@ say dra");
        shell.send(ESC);
        shell.wait_until("the draft", |shell| shell.text().trim_end().ends_with("> @@ say dra"));
        assert!(
            shell.text().contains("interrupted") && shell.text().contains("\nqueued\n"),
            "{}",
            shell.text()
        );
        shell.send_line("ft");
        shell.wait_for("draft");
    }
}

#[test]
fn type_ahead_never_answers_an_approval_and_always_lasts_the_session() {
    let world = World::new();
    let mut shell = local(&world).args(&["-c", "approval_policy=untrusted"]).pty();
    world.model.when("y", "say plain turn");
    begin(&mut shell, "@@ after go run touch made");
    wait_until("the request", || world.model.request_count() == 1);
    shell.send_line("y");
    world.write("go", "");
    shell.wait_for("[y/N/a]");
    assert!(!world.exists("made"));
    shell.send_line("a");
    shell.wait_for("plain turn");
    assert!(world.exists("made"));
    assert!(!shell.ask("@@ run touch made").contains("[y/N/a]"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn steering_reaches_the_running_turn() {
    for provider in ["codex", "claude", "local"] {
        let world = World::with_agents();
        let mut shell = world.codexa(&["--provider", provider]).pty();
        begin(&mut shell, "@@ stream 2000 50");
        shell.wait_for("w3");
        shell.send_line("/steer @@ say turned$");
        shell.wait_until("the new answer", |shell| {
            shell.text().lines().any(|line| line == "turned$")
        });
        assert!(!shell.text().contains("w1999"), "{provider}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn every_way_out_restores_the_terminal_and_leaves_no_child() {
    let world = World::with_agents();
    let sleeping = || world.is_running("sleep 613");
    for (way, code) in [("/exit", 0), ("term", 143), ("hang-up", 129), ("end", 0)] {
        let mut shell = world.codexa(&["--yolo", "-c", "codexa.on_hangup=stop"]).pty();
        begin(&mut shell, "@@ run sleep $((600 + 13))");
        wait_until("the command", sleeping);
        match way {
            "term" => shell.signal(Signal::TERM),
            "hang-up" => shell.hang_up(),
            "end" => {
                shell.send(CTRL_C);
                shell.wait_for_prompt();
                shell.send(CTRL_D);
            }
            line => shell.send_line(line),
        }
        assert_eq!(shell.wait(), code, "{way}");
        assert!(way == "hang-up" || shell.is_restored(), "{way}");
        world.wait_until_gone("");
    }
}
