//! Checkpoints, diff, undo and redo.

use super::turn;
use crate::common::runs::tree;
use crate::support::World;

pub const MESS: &str = "@@ run printf 'a\\nb\\n' > dos.txt; chmod 644 run.sh; ln -sfn elsewhere link; rm -r gone empty; \
                        mkdir -p new/deep; echo x > 'new/deep/é x'; rm data.bin; mkdir data.bin; echo y > data.bin/in";

/// Files that a careless restore would not bring back as they were.
pub fn add_awkward_files(world: &World) {
    world.write("dos.txt", "\u{feff}a\r\nb\r\n");
    world.write("data.bin", [0, 255, 13, 10]);
    world.write("gone/-name with space", "no final newline");
    world.write(".gitattributes", "* text=auto eol=lf\n");
    world
        .sh("echo : > run.sh; chmod 750 run.sh; chmod 600 gone/*; ln -s dos.txt link; mkdir empty")
        .run()
        .success();
}

#[test]
fn undo_and_redo_are_exact_in_and_outside_a_repository() {
    for world in [World::new(), World::new().without_git()] {
        add_awkward_files(&world);
        let git_files = || world.sh("find .git -type f -exec cksum {} + | sort").run().stdout;
        let before = tree(&world);
        let repository = git_files();
        world.codexa(&["exec", MESS]).run().success();
        let after = tree(&world);
        world.codexa(&["exec", "@@ say a turn that changes nothing"]).run().success();
        world.codexa(&["undo"]).run().success().warns("new/deep/é x");
        assert_eq!(tree(&world), before);
        world.codexa(&["undo"]).run().exits(1).warns("nothing to undo");
        world.codexa(&["redo"]).run().success();
        assert_eq!(tree(&world), after);
        world.codexa(&["redo"]).run().exits(1).warns("nothing to redo");
        world.codexa(&["undo", "--json"]).run().success().json();
        assert_eq!((tree(&world), git_files()), (before, repository));
    }
}

#[test]
fn later_edits_are_kept_and_a_clash_changes_nothing() {
    let world = World::new();
    world.write("list.txt", "1\n2\n3\n4\n5\n");
    turn(&world, "sed -i s/1/agent/ list.txt; touch extra");
    world.write("list.txt", "mine\n2\n3\n4\n5\n");
    let clashing = tree(&world);
    world.codexa(&["undo"]).run().exits(1).warns("later edits to:\n  list.txt");
    assert_eq!(tree(&world), clashing);
    world.write("list.txt", "agent\n2\n3\n4\nmine\n");
    world.write("notes.txt", "mine");
    world.codexa(&["undo"]).run().success();
    assert_eq!(world.read("list.txt"), "1\n2\n3\n4\nmine\n");
    assert!(world.exists("notes.txt") && !world.exists("extra"));
}

#[test]
fn what_was_ignored_or_nested_is_never_deleted() {
    let world = World::new();
    world.write(".gitignore", ".env\nbuild/\n");
    world.write(".env", "kept");
    world.write("build/out", "kept");
    world.sh("git init -q nested && echo kept > nested/file").run().success();
    turn(&world, "rm .gitignore; echo more >> nested/file");
    world.codexa(&["undo"]).run().success();
    assert_eq!(
        [".env", "build/out", "nested/file", ".gitignore"].map(|path| world.read(path)),
        ["kept", "kept", "kept\n", ".env\nbuild/\n"]
    );
}

#[test]
fn one_turn_a_whole_run_or_everything_since_a_label_can_be_named() {
    let world = World::new();
    world.codexa(&["checkpoint", "clean", "start"]).run().success().says("clean start");
    let start = tree(&world);
    turn(&world, "echo one > one.txt");
    let check = "test -f three.txt || { echo '@@1 run echo three > three.txt'; false; }";
    let run = world
        .codexa(&["run", "--json", "@@ run echo two > two.txt", "--verify", check])
        .run()
        .success()
        .result();
    let listed = world.codexa(&["checkpoints", "--json"]).run().success().json();
    assert_eq!(
        listed.as_array().unwrap().iter().map(|entry| entry["files"].as_u64()).collect::<Vec<_>>(),
        [Some(2), Some(1), None]
    );

    world.sh("codexa diff 'clean start' | git apply --reverse --check").run().success();
    world
        .codexa(&["diff", "--stat", run["id"].as_str().unwrap()])
        .run()
        .success()
        .says("2 files, +2 -0");
    let first = &listed[1]["id"].as_str().unwrap()[..6];
    world.codexa(&["undo", first]).run().success();
    assert!(!world.exists("one.txt") && world.exists("two.txt"));
    world.codexa(&["undo", first]).run().exits(1).warns("undone already");
    world.write("mine.txt", "mine");
    world.codexa(&["undo", "clean start"]).run().success().warns("your own edits");
    assert_eq!(tree(&world), start);
    world.codexa(&["redo"]).run().success();
    assert_eq!(world.read("mine.txt"), "mine");
}

#[test]
fn the_agent_is_told_once_even_from_another_terminal() {
    let world = World::new();
    let mut shell = world.codexa(&[]).pty();
    shell.ask("@@ run touch made.txt");
    let mut other = world.codexa(&["undo"]).pty();
    other.wait_for("[y/N]");
    assert!(other.text().contains("made.txt") && world.exists("made.txt"));
    other.send_line("y");
    assert_eq!(other.wait(), 0);
    shell.ask("@@ say one");
    shell.ask("@@ say two");
    assert_eq!(world.model.last_request().text().matches("deleted made.txt").count(), 1);
}

#[test]
fn checkpoints_switch_off_with_one_notice_where_no_one_thing_is_too_large() {
    let world = World::new();
    world.sh("touch 1 2 3").run().success();
    let shell = world.codexa(&["--script", "-c", "codexa.checkpoint_max_files=2"]);
    let shell = shell
        .stdin(
            "@@ run touch a
@@ run touch b
/diff
",
        )
        .run()
        .success()
        .says("no change to show");
    let notice = "checkpoints and undo are off: this folder holds more than 2 files";
    assert_eq!(shell.stderr.matches(notice).count(), 1, "{shell}");
    assert!(world.exists("b"));
}

#[test]
fn undo_reaches_into_a_new_repository_and_names_what_it_leaves() {
    let world = World::new();
    world.write(".gitignore", "*.log\n");
    world.write("lib/a.txt", "old\n");
    let edit = "@@ run git init -q lib; echo new > lib/a.txt; touch build.log";
    world.codexa(&["exec", edit]).run().success();
    world.codexa(&["undo"]).run().success().warns("and stay:\n  lib/.git");
    assert_eq!(world.read("lib/a.txt"), "old\n");
}

#[test]
fn the_slash_commands_take_the_flags_and_quotes_of_the_command_line() {
    let world = World::new();
    let lines =
        "@@ run echo one > a.txt\n/verify --verify 'test -f a.txt'\n/diff --stat\n/undo --yes\n";
    let output = world.codexa(&["--script"]).stdin(lines).run().success().says("1 file removed");
    assert!(!output.stdout.contains("+one") && !world.exists("a.txt"));
}
