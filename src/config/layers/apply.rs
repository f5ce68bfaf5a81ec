//! Takes the keys of one layer: ours are validated, and the rest are Codex's.

use toml::{Table, Value};

use super::codex_values;
use crate::config::keys::{self, Key};
use crate::config::toml_file::{TomlFile, bad_value};
use crate::config::{Config, ConfigEntry, Source};
use crate::error::{Code, Error};
use crate::text;

/// Whose file a table is in.
#[derive(Clone, Copy, PartialEq)]
pub enum LayerScope {
    User,
    Project,
}

/// A table of settings, and where it stands.
pub struct Origin<'a> {
    pub source: Source,
    /// The file, and the keys that lead to the table in it.
    pub file: Option<(&'a TomlFile, Vec<&'a str>)>,
    /// Whether Codex would not see its own keys here unless we pass them on.
    pub hidden_from_codex: bool,
    pub scope: LayerScope,
}

impl Origin<'_> {
    fn place(&self, path: &[&str]) -> String {
        match &self.file {
            Some((file, prefix)) => file.place(&[prefix, path].concat()),
            None => self.source.label.clone(),
        }
    }
}

impl Config {
    pub(super) fn apply(&mut self, table: &Table, origin: &Origin) {
        let in_ours =
            table.get("codexa").and_then(|ours| ours.get("provider").or(ours.get("agent")));
        let shorthand = match &origin.file {
            Some((file, prefix)) if prefix.is_empty() => file.table.get("agent"),
            _ => None,
        };
        let owner = in_ours.or(shorthand).and_then(Value::as_str);
        for (name, value) in table {
            self.apply_one(&[name], value, origin, owner);
        }
    }

    pub(super) fn apply_one(
        &mut self,
        path: &[&str],
        value: &Value,
        origin: &Origin,
        owner: Option<&str>,
    ) {
        let name = path.join(".");
        match (keys::find(&name), value) {
            (Some(key), _) if key.is_users_own() && origin.scope == LayerScope::Project => {
                let place = origin.place(path);
                self.warnings
                    .push(format!("{place}: {name} is ignored, since a project cannot set it"));
            }
            (Some(key), _) => self.apply_known(key, path, value, origin, owner),
            (None, _) if keys::RETIRED.contains(&name.as_str()) => {}
            (None, Value::Table(inner))
                if !inner.is_empty() && inner.keys().all(|key| !key.contains('.')) =>
            {
                for (key, value) in inner {
                    self.apply_one(&[path, &[key]].concat(), value, origin, owner);
                }
            }
            (None, Value::Table(_)) if name == "codexa" => {}
            (None, _) => self.apply_unknown(path, value, origin),
        }
    }

    fn apply_known(
        &mut self,
        key: &'static Key,
        path: &[&str],
        value: &Value,
        origin: &Origin,
        owner: Option<&str>,
    ) {
        let folder = origin.file.as_ref().and_then(|(file, _)| file.path.parent());
        let accepted =
            self.accept(key, value, folder).or_else(|| codex_values::interpret(key, value));
        let name = path.join(".");
        let is_in_codexs_file =
            origin.file.as_ref().is_some_and(|(file, _)| file.path != self.paths.config_file);
        // Codex ignores this spelling in its files, whatever the value.
        let is_ignored_by_codex = name == "network_access" && is_in_codexs_file;
        if is_ignored_by_codex && accepted == Some(true.into()) {
            let place = origin.place(path);
            return self.warnings.push(format!(
                "{place}: network_access is ignored, as Codex ignores it; move it under [sandbox_workspace_write]"
            ));
        }
        if let Some(accepted) = accepted {
            self.entries.push(ConfigEntry {
                key: key.name,
                value: accepted,
                source: origin.source.clone(),
                owner: owner.map(str::to_owned),
                is_in_codexs_file,
            });
            if codex_values::is_granular(key, value) {
                let source = origin.source.clone();
                self.push(codex_values::GRANULAR_APPROVAL, value.clone(), source, None);
            }
            return;
        }
        let error = bad_value(&origin.place(path), &name, value, &key.allowed());
        if is_ignored_by_codex {
            self.warnings.push(format!("{}, so it is ignored", error.message));
        } else {
            self.errors.push(error);
        }
    }

    fn apply_unknown(&mut self, path: &[&str], value: &Value, origin: &Origin) {
        let name = path.join(".");
        match suggestion(&name) {
            Some(hint) => {
                let problem = format!("{}: unknown key {name}", origin.place(path));
                if origin.file.is_some() {
                    self.warnings.push(format!("{problem} is ignored; {hint}"));
                } else {
                    self.errors.push(Error::usage(Code::BadConfig, problem).hint(hint));
                }
            }
            None if origin.hidden_from_codex => self.codex_overrides.push((name, value.clone())),
            None => self.codex_file_keys.push((name, value.clone())),
        }
    }
}

/// The next step for a key that seems meant for us. Any other key is Codex's.
fn suggestion(name: &str) -> Option<String> {
    let ours = name.starts_with("codexa.");
    let known = || keys::ALL.iter().map(|key| key.name);
    let misplaced = known().find(|known| {
        known.strip_prefix("codexa.") == Some(name)
            && ["mode", "provider", "fallback", "deny_read"].contains(&name)
    });
    let outside_our_table = known().find(|known| name.strip_prefix("codexa.") == Some(known));
    // Codex has short keys that are a letter away from ours, such as `profiles`.
    let may_be_codexs = !ours && (6..=8).contains(&name.len());
    let misspelt = || if may_be_codexs { None } else { text::nearest(name, known()) };
    match misplaced.or(outside_our_table).or_else(misspelt) {
        Some(meant) => Some(format!("did you mean {meant}?")),
        None => ours.then(|| "`codexa config show` lists the keys".to_owned()),
    }
}
