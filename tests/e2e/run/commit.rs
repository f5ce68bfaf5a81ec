//! `run --commit`.

use crate::common::calc::{FIX, WEAKEN, run_calc, with_calc};
use crate::common::runs::{set_hook, status};
use crate::support::World;

fn committed(world: &World) -> String {
    world.git(&["show", "--format=", "--name-status", "--no-renames", "HEAD"])
}

#[test]
fn the_commit_has_the_runs_work_and_none_of_the_users() {
    let world = with_calc(World::new());
    world.write("notes.txt", "1\n2\n3\n4\n5\n");
    world.write(".gitignore", ".env\n");
    world.sh("git add . && git commit -qm notes").run().success();
    world.write(".env", "KEY=1\n");
    world.write("notes.txt", "mine\n2\n3\n4\n5\n");
    world.write("staged.txt", "mine\n");
    world.write("untracked.txt", "mine\n");
    world.git(&["add", "staged.txt"]);
    let work =
        format!("{FIX}; sed -i s/5/five/ notes.txt; mv README.md 'read me*'; cp .env env.copy");
    run_calc(&world, &work)
        .args(&["--commit"])
        .run()
        .success()
        .says("it is commit")
        .warns("env.copy");

    assert_eq!(committed(&world), "D\tREADME.md\nM\tcalc.py\nM\tnotes.txt\nA\tread me*\n");
    assert_eq!(world.git(&["show", "HEAD:notes.txt"]), "1\n2\n3\n4\nfive\n");
    assert_eq!(
        world.git(&["status", "--porcelain"]),
        " M notes.txt\nA  staged.txt\n?? env.copy\n?? untracked.txt\n"
    );
    assert_eq!(status(&world, &[])["evidence"], "passed");
}

#[test]
fn work_is_committed_only_once_it_passes() {
    let world = with_calc(World::new());
    run_calc(&world, &format!("{WEAKEN}; touch first")).args(&["--commit"]).run().exits(5);
    assert_eq!(world.git(&["log", "-1", "--format=%s"]), "calc\n");
    world.write("mine.txt", "written in between");
    world.codexa(&["resume", &format!("@@ run git checkout test_calc.py; {FIX}")]).run().success();
    assert_eq!(committed(&world), "M\tcalc.py\nA\tfirst\n");
}

#[test]
fn it_works_in_a_subfolder_before_the_first_commit_and_with_crlf() {
    let world = World::new().without_git();
    world.sh("git init -q && git config core.autocrlf true && mkdir app").run().success();
    let run = |task: &str| world.codexa(&["run", task, "--commit"]).cwd("app").run().success();
    run("Add a file\n@@ run printf 'a\\r\\n' > a.txt");
    assert_eq!(
        world.git(&["log", "--format=%s"]) + &committed(&world),
        "Add a file\nA\tapp/a.txt\n"
    );
    let output = run("@@ run printf 'b\\r\\n' > a.txt");
    assert!(!output.stderr.contains("whole"), "{}", output.stderr);
    assert_eq!(world.git(&["show", "HEAD:app/a.txt"]), "b\n");
}

#[test]
fn no_repository_or_an_unfinished_merge_is_refused_before_any_turn() {
    let world = World::new();
    world.write(".git/MERGE_HEAD", world.git(&["rev-parse", "HEAD"]));
    world.codexa(&["run", "hi", "--commit"]).run().exits(2).warns("merge");
    let world = world.without_git();
    world.codexa(&["run", "hi", "--commit"]).run().exits(2).warns("git init");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn what_a_hook_makes_of_the_work_is_checked() {
    for (edit, code, evidence) in
        [("echo >> calc.py", 0, "passed"), ("sed -i s/+/*/ calc.py", 4, "failed")]
    {
        let world = with_calc(World::new());
        set_hook(&world, &format!("{edit}; git add calc.py"));
        run_calc(&world, FIX).args(&["--commit"]).run().exits(code).says("it is commit");
        assert_eq!(status(&world, &[])["evidence"], evidence);
    }
}

#[test]
fn the_hint_after_a_refused_commit_makes_it() {
    let world = with_calc(World::new());
    set_hook(&world, "exit 1");
    let refused = run_calc(&world, FIX).args(&["--commit"]).run().exits(1);
    let id = status(&world, &[])["id"].as_str().unwrap().to_owned();
    refused.warns(&format!("`codexa verify {id}`"));
    set_hook(&world, "true");
    world.codexa(&["verify", &id]).run().success();
    assert_eq!(committed(&world), "M\tcalc.py\n");
}

#[test]
fn what_the_checks_saw_and_the_commit_lacks_is_named() {
    let world = with_calc(World::new());
    run_calc(&world, "touch helper.py").args(&["--commit", "--max-repairs", "0"]).run().exits(4);
    run_calc(&world, FIX)
        .args(&["--commit"])
        .run()
        .success()
        .warns("not committed")
        .warns("helper.py");
}
