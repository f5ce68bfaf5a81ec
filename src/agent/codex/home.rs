//! A stand-in for Codex's home, where the real one will not do and no flag overrides it.
//!
//! It holds a changed copy of the config, any rules that we add, and links to everything else.

use std::path::{Path, PathBuf};

use super::rules;
use crate::config::{Config, TomlFile};
use crate::error::Result;
use crate::files;
use crate::paths::short_hash;

/// `None` when the real home will do.
pub fn stand_in(config: &Config) -> Result<Option<PathBuf>> {
    let real = &config.paths.codex_home;
    let mut table =
        TomlFile::read(&real.join("config.toml"))?.map(|file| file.table).unwrap_or_default();
    let added_rules = if signs_in_by_keyring(config) {
        String::new()
    } else {
        rules::restrictions_of_untrusted(config)
    };
    if added_rules.is_empty() && !is_refused(&table) {
        return Ok(None);
    }
    let name = short_hash(&[real.as_os_str().as_encoded_bytes(), added_rules.as_bytes()].concat());
    let home = config.paths.data.join("codex-homes").join(name);
    let _lock = files::lock_folder(&home)?;
    table.retain(|key, _| key != "profile" && key != "profiles");
    carry_hook_trust(&mut table, real, &home);
    files::write_atomic(&home.join("config.toml"), table.to_string().as_bytes())?;
    if !added_rules.is_empty() {
        let folder = home.join("rules");
        files::create_private_folder(&folder)?;
        files::write_atomic(&folder.join("untrusted-project.rules"), added_rules.as_bytes())?;
        // Codex follows no link to a rules file.
        let users = rules::files_in(real)
            .into_iter()
            .map(|file| Ok(files::read_text(&file)?.unwrap_or_default()));
        let users = users.collect::<Result<Vec<String>>>()?.join("\n");
        files::write_atomic(&folder.join("default.rules"), users.as_bytes())?;
    }
    // Threads must land in the real home, even the very first.
    files::create_private_folder(&real.join("sessions"))?;
    files::link_entries(real, &home, |name| {
        !matches!(name, "config.toml" | "tmp") && !name.contains(".sqlite")
    })?;
    Ok(Some(home))
}

/// Codex names its keyring entry after its home, so a stand-in would be signed out.
pub fn signs_in_by_keyring(config: &Config) -> bool {
    let store = config.codex_value("cli_auth_credentials_store").and_then(toml::Value::as_str);
    matches!(store, Some("keyring" | "auto"))
}

/// Codex keeps the trust in a hook under the path of the file that defines it.
fn carry_hook_trust(table: &mut toml::Table, real: &Path, stand_in: &Path) {
    let trust = table.get_mut("hooks").and_then(|hooks| hooks.get_mut("state")?.as_table_mut());
    let Some(trust) = trust else { return };
    let homes = [real.to_owned(), real.canonicalize().unwrap_or_default()];
    let stand_in = stand_in.canonicalize().unwrap_or_else(|_| stand_in.to_owned());
    for (key, state) in trust.clone() {
        if let Some(rest) = homes.iter().find_map(|home| Path::new(&key).strip_prefix(home).ok()) {
            trust.insert(stand_in.join(rest).to_string_lossy().into_owned(), state);
        }
    }
}

/// The same trust, for the hooks of a scratch copy. Codex still compares each hook with the one that was trusted.
pub fn hook_trust_for_copy(config: &Config) -> Result<Option<toml::Value>> {
    let file = TomlFile::read(&config.paths.codex_home.join("config.toml"))?;
    let trust = file.as_ref().and_then(|file| file.table.get("hooks")?.get("state")?.as_table());
    let twin =
        |(key, state): (&String, &toml::Value)| Some((config.twin_in_copy(key)?, state.clone()));
    let twins: toml::Table = trust.into_iter().flatten().filter_map(twin).collect();
    Ok((!twins.is_empty()).then(|| twins.into()))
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
