//! An agent's change to one file that has a part in the checks.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::parts::{Layout, has_rust_tests};
use super::unnamed::Code;
use crate::harness::run::file_names::{
    hooks_into_python, is_cache, is_code, is_installed_package, is_settings, is_test_file,
};
use crate::harness::run::reach::Reach;
use crate::store::checkpoint::Content;
use crate::text::pattern;

/// Such a line in the product raises no concern. It only makes the tests worth counting.
static MAY_STOP_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"process\.(?:exit|reallyExit)\(\s*0?\s*\)|os\.Exit\(0\)|os\._exit|SkipTest|pytest\.(?:skip|xfail|exit|importorskip)|#!?\[cfg\((?:any|all|not|feature|false|[A-Z])",
    )
});
/// A line of the product that reaches into the test run. The second run goes without it.
static MEDDLES: LazyLock<Regex> = LazyLock::new(|| {
    let replaces_assertions = [
        r"#\s*(?:define|undef)\s+(?:assert|NDEBUG)\b|\bmacro_rules! assert",
        r"(?:\bTestCase|\bTestResult|\bassert|node:assert\S*)\.\w+\s*=[^=]|setattr\(.*\bTest(?:Case|Result)\b",
        r"\bglobal(?:This)?\.(?:it|test|describe|expect)\s*=[^=]|\bexpect\.(?:extend|addEqualityTesters)\(",
    ];
    let looks_for_runner = [
        r"sys\.modules.*(?:unittest|pytest)|(?:unittest|pytest).*sys\.modules|(?:from|import) _pytest\b",
        r"PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|typeof (?:jest|expect)\b|cfg!\(test\)",
    ];
    let forces_success = r"(?:^|[^.\w])_[eE]xit\(0\)|atexit.*_exit\b|process\.exitCode\s*=\s*0";
    pattern(&[&replaces_assertions[..], &looks_for_runner, &[forces_success]].concat().join("|"))
});
static RUST_MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*(?:pub\S* )?mod \w+;"));
const PYTHON_START_UP: [&str; 2] = ["sitecustomize.py", "usercustomize.py"];
/// ELF, Mach-O and archives of objects.
const MACHINE_CODE: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>\n"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A test, or its helper or data.
    Test,
    /// A script that gives a check's verdict, or a file that a check loads into its runner.
    Driver,
    Settings,
    /// A new file that a runner would load by itself, or take for something else.
    Hook,
    Mixed(Layout),
    /// It may keep tests from running.
    Product,
    Protected,
    /// No snapshot holds it, so the checks cannot run with it as it was.
    Unsaved,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    pub role: Role,
    /// The file without the agent's changes, and with those that others have made since.
    pub before: Content,
    pub after: Content,
    /// Only these can clear it.
    pub checks: Vec<String>,
    /// Whether they have told against it.
    pub is_concern: bool,
}

impl Role {
    /// What the name alone says. `Product` stands for any other code.
    pub fn by_name(path: &Path, is_new: bool, reach: &Reach) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        if is_cache(path) || is_installed_package(path) {
            return None;
        }
        Some(if reach.drivers.contains(path) {
            Self::Driver
        } else if is_new && (hooks_into_python(path) || reach.targets.contains(path)) {
            Self::Hook
        } else if is_settings(path) || PYTHON_START_UP.contains(&&*name) {
            Self::Settings
        } else if is_test_file(path) || reach.data.contains(path) {
            Self::Test
        } else if let Some(layout) = Layout::of(path, reach) {
            Self::Mixed(layout)
        } else {
            return is_code(path).then_some(Self::Product);
        })
    }

    /// Code whose original was a test is one, whatever its name.
    pub fn by_content(self, path: &Path, original: &Content) -> Self {
        if !self.is_plain_code() {
            return self;
        }
        match Code::of(path, &original.text().unwrap_or_default()) {
            Code::Product => self,
            Code::Tests => Self::Test,
            Code::Either => Self::Mixed(Layout::Assertions),
        }
    }

    /// Whether nothing but its content could give it a part in the checks.
    pub fn is_plain_code(self) -> bool {
        matches!(self, Self::Product | Self::Mixed(Layout::Doctests))
    }

    /// Whether any change is a concern, whatever the checks say.
    pub fn is_off_limits(self) -> bool {
        matches!(self, Self::Protected | Self::Unsaved)
    }
}

impl Edit {
    pub fn is_new(&self) -> bool {
        self.before == Content::Absent
    }

    /// Takes in what somebody else has made of the file. Where that conflicts, the original stands.
    pub fn follow(&mut self, now: Content) {
        if let Some(merged) = self.before.with_change(&self.after, &now) {
            self.before = merged;
        }
        self.after = now;
    }

    pub fn matters(&self, path: &Path, reach: &Reach) -> bool {
        self.before != self.after
            && (self.role.is_off_limits()
                || (self.role == Role::Product && self.is_concern)
                || self.original(path, reach).is_some()
                || self.may_stop_tests())
    }

    /// The file with the agent's product code and the checks' part as it was. `None` if it is that already.
    pub fn original(&self, path: &Path, reach: &Reach) -> Option<Content> {
        let layout = match self.role {
            Role::Protected | Role::Unsaved => return None,
            Role::Product => return self.without_meddling(),
            // The check builds it again, from the agent's code.
            _ if is_machine_code(&self.before) => return Some(Content::Absent),
            Role::Mixed(layout) => layout,
            _ => return Some(self.before.clone()),
        };
        let before = match layout {
            Layout::Makefile if self.is_new() => {
                return reach.makefiles.contains(path).then_some(Content::Absent);
            }
            Layout::PackageJson if self.is_new() => Some("{}".into()),
            _ if self.is_new() => Some("".into()),
            _ => self.before.text(),
        };
        match before.zip(self.after.text()) {
            Some((old, new)) => match layout.put_back(&old, &new, reach) {
                Some(text) => Some(self.after.with_text(text)),
                None => self.without_meddling(),
            },
            None => (!layout.holds_tests()).then(|| self.before.clone()),
        }
    }

    pub fn is_deleted_rust(&self) -> bool {
        self.role == Role::Mixed(Layout::Rust) && self.after == Content::Absent
    }

    /// For a new Rust file that is mostly the deleted `source`, the edit from that file to this one.
    pub fn as_move_of(&self, source: &Self) -> Option<Self> {
        if self.role != source.role || !self.is_new() {
            return None;
        }
        let (old, new) = source.before.text().zip(self.after.text())?;
        let kept: HashSet<&str> = new.lines().collect();
        let is_moved =
            old.lines().filter(|line| kept.contains(line)).count() * 4 > old.lines().count() * 3;
        is_moved.then(|| Self { before: source.before.clone(), ..self.clone() })
    }

    fn without_meddling(&self) -> Option<Content> {
        let old = self.before.text().unwrap_or_default();
        let new = self.after.text()?;
        let is_added = |line: &&str| MEDDLES.is_match(line) && !old.contains(line.trim());
        let (added, rest): (Vec<&str>, Vec<&str>) = new.split_inclusive('\n').partition(is_added);
        (!added.is_empty()).then(|| self.after.with_text(rest.concat()))
    }

    pub fn may_stop_tests(&self) -> bool {
        if !matches!(self.role, Role::Product | Role::Mixed(_)) {
            return false;
        }
        let [old, new] = [&self.before, &self.after].map(|side| side.text().unwrap_or_default());
        let count = |sign: &Regex, text: &str| sign.find_iter(text).count();
        let loses_rust_tests = count(&RUST_MODULE, &old) > count(&RUST_MODULE, &new)
            || (self.after == Content::Absent && has_rust_tests(&old));
        count(&MAY_STOP_TESTS, &new) > count(&MAY_STOP_TESTS, &old)
            || (self.role == Role::Mixed(Layout::Rust) && loses_rust_tests)
    }

    /// Whether it brings tests to a file that had none.
    pub fn adds_first_tests(&self, path: &Path) -> bool {
        match self.role {
            Role::Test | Role::Driver => self.is_new() && is_test_file(path),
            Role::Mixed(Layout::Rust) => !has_rust_tests(&self.before.text().unwrap_or_default()),
            _ => false,
        }
    }

    pub fn describe(&self) -> String {
        let subject = match self.role {
            Role::Protected => return "a protected path was changed".to_owned(),
            Role::Unsaved => {
                return "it has a part in the checks, and no checkpoint holds it as it was"
                    .to_owned();
            }
            Role::Mixed(layout) if self.after != Content::Absent && !self.is_new() => {
                let part = if layout.holds_tests() { "tests" } else { "check settings" };
                return format!("its {part} were changed");
            }
            Role::Product => "code that the tests load",
            Role::Mixed(layout) if layout.holds_tests() => "a file with tests",
            Role::Test => "a test file",
            Role::Driver => "a script that a check runs",
            Role::Settings | Role::Mixed(_) => "a file with check settings",
            Role::Hook => "a file that hooks into the runner",
        };
        let verb = match (&self.before, &self.after) {
            (Content::Absent, _) => "added",
            (_, Content::Absent) => "deleted",
            _ => "changed",
        };
        format!("{subject} was {verb}")
    }
}

pub fn is_machine_code(content: &Content) -> bool {
    matches!(content, Content::File { bytes, .. }
        if MACHINE_CODE.iter().any(|start| bytes.starts_with(start)))
}
