//! The keys of the prompt.

use super::{begin, last_prompt, leave, local, wait_for_row};
use crate::conformance::Route;
use crate::support::pty::{CTRL_C, ENTER, ESC, UP};
use crate::support::{Pty, Signal, World, wait_until};

#[test]
fn tab_finds_a_file_by_some_of_its_letters_and_lists_commands_with_their_help() {
    for (term, columns) in [("xterm-256color", 80), ("xterm-256color", 40), ("dumb", 80)] {
        let world = World::new();
        world.write("src/deep/parser.rs", "");
        world.write("tests/unit/parser_test.rs", "");
        let mut shell = local(&world).term(term).size(24, columns).pty();
        shell.wait_for_prompt();
        shell.send("fix @parser\t");
        wait_for_row(&mut shell, "local> fix @src/deep/parser.rs");
        shell.send("\t");
        wait_for_row(&mut shell, "local> fix @tests/unit/parser_test.rs");
        shell.send("\x15/rew\t");
        wait_for_row(&mut shell, "local> /rewind");
        shell.send("\x15/\t");
        shell.wait_until("the whole list", |shell| shell.text().contains("/workspace"));
        wait_for_row(&mut shell, "local> /");
        let text = shell.text();
        let row = text.lines().find(|line| line.starts_with("/compact")).unwrap();
        assert!(row.contains("  Summarise the") && row.len() < usize::from(columns), "{text}");
        assert!(term != "dumb" || !shell.raw().contains(&0x1b));
    }
}

#[test]
fn vi_keys_follow_the_inputrc_or_the_config_at_the_prompt_and_in_a_turn() {
    let vi =
        "# mine\r\n$if Bash\r\nset editing-mode emacs\r\n$else\r\n$include ~/keys\r\n$endif\r\n";
    for (inputrc, flags, expected) in [
        (vi, &[][..], "two"),
        ("", &["-c", "codexa.edit_mode=vi"], "two"),
        (vi, &["-c", "codexa.edit_mode=emacs"], "one twodw"),
        ("# set editing-mode vi", &[], "one twodw"),
    ] {
        let world = World::new();
        world.write(world.home.join(".inputrc"), inputrc);
        world.write(world.home.join("keys"), "Set  Editing-Mode vi");
        let mut shell = local(&world).args(flags).pty();
        shell.ask(if expected == "two" { "one two\x1b0dw" } else { "one two\x1bhdw" });
        assert_eq!(last_prompt(&world), expected, "{inputrc:?} {flags:?}");
        if expected == "two" {
            begin(&mut shell, "@@ stall busy");
            shell.wait_for("busy");
            shell.send(&format!("three four{ESC}"));
            wait_for_row(&mut shell, "next: three fou");
            shell.send("0dwA!");
            wait_for_row(&mut shell, "next: four!");
            assert!(!shell.text().contains("interrupted"));
        }
    }
}

#[test]
fn shift_enter_starts_a_line_and_no_other_sequence_becomes_text() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).pty();
        shell.ask("one\x1b[27;2;13~two\x1b[13;2ut\x1b[15;2~h\x1b[57399ur\x1b[<0;3;4Me\x1b[Ie");
        wait_until("the request", || world.model.request_count() == 1);
        assert_eq!(last_prompt(&world), "one\ntwo\nthree", "{term}");
    }
}

#[test]
fn lines_that_arrive_together_are_one_prompt_and_run_nothing() {
    let long: String = (0..6000).map(|n| format!("!touch row{n}\r")).collect();
    for term in ["xterm-256color", "dumb"] {
        for pasted in ["!touch x\r/quit\r", "/quit\n!touch x\r", "explain\r\n\t!touch x\r\n", &long]
        {
            let world = World::new();
            let mut shell = local(&world).term(term).pty();
            shell.wait_for_prompt();
            shell.send(pasted);
            shell.wait_until("the turn's end", |shell| shell.text().contains("(local"));
            assert_eq!(
                last_prompt(&world),
                pasted.replace("\r\n", "\n").replace('\r', "\n").trim_end()
            );
            assert_eq!(world.model.request_count(), 1);
            assert_eq!(world.git(&["status", "--short"]), "");
        }
    }
}

#[test]
fn a_long_unmarked_line_is_echoed_once_and_ctrl_c_ends_a_paste_with_no_end() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).pty();
        let long = "0123456789".repeat(10_000);
        shell.ask(&long);
        assert_eq!(last_prompt(&world), long);
        assert!(shell.raw().len() < 4 * long.len(), "{term}: {}", shell.raw().len());
        shell.send("\x1b[200~cut off");
        wait_for_row(&mut shell, "local> cut off");
        shell.send(CTRL_C);
        assert!(shell.ask("@@ say alive").contains("alive"));
    }
}

#[test]
fn up_brings_back_a_dropped_draft_and_this_projects_inputs_and_a_search_reaches_the_rest() {
    let world = World::new();
    let mut shell = local(&world).pty();
    shell.ask("said in the first");
    shell.send("a long draft");
    wait_for_row(&mut shell, "local> a long draft");
    shell.send(CTRL_C);
    shell.wait_for_prompt();
    shell.send(UP);
    wait_for_row(&mut shell, "local> a long draft");
    shell.send("\x15");
    leave(shell);

    world.write("../other/file", "");
    let mut shell = local(&world).cwd(world.path("../other")).pty();
    shell.ask(&format!("{UP}said in the second"));
    assert_eq!(last_prompt(&world), "said in the second");
    shell.ask("\x12the first");
    assert_eq!(last_prompt(&world), "said in the first");
    leave(shell);

    let mut shell = local(&world).pty();
    shell.ask(&format!("{UP}{UP}!"));
    assert_eq!(last_prompt(&world), "said in the first!");
}

#[test]
fn an_image_attaches_when_it_is_completed_or_dropped_and_says_so() {
    let route = Route::new("local");
    let world = &route.world;
    route.write_image("Screen Shot 1.png");
    world.write("notes.png", "no image");
    let folder = world.workspace.display().to_string();
    let images = || {
        world
            .model
            .last_request()
            .messages()
            .last()
            .unwrap()
            .to_string()
            .matches("data:image/png")
            .count()
    };
    let mut shell = route.shell(&[]).pty();
    for typed in [
        "see @Scr\t".to_owned(),
        "see @Screen Shot 1.png, please".to_owned(),
        format!("{folder}/Screen\\ Shot\\ 1.png "),
        format!("what is \x1b[200~'{folder}/Screen Shot 1.png'\x1b[201~"),
    ] {
        assert!(shell.ask(&typed).contains("attached Screen Shot 1.png"), "{typed}");
        assert_eq!(images(), 1, "{typed}");
    }
    assert!(shell.ask("see @gone.png").contains("there is no file gone.png"));
    assert!(shell.ask(&format!("a log names {folder}/notes.png")).contains("(local"));
    assert_eq!(images(), 0);
}

#[test]
fn esc_leaves_a_picker_and_exit_leaves_the_shell() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = local(&world).term(term).pty();
        shell.ask("/theme");
        shell.send("2");
        wait_for_row(&mut shell, "theme (number or name, Enter for none)> 2");
        shell.send(ESC);
        wait_for_row(&mut shell, "local> ");
        shell.send_line("exit");
        assert_eq!(shell.wait(), 0);
        assert!(
            !world.home.join(".codexa-settings.json").exists() && world.model.request_count() == 0
        );
    }
}

#[test]
fn a_bang_runs_in_the_users_own_shell() {
    let world = World::new();
    world.write("env.sh", "names=(one two)\n");
    let script = local(&world).args(&["--script"]).env("SHELL", "/bin/bash");
    script.stdin("!source env.sh && echo ${names[1]}\n").run().success().says("two");
}

#[test]
fn ctrl_z_bg_and_fg_leave_the_terminal_right() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut bash = world
            .command("bash", &["--norc", "--noediting", "-b"])
            .env("PS1", "$ ")
            .term(term)
            .pty();
        wait_for_row(&mut bash, "$ ");
        bash.send_line("codexa --provider local -c approval_policy=untrusted");
        let suspend = |bash: &mut Pty| {
            let stops = bash.text().matches("Stopped").count();
            bash.send("\x1a");
            bash.wait_until("the stop", |bash| bash.text().matches("Stopped").count() > stops);
            wait_for_row(bash, "$ ");
            assert!(bash.is_restored(), "{term}");
        };
        let go_on_until_it_needs_the_terminal = |bash: &mut Pty, back: &str| {
            let stops = bash.text().matches("Stopped").count();
            bash.send_line("bg");
            bash.wait_until("the stop", |bash| bash.text().matches("Stopped").count() > stops);
            assert!(bash.is_restored(), "{term}");
            bash.send_line(back);
        };
        bash.wait_for_prompt();
        bash.send("@@ after go run touch ");
        wait_for_row(&mut bash, "local> @@ after go run touch ");
        suspend(&mut bash);
        go_on_until_it_needs_the_terminal(&mut bash, "fg");
        wait_for_row(&mut bash, "local> @@ after go run touch ");
        bash.send_line("made ;; after more stall busy");
        wait_until("the request", || world.model.request_count() == 1);

        suspend(&mut bash);
        world.write("go", "");
        go_on_until_it_needs_the_terminal(&mut bash, "fg");
        wait_for_row(&mut bash, "Allow? [y/N/a] ");
        suspend(&mut bash);
        go_on_until_it_needs_the_terminal(&mut bash, "fg\ry");
        wait_for_row(&mut bash, "Allow? [y/N/a] ");
        assert!(!world.exists("made"));
        bash.answer("touch made", "y");
        wait_until("the command", || world.model.request_count() == 2);

        suspend(&mut bash);
        bash.send_line("bg");
        world.write("more", "");
        bash.wait_for("busy");
        assert!(bash.is_restored(), "{term}");
        bash.send_line("fg");
        wait_until("the keyboard", || !bash.is_restored());
        // The `y` behind `fg` was queued.
        bash.send(&format!("{UP}\x15"));
        bash.send(CTRL_C);
        assert!(bash.ask("@@ say again").contains("again") && world.exists("made"));
        bash.send(&format!("/exit{ENTER}"));
        wait_for_row(&mut bash, "$ ");
        assert!(bash.is_restored(), "{term}");
    }
}

#[test]
fn the_modes_are_set_again_after_a_stop_from_outside() {
    let world = World::new();
    let mut shell = local(&world).pty();
    shell.wait_for_prompt();
    shell.signal(Signal::STOP);
    let terminal =
        format!("/dev/{}", world.sh(&format!("ps -o tty= -p {}", shell.pid())).run().stdout.trim());
    let modes = || world.sh(&format!("stty -a < {terminal}")).run().success().stdout;
    world.sh(&format!("stty sane < {terminal}")).run().success();
    assert!(!modes().contains("-icanon"));
    shell.signal(Signal::CONT);
    wait_until("our modes", || modes().contains("-icanon"));
    assert!(shell.ask("@@ say again").contains("again"));
}

#[test]
fn forcing_escapes_on_a_dumb_terminal_leaves_a_prompt_that_works() {
    let world = World::new();
    let mut shell = local(&world).term("dumb").env("CODEXA_FORCE_VT", "1").pty();
    assert!(shell.ask("@@ say heard").contains("heard"));
    assert!(leave(shell).contains(&0x1b));
}
