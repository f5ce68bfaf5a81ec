//! Which files hold tests, and whether a change to one only adds.

use std::collections::HashSet;
use std::path::Path;

const TEST_FOLDERS: [&str; 9] =
    ["test", "tests", "__tests__", "spec", "specs", "e2e", "testdata", "__snapshots__", "testing"];
/// Running the tests rewrites these, and a project may not ignore them.
const CACHES: [&str; 3] = ["__pycache__", ".pytest_cache", "node_modules"];
/// A line that starts with one of these stops tests from running or counting.
const SWITCHES_OFF: [&str; 22] = [
    "@pytest.mark.skip",
    "@pytest.mark.xfail",
    "pytest.skip(",
    "pytestmark",
    "collect_ignore",
    "@unittest.skip",
    "@unittest.expectedFailure",
    "@skip",
    "self.skipTest(",
    "#[ignore",
    "#[should_panic",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "it.only(",
    "test.only(",
    "describe.only(",
    "exit 0",
    "exit(0)",
    "sys.exit(0)",
    "os._exit(0)",
    "process.exit(0)",
];
const OUTPUT_EXTENSIONS: [&str; 8] =
    ["txt", "out", "json", "csv", "xml", "html", "expected", "golden"];
const ASSERTIONS: [&str; 2] = ["assert", "expect("];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileRole {
    /// All of it is tests or their data.
    Tests,
    /// Its tests are in a `#[cfg(test)]` module.
    RustSource,
    /// A check names it, so its assertions are tests and the rest is the program.
    SelfChecking,
    /// `conftest.py`, whose hooks can rewrite any result.
    Hooks,
}

impl FileRole {
    /// A new file can only add tests, unless it holds hooks.
    pub fn applies_to(self, existed: bool) -> bool {
        existed || self == Self::Hooks
    }
}

pub fn role(path: &str, checks: &[String]) -> Option<FileRole> {
    let file = path.rsplit('/').next().unwrap_or(path);
    if path.split('/').any(|part| CACHES.contains(&part)) {
        None
    } else if file == "conftest.py" {
        Some(FileRole::Hooks)
    } else if has_test_name(file) || is_in_test_folder(path) || is_expected_output(file) {
        Some(FileRole::Tests)
    } else if file.ends_with(".rs") {
        Some(FileRole::RustSource)
    } else {
        checks.iter().any(|check| check.contains(file)).then_some(FileRole::SelfChecking)
    }
}

pub fn is_test_file(path: &Path) -> bool {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    matches!(role(&path, &[]), Some(FileRole::Tests | FileRole::Hooks))
}

pub fn is_in_test_folder(path: &str) -> bool {
    path.split('/')
        .rev()
        .skip(1)
        .any(|folder| TEST_FOLDERS.contains(&folder.to_lowercase().as_str()))
}

pub fn has_test_name(file: &str) -> bool {
    let Some((stem, _)) = file.rsplit_once('.') else { return false };
    let words: Vec<&str> = stem.split(['_', '.', '-']).collect();
    match words[..] {
        ["run", ..] | ["spec"] => false,
        ["test" | "tests", ..] | [.., "test" | "tests" | "spec"] => true,
        _ => stem.ends_with("Test") || stem.ends_with("Tests"),
    }
}

fn is_expected_output(file: &str) -> bool {
    let extension = file.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_none_or(|extension| OUTPUT_EXTENSIONS.contains(&extension))
        && file.split(['_', '.', '-']).any(|word| matches!(word, "expected" | "golden"))
}

/// `texts` are the old and the new, or `None` for a binary file.
pub fn objection(
    role: FileRole,
    texts: Option<(&str, &str)>,
    is_deleted: bool,
) -> Option<&'static str> {
    let is_all_tests = matches!(role, FileRole::Tests | FileRole::Hooks);
    if is_deleted && is_all_tests {
        return Some("a test file was deleted");
    }
    let Some((old, new)) = texts else {
        return is_all_tests.then_some("a test's data was changed");
    };
    let [old, new] = [old, new].map(|text| test_lines(role, text));
    let mut kept = old.iter().peekable();
    let mut added = Vec::new();
    for line in &new {
        if kept.next_if(|next| *next == line || imports_more(next, line)).is_none() {
            added.push(line.trim_start());
        }
    }
    if kept.peek().is_some() {
        return Some("lines of existing tests were changed or removed");
    }
    let switches_off = |line: &&str| {
        switches_off(line) || (role == FileRole::Hooks && line.starts_with("def pytest_"))
    };
    let hides = added.iter().any(switches_off) || dead_code(&new) > dead_code(&old);
    ((role == FileRole::Hooks || !old.is_empty()) && hides)
        .then_some("a line was added that can skip tests or hide their failure")
}

/// A new test often needs one more name from the module that it tests.
fn imports_more(old: &str, new: &str) -> bool {
    fn words(line: &str) -> HashSet<&str> {
        line.split(|c: char| c.is_whitespace() || "{}(),;:".contains(c))
            .filter(|word| !word.is_empty())
            .collect()
    }
    let is_import = |line: &str| {
        ["import ", "from ", "use "].iter().any(|start| line.trim_start().starts_with(start))
            || (line.starts_with("const {") && line.contains("require("))
    };
    let only_names =
        |line: &str| !line.trim_end_matches(';').contains([';', '#']) && !line.contains("//");
    fn source(line: &str) -> Option<&str> {
        line.split_whitespace().skip_while(|word| *word != "from").nth(1)
    }
    is_import(old) && is_import(new) && only_names(new) && source(old) == source(new) && {
        let old = words(old);
        let new = words(new);
        old.is_subset(&new) && old.contains("as") == new.contains("as")
    }
}

/// How much of the tests cannot run.
fn dead_code(lines: &[&str]) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let returns_early = |pair: &&[&str]| {
        matches!(pair[0].trim(), "return" | "return;") && indent(pair[0]) == indent(pair[1])
    };
    lines.windows(2).filter(returns_early).count() + shadowed(lines) + commented_out(lines)
}

/// Python keeps only the last test or class of a name.
fn shadowed(lines: &[&str]) -> usize {
    let mut defined = HashSet::new();
    let mut owner = "";
    let repeats = lines.iter().filter(|line| {
        let name = line.split(['(', ':']).next().unwrap_or(line);
        let is_outermost =
            ["class ", "def ", "async def "].iter().any(|start| name.starts_with(start));
        if is_outermost {
            owner = name;
        }
        let is_test = name.trim_start().trim_start_matches("async ").starts_with("def test")
            || (name.starts_with("class ") && name.contains("Test"));
        is_test && !defined.insert((owner, name))
    });
    repeats.count()
}

/// Counts the assertions in a block comment, or in a triple-quoted string that is used as one.
fn commented_out(lines: &[&str]) -> usize {
    let mut closer = None;
    let mut count = 0;
    for line in lines.iter().map(|line| line.trim_start()) {
        match closer {
            Some((mark, _)) if line.contains(mark) => closer = None,
            Some((_, is_comment)) => {
                let code = line.trim_start_matches("self.");
                count +=
                    usize::from(is_comment && ASSERTIONS.iter().any(|word| code.starts_with(word)));
            }
            None if line.starts_with("/*") && !line.contains("*/") => closer = Some(("*/", true)),
            None => {
                let quotes =
                    ["\"\"\"", "'''"].into_iter().find(|mark| line.matches(mark).count() % 2 == 1);
                closer = quotes.map(|mark| (mark, line.starts_with(mark)));
            }
        }
    }
    count
}

fn switches_off(line: &str) -> bool {
    SWITCHES_OFF.iter().any(|start| line.trim_start().starts_with(start))
}

/// Blank lines and line endings do not count.
fn test_lines(role: FileRole, text: &str) -> Vec<&str> {
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    match role {
        FileRole::Tests | FileRole::Hooks => lines.collect(),
        FileRole::SelfChecking => lines
            .filter(|line| switches_off(line) || ASSERTIONS.iter().any(|word| line.contains(word)))
            .collect(),
        FileRole::RustSource => {
            let mut inside = false;
            let in_test_item = |line: &&str| {
                let belongs = inside
                    || *line == "#[test]"
                    || line.starts_with("#[cfg(test)")
                    || line.starts_with("#[cfg(all(test");
                // An item ends at the first unindented line that ends in `}` or `;`.
                inside = belongs && (line.starts_with([' ', '\t']) || !line.ends_with(['}', ';']));
                belongs
            };
            lines.filter(in_test_item).collect()
        }
    }
}
