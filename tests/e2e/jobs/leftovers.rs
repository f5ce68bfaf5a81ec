//! Ctrl-C, `kill -9` and a full disk, during a copy or an apply.

use std::time::Instant;

use super::{copies_of, job, listed};
use crate::common::runs::tree;
use crate::common::stored::json;
use crate::support::{PATIENCE, Signal, World, wait_until};

fn with_many_files(world: World) -> World {
    for n in 1000..3000 {
        world.write(format!("many/{n}"), "old\n");
    }
    world.write(world.codexa_config(), "[[agents]]\nname = 'twin'\nplugin = 'local'\n");
    world
}

/// With no pause, since the moment is brief.
fn spin_until(holds: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline);
    }
}

fn prune(world: &World) {
    world.codexa(&["sessions", "prune", "--older-than", "0"]).run().success();
}

#[test]
fn a_copy_that_is_interrupted_goes_at_once_and_one_that_is_killed_goes_at_a_prune() {
    let world = with_many_files(World::new());
    let finished = job(&world, "touch kept", &[]);
    let before = tree(&world);
    let race = ["--race", "local,twin", "--verify", "true"];
    for flags in [&["--isolate"][..], &race, &[&race[..], &["--ephemeral"]].concat()] {
        for signal in [Signal::INT, Signal::KILL] {
            let mut run = world.codexa(&["run", "@@ stall"]).args(flags).spawn();
            spin_until(|| copies_of(&world, "many") > 1);
            run.signal(signal);
            run.wait();
            world.wait_until_gone("");
            let is_a_job = json(&world, &["jobs"]).as_array().unwrap().len() > 1;
            if signal == Signal::KILL {
                prune(&world);
            } else if is_a_job {
                // The copy was whole before the signal came.
                let id = json(&world, &["jobs"])[0]["id"].clone();
                world.codexa(&["discard", id.as_str().unwrap()]).run().success();
                prune(&world);
            }
            assert_eq!(copies_of(&world, "many"), 1, "{flags:?} {signal:?}");
        }
    }
    assert_eq!(tree(&world), before);
    world.codexa(&["apply", &finished]).run().success();
    assert!(world.exists("kept"));
}

#[test]
fn a_job_that_is_killed_keeps_its_work_unless_it_had_done_none() {
    let world = World::new();
    world.write(".gitignore", "ignored\n");
    for command in ["touch ignored; sleep 978", "touch half; sleep 978", "sleep 978"] {
        let run = world.codexa(&["run", "--isolate", &format!("@@ run {command}")]).spawn();
        world.wait_until_running("sleep 978");
        prune(&world);
        drop(run);
        world.wait_until_gone("");
    }
    world.codexa(&["sessions", "prune", "--dry-run"]).run().success().says("1 leftover");
    assert_eq!(copies_of(&world, "README.md"), 3);
    prune(&world);
    assert_eq!(copies_of(&world, "README.md"), 2);
    let id = json(&world, &["jobs"])[0]["id"].clone();
    world.codexa(&["apply", id.as_str().unwrap()]).run().success().warns("ended as crashed");
    assert!(world.exists("half"));
}

#[test]
fn a_job_whose_copy_is_deleted_still_applies_after_a_prune() {
    let world = World::new();
    let id = job(&world, "echo the work > made", &[]);
    std::fs::remove_dir_all(listed(&world, &id)["copy"].as_str().unwrap()).unwrap();
    prune(&world);
    world.codexa(&["apply", &id]).run().success();
    assert_eq!(world.read("made"), "the work\n");
}

#[test]
fn discard_frees_what_the_job_put_in_the_store() {
    let world = World::new();
    let id = job(&world, "head -c 5000000 /dev/urandom > noise", &[]);
    world.codexa(&["discard", &id]).run().success();
    let files = ignore::WalkBuilder::new(&world.data).standard_filters(false).build();
    let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 1_000_000, "{bytes}");
}

#[test]
fn an_apply_that_is_killed_can_be_finished_or_undone() {
    let world = with_many_files(World::new());
    let id = job(&world, "for f in many/1*; do echo new > $f; done; touch skipped", &[]);
    let before = tree(&world);
    let kill_an_apply = || {
        wait_until("a kill that comes in time", || {
            let mut apply = world.codexa(&["apply", &id, "--skip", "skipped"]).spawn();
            spin_until(|| world.read("many/1000") == "new\n");
            apply.signal(Signal::KILL);
            apply.wait();
            let is_partial = listed(&world, &id)["state"] == "partly_applied";
            if !is_partial {
                world.codexa(&["undo", &id]).run().success();
            }
            is_partial
        });
        prune(&world);
        world.codexa(&["discard", &id]).run().exits(2).warns("only in part");
    };
    kill_an_apply();
    world.codexa(&["undo", &id]).run().success();
    assert_eq!(tree(&world), before);

    kill_an_apply();
    assert_eq!(json(&world, &["apply", &id])["left"][0], "skipped");
    assert_eq!(world.sh("cat many/* | grep -c new").run().stdout, "1000\n");
    world.codexa(&["undo", &id]).run().success();
    assert_eq!(tree(&world), before);
}

#[test]
fn an_undone_job_outlasts_the_checkpoints_of_its_apply() {
    let world = World::new();
    let id = job(&world, "echo the work > made", &[]);
    world.codexa(&["--script"]).stdin(format!("/apply {id}\n/undo\n")).run().success();
    world.codexa(&["sessions", "rm", &id]).run().exits(2).warns("undone");
    prune(&world);
    prune(&world);
    assert_eq!(json(&world, &["checkpoints"]), serde_json::json!([]));
    world.codexa(&["apply", &id]).run().success();
    assert_eq!(world.read("made"), "the work\n");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces; run tests/run"]
fn a_full_disk_during_a_copy_or_an_apply_loses_nothing() {
    let world = World::new();
    let script = r#"
        mkdir "$CODEXA_DATA_DIR" ../small && mount -t tmpfs -o size=8m tmpfs "$CODEXA_DATA_DIR" &&
            mount -t tmpfs -o size=4m tmpfs ../small && cd ../small || exit
        head -c 1000000 /dev/zero > large; echo old > a
        codexa run --yolo --isolate '@@ run echo new > a; yes | head -c 1500000 > z' >/dev/null 2>&1
        id=$(codexa jobs | awk 'NR == 2 { print $1 }')

        cat /dev/zero > "$CODEXA_DATA_DIR/filler"; truncate -s -300000 "$CODEXA_DATA_DIR/filler"
        codexa run --isolate hello; echo "copy: $?, $(find "$CODEXA_DATA_DIR" -name large | wc -l)"
        rm "$CODEXA_DATA_DIR/filler"

        head -c 2500000 /dev/zero > filler
        codexa apply $id; echo "apply: $?"; codexa jobs
        rm filler
        codexa apply $id && echo "then: $(cat a) $(wc -c < z)"
        codexa undo $id && echo "undone: $(cat a)" $(ls -A)"#;
    let output =
        world.command("unshare", &["--map-root-user", "--mount", "sh", "-c", script]).run();
    let output = output.success().says("copy: 1, 1").says("apply: 1").says("partly_applied");
    output.says("then: new 1500000").says("undone: old a large\n").warns("finishes this");
}
