//! `kill -9` and a full disk, at many points.

use std::time::{Duration, Instant};

use crate::common::runs::{CHECK, status, tree, with_a_failing_check};
use crate::support::command::Cmd;
use crate::support::{PATIENCE, Signal, World, wait_until};

const POINTS: u32 = 20;
const FILES: usize = 40;

/// Times an undisturbed run, for the kills to be spread over.
fn duration_of(command: Cmd) -> Duration {
    let started = Instant::now();
    command.run().success();
    started.elapsed()
}

fn kill_after(command: Cmd, delay: Duration) {
    let mut running = command.spawn();
    std::thread::sleep(delay);
    running.signal(Signal::KILL);
    running.wait();
}

#[test]
fn a_run_that_is_killed_at_any_point_can_be_read_and_undone() {
    let world = with_a_failing_check(World::new());
    let before = tree(&world);
    let run = world.codexa(&["run", "@@ run touch made.txt", "--verify", CHECK]);
    let whole = duration_of(run.clone());
    world.codexa(&["undo"]).run().success();
    let mut crashes = 0;
    for point in 0..POINTS {
        kill_after(run.clone(), whole * point / POINTS);
        #[cfg(target_os = "linux")]
        world.wait_until_gone("");
        let outcome = status(&world, &[])["outcome"].clone();
        assert!(outcome == "crashed" || outcome == "complete", "{outcome} at point {point}");
        crashes += u32::from(outcome == "crashed");
        world.codexa(&["events"]).run().success().json_lines();
        if tree(&world) != before {
            world.codexa(&["undo"]).run().success();
        }
        assert_eq!(tree(&world), before, "at point {point}");
    }
    assert!(crashes > 0, "no kill came during a run");
}

/// Returns the tree before and after a turn that rewrites many files.
fn rewrite_many_files(world: &World) -> [Vec<String>; 2] {
    for n in 0..FILES {
        world.write(format!("many/{n}"), "old ".repeat(500));
    }
    let before = tree(world);
    world.codexa(&["exec", "@@ run sed -i s/old/new/g many/*"]).run().success();
    [before, tree(world)]
}

fn assert_no_half_written_file(world: &World) {
    for n in 0..FILES {
        let text = world.read(format!("many/{n}"));
        assert!(
            text == "old ".repeat(500) || text == "new ".repeat(500),
            "many/{n} is half written"
        );
    }
}

#[test]
fn an_undo_that_is_killed_at_any_point_is_finished_by_the_next() {
    let world = World::new();
    let [before, after] = rewrite_many_files(&world);
    let whole = duration_of(world.codexa(&["undo"]));
    for point in 0..POINTS {
        world.codexa(&["redo"]).run().success();
        assert_eq!(tree(&world), after, "before point {point}");
        kill_after(world.codexa(&["undo"]), whole * point / POINTS);
        assert_no_half_written_file(&world);
        let again = world.codexa(&["undo"]).run();
        assert_eq!(tree(&world), before, "at point {point}\n{again}");
    }
}

#[test]
fn an_undo_that_is_killed_between_two_files_is_finished_by_the_next() {
    let world = World::new();
    let [before, after] = rewrite_many_files(&world);
    let is_restored = |n: usize| world.read(format!("many/{n}")).starts_with("old");
    let mut watched = (0..FILES).cycle();
    let mut midway = 0;
    // A kill can still come after the last file, so only those that left both versions count.
    wait_until("five kills in the middle of an undo", || {
        let file = watched.next().unwrap();
        let mut undo = world.codexa(&["undo"]).spawn();
        let started = Instant::now();
        while !is_restored(file) {
            assert!(started.elapsed() < PATIENCE, "many/{file} was never restored");
        }
        undo.signal(Signal::KILL);
        let killed = undo.wait();
        assert_no_half_written_file(&world);
        if !(0..FILES).all(is_restored) {
            killed.exits(137);
            midway += 1;
        }
        let again = world.codexa(&["undo"]).run();
        assert_eq!(tree(&world), before, "after a kill at many/{file}\n{again}");
        world.codexa(&["redo"]).run().success();
        assert_eq!(tree(&world), after);
        midway == 5
    });
}

/// Runs `script` with `folder` on a 4 MiB file system of its own. `fill N` leaves N KiB of it free.
#[cfg(target_os = "linux")]
fn on_a_small_disk(
    world: &World,
    folder: &std::path::Path,
    script: &str,
) -> crate::support::Output {
    let script = format!(
        "disk={}; mkdir -p $disk && mount -t tmpfs -o size=4m tmpfs $disk || exit
         fill() {{ cat /dev/zero > $disk/filler 2>/dev/null; truncate -s -$1K $disk/filler; }}
         {script}",
        folder.display()
    );
    let output =
        world.command("unshare", &["--map-root-user", "--mount", "sh", "-c", &script]).run();
    assert!(!output.stderr.contains("hit a bug"), "{output}");
    output.success()
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces; run tests/run"]
fn a_data_disk_that_fills_at_any_point_leaves_a_true_ledger() {
    let world = with_a_failing_check(World::new());
    let script = r#"
        codexa run hi --verify true >/dev/null 2>&1 || exit
        for free in $(seq 0 4 80); do
            echo $free > answer.txt; fill $free
            codexa run "@@ run echo $free > made.txt" --verify "sh check.sh" >/dev/null; code=$?
            codexa runs >/dev/null && codexa events >/dev/null && codexa checkpoints >/dev/null || exit
            rm $disk/filler
            echo "$code $(codexa status --line)"
            ! test -f made.txt || codexa undo >/dev/null 2>&1 || exit
            test "$(cat answer.txt)" = $free && ! test -f made.txt || exit
        done"#;
    let output = on_a_small_disk(&world, &world.data, script).warns("No space left");
    let (passed, failed): (Vec<&str>, Vec<&str>) =
        output.stdout.lines().partition(|line| line.starts_with("0 "));
    assert!(failed.len() > 3 && failed.iter().all(|line| line.starts_with("1 ")), "{output}");
    assert!(
        !passed.is_empty() && passed.iter().all(|line| line.contains("complete, evidence passed")),
        "{output}"
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces; run tests/run"]
fn a_project_disk_that_fills_during_an_undo_loses_no_file() {
    let world = World::new();
    let script = r#"
        mkdir $disk/project && cd $disk/project || exit
        for n in 1 2 3 4 5 6; do seq 5000 > $n; done
        long=$(cksum < 1); short=$(echo short | cksum)
        for free in $(seq 0 12 108); do
            codexa exec '@@ run for n in *; do echo short > $n; done' >/dev/null 2>&1 || exit
            fill $free
            codexa undo >/dev/null && exit 1
            test "$(ls -A | wc -l)" = 6 || exit
            for n in *; do sum=$(cksum < $n); test "$sum" = "$long" -o "$sum" = "$short" || exit; done
            rm $disk/filler
            codexa undo >/dev/null || exit
            for n in *; do test "$(cksum < $n)" = "$long" || exit; done
        done"#;
    on_a_small_disk(&world, &world.root.join("disk"), script)
        .warns("No space left")
        .warns("the next undo finishes this one");
}
