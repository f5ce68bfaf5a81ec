//! A project with a failing check, and ways to see where a run stands.

use serde_json::Value;

use crate::support::command::Running;
use crate::support::{World, wait_until};

pub const CHECK: &str = "sh check.sh";

/// `check.sh` passes once `answer.txt` holds 42. Only its output tells the model so.
pub fn with_a_failing_check(world: World) -> World {
    world.write("answer.txt", "41\n");
    world.write("tests/test_answer.py", "def test_answer():\n    assert answer() == 42\n");
    world.write(
        "check.sh",
        "grep -qx 42 answer.txt && exit\necho 'expected 42'\necho '@@1 run echo 42 > answer.txt ;; say repaired'\nexit 1\n",
    );
    world
}

pub fn status(world: &World, id: &[&str]) -> Value {
    world.codexa(&["status", "--json"]).args(id).run().success().json()
}

pub fn events(world: &World, kind: &str) -> Vec<Value> {
    let mut all = world.codexa(&["events"]).run().success().json_lines();
    all.retain(|event| event["type"] == kind);
    all
}

/// Every path outside `.git`, with its type, mode, link target and content.
pub fn tree(world: &World) -> Vec<String> {
    use std::os::unix::fs::MetadataExt;
    let walk = ignore::WalkBuilder::new(&world.workspace)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .sort_by_file_name(Ord::cmp)
        .build();
    let describe = |entry: ignore::DirEntry| {
        let (path, mode) = (entry.path(), entry.metadata().unwrap().mode());
        let content = std::fs::read(path).unwrap_or_default();
        format!("{path:?} {mode:o} {:?} {}", std::fs::read_link(path).ok(), content.escape_ascii())
    };
    walk.map(Result::unwrap).map(describe).collect()
}

/// A run whose agent has written `begun.txt` and waits for `../go`.
pub fn waiting_run(world: &World, flags: &[&str]) -> Running {
    let task = "@@ run touch begun.txt ;; after ../go say went on";
    let run = world.codexa(&["run", task]).args(flags).spawn();
    wait_until("the agent's first edit", || world.exists("begun.txt"));
    run
}

pub fn set_hook(world: &World, script: &str) {
    world.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{script}\n"));
    world.sh("chmod +x .git/hooks/pre-commit").run().success();
}

/// Sets `codexa.notify` to a command that adds its input to a file.
pub fn collect_notices(world: &World) {
    let file = world.root.join("notices");
    world.write(&file, "");
    world.write(world.codexa_config(), format!("[codexa]\nnotify = 'cat >> {}'\n", file.display()));
}

/// Waits until `count` have come.
#[track_caller]
pub fn notices(world: &World, count: usize) -> Vec<Value> {
    wait_until("a notice", || world.read("../notices").matches('\n').count() >= count);
    world.read("../notices").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
