//! Checks that the changes are verified, stay in scope, weaken no test and add no placeholder.

mod patch;
mod signs;

use std::path::Path;

use globset::GlobSet;

use self::patch::FilePatch;
use super::{GateResult, Verdict, globs};
use crate::config::Config;
use crate::error::Result;
use crate::git;
use crate::harness::review;
use crate::harness::run::{self, Freshness, Standing};
use crate::store::activity;
use crate::text;

const NOT_EXAMINED: &[&str] = &[
    "whether the change is right, or its checks are good enough",
    "ignored files, and the lines of new files over 128 KiB",
];
const CLAIMS_SHOWN: usize = 3;

/// Judges the uncommitted changes, or all since the branch left `base`. With no `scope`, any file may change.
pub async fn check(config: &Config, base: Option<&str>, scope: &[String]) -> Result<GateResult> {
    let allowed = globs(&scope.iter().flat_map(|list| split(list)).collect::<Vec<_>>())?;
    let mut result = GateResult::new("slop", NOT_EXAMINED);
    let verified = run::latest_verified(config)?;
    let (diff, root) = if base.is_some() || git::is_repository(&config.project_root) {
        let scope = base.map_or(git::Scope::Uncommitted, git::Scope::Branch);
        (Some(git::changes(&config.project_root, scope).await?), &config.project_root)
    } else {
        let worked = verified.as_ref().filter(|session| session.changes.file_count > 0);
        (worked.map(|session| session.patch(config)).transpose()?, &config.workspace)
    };
    judge_evidence(config, verified.as_ref(), &mut result).await;
    let Some(diff) = diff else {
        let summary =
            "the changes are unknown: there is no git repository, and no run has changed a file";
        result.add("changes", Verdict::Unknown, summary, Vec::new());
        return Ok(result);
    };
    if let Err(error) = review::check_diff_size(&diff) {
        let summary = format!("{}, so new files may be left out", error.message);
        result.add("changes", Verdict::Unknown, summary, Vec::new());
    }
    let files = patch::parse(&diff);
    if scope.is_empty() {
        result.not_examined.push("which files may change, since no --scope is given".to_owned());
    } else {
        let clean = format!("{}, none out of scope", text::count(files.len(), "changed file"));
        let outside = out_of_scope(&files, root, &config.workspace, &allowed);
        result.require("scope", &clean, "changed files outside the scope", outside);
    }
    let weakened = signs::weakened_tests(&files);
    result.require("tests", "no test is removed or skipped", "removed or skipped tests", weakened);
    let added = signs::placeholders(&files);
    result.require("placeholders", "no placeholder is added", "added placeholders", added);
    Ok(result)
}

/// `a,b` is two globs, and `*.{a,b}` is one.
fn split(list: &str) -> impl Iterator<Item = String> {
    let mut depth = 0;
    let separates = move |c| {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(separates).map(str::to_owned)
}

/// Paths in the diff are relative to `root`, and those in the scope are relative to `workspace`.
fn out_of_scope(
    files: &[FilePatch],
    root: &Path,
    workspace: &Path,
    scope: &GlobSet,
) -> Vec<String> {
    let is_inside =
        |name: &str| root.join(name).strip_prefix(workspace).is_ok_and(|path| scope.is_match(path));
    let mut names: Vec<&str> = files.iter().flat_map(|file| [file.old_path, file.path]).collect();
    names.dedup();
    names.into_iter().filter(|name| !is_inside(name)).map(str::to_owned).collect()
}

async fn judge_evidence(config: &Config, verified: Option<&Standing>, result: &mut GateResult) {
    let Some((session, round)) =
        verified.and_then(|found| Some((found, found.verification.as_ref()?)))
    else {
        let claims = activity::read(&config.paths).unwrap_or_default().claims;
        let latest = claims.iter().rev().take(CLAIMS_SHOWN);
        let uncounted = latest.map(|claim| format!("not counted: {claim}")).collect();
        let summary = "missing: no check has run; `codexa verify --verify CMD` runs one";
        return result.add("evidence", Verdict::Fail, summary, uncounted);
    };
    let (status, verdict) = match session.freshness(config).await {
        _ if !round.passed => (Verdict::Fail, "failed: a check does not pass"),
        _ if !session.concerns.is_empty() => {
            (Verdict::Fail, "needs review: the agent edited tests or check scripts")
        }
        Freshness::Fresh => (Verdict::Pass, "the checks pass on the current files"),
        Freshness::Stale => (Verdict::Fail, "stale: files have changed since the checks passed"),
        Freshness::Missing | Freshness::Unknown => {
            (Verdict::Unknown, "the checks passed, but on files that have no checkpoint")
        }
    };
    let checks = round.checks.iter().map(|check| format!("`{}` {}", check.command, check.ending()));
    let details = checks.chain(session.concerns.iter().map(ToString::to_string)).collect();
    result.add("evidence", status, format!("{verdict} (session {})", session.summary.id), details);
}
