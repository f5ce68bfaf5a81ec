//! What reaches the terminal: each line once, nothing foreign, and no escape byte where none is wanted.

use super::{begin, leave, local};
use crate::support::World;
use crate::support::model::say_exactly;

const TABLE: &str = "| name | size |\n|---|---|\n| alpha | 12 |\n";

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn each_line_is_in_scrollback_once_across_a_resize() {
    let world = World::with_agents();
    let mut shell = world.codexa(&[]).size(24, 80).pty();
    begin(&mut shell, "@@ lines 500 2");
    shell.wait_for("line 250.");
    shell.resize(24, 60);
    shell.wait_for("line 500.");
    shell.wait_for_prompt();
    let text = shell.text();
    let lines: Vec<&str> = text.lines().filter(|line| line.starts_with("line ")).collect();
    assert_eq!(lines, (1..=500).map(|n| format!("line {n}.")).collect::<Vec<_>>());
    let raw = String::from_utf8(leave(shell)).unwrap();
    for repainting in ["\x1b[?1049", "\x1b[?100", "\x1b[2J", "\x1b[3J", "\x1b[A", "\x1b[1A"] {
        assert!(!raw.contains(repainting), "{repainting:?}");
    }
}

#[test]
fn bytes_grow_with_the_text_and_stop_when_idle() {
    let world = World::new();
    let mut shell = local(&world).pty();
    shell.ask("hello");
    let before = shell.raw().len();
    shell.ask("@@ chars 10000");
    // A key's echo shows that the prompt has been drawn whole.
    shell.send("é");
    let after = shell.output.find(before, "é");
    assert!((10_000..11_000).contains(&(after - before)), "{}", after - before);
    // A status line that had been left on would tick as this one does.
    let mut busy = local(&world).pty();
    begin(&mut busy, "@@ stall");
    let seconds = regex::Regex::new(r"\b([3-9]|\d\d)s\b").unwrap();
    busy.wait_until("three seconds on the status line", |busy| seconds.is_match(&busy.recent()));
    assert_eq!(shell.raw().len(), after);
}

#[test]
fn plain_output_is_whole_lines_with_word_labels() {
    let world = World::new();
    let mut shell = local(&world).args(&["--plain", "-c", "approval_policy=untrusted"]).pty();
    world.write("table.md", TABLE);
    begin(
        &mut shell,
        r##"@@ tool write_file {"path":"README.md","content":"# new\n"} ;; run exit 3 ;; file table.md"##,
    );
    for shown in ["+# new", "exit 3"] {
        shell.answer(&format!("\n{shown}\n"), "y");
    }
    shell.wait_for_prompt();
    let raw = String::from_utf8(leave(shell)).unwrap().replace("\r\n", "\n");
    assert!(raw.is_ascii() && !raw.contains(['\x1b', '\r', '\x08']), "{raw:?}");
    for line in [
        "edit: README.md\n",
        "approval: local wants",
        "\n-# scratch\n+# new\n",
        "run: exit 3\n",
        "failed (exit 3",
        "alpha",
    ] {
        assert!(raw.contains(line), "{line:?} in {raw}");
    }
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_dumb_terminal_of_no_size_gets_everything() {
    let world = World::with_agents();
    let mut shell =
        world.codexa(&["-c", "approval_policy=untrusted"]).term("dumb").size(0, 0).pty();
    let long = "x".repeat(10_000);
    assert!(shell.ask(&format!("{long} @@ say first")).contains("first"));
    assert!(world.model.last_request().text().contains(&long));
    begin(&mut shell, "@@ run touch made ;; say sec\\nond");
    shell.wait_for("[y/N/a]");
    shell.send_line("y");
    shell.wait_for("ond");
    assert!(world.exists("made"));
    let raw = String::from_utf8(leave(shell)).unwrap();
    assert!(!raw.contains('\x1b'), "{raw:?}");
    assert_eq!([raw.matches(&long).count(), raw.matches("@@ run touch").count()], [1, 1]);
}

#[test]
fn code_starts_at_the_margin_and_only_the_terminal_wraps_it() {
    let world = World::new();
    let command = format!("curl {}", "--flag value ".repeat(15).trim_end());
    world.write(
        "answer.md",
        format!("Run:\n\n```\n{command}\n```\n\n```\nall:\n\tcc main.c\n```\n"),
    );
    let mut shell = local(&world).size(24, 40).pty();
    shell.ask("@@ file answer.md");
    let raw = String::from_utf8(leave(shell)).unwrap();
    let text = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&raw, "");
    assert!(
        text.contains(&format!("\n{command}\r\n")) && text.contains("\nall:\r\n\tcc main.c\r\n"),
        "{text:?}"
    );
}

#[test]
fn no_control_from_outside_reaches_the_terminal() {
    let world = World::new();
    let foreign = ["\x1b]52", "\x1b[2J", "\x1bc", "\u{9b}", "\u{202e}", "one\rtwo"];
    let hostile = "\x1b]52;c;aGk=\x07 \x1b[2J \x1bc \u{9b}2J \u{202e} one\rtwo";
    world.write(format!("name {hostile}"), hostile);
    let mut shell = local(&world).args(&["-c", "codexa.subagentTracingDetail=full"]).pty();
    shell.ask(&format!("@@ {}", say_exactly(hostile)));
    assert!(shell.ask("@@ hex 611b 5b32 4a62").contains("ab"));
    shell.ask(r#"@@ tool list_files {"path":"."} ;; run cat name* >&2 ;; fail 400 \u001b[2J"#);
    shell.ask("/permissions approval-policy untrusted");
    begin(&mut shell, r#"@@ tool run_shell {"command":"echo safe\r\u001b[2J\u202e"}"#);
    shell.wait_for("[y/N/a]");
    let approval = shell.recent().to_lowercase();
    assert!(approval.contains("1b") && approval.contains("202e"), "{approval}");
    shell.send_line("n");
    let live = String::from_utf8(leave(shell)).unwrap();
    let replayed = ["show", "export"]
        .map(|how| world.sh(&format!("codexa sessions {how} 2>&1")).run().success().stdout);
    for (shown, control) in
        replayed.iter().chain([&live]).flat_map(|shown| foreign.map(|control| (shown, control)))
    {
        assert!(!shown.contains(control), "{control:?} in {shown:?}");
    }
}

#[test]
fn with_stdout_redirected_the_prompt_stays_on_the_terminal() {
    for term in ["xterm-256color", "dumb"] {
        let world = World::new();
        let mut shell = world.sh("exec codexa --provider local > ../out.txt").term(term).pty();
        assert!(shell.ask("@@ run echo tool ;; say **an** answer").contains("run: echo tool"));
        shell.ask("/mode full-auto");
        shell.ask("!echo banged");
        leave(shell);
        let out = world.read("../out.txt");
        let lines: Vec<&str> = out.lines().collect();
        assert!(
            matches!(lines[..], ["**an** answer", mode, "banged"] if mode.starts_with("mode: ")),
            "{out:?}"
        );
    }
}

#[test]
fn colour_obeys_no_color_and_the_flag() {
    let world = World::new();
    let coloured =
        |raw: &[u8]| regex::bytes::Regex::new("\x1b\\[[0-9;]*[1-9][0-9;]*m").unwrap().is_match(raw);
    for (no_color, flag, expected) in
        [("", "auto", true), ("1", "auto", false), ("1", "always", true), ("", "never", false)]
    {
        let mut shell = local(&world).args(&["--color", flag]).env("NO_COLOR", no_color).pty();
        shell.ask("@@ say # Title");
        assert_eq!(coloured(&leave(shell)), expected, "NO_COLOR={no_color} --color {flag}");
    }
}

#[test]
fn copy_over_ssh_goes_to_the_terminal_and_says_sent() {
    let world = World::new();
    let mut shell = world
        .sh("exec codexa --provider local > ../out.txt")
        .env("SSH_CONNECTION", "a 1 b 2")
        .pty();
    shell.ask(r"@@ say Try:\n```sh\nls\n```\n```sh\npwd\n```");
    shell.ask("/copy code 1");
    shell.ask("/copy code");
    assert!(shell.ask("/copy code 3").contains("2 code blocks"));
    let raw = String::from_utf8(leave(shell)).unwrap();
    assert!(raw.contains("\x1b]52;c;bHM=\x07") && raw.contains("\x1b]52;c;cHdk\x07"), "{raw:?}");
    let out = world.read("../out.txt");
    assert!(
        out.contains("Sent code block 1 of 2") && !out.contains("Copied") && !out.contains('\x1b'),
        "{out:?}"
    );
}
