//! The policy file. Its keys include all of those that Codexus reads.

use std::path::Path;

use globset::GlobSet;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Facts, GateResult, Verdict};
use crate::error::{Code, Error, Result};
use crate::files;
use crate::harness::gates::globs;

const VERSION: u32 = 1;
const FILES: [&str; 2] = [".codexa/supply-chain-policy.json", ".codexus/supply-chain-policy.json"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PackagePolicy {
    schema_version: u32,
    pub allowed_lifecycle_scripts: Vec<String>,
    #[serde(alias = "allowedDevDependencyInstallScripts")]
    pub allowed_dependency_install_scripts: Vec<String>,
    pub allowed_secret_files: Patterns,
    pub allow_runtime_network_imports: Option<bool>,
    runtime_dependencies_max: Option<usize>,
    forbidden_package_files: Patterns,
    required_package_files: Patterns,
    bin_targets_must_be_built_artifacts: bool,
    lockfile_integrity_required: bool,
}

#[derive(Default)]
pub struct Patterns(Vec<(String, GlobSet)>);

impl Patterns {
    pub fn matches(&self, path: &Path) -> bool {
        self.0.iter().any(|(_, glob)| glob.is_match(path))
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        let compile = |pattern: String| {
            let glob = globs(std::slice::from_ref(&pattern));
            Ok((pattern, glob.map_err(|error| serde::de::Error::custom(error.message))?))
        };
        let patterns = Vec::<String>::deserialize(source)?.into_iter().map(compile);
        patterns.collect::<std::result::Result<_, _>>().map(Self)
    }
}

/// A policy that cannot be read fails the gate, and the defaults apply.
pub fn load(root: &Path, named: Option<&Path>, result: &mut GateResult) -> Result<PackagePolicy> {
    if let Some(missing) = named.filter(|path| !path.exists()) {
        return Err(Error::usage(Code::NoPolicy, format!("{} does not exist", missing.display()))
            .hint("check the path after --policy"));
    }
    let usual = || FILES.iter().map(|name| root.join(name)).find(|path| path.exists());
    let (place, content) = match named.map(Path::to_owned).or_else(usual) {
        Some(path) => (files::relative(root, &path), files::read_json::<Value>(&path)),
        None => {
            let manifest = files::read_json::<Value>(&root.join("package.json")).ok().flatten();
            let Some(inline) =
                manifest.as_ref().and_then(|all| all.pointer("/codexus/supplyChain"))
            else {
                return Ok(PackagePolicy::default());
            };
            ("codexus.supplyChain in package.json".to_owned(), Ok(Some(inline.clone())))
        }
    };
    let policy = content.map_err(|error| error.message).and_then(|content| {
        let object = content.filter(Value::is_object).ok_or("it is not a JSON object")?;
        match PackagePolicy::deserialize(object).map_err(|cause| cause.to_string())? {
            newer if newer.schema_version > VERSION => Err("it is for a newer Codexa".to_owned()),
            policy => Ok(policy),
        }
    });
    match &policy {
        Ok(_) => result.add("policy", Verdict::Pass, format!("{place} applies"), Vec::new()),
        Err(why) => {
            result.add("policy", Verdict::Fail, format!("{place} is not valid"), vec![why.clone()])
        }
    }
    Ok(policy.unwrap_or_default())
}

impl PackagePolicy {
    /// The rules that exist only when the policy asks for them.
    pub(super) fn apply_limits(&self, facts: &Facts, result: &mut GateResult) {
        if let Some(most) = self.runtime_dependencies_max {
            let count = facts.runtime_dependencies;
            let status = if count > most { Verdict::Fail } else { Verdict::Pass };
            let summary = format!("runtime dependencies: {count}; the policy allows {most}");
            result.add("dependency_count", status, summary, Vec::new());
        }
        let forbidden = &self.forbidden_package_files;
        let required = &self.required_package_files;
        if !forbidden.0.is_empty() || !required.0.is_empty() {
            let present = facts.shipped.iter().filter(|path| forbidden.matches(path));
            let absent = required
                .0
                .iter()
                .filter(|(_, glob)| !facts.shipped.iter().any(|path| glob.is_match(path)));
            let offences = present
                .map(|path| format!("{} is forbidden", path.display()))
                .chain(absent.map(|(pattern, _)| format!("{pattern} is required")));
            let clean = "the shipped files fit the policy";
            let broken = "the shipped files break the policy";
            result.require("package_files", clean, broken, offences.collect());
        }
        if self.bin_targets_must_be_built_artifacts {
            let mut outside = facts.bin_targets.clone();
            outside.retain(|path| !path.starts_with("dist/"));
            result.require(
                "bin_targets",
                "every bin is under dist/",
                "bins outside dist/",
                outside,
            );
        }
        if self.lockfile_integrity_required {
            result.require(
                "integrity",
                "every locked download that was read has a checksum",
                "locked downloads with no checksum",
                facts.without_checksum.clone(),
            );
        }
    }
}
