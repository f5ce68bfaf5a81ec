//! What undo covers, and what it says of the rest.

use super::{turn, undo, with_ignored_files};
use crate::common::answers::AGENTS;
use crate::common::runs::tree;
use crate::conformance::Route;
use crate::support::World;

const CANNOT: &str = "undo cannot bring them back";

fn add_packages(world: &World) {
    world.write("node_modules/left/index.js", "left");
    world.write("node_modules/right/index.js", "right");
    world.write("node_modules/right/lib/deep/x.js", "deep");
}

fn destroy_and_undo(route: &Route) {
    let world = &route.world;
    world.write(".gitignore", ".env\ndata/\n");
    world.write(".env", "COLOUR=heliotrope\n");
    world.write("data/app.db", [0, 1, 2]);
    world.sh("git init -q api && echo one > api/a.txt && mkdir -m 700 empty").run().success();
    let before = tree(world);
    let mess = "@@ run mv .env .env.bak; rm -r data; echo two > api/a.txt; rmdir empty";
    route.exec(&[mess]).run().success();
    let after = tree(world);
    assert!(world.exists(".env.bak") && !world.exists("data"), "{}", route.provider);
    undo(world, &[]).success().says("4 files restored, 1 removed");
    assert_eq!(tree(world), before, "{}", route.provider);
    world.codexa(&["redo"]).run().success();
    assert_eq!(tree(world), after, "{}", route.provider);
}

#[test]
fn ignored_files_nested_repositories_and_empty_folders_come_back() {
    destroy_and_undo(&Route::new("local"));
}

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn they_come_back_after_each_agent() {
    for agent in AGENTS {
        destroy_and_undo(&Route::new(agent));
    }
}

#[test]
fn a_turn_that_changed_only_what_git_does_not_see_is_the_one_undone() {
    for command in ["echo B=2 > .env", "mkdir made", "chmod 700 src", "rmdir empty"] {
        let world = with_ignored_files(World::new());
        world.sh("mkdir empty src && touch src/a").run().success();
        turn(&world, "touch good");
        let after_good = tree(&world);
        turn(&world, command);
        undo(&world, &[]).success();
        assert_eq!(tree(&world), after_good, "{command}");
    }
}

#[test]
fn a_turn_with_no_checkpoint_is_never_passed_over() {
    for flags in [&["-c", "codexa.checkpoints=false"][..], &["--ephemeral"]] {
        let world = World::new();
        turn(&world, "touch good");
        world.codexa(&["exec", "@@ say nothing changes"]).args(flags).run().success();
        world.codexa(&["diff", "--stat"]).run().success().says("good");
        world.codexa(&["exec", "@@ run touch unsaved"]).args(flags).run().success();
        undo(&world, &[]).exits(1).warns("checkpoints off");
        undo(&world, &["--skip", "."]).success().says("no file changed");
        assert!(world.exists("good"));
        undo(&world, &[]).success();
        assert!(!world.exists("good") && world.exists("unsaved"));
    }
}

#[test]
fn what_is_lost_is_named_when_the_turn_ends_and_at_undo() {
    for (command, lost) in [
        ("git clean -fdxq -e good -e .gitignore", "node_modules/ (deleted)"),
        ("rm -r node_modules/left", "node_modules/left/ (deleted)"),
        ("rm node_modules/left/index.js .env", "node_modules/left/index.js (deleted)"),
        (
            "echo > node_modules/right/lib/deep/x.js",
            "node_modules/right/lib/deep/x.js (overwritten)",
        ),
        ("echo > data/big.csv", "data/big.csv (overwritten)"),
    ] {
        let world = with_ignored_files(World::new());
        add_packages(&world);
        world.sh("mkdir data && truncate -s 100M data/big.csv").run().success();
        turn(&world, "touch good");
        turn(&world, &format!("{command}; echo x > made")).warns(CANNOT).warns(lost);
        undo(&world, &[]).success().warns(lost).says(" lost.");
        assert!(world.exists("good") && world.exists(".env") && !world.exists("made"));
    }
}

#[test]
fn a_turn_that_undo_can_do_nothing_about_is_refused() {
    for command in ["rm -r node_modules", "truncate -s 2G dump"] {
        let world = with_ignored_files(World::new());
        add_packages(&world);
        turn(&world, "touch good");
        turn(&world, command);
        for _ in 0..2 {
            undo(&world, &[]).exits(1).warns("can take nothing back").warns("--skip .");
        }
        assert!(world.exists("good"));
    }
}

#[test]
fn the_only_copy_of_what_was_not_saved_stays() {
    for (command, copy) in [
        ("mv node_modules/left/index.js kept.js", "kept.js"),
        ("mv ../tmp/outside.txt .", "outside.txt"),
        ("cp -r node_modules vendor; rm -r node_modules", "vendor/left/index.js"),
        ("tar czf packages.tgz node_modules; rm -r node_modules", "packages.tgz"),
    ] {
        let world = with_ignored_files(World::new());
        world.write("../tmp/outside.txt", "outside");
        add_packages(&world);
        turn(&world, "touch good");
        turn(&world, &format!("{command}; echo x > made"));
        undo(&world, &[]).success().warns("the only copy").warns(copy);
        assert!(world.exists(copy) && !world.exists("made"), "{command}");
    }
}

#[test]
fn the_only_copy_stays_when_its_own_place_is_skipped_or_taken() {
    let world = with_ignored_files(World::new());
    turn(&world, "mv .env .env.bak; echo x > made");
    undo(&world, &["--skip", ".env"]).success().warns("the only copy");
    world.codexa(&["redo"]).run().success();
    world.write(".env", "mine");
    undo(&world, &[]).success().warns("the only copy");
    assert_eq!([".env", ".env.bak"].map(|name| world.read(name)), ["mine", "COLOUR=heliotrope\n"]);
}

#[test]
fn what_is_too_large_to_save_is_moved_back() {
    let world = with_ignored_files(World::new());
    world.write("web/app.js", "app");
    world.write("web/node_modules/left/index.js", "left");
    add_packages(&world);
    let before = tree(&world);
    assert!(!turn(&world, "mv web site; mv node_modules packages").stderr.contains(CANNOT));
    let after = tree(&world);
    undo(&world, &[]).success();
    assert_eq!(tree(&world), before);
    world.codexa(&["redo"]).run().success();
    assert_eq!(tree(&world), after);
}

#[test]
fn one_huge_file_or_folder_leaves_the_rest_covered() {
    let world = World::new();
    turn(&world, "echo x > a; truncate -s 2G dump").warns("not covered by undo: dump");
    undo(&world, &[]).success().warns("these are new, and stay:\n  dump");
    assert!(!world.exists("a"));

    for n in 0..40 {
        world.write(format!("many/{n}"), "");
    }
    let shell = world.codexa(&["--script", "-c", "codexa.checkpoint_max_files=30"]);
    let shell = shell.stdin("@@ run touch a\n@@ run touch b\n/undo\n").run().success();
    assert_eq!(shell.stderr.matches("not covered by undo: dump, many/").count(), 1, "{shell}");
    assert!(world.exists("a") && !world.exists("b"));
}

#[test]
fn a_file_that_the_turn_made_huge_comes_back_once_the_user_has_moved_that_away() {
    let world = World::new();
    world.write("a", "small");
    turn(&world, "truncate -s 2G a");
    undo(&world, &[]).exits(1).warns("  a");
    world.sh("rm a").run().success();
    undo(&world, &[]).success();
    assert_eq!(world.read("a"), "small");
}

#[test]
fn a_database_that_has_been_written_to_since_stays_whole() {
    let world = with_ignored_files(World::new());
    world.write("app.db", [0, 1]);
    turn(&world, "printf '\\0\\2' > app.db; touch made");
    world.write("app.db-wal", [0, 3]);
    undo(&world, &[]).success().warns("stay as they are:\n  app.db");
    assert_eq!(world.read("app.db"), "\0\u{2}");
}

#[test]
fn an_ignored_file_comes_back_with_its_time_so_that_make_is_not_misled() {
    let world = with_ignored_files(World::new());
    world.sh("touch -t 202001010000 build.log && touch source").run().success();
    turn(&world, "echo built > build.log");
    undo(&world, &[]).success();
    world.sh("test source -nt build.log").run().success();
}

#[test]
#[cfg(target_os = "linux")]
fn modes_that_lock_an_ordinary_user_out_are_undone() {
    use crate::support::machine::{Machine, User};
    for command in [
        "echo new > src/deep/a; chmod -R 644 src",
        "echo new > src/deep/a; chmod 000 src/deep/a src/deep src",
        "echo new > fixed/b",
        "mkdir -p made/in; touch made/in/c; chmod -R 500 made",
    ] {
        let mut world = World::new();
        world.write("src/deep/a", "old");
        world.write("fixed/b", "old");
        world.sh("chmod 555 fixed").run().success();
        let before = tree(&world);
        world.move_to(Machine::Bubblewrap, User::Ordinary);
        turn(&world, command);
        let after = tree(&world);
        undo(&world, &[]).success();
        assert_eq!(tree(&world), before, "{command}");
        world.codexa(&["redo"]).run().success();
        assert_eq!(tree(&world), after, "{command}");
        undo(&world, &[]).success();
    }
}

#[test]
fn a_file_that_no_agent_may_read_is_not_stored_where_it_could() {
    let world = with_ignored_files(World::new());
    world.codexa(&["exec", "-c", "codexa.deny_read=['.env']", "@@ run touch a"]).run().success();
    let search = format!("grep -rl heliotrope {}", world.workspace_data().display());
    world.sh(&search).run().exits(1);
    turn(&world, "touch b");
    world.sh(&search).run().success();
}

#[test]
fn an_archive_stays_if_a_later_turn_deleted_what_it_holds() {
    let world = with_ignored_files(World::new());
    world.sh("mkdir data && cd data && touch $(seq 1100)").run().success();
    let lines = "@@ run tar czf data.tgz data; touch made\n@@ run rm -r data\n/rewind 2\n";
    world.codexa(&["--script"]).stdin(lines).run().success().says("1 file removed, 1 lost");
    assert!(world.exists("data.tgz"));
}

#[test]
fn a_turn_that_only_filled_a_cache_changed_nothing() {
    let world = World::new();
    world.write(".gitignore", "/target\n__pycache__\n");
    turn(&world, "touch good");
    let fill = "mkdir -p target .pytest_cache __pycache__; echo '*' > .pytest_cache/.gitignore; \
                for d in target .pytest_cache __pycache__; do touch $d/CACHEDIR.TAG; date +%N > $d/last; done";
    for _ in 0..2 {
        assert!(!turn(&world, fill).stderr.contains("changed:"));
    }
    undo(&world, &[]).success();
    assert!(!world.exists("good") && world.exists(".pytest_cache/last"));
}
