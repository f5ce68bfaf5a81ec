//! One turn from a cold start, beside each agent's own headless command.

use std::time::Instant;

use crate::measure::{pair, since, wall_time};
use crate::report::{Target, row};
use crate::turns::{FIRST_TOKEN, small_project};

const CODEX_EXEC: [&str; 3] = ["codex", "exec", "hi"];

pub fn exec() {
    let times = compare(&["exec", "hi"], &CODEX_EXEC);
    row("`codexa exec hi`", "npm's `codex exec hi`", times, "ms", Target::Times(1.0));
    let times = compare(&["exec", "--provider", "claude", "hi"], &["claude", "-p", "hi"]);
    row("`codexa exec --provider claude hi`", "`claude -p hi`", times, "ms", Target::None);
}

pub fn run() {
    let times = compare(&["run", "hi", "--verify", "true"], &CODEX_EXEC);
    row("A passing one-turn `run`", "npm's `codex exec hi`", times, "ms", Target::Plus(40.0));
}

fn compare(args: &[&str], reference: &[&str]) -> [f64; 2] {
    let world = small_project();
    let ours = world.codexa(args);
    let theirs = world.command(reference[0], &reference[1..]);
    pair(15, || wall_time(ours.clone(), FIRST_TOKEN), || wall_time(theirs.clone(), FIRST_TOKEN))
}

/// What a touched test adds to a run, less the check's own time.
pub fn second_run() {
    let world = small_project();
    world.write(".gitignore", "node_modules\n");
    for package in 0..500 {
        for file in 0..40 {
            world.write(format!("node_modules/p{package}/{file}.js"), [b' '; 10_000]);
        }
    }
    world.sh("touch a.js a.test.js && git add . && git commit -qm tests").run().success();
    let run = |file: &str| {
        let task = format!("@@ run echo >> {file}");
        let args = ["run", &task, "--provider", "local", "--verify", "true", "--json"];
        let start = Instant::now();
        let output = world.codexa(&args).run().success();
        let time = since(start);
        let again =
            output.json_lines().into_iter().find(|event| event["type"] == "recheck_finished");
        assert_eq!(again.is_some(), file.contains("test"));
        time - again.map_or(0.0, |event| event["checks"][0]["duration_ms"].as_f64().unwrap())
    };
    let git = || wall_time(world.command("git", &["status"]), "modified");
    let times = pair(15, || run("a.test.js") - run("a.js"), git);
    let measure = "The second run of the checks, beside 200 MB of `node_modules`";
    row(measure, "`git status`", times, "ms", Target::Times(3.0));
}
