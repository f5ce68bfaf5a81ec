//! These need bubblewrap, and a kernel with Landlock, so they are ignored by a plain `cargo test`.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use serde_json::json;

use super::{exec, results, script, step};
use crate::support::{Signal, World, wait_until};

fn with_landlock() -> World {
    let world = World::new();
    world.install("bwrap", "exit 1");
    world
}

/// Runs each line in the sandbox, and returns whether it succeeded.
#[track_caller]
fn succeeds(world: &World, flags: &[&str], lines: &[&str]) -> Vec<bool> {
    let steps: Vec<String> = lines.iter().map(|line| format!("run {line}")).collect();
    let told = results(world, flags, &steps);
    assert!(told.iter().all(|told| told.starts_with("Exit code")), "not run: {told:#?}");
    told.iter().map(|told| told.starts_with("Exit code 0")).collect()
}

fn holds_writes_and_the_network(world: &World) {
    world.write("../extra/keep", "");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("bash -c ': <>/dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port());
    let lines =
        ["echo a >a.txt 2>/dev/null", "mktemp", "touch ~/b.txt", "touch ../extra/c.txt", &connect];
    assert_eq!(succeeds(world, &[], &lines), [true, true, false, false, false]);
    let wider = ["--add-dir", "../extra", "-c", "sandbox_workspace_write.network_access=true"];
    assert_eq!(succeeds(world, &wider, &lines), [true, true, false, true, true]);
    assert_eq!(succeeds(world, &["--sandbox", "danger-full-access"], &lines), [true; 5]);
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn bubblewrap_holds_writes_and_the_network() {
    holds_writes_and_the_network(&World::new());
}

#[test]
#[ignore = "needs Landlock; run tests/run"]
fn landlock_holds_writes_and_the_network() {
    holds_writes_and_the_network(&with_landlock());
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn bubblewrap_protects_git_file_modes_and_sockets() {
    let world = World::new();
    let _service = UnixListener::bind(world.home.join("service")).unwrap();
    let lines = [
        "git status",
        "echo >> .git/config",
        "mv .git old",
        "chmod +x ~/.gitconfig",
        "test -S ~/service",
    ];
    assert_eq!(succeeds(&world, &[], &lines), [true, false, false, false, false]);
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_socket_that_closes_as_bubblewrap_starts_fails_no_probe_command_or_check() {
    let world = World::new();
    let real = world.sh("command -v bwrap").run().success().stdout;
    let close = r#"case "$*" in *" -c :") rm -f ~/at-probe ;; *) rm -f ~/at-start ;; esac"#;
    world.install("bwrap", &format!("{close}\nexec {} \"$@\"", real.trim()));
    let open =
        || ["at-probe", "at-start"].map(|name| UnixListener::bind(world.home.join(name)).unwrap());
    // Landlock would allow this.
    let only_in_bubblewrap = "! touch .git/config";
    let _services = open();
    assert_eq!(succeeds(&world, &[], &[only_in_bubblewrap]), [true]);
    let _services = open();
    world.codexa(&["verify", "--sandbox-checks", "--verify", only_in_bubblewrap]).run().success();
    let _services = open();
    world.write(world.home.join(".claude/commands/mark.md"), "!`touch marked`");
    script(&world, &["/permissions network off", "/mark"]).run().success();
    assert!(world.exists("marked"));
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_kill_while_bubblewrap_sets_up_leaves_nothing_waiting() {
    // In the probe, and in a command.
    for line in [":", "true"] {
        let world = World::new();
        let real = world.sh("command -v bwrap").run().success().stdout;
        let real = real.trim();
        // Writing to a full pipe holds bubblewrap after it has forked, and before it lets its child go on.
        let hold = format!(
            "mkfifo ~/full; exec 9<>~/full; dd if=/dev/zero of=$HOME/full oflag=nonblock 2>/dev/null
             exec {real} --info-fd 9 \"$@\""
        );
        let script = format!(r#"case "$*" in *" -c {line}") {hold} ;; esac; exec {real} "$@""#);
        world.install("bwrap", &script);
        let mut turn = exec(&world, &[], "@@ run true").spawn();
        wait_until("bubblewrap and its child", || {
            world.processes().iter().filter(|one| one.command.contains("--info-fd")).count() == 2
        });
        turn.signal(Signal::KILL);
        world.wait_until_gone("");
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn suggest_reads_through_bubblewrap() {
    let world = World::new();
    let lines = ["git log", "mktemp", "touch a.txt", "chmod +x README.md", "touch ../tmp/a.txt"];
    assert_eq!(succeeds(&world, &["--mode", "suggest"], &lines), [true, true, false, false, false]);
}

#[test]
fn suggest_runs_no_command_without_bubblewrap() {
    let world = with_landlock();
    let told = results(&world, &["--mode", "suggest"], &["run chmod +x README.md".into()]);
    assert!(told[0].contains("not allowed"), "{}", told[0]);
    assert_eq!(world.path("README.md").metadata().unwrap().permissions().mode() & 0o111, 0);
}

#[test]
fn leaving_the_sandbox_asks() {
    let world = World::new();
    let leave =
        json!({"command": "touch ~/out.txt", "outside_sandbox": true, "reason": "a good one"});
    let leave = step("run_shell", leave);
    results(&world, &[], std::slice::from_ref(&leave));
    assert!(!world.exists("../home/out.txt"));

    world.model.when("go ahead", &format!("{leave} ;; say finished"));
    let mut shell = world.codexa(&["--provider", "local"]).term("dumb").pty();
    shell.wait_for_prompt();
    shell.send_line("go ahead");
    shell.wait_for("[y/N/a]");
    assert!(shell.recent().contains("outside the sandbox: a good one"));
    shell.send_line("y");
    shell.wait_for("finished");
    assert!(world.exists("../home/out.txt"));
}
