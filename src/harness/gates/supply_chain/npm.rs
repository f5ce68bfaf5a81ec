//! Reads an npm package.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::shipped::{self, Selection};
use super::{Facts, is_commit, nearest, read_lockfile};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::files::{self, Object};

/// The scripts that run on the machine of whoever installs the package.
const INSTALL_SCRIPTS: [&str; 3] = ["preinstall", "install", "postinstall"];
const NEVER_SHIPPED: [&str; 4] = [".git", "node_modules", ".npmrc", "package-lock.json"];
const ALWAYS_SHIPPED: [&str; 3] =
    ["package.json", "[Rr][Ee][Aa][Dd][Mm][Ee]*", "[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*"];
const OTHER_LOCKFILES: [&str; 3] = ["yarn.lock", "pnpm-lock.yaml", "bun.lock"];

/// Returns whether the workspace is an npm package.
pub fn gather(config: &Config, facts: &mut Facts) -> Result<bool> {
    let root = &config.workspace;
    let Some(manifest) = files::read_json::<Object>(&root.join("package.json"))? else {
        return Ok(false);
    };
    let manifest = Value::Object(manifest);
    for name in INSTALL_SCRIPTS {
        if let Some(line) = manifest["scripts"][name].as_str() {
            facts
                .scripts
                .push((name.to_owned(), format!("package.json: {name} runs `{line:.200}`")));
        }
    }
    if root.join("binding.gyp").exists() && facts.scripts.is_empty() {
        facts.scripts.push(("install".to_owned(), "binding.gyp is built at install".to_owned()));
    }
    if !manifest["workspaces"].is_null() {
        facts.not_examined.push("the manifests of npm workspaces; run the gate in each".to_owned());
    }
    facts.bin_targets = texts(&manifest["bin"]).collect();
    list_files(root, &manifest, facts)?;

    let mut names = Vec::new();
    for section in ["dependencies", "optionalDependencies", "devDependencies"] {
        for (name, range) in manifest[section].as_object().into_iter().flatten() {
            let range = range.as_str().unwrap_or_default().trim();
            if section != "devDependencies" {
                facts.runtime_dependencies += 1;
            }
            if is_unbounded(range) {
                facts.unpinned.push(format!("package.json: {name} is {range:?}"));
            }
            names.push(name.as_str());
        }
    }
    if let Err(error) = read_lock(config, &names, facts) {
        facts.unreadable.push(error.message);
    }
    Ok(true)
}

/// The paths in a value that is a path, a list of paths or a map of paths.
fn texts(value: &Value) -> impl Iterator<Item = String> {
    let inner = value.as_array().into_iter().flatten();
    let all = inner.chain(value.as_object().into_iter().flat_map(Object::values)).chain([value]);
    all.filter_map(Value::as_str).map(|path| path.trim_start_matches("./").to_owned())
}

fn list_files(root: &Path, manifest: &Value, facts: &mut Facts) -> Result<()> {
    let anchored = |pattern: String| match pattern.strip_prefix('!') {
        Some(_) => pattern,
        None if matches!(pattern.as_str(), "" | ".") => "*".to_owned(),
        None => format!("/{}", pattern.trim_start_matches('/')),
    };
    let entry_points = texts(&manifest["main"]).chain(texts(&manifest["bin"]));
    let always = ALWAYS_SHIPPED.map(str::to_owned).into_iter().chain(entry_points);
    let listed = Selection::new(root, texts(&manifest["files"]).chain(always).map(anchored))?;
    let mut walker = shipped::walker(root);
    walker.filter_entry(|entry| !NEVER_SHIPPED.iter().any(|name| entry.file_name() == *name));
    shipped::collect(&walker, root, facts, |path| listed.matches(path));
    if !manifest["files"].is_array() {
        walker
            .git_ignore(!root.join(".npmignore").exists())
            .add_custom_ignore_filename(".npmignore");
        shipped::collect(&walker, root, facts, |_| true);
    }
    Ok(())
}

fn is_unbounded(range: &str) -> bool {
    if let Some(alias) = range.strip_prefix("npm:") {
        let version = alias.rsplit_once('@').filter(|(name, _)| !name.is_empty());
        return version.is_none_or(|(_, range)| is_unbounded(range));
    }
    let local = ["file:", "link:", "workspace:", "catalog:", "./", "../", "/"];
    if local.iter().any(|start| range.starts_with(start)) {
        return false;
    }
    if range.contains(['/', ':']) {
        return !range.rsplit_once('#').is_some_and(|(_, commit)| is_commit(commit));
    }
    range.split("||").map(str::trim).any(|part| {
        let version = part.trim_start_matches(['^', '~', '=', 'v', ' ']);
        !part.contains('<') && !version.starts_with(|c: char| c.is_ascii_digit())
    })
}

fn read_lock(config: &Config, names: &[&str], facts: &mut Facts) -> Result<()> {
    let find = |names: &[&str]| names.iter().find_map(|name| nearest(config, name));
    let Some(path) =
        find(&["npm-shrinkwrap.json", "package-lock.json"]).or_else(|| find(&OTHER_LOCKFILES))
    else {
        if !names.is_empty() {
            facts.unlocked.push("package.json has dependencies and no lockfile".to_owned());
        }
        return Ok(());
    };
    let content = read_lockfile(&path)?;
    let place = files::relative(&config.workspace, &path);
    let locked: HashSet<String> = if path.extension().is_some_and(|end| end == "json") {
        let lock = serde_json::from_str(&content)
            .map_err(|cause| Error::usage(Code::BadJson, format!("{place}: {cause}")))?;
        read_npm_lock(&lock, &place, facts)
    } else {
        facts.not_examined.push(format!("install scripts and checksums in {place}"));
        let words = content.split(|c: char| c.is_whitespace() || "\"',:".contains(c));
        let name = |word: &str| word.rsplit_once('@').map(|(name, _)| name.to_owned());
        words.filter_map(|word| name(word.trim_start_matches('/'))).collect()
    };
    let missing = names.iter().filter(|name| !locked.contains(**name));
    facts.unlocked.extend(missing.map(|name| format!("{name} is not in {place}")));
    Ok(())
}

/// Returns the names that it locks.
fn read_npm_lock(lock: &Value, place: &str, facts: &mut Facts) -> HashSet<String> {
    if !lock["packages"].is_object() {
        facts.not_examined.push(format!("install scripts in {place}, whose format omits them"));
    }
    let packages = lock["packages"].as_object().or(lock["dependencies"].as_object());
    let mut locked = HashSet::new();
    for (key, package) in packages.into_iter().flatten().filter(|(key, _)| !key.is_empty()) {
        let name = key.rsplit("node_modules/").next().unwrap_or(key);
        if package["hasInstallScript"] == true {
            let what = format!("{place}: {name} has an install script");
            facts.dependency_scripts.push((name.to_owned(), what));
        }
        let is_download = package["resolved"].as_str().is_some_and(|from| from.starts_with("http"));
        if is_download && !package["integrity"].is_string() {
            facts.without_checksum.push(format!("{place}: {name}"));
        }
        locked.insert(name.to_owned());
    }
    locked
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_range_needs_an_upper_bound_or_a_commit() {
        let bounded = [
            "1.2.3",
            "^1",
            "~0.2",
            "1.x",
            ">=1 <2",
            "1 - 2",
            "npm:@a/b@^2",
            "file:../a",
            "a/b#0123abc",
        ];
        let open = [
            "",
            "*",
            "x",
            "latest",
            ">=1",
            "^1 || >2",
            "npm:@a/b",
            "github:a/b#main",
            "https://a.example/b.tgz",
        ];
        assert_eq!(bounded.into_iter().find(|range| super::is_unbounded(range)), None);
        assert_eq!(open.into_iter().find(|range| !super::is_unbounded(range)), None);
    }
}
