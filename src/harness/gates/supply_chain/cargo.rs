//! Reads a Cargo package, or every member of a Cargo workspace.

use std::path::{Path, PathBuf};

use semver::{Op, Version, VersionReq};
use serde::Deserialize;
use serde_json::{Value, json};

use super::shipped::{self, Selection};
use super::{Facts, is_commit, nearest, read_lockfile};
use crate::config::{Config, TomlFile};
use crate::error::{Code, Error, Result};
use crate::{files, git};

const MANIFEST: &str = "Cargo.toml";

#[derive(Deserialize)]
struct Lock {
    #[serde(default)]
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
    source: Option<String>,
    checksum: Option<String>,
}

struct Dependency {
    name: String,
    requirement: Option<VersionReq>,
}

/// As JSON, where looking up a missing key is no error.
fn read_manifest(folder: &Path) -> Result<Option<Value>> {
    Ok(TomlFile::read(&folder.join(MANIFEST))?.map(|file| json!(file.table)))
}

fn texts(list: &Value) -> impl Iterator<Item = String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned)
}

/// Returns whether the workspace is a Cargo package.
pub fn gather(config: &Config, facts: &mut Facts) -> Result<bool> {
    let root = &config.workspace;
    let Some(top) = read_manifest(root)? else { return Ok(false) };
    let manifests = root.ancestors().filter_map(|folder| read_manifest(folder).ok().flatten());
    let shared = manifests.map(|mut manifest| manifest["workspace"].take()).find(Value::is_object);
    let shared = shared.unwrap_or_default();
    let mut dependencies = Vec::new();
    for folder in members(root, &top["workspace"])? {
        let Some(manifest) = read_manifest(&folder)?.filter(|found| found["package"].is_object())
        else {
            continue;
        };
        let script = match &manifest["package"]["build"] {
            Value::String(path) => Some(folder.join(path)),
            Value::Bool(false) => None,
            _ => Some(folder.join("build.rs")).filter(|path| path.exists()),
        };
        if let Some(name) = script.map(|path| files::relative(root, path).replace('\\', "/")) {
            facts.scripts.push((name.clone(), format!("{name} runs at build time")));
        }
        list_files(config, &folder, &manifest["package"], &shared["package"], facts)?;
        let place = files::relative(root, folder.join(MANIFEST));
        dependencies.extend(read_dependencies(&manifest, &shared, &place, facts));
    }
    facts.not_examined.push("build scripts and procedural macros of Cargo dependencies".to_owned());
    if let Err(error) = read_lock(config, &dependencies, facts) {
        facts.unreadable.push(error.message);
    }
    Ok(true)
}

/// The root, and in a workspace each package below it that is not excluded.
fn members(root: &Path, workspace: &Value) -> Result<Vec<PathBuf>> {
    let mut folders = vec![root.to_owned()];
    let anchored = |key: &str| {
        let paths =
            texts(&workspace[key]).map(|path| format!("/{}", path.trim_start_matches("./")));
        Selection::new(root, paths)
    };
    if workspace.is_object() {
        let listed = anchored("members")?;
        let excluded = anchored("exclude")?;
        let mut walker = shipped::walker(root);
        walker.git_ignore(true).filter_entry(|entry| {
            ![".git", "target", "node_modules"].iter().any(|name| entry.file_name() == *name)
        });
        let manifests = walker.build().flatten().filter(|entry| {
            entry.file_name() == MANIFEST
                && entry.depth() > 1
                && listed.matches(entry.path())
                && !excluded.matches(entry.path())
        });
        folders.extend(manifests.filter_map(|entry| entry.path().parent().map(Path::to_owned)));
    }
    Ok(folders)
}

fn list_files(
    config: &Config,
    folder: &Path,
    package: &Value,
    shared: &Value,
    facts: &mut Facts,
) -> Result<()> {
    let setting =
        |key: &str| if package[key]["workspace"] == true { &shared[key] } else { &package[key] };
    let mut walker = shipped::walker(folder);
    walker.filter_entry(|entry| {
        let is_output = entry.depth() == 1 && entry.file_name() == "target";
        !is_output && entry.file_name() != ".git" && !entry.path().join(MANIFEST).exists()
    });
    if setting("include").is_array() {
        let always = [format!("/{MANIFEST}")];
        let included = Selection::new(folder, texts(setting("include")).chain(always))?;
        shipped::collect(&walker, &config.workspace, facts, |path| included.matches(path));
    } else {
        let in_git = git::is_repository(&config.project_root);
        walker.git_ignore(in_git).parents(in_git).require_git(true).hidden(!in_git);
        let excluded = Selection::new(folder, texts(setting("exclude")))?;
        shipped::collect(&walker, &config.workspace, facts, |path| !excluded.matches(path));
    }
    Ok(())
}

/// Returns the dependencies that are not local paths.
fn read_dependencies(
    manifest: &Value,
    shared: &Value,
    place: &str,
    facts: &mut Facts,
) -> Vec<Dependency> {
    let targets = manifest["target"].as_object().into_iter().flat_map(|targets| targets.values());
    let mut found = Vec::new();
    for table in targets.chain([manifest]) {
        for section in ["dependencies", "build-dependencies", "dev-dependencies"] {
            for (key, own) in table[section].as_object().into_iter().flatten() {
                let spec =
                    if own["workspace"] == true { &shared["dependencies"][key] } else { own };
                if spec["path"].is_string() {
                    continue;
                }
                if section == "dependencies" {
                    facts.runtime_dependencies += 1;
                }
                let range = spec.as_str().or(spec["version"].as_str()).unwrap_or("*");
                let requirement = VersionReq::parse(range).ok();
                if spec["git"].is_string() {
                    if !spec["rev"].as_str().is_some_and(is_commit) {
                        facts.unpinned.push(format!("{place}: {key} follows git with no commit"));
                    }
                } else if !requirement.as_ref().is_some_and(has_upper_bound) {
                    facts.unpinned.push(format!("{place}: {key} is {range:?}"));
                }
                let name = spec["package"].as_str().unwrap_or(key).to_owned();
                found.push(Dependency { name, requirement: requirement.filter(has_upper_bound) });
            }
        }
    }
    found
}

fn has_upper_bound(requirement: &VersionReq) -> bool {
    requirement.comparators.iter().any(|part| !matches!(part.op, Op::Greater | Op::GreaterEq))
}

fn read_lock(config: &Config, dependencies: &[Dependency], facts: &mut Facts) -> Result<()> {
    let Some(path) = nearest(config, "Cargo.lock") else {
        if !dependencies.is_empty() {
            facts.unlocked.push("Cargo.toml has dependencies and no Cargo.lock".to_owned());
        }
        return Ok(());
    };
    let lock: Lock = toml::from_str(&read_lockfile(&path)?).map_err(|cause| {
        Error::usage(Code::BadLockfile, format!("Cargo.lock: {}", cause.message()))
    })?;
    for Dependency { name, requirement } in dependencies {
        let fits = |locked: &Locked| {
            let version = Version::parse(&locked.version);
            requirement.as_ref().is_none_or(|wanted| version.is_ok_and(|has| wanted.matches(&has)))
        };
        if !lock.package.iter().any(|locked| locked.name == *name && fits(locked)) {
            facts.unlocked.push(format!("Cargo.lock has no version of {name} that fits"));
        }
    }
    let unchecked = lock.package.iter().filter(|locked| {
        locked.checksum.is_none()
            && locked.source.as_ref().is_some_and(|from| !from.starts_with("git+"))
    });
    facts.without_checksum.extend(unchecked.map(|locked| format!("Cargo.lock: {}", locked.name)));
    Ok(())
}
