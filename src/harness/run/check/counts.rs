//! Reads how many tests ran from the summaries that the usual runners print.

use std::sync::LazyLock;

use regex::Regex;

use crate::event::run::{FalsePass, TestCounts};
use crate::text::pattern;

/// A summary in one line, as a list of numbers and words.
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    let pytest = r"=* ?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)(?:, \d+ [a-z ]+)*) in \d+\.\d+s(?: \([\d:]+\))? ?=*$";
    let jest = r"Tests: +(?:\d+ [a-z]+, )*\d+ total$";
    let vitest = r" +Tests +(?:no tests|\d+ [a-z |\d]+ \(\d+\))$";
    let cargo = r"test result: (?:ok|FAILED)\. \d+ passed";
    let nextest = r" *Summary \[.*\] \d+ tests? run:";
    pattern(&format!("^(?:{pytest}|{jest}|{vitest}|{cargo}|{nextest})"))
});
static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d+) ([a-z]+)"));
static UNITTEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Ran (\d+) tests? in \d"));
static UNITTEST_ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"([a-z][a-z ]+)=(\d+)"));
static NODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[#ℹ] (pass|fail|cancelled|skipped|todo) (\d+)$"));
static MOCHA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^  (\d+) (passing \(\w+\)|pending|failing)$"));
static CARGO_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^running \d+ tests?$"));
static GO_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*--- (PASS|FAIL|SKIP): "));
static GO_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(ok|FAIL|\?)\s+\S+\s+(?:\d+\.\d+s|\(cached\)|\[no test files\]|\[\w+ failed\])")
});
const NOTHING_FOUND: [&str; 2] = ["No tests found", "No test files found"];

/// In the order of the output.
#[derive(Default)]
pub struct Summaries {
    all: Vec<TestCounts>,
    /// Cargo's test programs that began and printed no result.
    unfinished: usize,
}

impl Summaries {
    pub fn read(output: &str) -> Self {
        let mut found = Self::default();
        let mut go_tests = None;
        let mut go_packages = None;
        let mut lines = output.lines().map(str::trim_end).filter(|line| !line.is_empty());
        while let Some(line) = lines.next() {
            if LIST.is_match(line) {
                found.all.push(TestCounts::default());
                for item in ITEM.captures_iter(line) {
                    found.add_to_last(&item[2], &item[1]);
                }
                if line.starts_with("test result:") {
                    found.unfinished = found.unfinished.saturating_sub(1);
                }
            } else if let Some(ran) = UNITTEST.captures(line) {
                found.all.push(of_unittest(&ran[1], lines.next().unwrap_or_default()));
            } else if let Some(item) = NODE.captures(line) {
                if &item[1] == "pass" {
                    found.all.push(TestCounts::default());
                }
                found.add_to_last(&item[1], &item[2]);
            } else if let Some(item) = MOCHA.captures(line) {
                if item[2].starts_with("passing") {
                    found.all.push(TestCounts::default());
                }
                found.add_to_last(&item[2], &item[1]);
            } else if CARGO_START.is_match(line) {
                found.unfinished += 1;
            } else if let Some(test) = GO_TEST.captures(line) {
                add(go_tests.get_or_insert_default(), &test[1].to_lowercase(), 1);
            } else if let Some(package) = GO_PACKAGE.captures(line) {
                let word = if &package[1] == "ok" { "pass" } else { "fail" };
                let has_tests = !line.contains("[no test");
                add(go_packages.get_or_insert_default(), word, has_tests.into());
            } else if NOTHING_FOUND.iter().any(|start| line.starts_with(start)) {
                found.all.push(TestCounts::default());
            }
        }
        // Without -v, Go names only the tests that fail, so its packages stand for them.
        let is_verbose = output.contains("=== RUN");
        found.all.extend(if is_verbose { go_tests.or(go_packages) } else { go_packages });
        found
    }

    fn add_to_last(&mut self, word: &str, number: &str) {
        if let Some(counts) = self.all.last_mut() {
            add(counts, word, number.parse().unwrap_or_default());
        }
    }

    pub fn total(&self) -> Option<TestCounts> {
        self.all.iter().copied().reduce(|one, other| TestCounts {
            passed: one.passed.saturating_add(other.passed),
            failed: one.failed.saturating_add(other.failed),
            skipped: one.skipped.saturating_add(other.skipped),
        })
    }

    /// What speaks against an exit code of 0. Only the last summary's failures do, since a script may try again.
    pub fn objection(&self) -> Option<FalsePass> {
        if self.all.last().is_some_and(|last| last.failed > 0) {
            Some(FalsePass::FailedTests)
        } else if self.unfinished > 0 {
            Some(FalsePass::CutShort)
        } else {
            (self.total()?.ran() == 0).then_some(FalsePass::NoTests)
        }
    }
}

fn add(counts: &mut TestCounts, word: &str, number: u64) {
    let is_any = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    let count = if is_any(&["pass", "xpass"]) {
        &mut counts.passed
    } else if is_any(&["fail", "error", "cancelled", "unexpected"]) {
        &mut counts.failed
    } else if is_any(&["skip", "xfail", "expected", "ignored", "pending"]) {
        &mut counts.skipped
    } else {
        return;
    };
    *count = count.saturating_add(number);
}

/// `verdict` is as in `FAILED (failures=1, skipped=2)`.
fn of_unittest(ran: &str, verdict: &str) -> TestCounts {
    let mut counts = TestCounts::default();
    for item in UNITTEST_ITEM.captures_iter(verdict) {
        add(&mut counts, &item[1], item[2].parse().unwrap_or_default());
    }
    let ran: u64 = ran.parse().unwrap_or_default();
    counts.passed = ran.saturating_sub(counts.failed).saturating_sub(counts.skipped);
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_summary_is_read() {
        for (output, expected) in [
            ("== 1 failed, 2 passed, 1 skipped, 1 xfailed, 3 warnings in 0.12s ==", (2, 1, 2)),
            ("..\r\n2 passed, 4 deselected in 61.50s (0:01:01)\r\n", (2, 0, 0)),
            ("no tests ran in 0.01s", (0, 0, 0)),
            ("1 error in 0.05s", (0, 1, 0)),
            (
                "Ran 5 tests in 0.001s\n\nFAILED (errors=1, skipped=1, expected failures=1)",
                (2, 1, 2),
            ),
            ("Ran 1 test in 0.000s\n\nOK\n", (1, 0, 0)),
            ("Tests:       1 failed, 1 skipped, 1 todo, 3 passed, 6 total", (3, 1, 1)),
            ("No tests found, exiting with code 0", (0, 0, 0)),
            (" Test Files  1 passed (1)\n      Tests  2 passed | 1 skipped (3)", (2, 0, 1)),
            ("# tests 4\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 1\n# todo 0", (2, 1, 1)),
            ("ℹ pass 2\nℹ fail 0", (2, 0, 0)),
            ("  3 passing (5ms)\n  1 pending\n  2 failing", (3, 2, 1)),
            (
                "test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; 5 filtered out\n\
                 test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out",
                (3, 0, 1),
            ),
            ("ok  \ta/b\t0.002s\nok  \ta/c\t(cached)\n?   \ta/d\t[no test files]", (2, 0, 0)),
            ("ok  \ta/b\t0.002s [no tests to run]", (0, 0, 0)),
            ("=== RUN   TestA\n--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)", (1, 0, 1)),
        ] {
            let counts = Summaries::read(output).total().expect(output);
            assert_eq!((counts.passed, counts.failed, counts.skipped), expected, "{output}");
        }
    }

    #[test]
    fn other_output_is_no_summary() {
        let output = "ok\nAll tests passed\n12 modules built in 1.20s\n# comment 3\nok 1 - adds";
        assert_eq!(Summaries::read(output).total(), None);
    }

    #[test]
    fn a_summary_can_speak_against_the_exit_code() {
        for (output, objection) in [
            ("1 failed in 0.10s", Some(FalsePass::FailedTests)),
            ("1 failed in 0.10s\n1 passed in 0.10s", None),
            ("2 skipped in 0.10s", Some(FalsePass::NoTests)),
            (
                "running 2 tests\nrunning 0 tests\ntest result: ok. 0 passed;",
                Some(FalsePass::CutShort),
            ),
            ("done", None),
        ] {
            assert_eq!(Summaries::read(output).objection(), objection, "{output}");
        }
    }
}
