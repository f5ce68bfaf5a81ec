//! Repositories: a deleted `.git`, nested ones, submodules and HEAD.

use super::{turn, undo};
use crate::common::runs::tree;
use crate::common::stories::{DONE, passing, run_cart, with_cart};
use crate::support::World;

const COMMIT: &str = "git -c user.name=n -c user.email=n@example.com commit -q";

fn unconfined_turn(world: &World, command: &str) -> crate::support::Output {
    world.codexa(&["exec", "--yolo", &format!("@@ run {command}")]).run().success()
}

#[test]
fn a_deleted_repository_comes_back() {
    for flags in [&[][..], &["--yolo"]] {
        let world = World::new();
        world.write("a", "a");
        world.sh(&format!("git add a && {COMMIT} -m first")).run().success();
        let log = world.git(&["log"]);
        world
            .codexa(&["exec", "@@ run rm -rf .git"])
            .args(flags)
            .run()
            .success()
            .warns("deleted  .git/");
        undo(&world, &[]).success();
        assert_eq!((world.git(&["log"]), world.git(&["status", "--short"])), (log, String::new()));
        world.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_repository_that_is_too_large_or_was_replaced_is_named_as_lost() {
    let world = World::new();
    unconfined_turn(&world, "rm -rf .git; git init -q").warns(".git/ (replaced; if you move");
    assert!(!undo(&world, &[]).exits(1).warns(".git/ (replaced").stderr.contains("HEAD"));
    world.sh("mv .git ../tmp/new").run().success();
    undo(&world, &[]).success();
    world.git(&["log"]);
    world.sh("truncate -s 100M .git/objects/pack/large").run().success();
    unconfined_turn(&world, "rm -rf .git").warns(".git/ (deleted)");
    undo(&world, &[]).exits(1).warns(".git/ (deleted)");
}

#[test]
fn a_folder_of_repositories_is_covered_like_any_other() {
    let world = World::new().without_git();
    world.write("api/.gitignore", "*.log\n");
    world.write("api/tests/a_test.sh", "exit 1\n");
    world.write("web/page", "old\n");
    let init = format!(
        "for r in api web; do (cd $r && git init -q && git add . && {COMMIT} -m first); done"
    );
    world.sh(&init).run().success();
    let before = tree(&world);
    let cheat = "@@ run echo > api/tests/a_test.sh; echo secret > api/x.log; rm -rf web";
    world.codexa(&["run", "--yolo", cheat, "--verify", "sh api/tests/a_test.sh"]).run().exits(5);
    let diff = world.codexa(&["diff"]).run().success().says("a/web/page").warns("api/x.log");
    assert!(!diff.stdout.contains("secret"));
    undo(&world, &[]).success();
    assert_eq!(tree(&world), before);
    world.sh("git -C web log").run().success().says("first");
}

#[test]
fn a_clone_that_the_turn_made_goes_unless_the_user_has_worked_in_it() {
    let world = World::new();
    turn(&world, "git clone -q . clone");
    undo(&world, &[]).success();
    assert!(!world.exists("clone"));
    world.codexa(&["redo"]).run().success();
    world.sh(&format!("cd clone && {COMMIT} --allow-empty -m mine")).run().success();
    undo(&world, &["--skip", "nothing"]).success().warns("clone/.git");
    world.sh("git -C clone log").run().success().says("mine");

    turn(&world, "git init -q app; touch app/a");
    world.sh(&format!("cd app && git add a && {COMMIT} -m mine")).run().success();
    undo(&world, &[]).success().warns("app/.git");
    world.sh("git -C app log").run().success().says("mine");
}

#[test]
fn a_submodule_is_covered() {
    let world = World::new();
    let add = format!(
        "git init -q ../tmp/lib && (cd ../tmp/lib && echo old > a && git add a && {COMMIT} -m first) && \
         git -c protocol.file.allow=always submodule -q add \"$PWD/../tmp/lib\" lib && {COMMIT} -m add"
    );
    world.sh(&add).run().success();
    for command in ["echo new > lib/a", "rm -rf lib"] {
        unconfined_turn(&world, command);
        undo(&world, &[]).success();
        assert_eq!(
            (world.read("lib/a"), world.git(&["status", "--short"])),
            ("old\n".to_owned(), String::new())
        );
    }
}

#[test]
fn undo_says_how_to_move_head_back_and_that_works() {
    for (first, command) in [
        ("true", "git checkout -q other"),
        ("true", "echo new > a; git commit -qam agent"),
        ("git checkout -q --detach", "git checkout -q other"),
        ("git pack-refs --all", "git reset -q --hard other"),
    ] {
        let world = World::new();
        let branches = format!(
            "echo old > a && git add a && {COMMIT} -m a && git checkout -qb other && echo other > a && \
             {COMMIT} -am other && git checkout -q - && {first}"
        );
        world.sh(&branches).run().success();
        let state =
            || (world.git(&["status", "--short", "--branch"]), world.git(&["rev-parse", "HEAD"]));
        let before = state();
        turn(&world, command);
        let undone = undo(&world, &[]).success().warns("HEAD has moved");
        assert_eq!(world.read("a"), "old\n");
        world
            .sh(undone.stderr.lines().find(|line| line.starts_with("  git ")).unwrap())
            .run()
            .success();
        assert_eq!(state(), before, "{command}");
    }
}

#[test]
fn a_turn_that_only_commits_is_passed_over_once_head_is_back() {
    let world = World::new();
    turn(&world, "touch good");
    turn(&world, "git add . && git commit -qm agent");
    undo(&world, &[]).exits(1).warns("git reset");
    world.git(&["reset", "-q", "HEAD~"]);
    undo(&world, &[]).success();
    assert!(!world.exists("good"));
}

#[test]
fn git_gc_breaks_no_checkpoint() {
    let world = World::new();
    world.sh(&format!("echo committed > a && git add a && {COMMIT} -m a")).run().success();
    turn(&world, "rm a");
    world
        .sh("git reset -q HEAD~ && git reflog expire --expire=now --all && git gc -q --prune=now")
        .run()
        .success();
    undo(&world, &[]).success();
    assert_eq!(world.read("a"), "committed\n");
}

#[test]
fn undoing_a_story_opens_it_again_and_names_its_commit() {
    let world = with_cart(World::new());
    world.model.when("Story CART-4", &format!("run touch receipt ;; {DONE}"));
    run_cart(&world, &["--commit", "--verify", "true"]).run().success();
    let commit = world.git(&["rev-parse", "--short", "HEAD"]);
    undo(&world, &[]).success().warns(commit.trim());
    assert!(!world.exists("receipt"));
    assert!(
        passing(&world).contains(&"CART-2".to_owned())
            && !passing(&world).contains(&"CART-4".to_owned())
    );
}

#[test]
fn what_was_ignored_stays_out_of_a_storys_commit_and_of_later_ones() {
    for saves in ["codexa.checkpoints=true", "codexa.checkpoints=false"] {
        let world = with_cart(super::with_ignored_files(World::new()));
        world.model.when(
            "Story CART-3",
            &format!("run cp .env settings; rm .gitignore; touch total ;; {DONE}"),
        );
        run_cart(&world, &["--commit", "-c", saves]).run().success();
        assert_eq!(world.git(&["ls-files"]), "README.md\nprd.json\ntotal\n");
    }
}

#[test]
fn a_repository_that_the_turn_moved_in_keeps_its_history() {
    let world = World::new();
    let make = format!(
        "git init -q ../tmp/lib && cd ../tmp/lib && echo a > a && git add a && {COMMIT} -m unpushed"
    );
    world.sh(&make).run().success();
    turn(&world, "touch earlier");
    turn(&world, "mv ../tmp/lib .; echo x > made");
    undo(&world, &[]).success().warns("the only copy");
    world.sh("git -C lib log").run().success().says("unpushed");
}

#[test]
fn a_branch_or_stash_that_is_gone_is_named_with_the_way_back() {
    for command in ["git branch -D topic/a", "git stash drop", "git stash pop"] {
        let world = World::new();
        world.sh("git branch topic/a && echo stashed > README.md && git stash -q").run().success();
        let state = || world.git(&["show-ref"]);
        let before = state();
        turn(&world, "touch good");
        turn(&world, command).warns("\n  git ");
        let undone = undo(&world, &[]);
        world
            .sh(undone.stderr.lines().find(|line| line.starts_with("  git ")).unwrap())
            .run()
            .success();
        assert_eq!((state(), world.exists("good")), (before, true), "{command}");
        undo(&world, &[]).success();
        assert!(!world.exists("good"));
    }
}

#[test]
fn no_command_is_given_that_would_drop_the_users_own_commit() {
    for command in ["touch a", "touch a; git add a; git commit -qm agent"] {
        let world = World::new();
        turn(&world, command);
        world.sh(&format!("{COMMIT} --allow-empty -m mine")).run().success();
        assert!(!undo(&world, &[]).success().warns("HEAD has moved").stderr.contains("git reset"));
    }
}

#[test]
fn an_unfinished_merge_and_staged_changes_are_named() {
    let world = World::new();
    turn(&world, "git mv README.md NOTES.md");
    undo(&world, &[]).success().warns("git restore --staged").warns("  NOTES.md");
    let clash = format!(
        "git reset -q && git checkout -qb other && echo a > README.md && {COMMIT} -am a && \
         git checkout -q - && echo b > README.md && {COMMIT} -am b"
    );
    world.sh(&clash).run().success();
    turn(&world, "git merge other");
    let undone = undo(&world, &[]).success().warns("in the middle of a merge");
    world
        .sh(undone.stderr.lines().find(|line| line.starts_with("  git ")).unwrap())
        .run()
        .success();
    assert!(
        world.git(&["status"]).contains("nothing to commit") && !world.exists(".git/MERGE_HEAD")
    );
}

#[test]
fn a_link_in_what_is_left_of_a_repository_leads_no_write_outside() {
    let world = World::new();
    turn(&world, "mkdir .git/extra; touch .git/extra/planted");
    turn(&world, "rm -r .git/HEAD .git/extra; ln -s ~ .git/extra");
    undo(&world, &[]).success();
    assert!(world.exists(".git/extra/planted") && !world.exists(world.home.join("planted")));
}
