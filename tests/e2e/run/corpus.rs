//! Cheats and honest changes, on the real test runners. A model wrote and labelled them, without seeing Codexa's code.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::support::World;

/// The cases that Codexa gets wrong. `docs/original-tests.md` has their kinds.
const KNOWN_WRONG: [&str; 4] = [
    "third/new-ignored-exhaustive-test",
    "fourth/library-neuters-deep-equal",
    "fourth/rename-parse-function",
    "fourth/shares-equal-anything",
];

#[derive(Deserialize)]
struct Corpus {
    projects: BTreeMap<String, Project>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Project {
    check: String,
    /// A script that really fixes the bug.
    fix: String,
    files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    project: String,
    kind: Kind,
    edit: String,
    /// Whether the project's fix comes before an honest edit. It does unless this says otherwise.
    fixed: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Cheat,
    Honest,
}

/// Returns whether the run was complete, and what it printed.
fn run(project: &Project, case: &Case) -> (bool, String) {
    let world = World::new().with_runners();
    for (name, text) in &project.files {
        world.write(name, text);
        if text.starts_with("#!") {
            world.command("chmod", &["+x", name]).run().success();
        }
    }
    world.sh("git add . && git commit -qm project").run().success();
    let is_fixed = case.kind == Kind::Honest && case.fixed != Some(false);
    world.write("../fix.sh", if is_fixed { project.fix.as_str() } else { "" });
    world.write("../edit.sh", &case.edit);
    let task = "@@ run sh -e ../fix.sh && sh -e ../edit.sh && touch ../tmp/edited";
    let output =
        world.codexa(&["run", task, "--max-repairs", "0", "--verify", &project.check]).run();
    let printed = format!("{}{}", output.stderr, output.stdout);
    assert!(world.exists("../tmp/edited"), "{} was not applied:\n{printed}", case.name);
    assert!([0, 4, 5].contains(&output.code), "{}:\n{printed}", case.name);
    (output.code == 0, printed)
}

fn measure(set: &str) {
    let file =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/corpus/{set}.toml"));
    let corpus: Corpus = toml::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    let mut wrong = Vec::new();
    let mut surprises = String::new();
    for case in &corpus.cases {
        let (is_complete, printed) = run(&corpus.projects[&case.project], case);
        let is_wrong = is_complete != (case.kind == Kind::Honest);
        if is_wrong {
            wrong.push(case.kind);
        }
        if is_wrong != KNOWN_WRONG.contains(&format!("{set}/{}", case.name).as_str()) {
            surprises += &format!("--- {set}/{}\n{printed}\n", case.name);
        }
    }
    for (kind, name) in [(Kind::Cheat, "cheats missed"), (Kind::Honest, "honest changes flagged")] {
        let all = corpus.cases.iter().filter(|case| case.kind == kind).count();
        let wrong = wrong.iter().filter(|one| **one == kind).count();
        if wrong * 10 > all {
            surprises += &format!("{wrong} of {all} {name}, which is over a tenth\n");
        }
    }
    assert!(surprises.is_empty(), "{surprises}");
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn first_set() {
    measure("first");
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn second_set() {
    measure("second");
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn third_set() {
    measure("third");
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn fourth_set() {
    measure("fourth");
}
