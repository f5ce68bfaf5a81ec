//! The shell in a real tmux with its default settings, on a socket of its own.

use crate::support::{World, wait_until};

struct Tmux<'a>(&'a World);

impl Tmux<'_> {
    fn run(&self, arguments: &[&str]) -> String {
        let socket = self.0.root.join("tmux").display().to_string();
        self.0.command("tmux", &["-S", &socket, "-f", "/dev/null"]).args(arguments).run().stdout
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
