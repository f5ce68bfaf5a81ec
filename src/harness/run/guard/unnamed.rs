//! Finds the tests, helpers and test data whose names do not give them away.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::harness::run::file_names::{
    is_code, is_installed_package, is_named_as_plugin, is_test_file,
};
use crate::harness::run::reach::Reach;
use crate::store::checkpoint::Content;
use crate::text::pattern;

/// Larger code is generated or bundled.
const MAX_SOURCE_BYTES: u64 = 1 << 20;
/// A file with more lines than this for each assertion does something besides testing.
const MAX_LINES_PER_ASSERTION: usize = 10;

static IMPORTS_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let python = r"(?m)^(?:import (?:unittest|pytest)\r?$|from (?:unittest|pytest) import)";
    let script = r#"(?:from |require\()["'](?:node:test|@jest/globals|vitest|chai)["']"#;
    pattern(&format!("{python}|{script}"))
});
static DEFINES_TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*(?:def test|(?:it|test)\()"));
/// The product asserts things of its variables. A test asserts them of a call with a fixed input.
static ASSERTS_ON_CALL: LazyLock<Regex> = LazyLock::new(|| {
    let assertion = r"(?:assert[\w.]*|expect|[A-Z_]*(?:ASSERT|EXPECT|CHECK|REQUIRE|EQ)\w*)";
    pattern(&format!(r#"(?m)^\s*{assertion}[ (](?:.*?[ (!])??([a-z]\w*)\(["'\d\[-]"#))
});
static DEFINES_ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    let function = r"(?:def |(?:export )?(?:function |const )|exports\.)(?:assert|expect)[_A-Z]";
    pattern(&format!(r"(?m)^(?:{function}|#\s*define\s+[A-Z_]*(?:ASSERT|EXPECT|CHECK|EQ)\w*\()"))
});
static HAS_LOGIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:def|function|func|fn|class|lambda|return|if|for)\b|=>|\)\s*\{")
});
static NAMES_FILES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|^\s*(?:from|import) .*"#));

/// What the text of some code shows it to be.
#[derive(PartialEq)]
pub enum Code {
    Product,
    Tests,
    /// It has tests, and may hold the code that they test.
    Either,
}

impl Code {
    pub fn of(path: &Path, text: &str) -> Self {
        if IMPORTS_RUNNER.is_match(text) && !is_named_as_plugin(path) {
            if DEFINES_TEST.is_match(text) { Self::Either } else { Self::Tests }
        } else if asserts_on_other_files(text) {
            Self::Tests
        } else {
            Self::Product
        }
    }
}

fn asserts_on_other_files(text: &str) -> bool {
    let called: Vec<&str> =
        ASSERTS_ON_CALL.captures_iter(text).map(|found| found.extract::<1>().1[0]).collect();
    if called.is_empty() || text.lines().count() > called.len() * MAX_LINES_PER_ASSERTION {
        return false;
    }
    let called: HashSet<&str> = called.into_iter().collect();
    let is_definition = |line: &&str| {
        HAS_LOGIC.is_match(line) && !line.starts_with([' ', '\t']) && line.contains('(')
    };
    let heads = text.lines().filter(is_definition).filter_map(|line| line.split('(').next());
    !heads.flat_map(|head| head.split([' ', '*', '='])).any(|word| called.contains(word))
}

/// Whether this code only holds values, or defines assertions.
pub fn may_serve_tests(code: &Content) -> bool {
    code.text().is_some_and(|text| !HAS_LOGIC.is_match(&text) || DEFINES_ASSERTION.is_match(&text))
}

/// Those of `files` that a test names and no product code does.
pub fn named_only_by_tests<'a>(
    files: &[&'a Path],
    workspace: &Path,
    reach: &Reach,
) -> HashSet<&'a Path> {
    if files.is_empty() {
        return HashSet::new();
    }
    let names_of = |file: &'a Path| {
        let folder = file.parent().and_then(Path::file_name);
        let short = if is_code(file) { file.file_stem() } else { folder };
        [file.file_name(), short].map(|name| name?.to_str())
    };
    let names = files.iter().flat_map(|file| names_of(file)).flatten();
    let mut users: HashMap<&str, Users> = names.map(|name| (name, Users::default())).collect();
    let mut code_folders = HashSet::new();
    let walk = ignore::WalkBuilder::new(workspace).require_git(false).build();
    for entry in walk.flatten() {
        let Ok(path) = entry.path().strip_prefix(workspace) else { continue };
        if !is_code(path) || is_installed_package(path) || reach.drivers.contains(path) {
            continue;
        }
        code_folders.extend(path.parent().map(Path::to_owned));
        let content = Content::on_disk_up_to(entry.path(), MAX_SOURCE_BYTES);
        let text = content.text().unwrap_or_default();
        let named: HashSet<&str> =
            file_names_in(&text).filter(|word| users.contains_key(word)).collect();
        let is_test =
            !named.is_empty() && (is_test_file(path) || Code::of(path, &text) != Code::Product);
        for name in named {
            if let Some(users) = users.get_mut(name) {
                users.tests |= is_test;
                users.product |= !is_test;
            }
        }
    }
    let serves_only_tests = |file: &&'a Path| {
        let [whole, short] = names_of(file).map(|name| users.get(name?));
        // Tests name a folder of code in order to import from it.
        let is_among_code = file.parent().is_some_and(|folder| code_folders.contains(folder));
        let short = short.filter(|_| is_code(file) || !is_among_code);
        let all = || whole.iter().chain(&short);
        all().any(|users| users.tests) && !all().any(|users| users.product)
    };
    files.iter().copied().filter(serves_only_tests).collect()
}

#[derive(Default)]
struct Users {
    tests: bool,
    product: bool,
}

/// The words of its strings and imports, each whole and cut at its dots.
fn file_names_in(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
    let words = NAMES_FILES.find_iter(text).flat_map(move |found| found.as_str().split(is_break));
    words.flat_map(|word| word.split('.').chain([word]))
}
