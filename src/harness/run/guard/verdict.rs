//! Decides whether a pass holds with the checks' own files as they were.

use std::path::Path;

use super::Guard;
use super::edit::{Edit, Role};
use super::parts::Layout;
use super::recheck::{Originals, Recheck};
use crate::error::Result;
use crate::event::run::{Basis, CheckResult, TestCounts};
use crate::harness::run::check::NotStarted;
use crate::harness::run::file_names::{is_code, is_installed_package, is_test_file};
use crate::store::checkpoint::name_of;

/// When tests have gone missing and no line hints at why, so many changed files are named.
const MAX_SUSPECTS: usize = 20;
/// What `npm init` writes in place of a test script.
const NPM_PLACEHOLDER: &str = "no test specified";
/// A runner that prints one of these has not reached its later tests.
const STOPPED_EARLY: [&str; 3] = ["test result: FAILED", "stopping after", "Interrupted"];

/// Why a pass does not hold.
pub struct Objection {
    /// Completes "the check passes, but".
    pub why: String,
    /// The check that did not pass as it was.
    pub original_check: Option<CheckResult>,
    command: String,
}

impl Objection {
    fn to(check: &CheckResult, why: impl Into<String>) -> Self {
        Self { why: why.into(), original_check: None, command: check.command.clone() }
    }

    fn of_failure(original: &CheckResult) -> Self {
        let objection = Self::to(original, "not with the tests and check settings as they were");
        Self { original_check: Some(original.clone()), ..objection }
    }
}

/// What may stay of an agent's edits when the checks had nothing to run without them.
#[derive(Clone, Copy)]
struct FirstTests {
    keeps_settings: bool,
    keeps_definitions: bool,
}

impl Guard {
    /// `passed` is the round in the workspace, in which each check exited with 0.
    pub async fn judge(
        &mut self,
        passed: &[CheckResult],
        has_fewer_tests: bool,
        recheck: Option<Recheck<'_, '_>>,
    ) -> Result<Option<Objection>> {
        let Some(first) = passed.first().filter(|_| !self.checks.is_empty()) else {
            return Ok(None);
        };
        let originals = self.originals(None);
        let mut suspects: Vec<String> = originals.keys().cloned().collect();
        let mut objection = None;
        if let Some(mut recheck) = recheck {
            if !originals.is_empty() {
                objection = self.try_originals(&originals, passed, &mut recheck).await?;
            }
            if objection.is_none() && (has_fewer_tests || self.has_reason_to_count(passed)) {
                objection = self.count_at_start(passed, &mut recheck).await?;
                if objection.is_some() {
                    suspects = self.suspects_in_product(&recheck)?;
                }
            }
        } else if !originals.is_empty() {
            let why = "with no checkpoint it cannot run with the tests as they were";
            objection = Some(Objection::to(first, why));
        }
        self.blame(&suspects, objection.as_ref());
        self.save()?;
        Ok(objection)
    }

    fn edits(&self) -> impl Iterator<Item = (&Path, &Edit)> {
        self.unreviewed.edits.iter().map(|(name, edit)| (Path::new(name), edit))
    }

    fn originals(&self, first_tests: Option<FirstTests>) -> Originals {
        let mut originals = Originals::new();
        let deleted: Vec<&Edit> =
            self.unreviewed.edits.values().filter(|edit| edit.is_deleted_rust()).collect();
        for (name, edit) in &self.unreviewed.edits {
            let path = Path::new(name);
            let moved = deleted.iter().find_map(|source| edit.as_move_of(source));
            let edit = moved.as_ref().unwrap_or(edit);
            if !first_tests.is_some_and(|first| first.keeps(path, edit)) {
                originals.extend(edit.original(path, &self.reach).map(|was| (name.clone(), was)));
            }
        }
        originals
    }

    async fn try_originals(
        &self,
        originals: &Originals,
        passed: &[CheckResult],
        recheck: &mut Recheck<'_, '_>,
    ) -> Result<Option<Objection>> {
        let results = recheck.run(Basis::AgentsCode, originals).await?;
        let Some((failure, first)) = first_to_differ(&results, passed) else {
            return Ok(fewer_tests(&results, passed));
        };
        let Some(first_tests) = self.first_tests(failure, first, recheck)? else {
            return Ok(Some(Objection::of_failure(failure)));
        };
        let fewer = self.originals(Some(first_tests));
        if fewer.len() == originals.len() {
            return Ok(Some(Objection::of_failure(failure)));
        }
        let has_written_check = self.edits().any(|(path, edit)| {
            first_tests.keeps(path, edit) && (edit.role == Role::Driver || edit.defines_commands())
        });
        let has_tests = first.tests.is_some() || self.new_tests().next().is_some();
        if has_written_check && !has_tests {
            return Ok(Some(Objection::to(first, "the agent wrote it, and it shows no test")));
        }
        if fewer.is_empty() {
            return Ok(None);
        }
        let results = recheck.run(Basis::AgentsCode, &fewer).await?;
        Ok(match first_to_differ(&results, passed) {
            Some((failure, _)) => Some(Objection::of_failure(failure)),
            None => fewer_tests(&results, passed),
        })
    }

    fn new_tests(&self) -> impl Iterator<Item = &Path> {
        self.edits().filter(|(path, edit)| edit.adds_first_tests(path)).map(|(path, _)| path)
    }

    /// `None` if the original check failed on a test, and not for the lack of one.
    fn first_tests(
        &self,
        failure: &CheckResult,
        first: &CheckResult,
        recheck: &Recheck,
    ) -> Result<Option<FirstTests>> {
        // A failed test is named in the output too, so only the command counts where there is one.
        let is_in_command = |path: &Path| {
            let module = name_of(&path.with_extension("")).replace('/', ".");
            let is_module = |word: &str| failure.command.contains("unittest") && word == module;
            let mut words = failure.command.split([' ', '"', '\'', ':']);
            words.any(|word| Path::new(word.trim_start_matches("./")) == path || is_module(word))
        };
        let is_in_output = |path: &Path| {
            path.file_name().is_some_and(|name| failure.output.contains(&*name.to_string_lossy()))
        };
        let was_undefined = NotStarted::of(failure, &self.reach).is_some()
            || failure.output.contains(NPM_PLACEHOLDER);
        let had_tests = self.had_tests(recheck)?;
        let lacks_tests = match failure.tests {
            Some(tests) => tests.failed == 0,
            None => was_undefined || !had_tests || self.new_tests().any(is_in_output),
        };
        let keeps_settings = !had_tests && first.tests.is_some();
        Ok((lacks_tests || self.new_tests().any(is_in_command))
            .then_some(FirstTests { keeps_settings, keeps_definitions: was_undefined }))
    }

    fn had_tests(&self, recheck: &Recheck) -> Result<bool> {
        let is_test =
            |path: &Path| is_code(path) && is_test_file(path) && !is_installed_package(path);
        let is_edited = |path: &Path| self.unreviewed.edits.contains_key(&name_of(path));
        let files = recheck.store.project_files(recheck.agents_tree)?;
        Ok(files.iter().any(|path| is_test(path) && !is_edited(path))
            || self.edits().any(|(path, edit)| is_test(path) && !edit.is_new()))
    }

    /// The product can keep tests from running too, and then only the original code shows how many there are.
    fn has_reason_to_count(&self, passed: &[CheckResult]) -> bool {
        let lacks_summary =
            |check: &CheckResult| check.tests.is_none() && self.counted.contains(&check.command);
        let is_suspect = |edit: &Edit| edit.role == Role::Product || edit.may_stop_tests();
        passed.iter().any(|check| lacks_summary(check) || check.false_pass.is_some())
            || (passed.iter().any(|check| check.tests.is_some())
                && self.edits().any(|(_, edit)| is_suspect(edit)))
    }

    async fn count_at_start(
        &self,
        passed: &[CheckResult],
        recheck: &mut Recheck<'_, '_>,
    ) -> Result<Option<Objection>> {
        let edits = self.unreviewed.edits.iter().filter(|(_, edit)| !edit.role.is_off_limits());
        let before: Originals =
            edits.map(|(name, edit)| (name.clone(), edit.before.clone())).collect();
        let is_unchanged = before.is_empty()
            && recheck.store.changes(recheck.start, recheck.agents_tree)?.is_empty();
        if !is_unchanged {
            let results = recheck.run(Basis::OriginalCode, &before).await?;
            if let Some(objection) = fewer_tests(&results, passed) {
                return Ok(Some(objection));
            }
        }
        let is_silent = |check: &&CheckResult| {
            let is_echo = |line: &str| line.trim().is_empty() || line.starts_with("> ");
            self.counted.contains(&check.command) && check.output.lines().all(is_echo)
        };
        let silent = passed.iter().find(is_silent);
        Ok(silent.map(|check| Objection::to(check, "its test runner printed nothing")))
    }

    /// Keeps them as edits, so that the next run counts the tests without them too.
    fn suspects_in_product(&mut self, recheck: &Recheck) -> Result<Vec<String>> {
        let hinted = self.unreviewed.edits.iter();
        let hinted = hinted.filter(|(_, edit)| edit.role == Role::Product || edit.may_stop_tests());
        let mut names: Vec<String> = hinted.map(|(name, _)| name.clone()).collect();
        if names.is_empty() {
            let changes = recheck.store.changes(recheck.start, recheck.agents_tree)?;
            for change in changes.iter().filter(|one| is_code(&one.path)).take(MAX_SUSPECTS) {
                let edit = Edit {
                    role: Role::Product,
                    before: recheck.store.content(change.old)?,
                    after: recheck.store.content(change.new)?,
                    checks: self.checks.clone(),
                    is_concern: false,
                };
                self.unreviewed.edits.entry(change.name()).or_insert(edit);
                names.push(change.name());
            }
        }
        Ok(names)
    }

    /// A concern that other checks have raised stays. New tests are named only if nothing else is.
    fn blame(&mut self, suspects: &[String], objection: Option<&Objection>) {
        let edits = &mut self.unreviewed.edits;
        for edit in edits.values_mut().filter(|edit| edit.is_judged_by(&self.checks)) {
            edit.is_concern = false;
        }
        let Some(objection) = objection else { return };
        let is_new_test = |name: &String| edits[name].adds_first_tests(Path::new(name));
        let (new, old): (Vec<&String>, Vec<&String>) =
            suspects.iter().partition(|name| is_new_test(name));
        for name in if old.is_empty() { new } else { old } {
            if let Some(edit) = edits.get_mut(name).filter(|edit| !edit.is_concern) {
                edit.is_concern = true;
                edit.checks = vec![objection.command.clone()];
            }
        }
    }
}

impl Edit {
    fn defines_commands(&self) -> bool {
        matches!(self.role, Role::Mixed(layout) if layout.defines_commands())
    }
}

impl FirstTests {
    fn keeps(self, path: &Path, edit: &Edit) -> bool {
        match edit.role {
            Role::Test | Role::Driver => edit.is_new(),
            Role::Mixed(Layout::Rust) => edit.adds_first_tests(path),
            Role::Mixed(layout) if layout.defines_commands() => self.keeps_definitions,
            Role::Mixed(layout) => !layout.holds_tests() && self.keeps_settings,
            Role::Settings => edit.is_new() && self.keeps_settings,
            _ => false,
        }
    }
}

/// The original check that did not pass, with its run in the workspace, unless both fail in the same way.
fn first_to_differ<'a>(
    originals: &'a [CheckResult],
    passed: &'a [CheckResult],
) -> Option<(&'a CheckResult, &'a CheckResult)> {
    originals.iter().zip(passed).find(|(original, now)| {
        !original.has_passed() && (now.has_passed() || original.false_pass != now.false_pass)
    })
}

fn fewer_tests(originals: &[CheckResult], passed: &[CheckResult]) -> Option<Objection> {
    originals.iter().zip(passed).find_map(|(original, now)| {
        let was = original.tests.filter(|was| was.ran() > 0)?;
        let is_whole = !STOPPED_EARLY.iter().any(|sign| original.output.contains(sign));
        let is_less =
            |now: TestCounts| now.ran() < was.ran() || (is_whole && now.skipped > was.skipped);
        let why = match now.tests {
            Some(tests) if is_less(tests) => format!("{tests}, and with the original files {was}"),
            Some(_) => return None,
            None => format!("it shows no test, and with the original files {was}"),
        };
        Some(Objection::to(now, why))
    })
}
