//! Reads the layers, lowest first, into a `Config`.

mod apply;
mod codex_values;

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use self::apply::{LayerScope, Origin};
use super::keys::{self, Key, ValueKind};
use super::provider::NamedAgents;
use super::routes::{Routes, loose_text};
use super::toml_file::{TomlFile, bad_value};
use super::{
    Config, ConfigEntry, Invocation, Layer, LayerState, Rank, Settings, Source, model_cache, trust,
};
use crate::error::{Code, Error, Result};
use crate::paths::{self, Paths};
use crate::{files, text};

impl Config {
    /// Never fails: what is wrong goes into `errors`, so that `doctor` can list it all.
    pub fn load(workspace: PathBuf, paths: Paths, invocation: Invocation) -> Self {
        let project_root = paths::project_root(&workspace).to_owned();
        let mut config = Self::empty(workspace, project_root, paths, invocation);
        config.trusted = config.or_warn(trust::is_trusted(&config.paths, &config.project_root));
        config.read_settings();
        let files = config.read_files();
        config.read_profile(&files);
        config.read_command_line();
        config.read_routes();
        if let Some(Err(unknown)) = config.chosen_provider_name().map(|name| config.provider(name))
        {
            config.errors.push(unknown);
        }
        config.errors.extend(config.fallbacks().err());
        config
    }

    fn or_warn<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|problem| {
            self.warnings.push(problem.to_string());
            T::default()
        })
    }

    fn read_settings(&mut self) {
        let path = self.paths.home.join(".codexa-settings.json");
        let content: files::Object = self.or_warn(files::read_json(&path)).unwrap_or_default();
        // Early versions of the original Codexa kept these here.
        let sections =
            [Some(&content), content.get("runtime").and_then(serde_json::Value::as_object)];
        for (name, key) in
            [("model", keys::MODEL), ("reasoning_level", keys::REASONING), ("mode", keys::MODE)]
        {
            let found = sections.iter().flatten().find_map(|section| loose_text(section, name));
            if let Some(value) = found.and_then(|text| key.accept(&text.into(), |_| false)) {
                self.push(key, value, Source::file(&path), None);
            }
        }
        self.settings = Settings { path, content };
    }

    /// Returns the files that were loaded, each with its scope.
    fn read_files(&mut self) -> Vec<(TomlFile, LayerScope)> {
        let codex_file = self.paths.codex_home.join("config.toml");
        let own_file = self.paths.config_file.clone();
        let mut project_files: Vec<PathBuf> = self
            .project_folders()
            .iter()
            .map(|folder| folder.join(".codex").join("config.toml"))
            .collect();
        project_files.retain(|path| *path != codex_file);
        let users = [(codex_file, LayerScope::User), (own_file.clone(), LayerScope::User)];
        let mut loaded = Vec::new();
        for (path, scope) in users
            .into_iter()
            .chain(project_files.into_iter().map(|path| (path, LayerScope::Project)))
        {
            let Some(file) = self.read_file(&path, scope) else { continue };
            let mut table = file.table.clone();
            table.remove("profiles");
            let is_own = path == own_file;
            if is_own {
                table.retain(|key, _| !NamedAgents::KEYS.contains(&key));
                match NamedAgents::read(&file) {
                    Ok(named) => self.adopt_agents(named, &path),
                    Err(error) => self.errors.push(error),
                }
            }
            let origin = Origin {
                source: Source::file(&path),
                file: Some((&file, Vec::new())),
                hidden_from_codex: is_own,
                scope,
            };
            self.apply(&table, &origin);
            loaded.push((file, scope));
        }
        loaded
    }

    fn read_file(&mut self, path: &Path, scope: LayerScope) -> Option<TomlFile> {
        let (state, file) = if scope == LayerScope::Project && !self.trusted && path.exists() {
            self.take_denials(path);
            (LayerState::Blocked, None)
        } else {
            match TomlFile::read(path) {
                Ok(None) => (LayerState::Missing, None),
                Ok(file) => (LayerState::Loaded, file),
                Err(error) => {
                    self.errors.push(error);
                    (LayerState::Error, None)
                }
            }
        };
        self.layers.push(Layer { path: path.to_owned(), state });
        file
    }

    /// `codexa.deny_read` only forbids, so it holds in a project that is not trusted.
    fn take_denials(&mut self, path: &Path) {
        let Ok(Some(file)) = TomlFile::read(path) else { return };
        let listed = file.table.get("codexa").and_then(|ours| ours.get("deny_read"));
        if let Some(paths) = listed.and_then(|paths| self.accept(keys::DENY_READ, paths, None)) {
            self.push(keys::DENY_READ, paths, Source::file(path), None);
        }
    }

    fn read_profile(&mut self, files: &[(TomlFile, LayerScope)]) {
        let overrides =
            self.invocation.overrides.iter().rev().filter_map(|text| split_override(text).ok());
        let by_override = overrides
            .filter(|(name, _)| keys::find(name).is_some_and(|key| key.name == keys::PROFILE.name));
        let asked = self
            .invocation
            .profile
            .clone()
            .or_else(|| by_override.filter_map(|(_, value)| value.try_into().ok()).next());
        let rank = if asked.is_some() { Rank::AskedProfile } else { Rank::File };
        let Some(name) = asked.or_else(|| self.text(keys::PROFILE).map(str::to_owned)) else {
            return;
        };
        let source =
            |path: &Path| Source { rank, label: format!("profile {name} in {}", path.display()) };
        let mut found = false;
        for (file, scope) in files {
            if let Some(table) = profiles(file).and_then(|all| all.get(&name)?.as_table()) {
                let place = Some((file, vec!["profiles", &name]));
                self.apply(
                    table,
                    &Origin {
                        source: source(&file.path),
                        file: place,
                        hidden_from_codex: true,
                        scope: *scope,
                    },
                );
                found = true;
            }
        }
        let own_file = self.paths.codex_home.join(format!("{name}.config.toml"));
        if !name.contains(['/', '\\']) && own_file.exists() {
            found = true;
            if let Some(file) = self.read_file(&own_file, LayerScope::User) {
                let place = Some((&file, Vec::new()));
                self.apply(
                    &file.table,
                    &Origin {
                        source: source(&own_file),
                        file: place,
                        hidden_from_codex: true,
                        scope: LayerScope::User,
                    },
                );
            }
        }
        if !found {
            let known: Vec<&str> = files
                .iter()
                .filter_map(|(file, _)| profiles(file))
                .flat_map(Table::keys)
                .map(String::as_str)
                .collect();
            let hint = if known.is_empty() {
                format!("add a [profiles.{name}] table")
            } else {
                format!("profiles: {}", known.join(", "))
            };
            let mut message = format!("there is no profile named {name}");
            if rank == Rank::File
                && let Some(entry) = self.winner(keys::PROFILE)
            {
                message = format!("{}: {message}", entry.source.label);
            }
            self.errors.push(Error::usage(Code::UnknownProfile, message).hint(hint));
        }
        if rank == Rank::AskedProfile {
            self.push(
                keys::PROFILE,
                name.into(),
                Source { rank: Rank::CommandLine, label: "--profile".to_owned() },
                None,
            );
        }
    }

    fn read_command_line(&mut self) {
        let origin = |label: &str| Origin {
            source: Source { rank: Rank::CommandLine, label: label.to_owned() },
            file: None,
            hidden_from_codex: true,
            scope: LayerScope::User,
        };
        let invocation = self.invocation.clone();
        for text in &invocation.overrides {
            match split_override(text) {
                Ok((name, value)) => self.apply_one(&[name], &value, &origin("-c"), None),
                Err(error) => self.errors.push(error),
            }
        }
        for (flag, key, value) in &invocation.flags {
            match self.accept(key, value, None) {
                Some(value) => self.push(key, value, origin(flag).source, None),
                None => self.errors.push(bad_value(flag, key.name, value, &key.allowed())),
            }
        }
        if !invocation.add_dirs.is_empty() {
            let added =
                invocation.add_dirs.iter().map(|folder| folder.to_string_lossy().into_owned());
            let roots: Vec<String> =
                self.list(keys::WRITABLE_ROOTS).into_iter().chain(added).collect();
            self.push(keys::WRITABLE_ROOTS, roots.into(), origin("--add-dir").source, None);
        }
    }

    fn read_routes(&mut self) {
        let legacy = self.workspace.join(".codexa").join("providers.json");
        match Routes::load(self.paths.workspace_data.join("providers.json"), &legacy, self.trusted)
        {
            Ok((routes, held_back)) => {
                self.routes = routes;
                if held_back {
                    self.layers.push(Layer { path: legacy, state: LayerState::Blocked });
                }
            }
            Err(error) => self.errors.push(error),
        }
    }

    /// Validates a value, and anchors its paths at `folder` or else the workspace.
    pub(super) fn accept(&self, key: &Key, value: &Value, folder: Option<&Path>) -> Option<Value> {
        let anchored = |path: &Value| -> Value {
            let path = self
                .paths
                .expand(path.as_str().unwrap_or_default(), folder.unwrap_or(&self.workspace));
            path.to_string_lossy().into_owned().into()
        };
        let value = key.accept(value, |level| model_cache::has_level(&self.paths, level))?;
        Some(match (key.kind, &value) {
            (ValueKind::Paths, Value::Array(paths)) => {
                Value::Array(paths.iter().map(anchored).collect())
            }
            (ValueKind::Program, Value::String(program)) if program.contains('/') => {
                anchored(&value)
            }
            _ => value,
        })
    }

    pub(super) fn push(
        &mut self,
        key: &'static Key,
        value: Value,
        source: Source,
        owner: Option<&str>,
    ) {
        self.entries.push(ConfigEntry {
            key: key.name,
            value,
            source,
            owner: owner.map(str::to_owned),
            is_in_codexs_file: false,
        });
    }

    /// Adds agents, in place of any with the same names.
    pub fn adopt_agents(&mut self, named: NamedAgents, from: &Path) {
        self.agents.retain(|old| named.agents.iter().all(|new| new.name != old.name));
        self.agents.extend(named.agents);
        if let Some(name) = named.default {
            self.push(keys::PROVIDER, name.into(), Source::file(from), None);
        }
    }
}

fn profiles(file: &TomlFile) -> Option<&Table> {
    file.table.get("profiles")?.as_table()
}

/// `KEY=VALUE`, where a value that is not TOML is text.
fn split_override(text: &str) -> Result<(&str, Value)> {
    let Some((name, value)) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty())
    else {
        let message = format!("-c {} has no KEY=VALUE form", text::redact(text));
        return Err(
            Error::usage(Code::BadConfig, message).hint("for example: -c codexa.mode=suggest")
        );
    };
    let name = name.trim();
    let value = value.trim();
    let wants_text = keys::find(name).is_some_and(|key| matches!(key.kind, ValueKind::Text));
    let parsed = value.parse::<Value>().ok().filter(|parsed| parsed.is_str() || !wants_text);
    Ok((name, parsed.unwrap_or_else(|| value.into())))
}
