//! The old terminal is still open, as that of a dead connection is.

use std::os::unix::fs::MetadataExt;

use super::{assert_each_word_once, come_back, in_mid_turn, let_it_end};
use crate::common::runs::{collect_notices, status};
use crate::common::stored::json;
use crate::shell::{begin, leave, local};
use crate::support::pty::CTRL_C;
use crate::support::{World, wait_until};

const TOLD: &str = "Another terminal has taken this session over.";

#[test]
fn the_new_terminal_takes_the_turn_and_the_old_one_is_told() {
    for on_hangup in ["codexa.on_hangup=continue", "codexa.on_hangup=stop"] {
        let world = World::new();
        collect_notices(&world);
        let mut first = in_mid_turn(&world, &["-c", on_hangup]);
        let mut second = come_back(&world);
        first.wait_for(TOLD);
        first.send(CTRL_C);
        world.write("../one", "");
        second.wait_for("w59");
        assert!(first.is_restored() && !first.text().contains("w30"));
        first.hang_up();

        let mut third = come_back(&world);
        second.wait_for(TOLD);
        assert_eq!(second.wait(), 0);
        let_it_end(&world);
        third.wait_for_prompt();
        assert_each_word_once(&mut third, 90);
        assert_eq!(first.wait(), 0);
        leave(third);
        assert_eq!(world.read("../notices"), "");
    }
}

#[test]
fn an_idle_shell_gives_way_and_its_last_turn_is_shown() {
    for term in ["xterm", "dumb"] {
        let world = World::new();
        let mut first = local(&world).term(term).pty();
        first.ask("@@ stream 90 0");
        let mut second = come_back(&world);
        first.wait_for(TOLD);
        assert_eq!(first.wait(), 0);
        assert!(first.is_restored());
        second.wait_for_prompt();
        assert_each_word_once(&mut second, 90);
        assert!(second.ask("@@1 count w8[9]").contains("count=1"));
    }
}

#[test]
fn a_program_that_has_the_old_terminal_is_waited_for() {
    let world = World::new();
    let mut first = local(&world).pty();
    first.ask("hello");
    first.send_line("!touch begun; read line; echo $line > typed");
    wait_until("the program", || world.exists("begun"));
    let mut second = come_back(&world);
    second.wait_for("waiting for the other shell");
    first.send_line("kept");
    second.wait_for_prompt();
    assert_eq!((first.wait(), world.read("typed")), (0, "kept\n".to_owned()));
}

/// Ctrl-S stops the terminal's output, so that every write to it would block.
#[test]
fn a_terminal_that_takes_no_output_holds_no_turn_up() {
    for comes_back_to_life in [true, false] {
        let world = World::new();
        let mut first = local(&world).pty();
        begin(&mut first, "@@ gate 30 ../one stream 20000 0");
        first.wait_for("w29");
        first.send("\x13");
        world.write("../one", "");
        wait_until("the turn's end", || status(&world, &[])["outcome"] == "complete");
        assert!(!first.text().contains("w19999"));
        let mut reader = if comes_back_to_life {
            first.send("\x11");
            first
        } else {
            let second = come_back(&world);
            assert_eq!(first.wait(), 0);
            second
        };
        reader.wait_for_prompt();
        assert_each_word_once(&mut reader, 20000);
    }
}

#[test]
fn a_script_or_exec_takes_nothing_over_and_only_the_user_can_reach_the_files() {
    let world = World::new();
    let mut first = in_mid_turn(&world, &[]);
    world.codexa(&["exec", "--continue", "hi"]).run().exits(1).warns("open in another process");
    world.codexa(&["--script", "--continue"]).stdin("hi\n").run().exits(1);
    let folder = json(&world, &["status"])["folder"].as_str().unwrap().to_owned();
    let live = ignore::WalkBuilder::new(format!("{folder}/live")).standard_filters(false).build();
    let modes: Vec<u32> = live.map(|entry| entry.unwrap().metadata().unwrap().mode()).collect();
    assert!(modes.len() > 1 && modes.iter().all(|mode| mode & 0o077 == 0), "{modes:?}");
    let_it_end(&world);
    first.wait_for("w89");
}
