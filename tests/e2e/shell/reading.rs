//! Wrapping, help and colours.

use super::local;
use crate::support::World;

#[test]
fn prose_wraps_between_words_on_a_terminal_and_nowhere_else() {
    let world = World::new();
    let sentence = "Every one of these ordinary words must stay whole on the screen. ".repeat(4);
    let answer = format!("{sentence}Run `cargo test --all --locked` now.\n\n- {sentence}end\n");
    world.write("answer.md", &answer);
    for (term, columns) in [("xterm-256color", 80), ("xterm-256color", 40), ("dumb", 40)] {
        let mut shell = local(&world).term(term).size(24, columns).pty();
        let shown = shell.ask(&format!("@@ think {sentence}:: file answer.md"));
        let shown = &shown[..shown.find("(local").unwrap()];
        assert!(shown.lines().all(|line| line.chars().count() < usize::from(columns)), "{shown}");
        assert_eq!(shown.split_whitespace().filter(|word| *word == "ordinary").count(), 12);
        assert!(shown.contains("cargo test --all --locked"), "{shown}");
        let item = shown.lines().skip_while(|line| !line.starts_with(['•', '-']));
        assert!(item.skip(1).all(|line| line.starts_with("  ")), "{shown}");
    }
    let piped = world.codexa(&["exec", "--provider", "local", "@@ file answer.md"]).run();
    assert_eq!(piped.success().stdout, answer);
}

#[test]
fn help_fits_one_screen_and_help_all_has_the_rest() {
    let world = World::new();
    for number in 0..30 {
        world.write(world.home.join(format!(".claude/commands/mine{number}.md")), "Do it.");
    }
    for (term, columns) in [("xterm-256color", 80), ("xterm-256color", 40), ("dumb", 40)] {
        let mut shell = local(&world).term(term).size(24, columns).pty();
        let brief = shell.ask("/help");
        let all = shell.ask("/help all");
        assert!(
            brief.lines().count() <= 22 && brief.contains("/help all") && brief.contains("/mine0"),
            "{brief}"
        );
        assert!(all.contains("/bisect") && all.contains("/mine29") && all.contains("Ctrl-R"));
        for line in brief.lines().chain(all.lines()) {
            assert!(line.len() < usize::from(columns), "{line}");
        }
    }
}

#[test]
fn the_shades_follow_the_background_that_the_terminal_reports() {
    let world = World::new();
    let shade = |reply: &str, variable: &str, flags: &[&str]| {
        let shell =
            local(&world).args(flags).env("COLORTERM", "truecolor").env("COLORFGBG", variable);
        let mut shell = shell.pty();
        shell.wait_for_prompt();
        assert_eq!(shell.raw().windows(6).any(|bytes| bytes == b"\x1b]11;?"), flags.is_empty());
        shell.ask(&format!("{reply}hello"));
        let raw = String::from_utf8(shell.raw()).unwrap();
        let muted = regex::Regex::new(r"38;2;(\d+);\d+;\d+m\(local").unwrap();
        muted.captures(&raw).unwrap()[1].parse::<u8>().unwrap()
    };
    let unknown = shade("", "", &[]);
    let on_dark = shade("\x1b]11;rgb:1e1e/1e1e/1e1e\x07", "", &[]);
    let on_light = shade("\x1b]11;rgb:ffff/ffff/ffff\x1b\\", "15;0", &[]);
    assert!(on_light < unknown && unknown < on_dark, "{on_light} {unknown} {on_dark}");
    assert_eq!(shade("", "0;default;15", &[]), on_light);
    assert_eq!(shade("", "0;15", &["-c", "codexa.background=dark"]), on_dark);
}
