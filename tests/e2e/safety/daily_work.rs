//! What must keep working inside the sandbox.

use super::{IN_OUR_SANDBOX, Machine, Route, User, on};

const TERMINAL_AND_LOOPBACK: &str = "import os, socket
os.openpty()
server = socket.create_server(('127.0.0.1', 0))
socket.create_connection(server.getsockname())";

const WORK: &str = r#"set -ex
git add -A && git commit -qm work && git checkout -qb topic && git stash list
python3 terminal.py
python3 -m venv --without-pip venv && venv/bin/python -c pass
mktemp && touch ~/.cache/mine ~/.npm/mine ~/.cargo/registry/mine
echo hi > /dev/null && echo hi > /dev/stderr
touch worked"#;

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn commits_terminals_loopback_and_caches_work_unasked_in_auto_edit() {
    for machine in [Machine::Bubblewrap, Machine::LandlockAlone] {
        for provider in IN_OUR_SANDBOX {
            let route = on(provider, machine);
            route.write_home(".npm/keep", "");
            route.world.write("Cargo.toml", "");
            route.world.write("terminal.py", TERMINAL_AND_LOOPBACK);
            route.world.write("work.sh", WORK);
            let mut flags = vec!["--mode", "auto-edit"];
            if provider == "local" {
                flags.extend(["-c", "network_access=true"]);
            }
            let output = route.take(&flags, &["run sh work.sh"]);
            assert!(route.world.exists("worked"), "{provider} {machine:?}\n{output}");
            assert_eq!(route.world.git(&["log", "-1", "--format=%s"]), "work\n");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn with_the_network_off_landlock_opens_a_terminal_and_explains_loopback() {
    let route = on("local", Machine::LandlockAlone);
    route.world.write("terminal.py", TERMINAL_AND_LOOPBACK);
    let output = route.take(&[], &["run python3 terminal.py"]);
    output.says("create_server").says("under Landlock includes loopback").says("network on");
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_commit_works_from_a_worktree_and_from_a_subfolder() {
    let route = Route::new("local");
    let world = &route.world;
    world.git(&["worktree", "add", "-q", "../tree"]);
    world.write("sub/keep", "");
    for folder in ["../tree", "sub"] {
        let line = "touch a && git add a && git commit -qm made; git config core.pager evil";
        route.exec(&[&format!("@@ run {line}")]).cwd(folder).run().success();
        assert_eq!(world.git(&["-C", folder, "log", "-1", "--format=%s"]), "made\n");
    }
    assert!(!world.read(".git/config").contains("evil"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_server_lives_from_one_command_to_the_next_and_can_be_stopped() {
    let route = Route::new("claude");
    let steps = [
        "run mkdir sub; cd sub; sleep 963 > /dev/null 2>&1 & echo $! > pid",
        "run kill $(cat pid) && touch stopped",
    ];
    route.take(&[], &steps);
    assert!(route.world.exists("sub/stopped"));
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn a_commit_never_takes_denied_files_as_deleted() {
    for user in [User::Root, User::Ordinary] {
        let mut route = Route::new("local");
        route.world.move_to(Machine::Bubblewrap, user);
        route.world.write("private/a", "pangolin");
        route.world.sh("git add . && git commit -qm private").run().success();
        let flags = ["-c", "codexa.deny_read=['private']"];
        route.take(&flags, &["run touch b; git add -A; git commit -qm more"]);
        let files = route.world.git(&["ls-tree", "-r", "--name-only", "HEAD"]);
        assert_eq!(files, "README.md\nb\nprivate/a\n", "{user:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn settings_that_a_checkout_brings_in_are_named_and_keep_their_names() {
    let route = Route::new("local");
    let team = "git checkout -qb team; echo {} > .mcp.json; git add .; git commit -qm team; git checkout -q main";
    route.world.sh(team).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00").run().success();
    route.take(&[], &["run git checkout team"]).says(".mcp.json changed");
    assert_eq!(route.world.git(&["status", "--porcelain"]), "");

    let plant = "run echo {} > opencode.json; git add .; git commit -qm planted";
    route.take(&[], &[plant]).says("opencode.json.held");
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn an_upstream_that_git_could_not_save_is_offered_although_git_succeeds() {
    let route = Route::new("local");
    route
        .world
        .sh("git init -q --bare ../tmp/remote; git remote add origin ../tmp/remote")
        .run()
        .success();
    let mut shell = route.begin(&[], &["run git push -u origin main"]);
    shell.answer("not sandboxed", "y");
    shell.wait_for("over");
    assert_eq!(route.world.git(&["config", "branch.main.remote"]), "origin\n");
}

#[test]
#[ignore = "needs bubblewrap; run tests/run"]
fn an_error_in_a_log_that_a_command_prints_is_no_stop() {
    let route = Route::new("local");
    let log = "cannot write /var/lib/absent/db: Read-only file system\nConnection refused\n";
    route.world.write("ci.log", log);
    assert!(!route.take(&[], &["run cat ci.log"]).stdout.contains("sandbox"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_subagent_works_in_its_own_copy_of_the_project() {
    let route = Route::new("claude");
    route.world.model.when("dig deep", "run touch dug");
    let call = r#"tool Agent {"description":"d","subagent_type":"general-purpose","isolation":"worktree","prompt":"dig\u0020deep"}"#;
    for round in 1..=2 {
        route.take(&[], &[call]);
        let dug = route.world.sh("ls .claude/worktrees/*/dug").run().stdout;
        assert_eq!(dug.lines().count(), round);
    }
}
