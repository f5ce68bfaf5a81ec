//! A stand-in for Codex's home, where something in the real one would get in the way and no flag overrides it.
//!
//! It holds changed copies of the config and the rules, and links to everything else.

use std::path::{Path, PathBuf};

use crate::config::{Config, TomlFile};
use crate::error::{IoContext, Result};
use crate::files;
use crate::paths::short_hash;
use crate::policy::Policy;

/// Starlark that keeps the rules which restrict. A command that a rule allows would run outside the sandbox.
const RESTRICTING_RULE: &str = "\
def restricting_rule(pattern, decision = \"allow\", *others, **named):
    if decision != \"allow\":
        prefix_rule(pattern, decision, *others, **named)

";

/// `None` when the real home will do.
pub fn stand_in(config: &Config, policy: &Policy) -> Result<Option<PathBuf>> {
    let real = &config.paths.codex_home;
    let mut table =
        TomlFile::read(&real.join("config.toml"))?.map(|file| file.table).unwrap_or_default();
    let rules = if policy.may_write() { Vec::new() } else { rule_files(real) };
    if rules.is_empty() && !is_refused(&table) {
        return Ok(None);
    }
    let name = short_hash(real.as_os_str().as_encoded_bytes())
        + if rules.is_empty() { "" } else { "-suggest" };
    let home = config.paths.data.join("codex-homes").join(name);
    let _lock = files::lock_folder(&home)?;
    table.retain(|key, _| key != "profile" && key != "profiles");
    files::write_atomic(&home.join("config.toml"), table.to_string().as_bytes())?;
    if !rules.is_empty() {
        let texts = rules
            .iter()
            .map(|file| Ok(files::read_text(file)?.unwrap_or_default()))
            .collect::<Result<Vec<_>>>()?;
        let restricted = format!(
            "{RESTRICTING_RULE}{}",
            texts.join("\n").replace("prefix_rule", "restricting_rule")
        );
        files::create_private_folder(&home.join("rules"))?;
        files::write_atomic(&home.join("rules/default.rules"), restricted.as_bytes())?;
    }
    // Threads must land in the real home, even the very first.
    files::create_private_folder(&real.join("sessions"))?;
    for entry in std::fs::read_dir(real).at("read", real)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let link = home.join(entry.file_name());
        if name != "tmp" && !name.contains(".sqlite") && link.symlink_metadata().is_err() {
            files::symlink(&entry.path(), &link).at("create", &link)?;
        }
    }
    Ok(Some(home))
}

/// Whether Codex has to restart to enter or leave `suggest`.
pub fn has_rules(config: &Config) -> bool {
    !rule_files(&config.paths.codex_home).is_empty()
        || project_rule_folders(config).next().is_some()
}

pub fn project_rule_folders(config: &Config) -> impl Iterator<Item = &Path> {
    config.project_folders().into_iter().filter(|folder| {
        folder.join(".codex") != config.paths.codex_home
            && !rule_files(&folder.join(".codex")).is_empty()
    })
}

fn rule_files(config_folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(config_folder.join("rules")).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "rules"))
        .collect()
}

/// We have resolved the profile ourselves.
fn is_refused(table: &toml::Table) -> bool {
    let profiles = table
        .get("profiles")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flat_map(toml::Table::values);
    table.contains_key("profile")
        || profiles.into_iter().any(|profile| profile.get("approval_policy").is_some())
}
