//! What a file's name says of its part in the checks.

use std::path::Path;

use crate::store::checkpoint::name_of;

const TEST_FOLDERS: [&str; 12] = [
    "__fixtures__",
    "__mocks__",
    "__snapshots__",
    "__tests__",
    "e2e",
    "spec",
    "specs",
    "testcases",
    "testdata",
    "testing",
    "testsuite",
    "testutils",
];
/// After `test-` or `test_`, in a folder's name.
const SUPPORT_WORDS: [&str; 8] =
    ["cases", "data", "files", "fixtures", "helpers", "setup", "support", "utils"];
/// In the name of a file or folder that holds what tests compare with. Product code has such names too.
const DATA_WORDS: [&str; 16] = [
    "approved",
    "baseline",
    "baselines",
    "cases",
    "cassettes",
    "expect",
    "expected",
    "fixture",
    "fixtures",
    "golden",
    "goldens",
    "mocks",
    "snap",
    "snapshot",
    "snapshots",
    "want",
];
const CODE_ENDINGS: [&str; 24] = [
    "bash", "c", "cc", "cjs", "cpp", "cs", "ex", "go", "h", "java", "js", "jsx", "kt", "lua",
    "mjs", "mts", "php", "pl", "py", "rb", "rs", "sh", "ts", "tsx",
];
const DATA_ENDINGS: [&str; 12] =
    ["bin", "csv", "dat", "in", "json", "jsonl", "out", "tsv", "txt", "xml", "yaml", "yml"];
/// Running the tests rewrites these, and a project may not ignore them.
const CACHES: [&str; 5] =
    ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".nyc_output"];
const INSTALLED: [&str; 2] = ["node_modules", "site-packages"];
/// A runner's or linter's settings are `NAME.config.*`, `NAME.toml`, `.NAMErc`, `.NAMEignore` and the like.
const TOOLS: [&str; 33] = [
    "ava",
    "babel",
    "biome",
    "c8",
    "clippy",
    "coverage",
    "cypress",
    "eslint",
    "flake8",
    "golangci",
    "isort",
    "jasmine",
    "jest",
    "karma",
    "markdownlint",
    "mocha",
    "mypy",
    "nextest",
    "npm",
    "nyc",
    "phpunit",
    "playwright",
    "prettier",
    "pylint",
    "pyrightconfig",
    "pytest",
    "rubocop",
    "ruff",
    "rustfmt",
    "shellcheck",
    "stylelint",
    "tox",
    "vitest",
];
const SETTINGS_ENDINGS: [&str; 9] =
    ["cfg", "dist", "ini", "json", "jsonc", "opts", "toml", "xml", "yml"];
const SETTINGS_FILES: [&str; 6] =
    [".cargo/config", ".cargo/config.toml", ".rspec", "conftest.py", "noxfile.py", "bunfig.toml"];
/// Python loads the first two by itself, and takes a module of the project for any of the others.
const PYTHON_RUNNERS: [&str; 7] =
    ["sitecustomize", "usercustomize", "_pytest", "doctest", "pluggy", "pytest", "unittest"];
/// In a package, these are ordinary names.
const PYTHON_LINTERS: [&str; 5] = ["coverage", "flake8", "mypy", "pylint", "ruff"];
const DRIVER_WORDS: [&str; 17] = [
    "check",
    "checks",
    "ci",
    "e2e",
    "gate",
    "grade",
    "grader",
    "harness",
    "judge",
    "lint",
    "runtests",
    "smoke",
    "spec",
    "test",
    "tests",
    "typecheck",
    "verify",
];

fn words(name: &str) -> Vec<&str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn folders(path: &Path) -> impl Iterator<Item = String> {
    path.parent().into_iter().flatten().map(|folder| folder.to_string_lossy().to_lowercase())
}

pub fn is_cache(path: &Path) -> bool {
    folders(path).any(|folder| CACHES.contains(&folder.as_str()))
}

pub fn is_installed_package(path: &Path) -> bool {
    folders(path).any(|folder| INSTALLED.contains(&folder.as_str()))
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending == *known))
}

pub fn is_code(path: &Path) -> bool {
    has_ending(path, &CODE_ENDINGS)
}

pub fn is_data(path: &Path) -> bool {
    has_ending(path, &DATA_ENDINGS)
}

/// Tests, their helpers and their data.
pub fn is_test_file(path: &Path) -> bool {
    has_test_name(path) || is_in_test_folder(path) || is_test_data(path)
}

pub fn is_in_test_folder(path: &Path) -> bool {
    folders(path).any(|folder| match words(&folder)[..] {
        [.., "test" | "tests"] => true,
        ["test", word] => SUPPORT_WORDS.contains(&word),
        _ => TEST_FOLDERS.contains(&folder.as_str()),
    })
}

pub fn has_test_name(path: &Path) -> bool {
    let file = file_name(path);
    let Some((stem, _)) = file.rsplit_once('.') else { return false };
    match words(stem)[..] {
        ["spec"] => false,
        ["test" | "tests" | "testutil" | "testutils" | "testlib", ..]
        | [.., "test" | "tests" | "spec"] => true,
        _ => stem.ends_with("Test") || stem.ends_with("Tests") || file.contains(".test."),
    }
}

fn is_test_data(path: &Path) -> bool {
    let is_data_word = |word: &str| DATA_WORDS.contains(&word);
    if is_code(path) {
        return folders(path).next().is_some_and(|top| is_data_word(&top));
    }
    let file = file_name(path).to_lowercase();
    folders(path).any(|folder| is_data_word(&folder)) || words(&file).into_iter().any(is_data_word)
}

/// A file that a runner or linter reads as a whole.
pub fn is_settings(path: &Path) -> bool {
    if SETTINGS_FILES.iter().any(|name| path.ends_with(name)) {
        return true;
    }
    let file = file_name(path).to_lowercase();
    let is_hidden = file.starts_with('.');
    match words(&file)[..] {
        ["tsconfig", .., "json"] | ["setuptests", ..] => true,
        // Its reports.
        ["coverage", ..] => false,
        [name, ref rest @ ..] => {
            let tool = name.trim_end_matches("rc").trim_end_matches("ignore");
            let is_of_tool = is_hidden
                || tool != name
                || rest.first().is_some_and(|word| {
                    ["conf", "config", "setup", "workspace"].contains(word)
                        || SETTINGS_ENDINGS.contains(word)
                });
            TOOLS.contains(&tool) && is_of_tool
        }
        [] => false,
    }
}

/// Whether Python would load this file by itself, or in place of a tool.
pub fn hooks_into_python(path: &Path) -> bool {
    let name = name_of(path);
    if name.ends_with(".pth") || name.ends_with("-info/entry_points.txt") {
        return true;
    }
    let Some(module) = name.strip_suffix(".py") else { return false };
    let mut parts = module.rsplit('/');
    let last = parts.find(|part| !["__init__", "__main__"].contains(part));
    let is_at_top = parts.next().is_none();
    last.is_some_and(|name| {
        PYTHON_RUNNERS.contains(&name) || (is_at_top && PYTHON_LINTERS.contains(&name))
    })
}

/// Whether it extends a test runner, and so may be the product.
pub fn is_named_as_plugin(path: &Path) -> bool {
    let signs = ["plugin", "plugins", "pytest", "vitest", "jest", "chai"];
    words(&name_of(path)).iter().any(|word| signs.contains(word))
}

/// Whether a script or target of this name gives a verdict.
pub fn is_named_as_check(name: &str) -> bool {
    words(&name.to_lowercase()).iter().any(|word| DRIVER_WORDS.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(is_one: fn(&Path) -> bool, yes: &str, no: &str) {
        for name in yes.split_whitespace() {
            assert!(is_one(Path::new(name)), "{name}");
        }
        for name in no.split_whitespace() {
            assert!(!is_one(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn tests_and_their_data_are_told_from_the_product() {
        check(
            is_test_file,
            "test_a.py a_test.go a.spec.ts ATest.java Tests/a.c unit_tests/a.py test-data/a.bin \
             golden/add.txt a.expected a.test.js.snap fixtures/users.py src/__mocks__/a.js",
            "latest.py contest/a.py src/snapshots/store.rs src/expected.rs packages/test-runner/a.js \
             spec.md",
        );
    }

    #[test]
    fn settings_are_known_by_their_tool() {
        check(
            is_settings,
            "pytest.ini tests/pytest.ini a/conftest.py jest.config.mjs jest.setup.js .eslintrc.json \
             .eslintignore .flake8 ruff.toml .golangci.yml .coveragerc pylintrc .cargo/config.toml \
             tsconfig.build.json .npmrc",
            "config.toml jest.js coverage.py src/eslint.ts package.json .gitignore .coverage coverage.xml \
             tsconfig.tsbuildinfo",
        );
    }

    #[test]
    fn pythons_hooks_are_known() {
        check(
            hooks_into_python,
            "sitecustomize.py src/pytest.py unittest/__main__.py a.pth",
            "pytest.ini my_pytest.py __init__.py insurance/coverage.py",
        );
    }
}
