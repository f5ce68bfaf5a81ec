//! What an npm or Cargo package ships, runs at install time and depends on. Offline, and it runs nothing.

mod cargo;
mod npm;
mod policy;
mod shipped;

use std::path::{Path, PathBuf};

use self::policy::PackagePolicy;
use super::{GateResult, Verdict};
use crate::config::Config;
use crate::error::{Error, Result};

const NOT_EXAMINED: &[&str] = &[
    "known vulnerabilities, licences, provenance and the security of accounts",
    "the code of dependencies",
    "files that a build makes at publishing time; the list of shipped files is worked out from the manifest",
];

/// What the manifests and lockfiles say, before the policy is applied.
#[derive(Default)]
struct Facts {
    /// Relative to the workspace.
    shipped: Vec<PathBuf>,
    /// Each with the name that would allow it in the policy.
    scripts: Vec<(String, String)>,
    dependency_scripts: Vec<(String, String)>,
    unpinned: Vec<String>,
    unlocked: Vec<String>,
    without_checksum: Vec<String>,
    runtime_dependencies: usize,
    bin_targets: Vec<String>,
    unreadable: Vec<String>,
    not_examined: Vec<String>,
}

/// With a `policy_file`, the default locations are not searched.
pub fn check(config: &Config, policy_file: Option<&Path>) -> Result<GateResult> {
    let root = &config.workspace;
    let mut facts = Facts::default();
    let mut result = GateResult::new("supply-chain", NOT_EXAMINED);
    let mut found = false;
    for gather in [npm::gather, cargo::gather] {
        found |= gather(config, &mut facts).unwrap_or_else(|error: Error| {
            facts.unreadable.push(error.message);
            false
        });
    }
    let policy = policy::load(root, policy_file, &mut result)?;
    if !facts.unreadable.is_empty() {
        let unreadable = std::mem::take(&mut facts.unreadable);
        result.add("manifest", Verdict::Unknown, "not everything could be read", unreadable);
    } else if !found {
        let summary = "there is no package.json or Cargo.toml in this folder";
        result.add("manifest", Verdict::Unknown, summary, Vec::new());
    }
    if found {
        facts.shipped.sort();
        facts.shipped.dedup();
        shipped::scan(root, &facts.shipped, &policy, &mut result);
        judge(facts, &policy, &mut result);
    }
    Ok(result)
}

fn judge(mut facts: Facts, policy: &PackagePolicy, result: &mut GateResult) {
    result.not_examined.append(&mut facts.not_examined);
    let unlisted = |scripts: &[(String, String)], allowed: &[String], key: &str| -> Vec<String> {
        let others = scripts.iter().filter(|(name, _)| !allowed.contains(name));
        others.map(|(name, what)| format!("{what} (allow it with {name:?} in {key})")).collect()
    };
    let own =
        unlisted(&facts.scripts, &policy.allowed_lifecycle_scripts, "allowedLifecycleScripts");
    let theirs = unlisted(
        &facts.dependency_scripts,
        &policy.allowed_dependency_install_scripts,
        "allowedDependencyInstallScripts",
    );
    result.require(
        "scripts",
        "no install or build script beyond what the policy allows",
        "install or build scripts that the policy does not allow",
        [own, theirs].concat(),
    );
    policy.apply_limits(&facts, result);
    result.require(
        "unpinned",
        "every direct dependency is bounded by a version or a commit",
        "dependencies that accept any future version or commit",
        facts.unpinned,
    );
    result.require(
        "unlocked",
        "every direct dependency that was read is in a lockfile",
        "dependencies that are in no lockfile",
        facts.unlocked,
    );
}

/// The nearest file of that name, from the workspace up to the project's root.
fn nearest(config: &Config, name: &str) -> Option<PathBuf> {
    let folders = config.project_folders().into_iter().rev();
    folders.map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Lockfiles can exceed the usual limit for a text file.
fn read_lockfile(path: &Path) -> Result<String> {
    Ok(crate::files::read_text_up_to(path, 128 << 20)?.unwrap_or_default())
}

fn is_commit(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests;
