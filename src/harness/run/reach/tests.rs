use std::path::Path;

use super::Reach;

const FILES: &[(&str, &str)] = &[
    ("compare.sh", "[ \"$(./add.sh 1 2)\" = 3 ]\nsh scripts/lint.sh"),
    ("add.sh", "echo 4"),
    ("app.py", "print(1)"),
    ("check.py", "import app"),
    ("test_app.py", "unittest.main()"),
    ("scripts/lint.sh", "true"),
    ("loop-check.sh", "sh loop-check.sh"),
    ("Makefile", "include more.mk\nRUN = sh compare.sh\nall: app\ntest: all \\\n unit\n"),
    ("more.mk", "unit: ; @$(RUN); $(MAKE) -C web test\n"),
    ("golden.mk", "check: outputs\noutputs: ; sh t/run.sh\n"),
    ("t/run.sh", "for case in t/*.in; do ./add < $case | diff - ${case%.in}.out; done"),
    ("web/Makefile", "test:\r\n\tnpm test\r\n"),
    ("web/package.json", r#"{"scripts": {"test": "npm run unit", "unit": "jest -c ci/j.json"}}"#),
    ("web/ci/j.json", r#"{"setupFiles": ["<rootDir>/prepare.js"]}"#),
];

fn reach(check: &str) -> Reach {
    let read = |wanted: &Path| {
        FILES.iter().find(|(name, _)| Path::new(name) == wanted).map(|(_, text)| (*text).to_owned())
    };
    Reach::of([&check.to_owned()], Path::new("/project"), &read)
}

#[test]
fn a_driver_is_told_from_the_program_under_test() {
    for (check, path, is_driver) in [
        ("sh compare.sh", "compare.sh", true),
        ("CI=1 timeout 60 /project/compare.sh 2>&1", "compare.sh", true),
        ("bash -c 'true && ./compare.sh >/dev/null'", "compare.sh", true),
        ("sh compare.sh | tail -3", "compare.sh", true),
        ("sh compare.sh", "scripts/lint.sh", true),
        ("python3.12 -u check.py | tee log", "check.py", true),
        ("uv run python -m check", "check.py", true),
        ("cd sub && node ./verify.js", "sub/verify.js", true),
        ("node tests/all.js", "tests/all.js", true),
        ("./run-tests.sh", "run-tests.sh", true),
        ("sh loop-check.sh", "loop-check.sh", true),
        ("pytest -c ci.ini -p plug.in", "plug/in.py", true),
        ("make test", "web/ci/j.json", true),
        ("make test", "web/prepare.js", true),
        ("make -f golden.mk", "t/run.sh", true),
        (". ./.env; pytest", ".env", true),
        (". ./add.sh; test $(add 1 2) = 3", "add.sh", false),
        ("sh compare.sh", "add.sh", false),
        ("sh add.sh", "add.sh", false),
        ("sh compare.sh | grep -q ok", "compare.sh", false),
        ("test \"$(python3 app.py)\" = 2", "app.py", false),
        ("python3 app.py", "app.py", false),
        ("python3 check.py", "app.py", false),
        ("grep -q x add.sh", "add.sh", false),
    ] {
        assert_eq!(reach(check).drivers.contains(Path::new(path)), is_driver, "{check}: {path}");
    }
}

#[test]
fn what_a_check_compares_with_is_told_from_the_products_data() {
    for (check, path, is_data) in [
        ("sh t/run.sh", "t/wide.out", true),
        ("for f in samples/*.in; do ./a <$f | cmp - ${f%.in}.ans; done", "samples/1.ans", true),
        ("./a | diff -u - greeting.txt", "greeting.txt", true),
        ("sh t/run.sh", "t/notes.md", false),
        ("sh t/run.sh", "config.h.in", false),
        ("for f in config/*.json; do jq . $f; done", "config/a.json", false),
        ("diff answer.txt key.txt", "answer.txt", false),
    ] {
        assert_eq!(reach(check).data.contains(Path::new(path)), is_data, "{check}: {path}");
    }
}

#[test]
fn targets_and_package_scripts_are_followed() {
    let found = reach("make test");
    assert!(found.makefiles.contains(Path::new("more.mk")));
    assert!(found.targets.contains(Path::new("web/test")));
    assert!(found.package_scripts.contains("preunit"));
    assert!(found.programs.contains("jest") && found.programs.contains("compare.sh"));
}

#[test]
fn a_summary_is_expected_only_where_it_would_show() {
    for (check, is_expected) in [
        ("python3 -m pytest -q", true),
        ("python3 test_app.py", true),
        ("cargo test 2>&1 | tee log", true),
        ("make test", true),
        ("node --test", true),
        ("pytest -qq", false),
        ("pytest > log", false),
        ("pytest | head -1", false),
        ("cd web && npm test -- --json", false),
        ("cargo build", false),
    ] {
        assert_eq!(reach(check).prints_counts, is_expected, "{check}");
    }
}
