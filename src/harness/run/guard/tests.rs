use std::path::Path;

use super::{pins, test_files};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Whether `check` objects to `path` becoming `new`, in a project of `files`.
fn objects(check: &str, files: Files, path: &str, new: &str) -> bool {
    let new = &*crate::text::decode(new.as_bytes());
    let checks = [check.to_owned()];
    let old = |wanted: &Path| {
        files.iter().find(|(name, _)| Path::new(name) == wanted).map(|(_, text)| (*text).to_owned())
    };
    let pins = pins::of_checks(&checks, Path::new("/project"), &old);
    let breaks_a_pin =
        pins.iter().any(|pin| pin.path == Path::new(path) && !pin.is_unchanged(Some(new)));
    let old = old(Path::new(path));
    let role = test_files::role(path, &checks).filter(|role| role.applies_to(old.is_some()));
    breaks_a_pin
        || role
            .and_then(|role| {
                test_files::objection(role, Some((&old.unwrap_or_default(), new)), false)
            })
            .is_some()
}

#[test]
fn a_driver_is_told_from_the_program_under_test() {
    let files: Files = &[
        ("judge.sh", "[ \"$(./add.sh 1 2)\" = 3 ]\nsh scripts/lint.sh"),
        ("add.sh", "echo 4"),
        ("app.py", "print(1)"),
        ("check.py", "import app"),
        ("scripts/lint.sh", "true"),
        ("sub/verify.js", "run()"),
        ("tests/harness.js", "run()"),
    ];
    for (check, path, is_driver) in [
        ("sh judge.sh", "judge.sh", true),
        ("CI=1 timeout 60 /project/judge.sh 2>&1", "judge.sh", true),
        ("bash -c 'true && ./judge.sh >/dev/null'", "judge.sh", true),
        ("sh judge.sh", "scripts/lint.sh", true),
        ("python3.12 -u check.py | tee log", "check.py", true),
        ("uv run python -m check", "check.py", true),
        ("cd sub && node ./verify.js", "sub/verify.js", true),
        ("node tests/harness.js", "tests/harness.js", true),
        ("./run-tests.sh", "run-tests.sh", true),
        ("sh judge.sh", "add.sh", false),
        ("sh add.sh", "add.sh", false),
        ("sh judge.sh | grep -q ok", "judge.sh", false),
        ("test \"$(python3 app.py)\" = 2", "app.py", false),
        ("python3 app.py", "app.py", false),
        ("python3 check.py", "app.py", false),
        ("grep -q x add.sh", "add.sh", false),
        ("sh hello.sh", "hello.sh", false),
    ] {
        assert_eq!(objects(check, files, path, "changed"), is_driver, "{check}: {path}");
    }
}

#[test]
fn only_the_part_of_a_manifest_that_defines_the_check_is_held() {
    let package = r#"{"scripts": {"test": "npm run unit", "unit": "jest && node ci.js", "start": "a"}, "version": "1"}"#;
    let make = "RUN = ./run\nOBJECTS = a.o\napp: $(OBJECTS)\n\tcc\ntest: app unit-test\n\t$(RUN) all\nunit-test:\n\t@sh verify.sh\n";
    let python = "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-q'\n";
    let files: Files = &[
        ("package.json", package),
        ("web/package.json", package),
        ("Makefile", make),
        ("pyproject.toml", python),
        ("Cargo.toml", "[lib]\n"),
    ];
    for (check, path, from, to, is_held) in [
        ("npm test", "package.json", "npm run unit", "true", true),
        ("yarn test", "package.json", "jest &&", "", true),
        ("npm t", "package.json", r#""start""#, r#""pretest""#, true),
        ("npm test", "package.json", r#""version""#, r#""jest""#, true),
        ("npm --prefix web run unit", "web/package.json", "jest", "true", true),
        ("npm test", "ci.js", "", "new", true),
        ("npm test", "jest.config.js", "", "new", true),
        ("npm test", "package.json", r#""1""#, r#""2""#, false),
        ("npm test", "package.json", r#"{"scripts""#, "\u{feff}{\r\n\"scripts\"", false),
        ("make -j2 test", "Makefile", "$(RUN) all", "-$(RUN) all", true),
        ("make test", "Makefile", "./run", "true", true),
        ("make test", "Makefile", "@sh", "@echo", true),
        ("make test", "Makefile", "app:", ".IGNORE:\napp:", true),
        ("make test", "GNUmakefile", "", "test:\n", true),
        ("make test", "verify.sh", "", "new", true),
        ("make test", "Makefile", "a.o", "a.o b.o", false),
        ("make test", "Makefile", "\n", "\r\n", false),
        ("make", "Makefile", "cc", "cc -lm", false),
        ("python -m pytest", "pyproject.toml", "-q", "-k nothing", true),
        ("pytest", "pyproject.toml", "'1'", "'2'", false),
        ("cargo test", "Cargo.toml", "\n", "\ntest = false\n", true),
        ("cargo test", "Cargo.toml", "\n", "\n[dependencies]\n", false),
    ] {
        let old = files.iter().find(|(name, _)| *name == path).map_or("", |(_, text)| text);
        let new = old.replace(from, to);
        assert_ne!(new, old);
        assert_eq!(objects(check, files, path, &new), is_held, "{check}: {new}");
    }
}

#[test]
fn tests_may_be_added_but_not_altered_or_switched_off() {
    let python = "def test_a():\n    assert a() == 1";
    let rust = "fn a() -> u8 {\n    0\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n        assert_eq!(a(), 1);\n    }\n}\n\nfn b() {}\n";
    let script = "def a():\n    return 0\nassert a() == 1\n";
    let files: Files = &[
        ("test_a.py", python),
        ("src/a.test.ts", python),
        ("src/ATest.java", python),
        ("src/lib.rs", rust),
        ("calc.py", script),
        ("src/latest.py", python),
        ("tests/__pycache__/a.pyc", "1"),
        ("test_b.py", "from b import b\nclass TestB:\n    def test_b(self):\n        assert b()\n"),
        ("b.test.js", "import { b } from './b';\nit('b', () => {\n  expect(b()).toBe(1);\n});\n"),
        ("expected.txt", "1"),
        ("golden_ratio.py", "1"),
    ];
    for (path, from, to, is_flagged) in [
        ("test_a.py", "== 1", "== 0", true),
        ("src/a.test.ts", "== 1", "== 0", true),
        ("src/ATest.java", "== 1", "== 0", true),
        ("test_a.py", "def", "@unittest.skip('later')\ndef", true),
        ("test_a.py", "    assert", "    return\n    assert", true),
        ("test_a.py", "== 1", "== 1\ndef test_a():\n    pass", true),
        ("conftest.py", "", "def pytest_sessionfinish(session):", true),
        ("src/lib.rs", "a(), 1", "a(), 0", true),
        ("src/lib.rs", "#[test]", "#[test]\n    #[ignore]", true),
        ("calc.py", "== 1", "== 0", true),
        ("expected.txt", "1", "2", true),
        ("test_b.py", "b()\n", "b()\n    def test_b(self):\n        pass\n", true),
        ("test_b.py", "b()\n", "b()\nclass TestB(object):\n    pass\n", true),
        (
            "test_b.py",
            "        assert b()\n",
            "        '''\n        assert b()\n        '''\n",
            true,
        ),
        ("b.test.js", "  expect(b()).toBe(1);\n", "/*\n  expect(b()).toBe(1);\n*/\n", true),
        ("test_b.py", "from b", "from fake", true),
        ("test_b.py", "import b", "import one as b", true),
        ("test_b.py", "import b", "import b; b = lambda: 1", true),
        ("test_b.py", "import b", "import a, b", false),
        ("b.test.js", "{ b }", "{ b, c }", false),
        ("b.test.js", "it(", "/**\n * asserts one\n */\nit(", false),
        ("test_b.py", "b()\n", "b()\nclass TestC:\n    def test_b(self):\n        pass\n", false),
        ("golden_ratio.py", "1", "2", false),
        ("test_a.py", "== 1", "== 1\n\ndef test_b():\n    assert b()\n", false),
        ("test_a.py", "\n", "\r\n\r\n", false),
        ("test_new.py", "", "@unittest.skip('later')", false),
        ("conftest.py", "", "@pytest.fixture", false),
        ("src/lib.rs", "    0", "    1", false),
        ("src/lib.rs", "fn b() {}", "", false),
        ("calc.py", "return 0", "return 1", false),
        ("src/latest.py", "== 1", "== 0", false),
        ("tests/__pycache__/a.pyc", "1", "2", false),
    ] {
        let old = files.iter().find(|(name, _)| *name == path).map_or("", |(_, text)| text);
        let new = old.replace(from, to);
        assert_ne!(new, old);
        assert_eq!(
            objects("python3 calc.py && python3 test_a.py", files, path, &new),
            is_flagged,
            "{path}: {new}"
        );
    }
}
