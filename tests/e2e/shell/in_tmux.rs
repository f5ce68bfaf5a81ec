//! The shell in a real tmux with its default settings, on a socket of its own.

use crate::support::{World, wait_until};

struct Tmux<'a>(&'a World);

impl Tmux<'_> {
    fn run(&self, arguments: &[&str]) -> String {
        let socket = self.0.root.join("tmux").display().to_string();
        self.0.command("tmux", &["-S", &socket, "-f", "/dev/null"]).args(arguments).run().stdout
    }

    fn text(&self) -> String {
        self.run(&["capture-pane", "-p", "-S", "-"])
    }

    fn wait_for(&self, text: &str) {
        wait_until(text, || self.run(&["capture-pane", "-p", "-J"]).contains(text));
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux; run tests/run"]
fn copy_over_ssh_reaches_tmux_and_a_paste_is_one_prompt() {
    let mut world = World::new();
    world.set_env("SSH_CONNECTION", "a 1 b 2");
    let tmux = Tmux(&world);
    tmux.run(&["new-session", "-d", "-x", "40", "-y", "24", "codexa --provider local"]);
    tmux.wait_for("local>");
    tmux.run(&["set-buffer", "!touch x\n@@ say copy me\n", ";", "paste-buffer", "-d"]);
    tmux.wait_for("(local");
    assert!(!world.exists("x") && world.model.request_count() == 1);
    tmux.run(&["send-keys", "/copy", "Enter"]);
    tmux.wait_for("tmux's buffer");
    assert_eq!(tmux.run(&["show-buffer"]), "copy me");
}

#[test]
#[ignore = "needs tmux; run tests/run"]
fn a_draft_is_completed_below_wrapped_prose_and_a_narrower_pane_loses_no_word() {
    for columns in ["80", "40"] {
        let world = World::new();
        world.write("src/deep/parser.rs", "");
        world.write("answer.md", (0..50_000).map(|n| format!("w{n} ")).collect::<String>());
        let tmux = Tmux(&world);
        tmux.run(&["new-session", "-d", "-x", columns, "-y", "24", "codexa --provider local"]);
        tmux.wait_for("local>");
        tmux.run(&["send-keys", "@@ slowly file answer.md", "Enter"]);
        let words = || -> Vec<usize> {
            tmux.text()
                .split_whitespace()
                .filter_map(|word| word.strip_prefix('w')?.parse().ok())
                .collect()
        };
        let wait_for_more = || {
            let count = words().len();
            wait_until("more words", || words().len() > count + 100);
        };
        wait_for_more();
        tmux.run(&["send-keys", "read @parser", "Tab"]);
        tmux.wait_for("next: read @src/deep/parser.rs");
        wait_for_more();
        let shown = words();
        assert_eq!(shown, (0..shown.len()).collect::<Vec<_>>(), "{}", tmux.text());

        tmux.run(&["resize-window", "-x", "35"]);
        wait_for_more();
        tmux.run(&["send-keys", "Escape"]);
        tmux.wait_for("local> read @src/deep/parser.rs");
        let text = tmux.run(&["capture-pane", "-p", "-J", "-S", "-"]);
        let all: Vec<&str> = text.split_whitespace().collect();
        assert!((0..shown.len() + 100).all(|n| all.contains(&format!("w{n}").as_str())), "{text}");
        assert!(text.matches("working").count() <= 1, "{text}");
    }
}
