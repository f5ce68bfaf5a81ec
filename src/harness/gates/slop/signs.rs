//! Signs in a diff that work was left undone or its tests weakened.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::patch::FilePatch;
use crate::harness::run::is_test_file;
use crate::text::pattern;

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:#\[(?:\w+::)?test\b|(?:async )?def test|func Test\w*\(|@[Tt]est\b|\[(?:Test|Fact|Theory)\]",
        r#"|[xf]?(?:it|test)(?:\.\w+)*[( ]\s*["'`])"#,
    ))
});

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:#\[ignore\b|@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|Disabled\b|Ignore\b)",
        r"|(?:it|test|describe|suite)\.(?:skip|only|todo)\b|x(?:it|test|describe)\(|f(?:it|describe)\(\s*[\x22'`]",
        r"|(?:pytest\.skip|self\.skipTest|t\.Skip(?:f|Now)?|this\.skip)\(|(?:it|test)\(.*\{\s*skip:\s*true)",
    ))
});

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:TODO|FIXME|HACK)\b|\b(?:todo|unimplemented)!\(|\bNotImplemented(?:Error|Exception)\b",
        r"|(?i-u:not (?:yet )?implemented|(?:^|\s)(?://|#|/\*)\s*placeholder\b|your code here|rest of the code)",
    ))
});

/// Counts the lines on one side of a diff. The same line on the other side was moved, not added or removed.
struct Moves<'a>(HashMap<&'a str, usize>);

impl<'a> Moves<'a> {
    fn of(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        for line in lines {
            *counts.entry(line).or_default() += 1;
        }
        Self(counts)
    }

    /// Uses up one occurrence of `line`, and returns whether there was one.
    fn take(&mut self, line: &str) -> bool {
        match self.0.get_mut(line) {
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        }
    }
}

fn removed_lines<'a>(files: &[FilePatch<'a>]) -> Moves<'a> {
    Moves::of(files.iter().flat_map(|file| file.removed.iter().copied()))
}

fn new_lines_matching(files: &[FilePatch], sign: &Regex) -> Vec<String> {
    let mut moves = removed_lines(files);
    let mut found = Vec::new();
    for file in files {
        let new = file.added.iter().filter(|(_, line)| sign.is_match(line) && !moves.take(line));
        found.extend(new.map(|(number, line)| format!("{}:{number}: {line}", file.path)));
    }
    found
}

pub fn placeholders(files: &[FilePatch]) -> Vec<String> {
    new_lines_matching(files, &PLACEHOLDER)
}

/// A test that is moved or renamed is not lost.
pub fn weakened_tests(files: &[FilePatch]) -> Vec<String> {
    let mut added = Moves::of(files.iter().flat_map(|file| file.added.iter().map(|line| line.1)));
    let mut removed = removed_lines(files);
    let mut found = Vec::new();
    for file in files {
        let mut lost: Vec<&str> = file.removed.clone();
        lost.retain(|line| DECLARATION.is_match(line));
        let had_declarations = !lost.is_empty();
        lost.retain(|line| !added.take(line));
        let gained = file.added.iter().map(|line| line.1);
        let gained = gained.filter(|line| DECLARATION.is_match(line) && !removed.take(line));
        let is_test = |path: &str| is_test_file(Path::new(path));
        if lost.len() > gained.count() {
            found.extend(lost.iter().map(|line| format!("{}: removed {line}", file.old_path)));
        } else if is_test(file.old_path) && file.deleted && !had_declarations {
            found.push(format!("{} is deleted", file.old_path));
        } else if is_test(file.old_path) && !is_test(file.path) {
            found.push(format!("{} is renamed to {}", file.old_path, file.path));
        }
    }
    found.extend(new_lines_matching(files, &SKIP));
    found
}

#[cfg(test)]
mod tests {
    use super::super::patch::parse;
    use super::*;

    fn diff(path: &str, hunk: &str) -> String {
        format!("diff --git a/{path} b/{path}\n@@ -1 +1 @@\n{hunk}\n")
    }

    #[test]
    fn only_lost_or_skipped_tests_count() {
        let deleted = "diff --git a/tests/a.sh b/tests/a.sh\ndeleted file mode 100644\n";
        for (diff, count) in [
            (diff("src/a.rs", "-    #[test]\n-    fn adds() {}"), 1),
            (diff("a.test.js", "-it('adds', f)\n+it.skip('adds', f)"), 1),
            (diff("test_a.py", "+@pytest.mark.skip"), 1),
            (deleted.to_owned(), 1),
            (
                "diff --git a/tests/a.py b/a.txt\nrename from tests/a.py\nrename to a.txt"
                    .to_owned(),
                1,
            ),
            (diff("test_a.py", "-def test_old():\n+def test_new():"), 0),
            (diff("a_test.go", "-func TestA(t) {") + &diff("b_test.go", "+func TestA(t) {"), 0),
            (diff("a.js", "+items.skip(1)\n-test(value)"), 0),
        ] {
            assert_eq!(weakened_tests(&parse(&diff)).len(), count, "{diff}");
        }
    }

    #[test]
    fn only_new_placeholders_count() {
        let hunk = "-// TODO: old\n+  // TODO: old\n+todo!()\n+<input placeholder=\"todo\">";
        assert_eq!(placeholders(&parse(&diff("a", hunk))), ["a:2: todo!()"]);
    }
}
