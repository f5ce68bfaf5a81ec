//! Typing while the agent works.

use super::{begin, last_prompt, leave, local, type_line, wait_for_row};
use crate::support::pty::{CTRL_C, ENTER, ESC, UP};
use crate::support::{World, wait_until};

const BELL: u8 = 0x07;

#[test]
fn the_draft_is_edited_below_a_stream_that_stays_whole() {
    for (term, columns) in [("xterm-256color", 80), ("xterm-256color", 40), ("dumb", 40)] {
        let world = World::new();
        let mut shell = local(&world).term(term).size(24, columns).pty();
        begin(&mut shell, "@@ stream 100000 5");
        shell.wait_for("w20 ");
        shell.send("say 語 typo");
        wait_for_row(&mut shell, "next: say 語 typo");
        shell.send("\x17edited\x01@@ ");
        wait_for_row(&mut shell, "next: @@ ");
        let words = shell.text().split_whitespace().count();
        shell
            .wait_until("more words", |shell| shell.text().split_whitespace().count() > words + 40);
        assert!(shell.text().ends_with("next: @@ say 語 edited"), "{}", shell.text());

        shell.send(ESC);
        shell.wait_until("the draft at the prompt", |shell| {
            shell.text().ends_with("local> @@ say 語 edited")
        });
        let text = shell.text();
        let streamed: Vec<&str> = text
            .split_whitespace()
            .skip_while(|word| *word != "w0")
            .take_while(|word| *word != "interrupted")
            .collect();
        let expected: Vec<String> = (0..streamed.len()).map(|n| format!("w{n}")).collect();
        assert_eq!(streamed, expected, "{term} {columns}");
        // The cursor has come along.
        shell.send(&format!("on completions {ENTER}"));
        shell.wait_for("(local");
        assert_eq!(last_prompt(&world), "@@ on completions say 語 edited");
        assert!(term != "dumb" || !leave(shell).contains(&0x1b));
    }
}

#[test]
fn queued_inputs_are_shown_and_can_be_taken_back() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).pty();
        begin(&mut shell, "@@ after go say first");
        wait_until("the request", || world.model.request_count() == 1);
        for input in ["@@ say second", "@@ say mistake", "@@ say dropped"] {
            type_line(&mut shell, input);
            shell.wait_until("the queued input", |shell| {
                shell.text().contains(&format!("queued: {input}"))
            });
        }
        shell.send(&format!("{UP}\x15{UP}\x17"));
        wait_for_row(&mut shell, "next: @@ say ");
        shell.send_line("third");
        shell.wait_until("the edited input", |shell| shell.text().contains("queued: @@ say third"));
        world.write("go", "");
        shell.wait_until("both turns", |shell| shell.text().matches("(local").count() == 3);
        let sent = world.model.last_request().text();
        assert!(
            sent.contains("say second") && !sent.contains("mistake") && !sent.contains("dropped")
        );
        assert_eq!(last_prompt(&world), "@@ say third");
        assert!(term == "dumb" || !shell.text().contains("queued"), "{}", shell.text());
    }
}

#[test]
fn commands_that_only_show_answer_while_the_turn_goes_on() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).pty();
        begin(&mut shell, "@@ run echo fresh > new.txt; seq 70 ;; stall half a sentence");
        shell.wait_for("half a sentence");
        for (command, shown) in [
            ("/usage", "local: "),
            ("/cost", "tokens in"),
            ("/status", "mode: full-auto"),
            ("/diff", "+fresh"),
            ("/output", "\n2\n3\n4\n"),
            ("/help", "/provider"),
            ("/diff --nope", "error: /diff does not take"),
        ] {
            let before = shell.text().matches(shown).count();
            type_line(&mut shell, command);
            shell.wait_until(command, |shell| shell.text().matches(shown).count() > before);
        }
        assert!(!shell.text().contains("interrupted") && world.model.request_count() == 2);
        shell.send(CTRL_C);
        assert!(shell.ask("/undo --yes").contains("new.txt") && !world.exists("new.txt"));
        assert!(term != "dumb" || !leave(shell).contains(&0x1b));
    }
}

#[test]
fn a_code_block_goes_on_after_a_command_has_answered() {
    let world = World::new();
    world.write("answer.md", format!("```\n{}```", "# *not* a heading\n".repeat(50_000)));
    let mut shell = local(&world).pty();
    begin(&mut shell, "@@ slowly file answer.md");
    shell.wait_for("# *not*");
    shell.send_line("/usage");
    let goes_on = |text: String| {
        text.split_once("No provider").is_some_and(|(_, rest)| rest.matches("heading").count() > 2)
    };
    shell.wait_until("more of the block", |shell| goes_on(shell.text()));
    assert!(
        shell
            .text()
            .lines()
            .filter(|line| line.contains("heading"))
            .all(|line| line.starts_with("# *not*"))
    );
}

#[test]
fn output_shows_a_running_command_and_steering_leaves_the_draft_empty() {
    let world = World::new();
    let mut shell = local(&world).pty();
    begin(&mut shell, "@@ run echo so$((1+1))far; echo last; sleep 600");
    shell.wait_for(") last");
    type_line(&mut shell, "/output");
    shell.wait_for("still running\nso2far\n");
    type_line(&mut shell, "/steer go left");
    shell.wait_until("the steering", |shell| shell.text().contains("steer: go left"));
    assert!(!shell.text().contains("next:"), "{}", shell.text());
}

#[test]
fn a_draft_that_history_has_displaced_outlasts_the_turn() {
    let world = World::new();
    let mut shell = local(&world).pty();
    begin(&mut shell, "@@ after go say done");
    wait_until("the request", || world.model.request_count() == 1);
    shell.send(&format!("my own{UP}"));
    wait_for_row(&mut shell, "next: @@ after go say done");
    world.write("go", "");
    wait_for_row(&mut shell, "local> @@ after go say done");
    shell.send(UP);
    wait_for_row(&mut shell, "local> my own");
}

#[test]
fn neither_a_paste_nor_the_rest_of_a_sentence_answers_an_approval() {
    let world = World::new();
    let mut shell = local(&world).args(&["-c", "approval_policy=untrusted"]).pty();
    begin(&mut shell, "@@ after go run touch made ;; stall more");
    wait_until("the request", || world.model.request_count() == 1);
    shell.send("add a test for");
    wait_for_row(&mut shell, "next: add a test for");
    world.write("go", "");
    for (asked, typed) in [" a\r", "line one\rline two\r", "e\r", "y\r"].into_iter().enumerate() {
        shell.wait_until(typed, |shell| {
            shell.text().matches("Allow?").count() > asked && shell.before_cursor().ends_with("] ")
        });
        assert!(!world.exists("made") && !shell.text().contains("denied"));
        shell.send(typed);
    }
    shell.wait_until("the queue", |shell| {
        shell.text().contains("queued: add a test for a\nqueued: line one (+1 line)  (Up edits)")
    });
    wait_until("the command", || world.exists("made"));
}

#[test]
fn the_status_line_says_how_full_the_context_is() {
    let world = World::new();
    world.limit_local_context(4000);
    let mut shell = local(&world).size(24, 40).pty();
    shell.ask("hello");
    begin(&mut shell, "@@ stall");
    let status = regex::Regex::new(r"working \ds \(Esc stops, context [1-9]\d?%\)$").unwrap();
    shell.wait_until("the status line", |shell| status.is_match(&shell.text()));
}

#[test]
fn an_approval_and_the_end_of_a_long_turn_ring() {
    let world = World::new();
    let asking = ["-c", "approval_policy=untrusted"];
    for (settings, rings) in [
        (&["-c", "codexa.bell_after=600"], [0, 1]),
        (&["-c", "codexa.bell_after=0"], [1, 3]),
        (&["-c", "codexa.bell=false"], [0, 0]),
    ] {
        let mut shell = local(&world).term("dumb").args(&asking).args(settings).pty();
        let bells = |raw: Vec<u8>| raw.into_iter().filter(|byte| *byte == BELL).count();
        shell.ask("@@ say quick");
        assert_eq!(bells(shell.raw()), rings[0], "{settings:?}");
        begin(&mut shell, "@@ run true");
        shell.answer("approval", "y");
        shell.wait_for_prompt();
        assert_eq!(bells(shell.raw()), rings[1], "{settings:?}");
    }
}

#[test]
fn a_draft_waits_out_an_approval() {
    let world = World::new();
    let mut shell = local(&world).args(&["-c", "approval_policy=untrusted"]).pty();
    begin(&mut shell, "@@ after go run touch made ;; stall more");
    wait_until("the request", || world.model.request_count() == 1);
    shell.send("y, half a thought");
    wait_for_row(&mut shell, "next: y, half a thought");
    world.write("go", "");
    shell.answer("touch made", "y");
    wait_for_row(&mut shell, "next: y, half a thought");
    assert_eq!(shell.text().matches("half a thought").count(), 1, "{}", shell.text());
}
