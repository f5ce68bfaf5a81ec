//! The support code's own tests: a fault here would make other tests pass for no reason.

use super::model::say_exactly;
use super::pty::CTRL_D;
use super::{Signal, World, wait_until};

const PROMPTER: &str = r#"while printf 'sh> ' && read -r line; do eval "$line"; done"#;

#[test]
fn a_terminal_tells_answers_from_echo_and_keeps_scrollback() {
    let world = World::new();
    let mut pty = world.sh(PROMPTER).size(5, 20).pty();
    assert_eq!(
        pty.ask("echo a line that is wider than the terminal"),
        "a line that is wider than the terminal"
    );
    assert_eq!(pty.ask("seq 100").lines().count(), 100);
    assert!(pty.text().starts_with("sh> echo a line that is wider than the terminal\na line"));
    pty.resize(7, 30);
    assert_eq!(pty.ask("stty size"), "7 30");
    assert!(pty.is_restored());
    pty.ask("stty -echo");
    assert!(!pty.is_restored());
    pty.send(CTRL_D);
    assert_eq!(pty.wait(), 0);
}

#[test]
fn a_hang_up_reaches_the_program() {
    let world = World::new();
    let mut pty = world.sh("stty size; exec sleep 600").size(0, 0).pty();
    pty.wait_for("0 0");
    pty.hang_up();
    assert_eq!(pty.wait(), 128 + Signal::HUP.as_raw());
}

#[test]
fn a_world_finds_and_ends_what_it_started() {
    let world = World::new();
    world.install("stray", "sleep 600 >/dev/null 2>&1 &");
    world.sh("stray").run().success();
    wait_until("the stray process", || {
        world.processes().iter().any(|process| process.command.starts_with("sleep 600"))
    });
    let root = world.root.clone();
    drop(world);
    assert!(super::processes::under(&root).is_empty() && !root.exists());
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn the_real_agents_follow_a_script() {
    for (line, api) in [
        (r#"codex exec -s workspace-write "$0""#, "responses"),
        (r#"claude --allowedTools Bash -p "$0""#, "messages"),
        (r#"vibe --auto-approve -p "$0""#, "completions"),
    ] {
        let world = World::with_agents();
        world.model.when(
            "make the file",
            &format!("think hmm :: run echo hi > a.txt ;; {}", say_exactly("made ;; it")),
        );
        world.sh(line).args(&["make the file"]).run().success().says("made ;; it");
        assert_eq!(world.read("a.txt"), "hi\n");
        assert_eq!(world.model.last_request().api, api);
    }
}
