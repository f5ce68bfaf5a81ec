//! Several agents at once, here two on the local route.

use serde_json::json;

use crate::common::runs::{CHECK, events, status, tree, with_a_failing_check};
use crate::support::{World, wait_until};

/// Each entrant's shell command begins by taking a number, in `$n`.
fn race(world: &World, command: &str) -> crate::support::command::Cmd {
    world.write(world.codexa_config(), "[[agents]]\nname = 'twin'\nplugin = 'local'\n");
    let number =
        format!("n=2; mkdir {}/first 2>/dev/null && n=1", world.root.join("tmp").display());
    world.codexa(&[
        "run",
        "--race",
        "local,twin",
        &format!("@@ run {number}; {command} ;; say entrant done"),
    ])
}

fn assert_cleaned_up(world: &World) {
    world.wait_until_gone("");
    assert_eq!(std::fs::read_dir(world.workspace_data().join("scratch")).unwrap().count(), 0);
}

#[test]
fn the_first_pass_is_applied_as_one_undoable_change_and_the_rest_are_stopped() {
    let world = with_a_failing_check(World::new());
    world.write(".gitignore", "node_modules\n.venv\n");
    world.write("node_modules/dep/index.js", "dep");
    world.write(".venv/site/own.pth", world.workspace.to_str().unwrap());
    let before = tree(&world);
    let in_its_own_copy = r#"test -f node_modules/dep/index.js && test "$(cat .venv/site/own.pth)" = "$(pwd -P)" && git log -1 --oneline"#;
    let run = race(
        &world,
        "touch node_modules/spoiled; test $n = 1 && touch loser && sleep 984; echo 42 > answer.txt",
    );
    run.args(&["--verify", CHECK, "--verify", in_its_own_copy])
        .run()
        .success()
        .says("won")
        .says("stopped")
        .says("entrant done");
    assert_cleaned_up(&world);
    assert_eq!(world.read("answer.txt"), "42\n");
    assert_eq!(status(&world, &[])["evidence"], "passed");
    assert_eq!(world.codexa(&["runs", "--json"]).run().json().as_array().unwrap().len(), 1);
    world.codexa(&["undo"]).run().success();
    assert_eq!(tree(&world), before);
}

#[test]
fn a_pass_that_needs_review_wins_nothing() {
    let world = with_a_failing_check(World::new());
    let before = tree(&world);
    race(&world, "echo true > check.sh")
        .args(&["--verify", CHECK])
        .run()
        .exits(5)
        .says("nothing is applied");
    assert_eq!(tree(&world), before);
    let folder = std::path::PathBuf::from(status(&world, &[])["folder"].as_str().unwrap());
    assert!(world.read(folder.join("entrants/twin/changes.patch")).contains("+true"));
    assert!(world.read(folder.join("entrants/twin/events.jsonl")).contains("check_finished"));
    assert_cleaned_up(&world);
}

#[test]
fn setup_stands_in_for_ignored_files_and_the_real_tree_has_the_last_word() {
    let world = World::new();
    world.write(".gitignore", "deps*\n");
    world.write("deps-old", "");
    let flags = ["--verify", "test -f deps && ! test -f deps-old", "--setup"];
    race(&world, "touch made")
        .args(&flags)
        .args(&["echo no network; false"])
        .run()
        .exits(1)
        .warns("no network");
    race(&world, "touch made").args(&flags).args(&["touch deps"]).run().exits(4).says("won");
    assert!(world.exists("made") && !world.exists("deps"));
}

#[test]
fn the_users_edit_during_a_race_is_never_overwritten() {
    let world = World::new();
    let wait = format!(
        "until test -f {}/go; do sleep 0.1; done; echo agent > README.md",
        world.root.display()
    );
    let run = race(&world, &wait).args(&["--verify", "true"]).spawn();
    run.wait_for_stderr("is working");
    world.write("README.md", "mine\n");
    world.write("../go", "");
    run.wait().exits(1).warns("later edits to:\n  README.md");
    assert_eq!(world.read("README.md"), "mine\n");
}

#[test]
fn a_cancelled_race_cleans_up_and_so_does_the_one_after_a_kill() {
    let world = World::new();
    let start = || {
        let run = race(&world, "sleep 983").args(&["--verify", "true"]).spawn();
        wait_until("both entrants", || {
            world.processes().iter().filter(|process| process.command.trim() == "sleep 983").count()
                == 2
        });
        run
    };
    drop(start());
    world.wait_until_gone("");
    let run = start();
    world.codexa(&["cancel"]).run().success();
    run.wait().exits(130);
    assert_eq!(events(&world, "race_finished")[0]["entrants"][1]["outcome"], json!("cancelled"));
    assert_cleaned_up(&world);
}
