//! Codex's permission profiles: the user's own, and ours, which adds to theirs.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::own_settings::OwnSettings;
use super::rules;
use crate::agent::Setup;
use crate::config::Config;
use crate::error::Result;
use crate::policy::Sandbox;
use crate::process::sandbox::Access;

pub const OUR_NAME: &str = "codexa";
const MAX_PARENTS: usize = 16;
/// Codex's sandbox keeps these read-only by itself.
const PROTECTED_BY_CODEX: [&str; 3] = [".git", ".codex", ".agents"];

/// A profile, with all that it extends.
pub struct Profile {
    pub name: String,
    /// The nearest of Codex's modes.
    pub sandbox: Sandbox,
    pub network: bool,
    /// The built-in profile that it starts from.
    base: Option<String>,
    filesystem: Map<String, Value>,
}

impl Profile {
    /// `defined` is the `permissions` table.
    pub fn read(name: &str, defined: &Value) -> Self {
        let names = std::iter::successors(Some(name), |name| defined[name]["extends"].as_str());
        let names: Vec<&str> = names.take(MAX_PARENTS).collect();
        let base = names.last().filter(|name| name.starts_with(':')).map(|name| (*name).to_owned());
        let mut filesystem = Map::new();
        for entries in names.iter().rev().filter_map(|name| defined[name]["filesystem"].as_object())
        {
            merge(&mut filesystem, entries);
        }
        let writes =
            !with_access(&filesystem, |access| (access == "write").then_some("write")).is_empty();
        let sandbox = match base.as_deref() {
            Some(":danger-full-access") => Sandbox::DangerFullAccess,
            Some(":workspace") => Sandbox::WorkspaceWrite,
            _ if writes => Sandbox::WorkspaceWrite,
            _ => Sandbox::ReadOnly,
        };
        let network = names.iter().find_map(|name| defined[name]["network"]["enabled"].as_bool());
        Self { name: name.to_owned(), sandbox, network: network == Some(true), base, filesystem }
    }

    /// What it denies, as `codexa.deny_read` would have it. A folder above the workspace has exceptions that
    /// this cannot express.
    pub fn denied_paths(&self, config: &Config) -> Vec<String> {
        let mut paths = Vec::new();
        for (key, entry) in self.denials() {
            let top = match key.as_str() {
                ":workspace_roots" | ":project_roots" => ".",
                special if special.starts_with(':') => continue,
                path => path,
            };
            match entry.as_object() {
                Some(inside) => paths.extend(inside.keys().map(|path| format!("{top}/{path}"))),
                None => paths.push(top.to_owned()),
            }
        }
        config.add_twins_in_copy(&mut paths);
        let workspace = &config.workspace;
        paths.retain(|path| !workspace.starts_with(config.paths.expand(path, workspace)));
        paths
    }

    fn denials(&self) -> Map<String, Value> {
        with_access(&self.filesystem, |one| ["deny", "none"].contains(&one).then_some(one))
    }

    fn is_built_in(&self) -> bool {
        self.name.starts_with(':')
    }
}

fn merge(into: &mut Map<String, Value>, from: &Map<String, Value>) {
    for (key, value) in from {
        match (into.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(more)) => merge(inner, more),
            _ => _ = into.insert(key.clone(), value.clone()),
        }
    }
}

/// The entries for which `change` gives an access.
fn with_access(
    entries: &Map<String, Value>,
    change: fn(&str) -> Option<&str>,
) -> Map<String, Value> {
    let entry = |(path, value): (&String, &Value)| {
        let changed = match value {
            Value::String(access) => change(access)?.into(),
            Value::Object(inner) => {
                Some(with_access(inner, change)).filter(|all| !all.is_empty())?.into()
            }
            _ => return None,
        };
        Some((path.clone(), changed))
    };
    entries.iter().filter_map(entry).collect()
}

/// How the thread's sandbox is stated.
#[derive(PartialEq)]
pub enum Permissions {
    /// By one of Codex's modes, which each turn restates.
    Mode,
    Profile {
        definition: Value,
        /// Whether it holds the user's own limits. If not, it only keeps other agents' settings read-only.
        is_essential: bool,
    },
}

impl Permissions {
    /// `setup` has been tightened by `own`.
    pub fn of(setup: &Setup, own: &OwnSettings) -> Result<Self> {
        let policy = &setup.policy;
        if policy.is_lifted() {
            return Ok(Self::Mode);
        }
        let sandbox_rules = setup.sandbox_rules()?;
        let key = |path: &Path| path.to_string_lossy().into_owned();
        let mut denied: Vec<String> = sandbox_rules.hidden.iter().map(|path| key(path)).collect();
        // Codex runs a command that a rule allows outside the sandbox, unless the profile denies some path.
        if !policy.may_write() && rules::any_exist(&setup.config) {
            denied.push(key(&setup.config.paths.codex_home.join("auth.json")));
        }
        let theirs = own.profile.as_ref().filter(|one| !one.is_built_in());
        let mut layers = sandbox_rules.layers(Path::exists);
        layers.retain(|path, access| {
            *access == Access::Read && !PROTECTED_BY_CODEX.iter().any(|name| path.ends_with(name))
        });
        let is_essential = !denied.is_empty() || theirs.is_some();
        if !is_essential && layers.is_empty() {
            return Ok(Self::Mode);
        }
        let (extends, mut filesystem) = starting_point(theirs, policy.sandbox);
        if policy.sandbox == Sandbox::WorkspaceWrite {
            filesystem.extend(policy.writable_roots.iter().map(|root| (key(root), json!("write"))));
            for (is_excluded, name) in
                [(own.excludes_slash_tmp, ":slash_tmp"), (own.excludes_tmpdir, ":tmpdir")]
            {
                if is_excluded && theirs.is_none() {
                    filesystem.insert(name.to_owned(), json!("read"));
                }
            }
        }
        if let Some(theirs) = theirs {
            let read_only = with_access(&theirs.filesystem, |one| (one == "read").then_some(one));
            let twin =
                |(path, access): (String, Value)| Some((setup.config.twin_in_copy(&path)?, access));
            filesystem.extend(read_only.into_iter().filter_map(twin));
        }
        filesystem.extend(layers.into_keys().map(|path| (key(path), json!("read"))));
        filesystem.extend(denied.into_iter().map(|path| (path, json!("deny"))));
        let mut definition =
            json!({"filesystem": filesystem, "network": {"enabled": policy.network}});
        if let Some(parent) = extends {
            definition["extends"] = parent.into();
        }
        Ok(Self::Profile { definition, is_essential })
    }
}

/// The profile to extend and the first entries, so that what the user's profile denies stays denied.
fn starting_point(
    theirs: Option<&Profile>,
    sandbox: Sandbox,
) -> (Option<&str>, Map<String, Value>) {
    match (theirs, sandbox) {
        (Some(profile), _) if profile.sandbox == sandbox => (Some(&profile.name), Map::new()),
        (Some(profile), Sandbox::ReadOnly) => {
            let reading = with_access(&profile.filesystem, |one| {
                Some(if one == "write" { "read" } else { one })
            });
            (profile.base.as_ref().map(|_| ":read-only"), reading)
        }
        (None, Sandbox::ReadOnly) => (Some(":read-only"), Map::new()),
        _ => (Some(":workspace"), theirs.map(Profile::denials).unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profiles_denials_hold_in_a_stricter_sandbox() {
        let defined = json!({
            "base": {"filesystem": {":minimal": "read", ":workspace_roots": {".": "write"}}},
            "mine": {"extends": "base", "filesystem": {":workspace_roots": {".env": "deny"}}},
        });
        let profile = Profile::read("mine", &defined);
        for (sandbox, extends, entries) in [
            (Sandbox::WorkspaceWrite, Some("mine"), json!({})),
            (
                Sandbox::ReadOnly,
                None,
                json!({":minimal": "read", ":workspace_roots": {".": "read", ".env": "deny"}}),
            ),
        ] {
            let (parent, filesystem) = starting_point(Some(&profile), sandbox);
            assert_eq!((parent, Value::from(filesystem)), (extends, entries), "{sandbox}");
        }
    }
}
