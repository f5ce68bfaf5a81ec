//! The completion scripts, in the real shells.

use crate::support::{Pty, World};

/// What is typed before Tab, and a word that must then be on the screen.
const CASES: [(&str, &str); 6] = [
    ("codexa exec --out", "--output-"),
    ("codexa --provider cl", "claude"),
    ("codexa run --provider vi", "vibe"),
    ("codexa exec --reasoning xh", "xhigh"),
    ("codexa sessions exp", "export"),
    ("codexa --plain doc", "doctor"),
];

fn completes(mut shell: Pty, set_up: &str) {
    shell.send_line(&format!("{set_up}; echo set$(echo up)"));
    shell.wait_until("the set-up", |shell| shell.text().contains("setup"));
    for (typed, expected) in CASES {
        shell.send(&format!("\x15{typed}\t"));
        let start = &typed[..typed.rfind(' ').unwrap()];
        shell.wait_until(typed, |shell| shell.text().contains(&format!("{start} {expected}")));
    }
}

#[test]
fn bash_completes_flags_and_providers() {
    let world = World::new();
    completes(world.command("bash", &["--norc"]).pty(), "source <(codexa completions bash)");
}

#[test]
#[ignore = "needs zsh; run tests/run"]
fn zsh_completes_flags_and_providers() {
    let world = World::new();
    let set_up =
        "codexa completions zsh > ~/_codexa; fpath=(~ $fpath); autoload compinit; compinit -u";
    completes(world.command("zsh", &["-f"]).pty(), set_up);
}

#[test]
#[ignore = "needs fish; run tests/run"]
fn fish_completes_flags_and_providers() {
    let world = World::new();
    for (typed, expected) in CASES {
        let line = format!("codexa completions fish | source; complete -C '{typed}'");
        world.command("fish", &["--no-config", "-c", &line]).run().success().says(expected);
    }
}
