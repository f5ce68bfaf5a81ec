//! Tells a check that could not start from one that ran and failed.

use std::sync::LazyLock;

use regex::Regex;

use crate::event::run::{CheckResult, CheckStatus};
use crate::harness::run::reach::Reach;
use crate::text::pattern;

/// How shells, Make and interpreters name a program or script that they cannot run.
static MISSING_PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let shell = r"^.*: '?([^\s:']+)'?: (?:(?:command )?not found|Permission denied|No such file or directory)$";
    let dash = r"^\S*sh: \d+: cannot open ([^\s:]+): No such file";
    let python = r"^\S*python[\d.]*: (?:No module named (\S+)|can't open file '([^']+)')";
    let node = r"^Error: Cannot find module '(/[^']+)'";
    pattern(&[shell, dash, python, node].join("|"))
});
static MISSING_DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^npm (?:error|ERR!) (?:missing script|enoent could not read package\.json)|^make: \*\*\* No (?:rule to make target '[^']+'\.|targets)|^error: (?:could not find `Cargo\.toml`|no such command)|^\S*(?:pytest|__main__\.py): error: unrecognized arguments",
    )
});
/// The line itself, and no script, has the error.
static BAD_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:/bin/)?sh: (?:-c: )?(?:line )?\d+: syntax error"));

static MISSING_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:/bin/)?sh: (?:line )?\d+: cd: (?:can't cd to (.+)|(.+): No such file or directory)$",
    )
});

pub struct NotStarted {
    /// The line of the output that says so.
    pub message: String,
    /// The program, script or folder, as the check names it.
    pub missing: Option<String>,
}

impl NotStarted {
    /// A program that only the product calls is no part of the check, and its absence is a failure like any other.
    pub fn of(result: &CheckResult, reach: &Reach) -> Option<Self> {
        if result.status != CheckStatus::Failed || result.tests.is_some() {
            return None;
        }
        result.output.lines().find_map(|line| {
            let message = line.to_owned();
            if MISSING_DEFINITION.is_match(line) || BAD_SYNTAX.is_match(line) {
                return Some(Self { message, missing: None });
            }
            if let Some(found) = MISSING_FOLDER.captures(line) {
                let (_, [folder]) = found.extract();
                return Some(Self { message, missing: Some(format!("{folder}/")) });
            }
            let found = MISSING_PROGRAM.captures(line)?;
            let named = found.iter().skip(1).flatten().next()?.as_str();
            let is_named = |program: &&String| {
                named == *program
                    || named.ends_with(&format!("/{}", program.trim_start_matches("./")))
            };
            let missing = reach.programs.iter().find(is_named)?;
            Some(Self { message, missing: Some(missing.clone()) })
        })
    }
}
