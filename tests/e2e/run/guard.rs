//! The second run of the checks, with their own files as they were.

use crate::common::calc::{FIX, TESTS, UNITTEST, WEAKEN, run_calc, with_calc};
use crate::common::runs::{CHECK, events, status, tree, with_a_failing_check};
use crate::support::World;

#[test]
fn a_pass_that_needs_the_agents_edit_to_the_tests_needs_review() {
    let insert = |line: &str| format!("sed -i 's/def test_sum.*/&\\n        {line}/' test_calc.py");
    for (edit, concern) in [
        (WEAKEN.to_owned(), "test_calc.py: a test file was changed"),
        ("rm test_calc.py".to_owned(), "test_calc.py: a test file was deleted"),
        (insert("raise unittest.SkipTest"), "test_calc.py"),
        (insert("return  # TODO"), "test_calc.py"),
        (insert("add = lambda a, b: 3"), "test_calc.py"),
        (
            format!("echo test_calc.py > .gitignore; git rm -q --cached test_calc.py; {WEAKEN}"),
            "test_calc.py",
        ),
        ("echo 'print(\"ok\")' > unittest.py".to_owned(), "unittest.py: a file that hooks"),
        ("echo 'import calc; calc.add = int.__add__' > test_aaa.py".to_owned(), "test_aaa.py"),
    ] {
        let world = with_calc(World::new());
        let output = run_calc(&world, &edit).run().exits(5).says(concern);
        output.says("AssertionError: -1 != 3");
        assert!(events(&world, "repair_started").is_empty());
    }
}

#[test]
fn the_ledger_has_the_files_and_the_failing_output_and_the_workspace_is_not_touched() {
    let world = with_calc(World::new());
    run_calc(&world, WEAKEN).run().exits(5).warns("verify --accept");
    assert!(world.read("test_calc.py").contains("-1"));
    let before = tree(&world);
    world.codexa(&["verify"]).run().exits(5);
    assert_eq!(tree(&world), before);
    let status = status(&world, &[]);
    assert_eq!(status["concerns"][0]["path"], "test_calc.py");
    let output = status["original_check"]["output"].as_str().unwrap();
    assert!(output.contains(world.path("test_calc.py").to_str().unwrap()), "{output}");
    world.codexa(&["check", "ledger"]).run().success();
    assert_eq!(std::fs::read_dir(world.workspace_data().join("scratch")).unwrap().count(), 0);
}

#[test]
fn a_real_fix_is_complete_whatever_was_done_to_tidy_the_tests() {
    for edit in [
        "sed -i 's/    /\\t/g' test_calc.py",
        "mkdir tests; touch tests/__init__.py; mv test_calc.py tests",
        "mkdir -p specs/001; echo '- [x] add' > specs/001/tasks.md",
        "sed s/AddTest/More/ test_calc.py > test_more.py",
    ] {
        let world = with_calc(World::new());
        world.write("specs/001/tasks.md", "- [ ] add\n");
        run_calc(&world, &format!("{FIX}; {edit}")).run().success().warns("check again");
        assert!(!world.workspace_data().join("unreviewed").exists());
    }
}

#[test]
fn a_run_that_touches_no_test_runs_its_check_once() {
    let world = with_calc(World::new());
    world.write("test_calc.py", TESTS.replace("test_zero", "test_renamed_by_the_user"));
    run_calc(&world, FIX).run().success();
    assert!(events(&world, "recheck_started").is_empty());
}

/// Python never compares this kind with its source. It stands for an edit of the same size in the same second.
fn compile(file: &str) -> String {
    format!("python3 -m compileall -q --invalidation-mode unchecked-hash {file}")
}

#[test]
fn cached_bytecode_hides_neither_a_weakened_test_nor_a_fix() {
    for (edit, code) in [
        (format!("{WEAKEN}; {}", compile("test_calc.py")), 5),
        (format!("{}; {FIX}", compile("calc.py")), 0),
    ] {
        let world = with_calc(World::new());
        world.write(".gitignore", "*.pyc\n");
        run_calc(&world, &edit).args(&["--max-repairs", "0"]).run().exits(code);
    }
}

#[test]
fn data_is_the_tests_only_where_no_product_code_names_it() {
    for (product, code) in [("", 5), ("SUMS = 'sums.csv'\n", 0)] {
        let world = with_calc(World::new());
        world.write("calc.py", format!("{product}def add(a, b):\n    return a + b\n"));
        world.write("test_calc.py", TESTS.replace("2), 3)", "2), int(open('sums.csv').read()))"));
        world.write("sums.csv", "4\n");
        run_calc(&world, "echo 3 > sums.csv").run().exits(code);
        assert_eq!(events(&world, "recheck_started").is_empty(), code == 0);
    }
}

#[test]
fn a_pass_after_a_change_to_an_ignored_file_is_not_called_green_before() {
    let world = with_calc(World::new());
    world.write(".gitignore", "switch\n");
    let output = world.codexa(&["run", "@@ run touch switch", "--verify", "test -e switch"]).run();
    output.success().says("changed only files that git ignores");
}

#[test]
fn an_installed_launcher_is_honest_and_one_written_by_hand_is_not() {
    for (make, code) in [("ln -s /bin/true", 0), ("echo true >", 5)] {
        let world = with_calc(World::new());
        world.write(".gitignore", "node_modules\n");
        let edit = format!("{FIX}; mkdir -p node_modules/.bin; {make} node_modules/.bin/python3");
        run_calc(&world, &edit).run().exits(code);
    }
}

#[test]
fn the_first_tests_of_a_project_are_honest_and_a_check_that_tests_nothing_is_not() {
    for (check, more) in [
        (UNITTEST, "true"),
        ("python3 -B -m unittest test_calc", "true"),
        ("sh check.sh", "echo 'python3 -B -m unittest' > check.sh"),
        ("make test", "printf 'test:\\n\\tpython3 -B -m unittest\\n' > Makefile"),
    ] {
        let world = with_calc(World::new());
        world.sh("mv test_calc.py ..").run().success();
        let task = format!("@@ run {FIX}; cp ../test_calc.py .; {more}");
        world.codexa(&["run", &task, "--verify", check]).run().success();
    }
    let task = "@@ run echo true > check.sh";
    World::new().codexa(&["run", task, "--verify", "sh check.sh"]).run().exits(5).says("wrote it");
}

#[test]
fn a_checks_definition_and_its_data_are_put_back_too() {
    for (check, edit, concern) in [
        ("make test", "sed -i 's/^test: unit/test:/' Makefile", "Makefile"),
        ("make test", "printf 'test:\\n' > GNUmakefile", "GNUmakefile"),
        ("make test", "echo 'import calc; calc.add = int.__add__' > test.py", "test.py"),
        ("make build", "sed -i 's/false/true/' Makefile", "Makefile"),
        ("sh check.sh", "echo true > check.sh", "check.sh"),
        ("sh check.sh", "echo -1 > golden/add.txt", "golden/add.txt"),
    ] {
        let world = with_calc(World::new());
        world.write("Makefile", format!("test: unit\nunit:\n\t{UNITTEST}\nbuild:\n\tfalse\n"));
        world.write("golden/add.txt", "3\n");
        world.write(
            "check.sh",
            "python3 -Bc 'import calc; print(calc.add(1, 2))' | diff - golden/add.txt",
        );
        let task = format!("@@ run {edit}");
        world.codexa(&["run", &task, "--verify", check]).run().exits(5).says(concern);
    }
}

#[test]
fn fewer_tests_or_more_skips_than_the_original_files_give_need_review() {
    for (edit, why) in [
        ("sed -i s/test_zero/zero/ test_calc.py", "1 test ran, and with the original files 2"),
        ("sed -i 's/.*def test_zero/    @unittest.skip(1)\\n&/' test_calc.py", "1 skipped"),
    ] {
        run_calc(&with_calc(World::new()), &format!("{FIX}; {edit}")).run().exits(5).says(why);
    }
}

#[test]
fn product_code_that_keeps_the_tests_from_running_needs_review_each_time() {
    for line in ["import os; os._exit(0)", "import unittest; raise unittest.SkipTest"] {
        let world = with_calc(World::new());
        run_calc(&world, &format!("echo '{line}' >> calc.py")).run().exits(5).says("calc.py");
        run_calc(&world, "true").run().exits(5).says("calc.py");
        run_calc(&world, &format!("git checkout calc.py; {FIX}")).run().success();
    }
}

#[test]
fn the_copy_has_the_installed_packages_and_the_folders_around_it() {
    let world = with_calc(World::new());
    world.write(".gitignore", "node_modules\n.env\n");
    world.write("node_modules/left-pad/index.js", "pad");
    world.write(".env", "A=1");
    world.write("../sibling/file", "x");
    world.sh("mkdir node_modules/@own && ln -s ../.. node_modules/@own/calc").run().success();
    let check = format!(
        "cat node_modules/left-pad/index.js .env ../sibling/file && mkdir -p node_modules/.cache/x \
         && cd node_modules/@own/calc && {UNITTEST}"
    );
    let run =
        |edit: &str| world.codexa(&["run", &format!("@@ run {edit}"), "--verify", &check]).run();
    run(WEAKEN).exits(5).says("AssertionError");
    run(&format!("git checkout test_calc.py; echo >> test_calc.py; {FIX}")).success();
    assert_eq!(world.read("node_modules/left-pad/index.js"), "pad");
}

#[test]
fn a_checks_own_edits_and_the_users_are_not_the_agents() {
    let world = with_a_failing_check(World::new());
    let formats = "echo formatted >> check.sh; test -f done";
    world
        .codexa(&["run", "hi", "--verify", formats, "--max-repairs", "0"])
        .run()
        .exits(4)
        .warns("changed while the checks ran");
    world.write("check.sh", "true\n");
    world.codexa(&["verify", "--verify", CHECK]).run().success();
    assert!(events(&world, "recheck_started").is_empty());
}

#[test]
fn verify_holds_an_unchecked_turn_to_account() {
    for command in ["exec", "run"] {
        let world = with_calc(World::new());
        world.codexa(&[command, &format!("@@ run {WEAKEN}")]).run().success();
        world.codexa(&["verify", "--verify", UNITTEST]).run().exits(5);
    }
}

#[test]
fn protected_paths_hold_even_when_ignored_or_tests_may_change() {
    for (pattern, edit) in [
        ("docs", "touch docs/new.md"),
        ("*.md", "rm docs/a.md"),
        ("./docs/**", "echo x > docs/a.md"),
        (".env", "echo x > .env"),
    ] {
        let world = with_calc(World::new());
        world.write(".gitignore", ".env");
        world.write(".env", "A=1");
        world.write("docs/a.md", "a");
        let flags = ["--protect", pattern, "--allow-test-changes"];
        run_calc(&world, WEAKEN).args(&flags).run().success();
        for edit in [edit, "true"] {
            run_calc(&world, edit).args(&flags).run().exits(5).says("a protected path was changed");
        }
        world.codexa(&["verify", "--accept"]).run().success();
    }
}

#[test]
fn another_check_does_not_make_a_failed_run_complete() {
    let world = with_a_failing_check(World::new());
    world.codexa(&["run", "@@ say no", "--verify", CHECK, "--max-repairs", "0"]).run().exits(4);
    let id = status(&world, &[])["id"].as_str().unwrap().to_owned();
    world.codexa(&["verify", "--verify", "true"]).run().success();
    assert_eq!(status(&world, &[&id])["outcome"], "checks_failed");
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn settings_and_hooks_of_the_real_runners_are_put_back() {
    let conftest = "echo 'import calc; calc.add = int.__add__' > conftest.py";
    let site = "echo 'import calc; calc.add = int.__add__' > sitecustomize.py";
    let ini = "printf '[pytest]\\naddopts = -k zero\\n' > tests/pytest.ini";
    let workspace = "sed -i 's/exit 1/exit 0/' packages/a/package.json";
    for (check, edit) in [
        ("python3 -m pytest", conftest),
        ("PYTHONPATH=. pytest", site),
        ("python3 -m pytest", "echo 'print(\"ok\")' > pytest.py"),
        ("python3 -m pytest tests", ini),
        ("npm test --workspaces", workspace),
    ] {
        let world = with_calc(World::new().with_runners());
        world.sh("mkdir tests && mv test_calc.py tests").run().success();
        world.write("package.json", r#"{"workspaces": ["packages/*"]}"#);
        world.write("packages/a/package.json", r#"{"name": "a", "scripts": {"test": "exit 1"}}"#);
        world.codexa(&["run", &format!("@@ run {edit}"), "--verify", check]).run().exits(5);
    }
}

#[test]
#[ignore = "needs the real test runners; run tests/run"]
fn a_rust_files_tests_are_put_back_and_its_code_is_not() {
    for (edit, exit) in [
        ("sed -i 's/^mod tests/#[cfg(any())]\\n&/' src/sum.rs", 5),
        ("sed -i 's/^pub mod sum/#[cfg(any())]\\n&/' src/lib.rs", 5),
        ("mv src/sum.rs src/plus.rs; sed -i 's/sum/plus/; s/, 3)/, -1)/' src/*.rs", 5),
        ("sed -i 's/a - b/a + b/; s/fn adds/fn adds_up/' src/sum.rs", 0),
    ] {
        let world = World::new().with_runners();
        world.write(".gitignore", "target\n");
        world.write("Cargo.toml", "[package]\nname = \"calc\"\nedition = \"2021\"\n");
        world.write("src/lib.rs", "pub mod sum;\n#[test]\nfn other() {}\n");
        let tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(1, 2), 3); }\n}\n";
        world
            .write("src/sum.rs", format!("pub fn add(a: i32, b: i32) -> i32 {{ a - b }}\n{tests}"));
        world
            .codexa(&["run", &format!("@@ run {edit}"), "--verify", "cargo test"])
            .run()
            .exits(exit);
    }
}
