//! Layered settings, each of which remembers where it came from.

mod choices;
mod copies;
mod front;
pub mod keys;
mod layers;
mod listing;
pub mod model_cache;
mod permissions;
mod provider;
mod provider_choice;
mod routes;
mod settings;
#[cfg(test)]
mod tests;
mod toml_file;
pub mod trust;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use toml::Value;

pub use self::choices::Choices;
use self::copies::Original;
pub use self::front::{Front, OnHangup};
use self::keys::Key;
pub use self::listing::Listing;
pub use self::model_cache::Model;
pub use self::provider::{NamedAgents, Plugin, Provider, Section, split_command};
pub use self::routes::{Choice, Routes, loose};
pub use self::settings::Settings;
pub use self::toml_file::TomlFile;
use crate::error::{Code, Error, Result};
use crate::paths::Paths;

/// What the command line says.
#[derive(Clone, Default)]
pub struct Invocation {
    pub profile: Option<String>,
    /// Each `-c KEY=VALUE`.
    pub overrides: Vec<String>,
    /// Each dedicated flag, with the key that it sets.
    pub flags: Vec<(&'static str, &'static Key, Value)>,
    pub add_dirs: Vec<PathBuf>,
    pub yolo: bool,
    pub ephemeral: bool,
    pub front: Front,
    pub instructions: Option<String>,
    /// The limit of one turn.
    pub timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rank {
    File,
    /// A named agent's options, and then `providers.json`.
    Saved,
    AskedProfile,
    CommandLine,
    Shell,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub rank: Rank,
    pub label: String,
}

impl Source {
    fn file(path: &Path) -> Self {
        Self { rank: Rank::File, label: path.display().to_string() }
    }
}

#[derive(Clone, Debug)]
pub struct ConfigEntry {
    key: &'static str,
    pub value: Value,
    pub source: Source,
    /// The provider that a model or reasoning level is meant for.
    owner: Option<String>,
    is_in_codexs_file: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Layer {
    pub path: PathBuf,
    pub state: LayerState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerState {
    Loaded,
    Missing,
    /// The project is not trusted.
    Blocked,
    Error,
}

#[derive(Clone)]
pub struct Config {
    /// The launch directory, with symlinks resolved.
    pub workspace: PathBuf,
    pub project_root: PathBuf,
    /// Set when the workspace is a scratch copy.
    pub original: Option<Original>,
    /// The job's folder, when that copy is a job's.
    pub job: Option<PathBuf>,
    pub paths: Paths,
    pub invocation: Invocation,
    pub trusted: bool,
    pub layers: Vec<Layer>,
    pub routes: Routes,
    pub settings: Settings,
    /// Codex's keys that it would not otherwise see: from `-c`, a profile or our own file.
    pub codex_overrides: Vec<(String, Value)>,
    /// Codex's keys in the files that it reads itself.
    pub codex_file_keys: Vec<(String, Value)>,
    /// Any of these stops every command but `doctor`.
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
    agents: Vec<Provider>,
    /// Lowest layer first.
    entries: Vec<ConfigEntry>,
}

fn folders_between<'a>(root: &Path, workspace: &'a Path) -> Vec<&'a Path> {
    let mut folders: Vec<&Path> =
        workspace.ancestors().take_while(|one| one.starts_with(root)).collect();
    folders.reverse();
    folders
}

impl Config {
    fn empty(
        workspace: PathBuf,
        project_root: PathBuf,
        paths: Paths,
        invocation: Invocation,
    ) -> Self {
        Self {
            workspace,
            project_root,
            original: None,
            job: None,
            paths,
            invocation,
            trusted: false,
            layers: Vec::new(),
            routes: Routes::default(),
            settings: Settings::default(),
            codex_overrides: Vec::new(),
            codex_file_keys: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            agents: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// A config whose every file lies under `top`, which is also the workspace.
    #[cfg(test)]
    pub fn under(top: &Path) -> Self {
        Self::load(top.to_owned(), Paths::under(top), Invocation::default())
    }

    /// Reads the files again, and keeps what was set in the shell.
    pub fn reload(&mut self) -> Result<()> {
        let mut fresh =
            Self::load(self.workspace.clone(), self.paths.clone(), self.invocation.clone());
        if let Some(error) = fresh.errors.first() {
            return Err(error.clone());
        }
        fresh.entries.retain(|entry| entry.source.rank < Rank::CommandLine);
        fresh.entries.extend(
            self.entries.iter().filter(|entry| entry.source.rank >= Rank::CommandLine).cloned(),
        );
        *self = fresh;
        Ok(())
    }

    /// The workspace and the folders above it in the project, outermost first.
    pub fn project_folders(&self) -> Vec<&Path> {
        folders_between(&self.project_root, &self.workspace)
    }

    /// Whether a path, with its links resolved, lies in the project.
    pub fn is_in_project(&self, resolved: &Path) -> bool {
        self.project_root.canonicalize().is_ok_and(|root| resolved.starts_with(root))
    }

    /// What each layer says about a key, lowest first.
    pub fn entries_of(&self, key: &Key) -> impl Iterator<Item = &ConfigEntry> + use<'_> {
        let name = key.name;
        self.entries.iter().filter(move |entry| entry.key == name)
    }

    pub fn winner(&self, key: &Key) -> Option<&ConfigEntry> {
        self.entries_of(key).max_by_key(|entry| entry.source.rank)
    }

    /// The value of one of Codex's own keys.
    pub fn codex_value(&self, name: &str) -> Option<&Value> {
        self.codex_file_keys
            .iter()
            .chain(&self.codex_overrides)
            .rfind(|(key, _)| key == name)
            .map(|(_, value)| value)
    }

    pub fn value(&self, key: &Key) -> Option<Value> {
        if key.name == keys::DENY_READ.name {
            return Some(self.deny_read().into());
        }
        self.winner(key).map(|entry| entry.value.clone()).or_else(|| key.default_value())
    }

    /// Whether the user asked for this value now, as opposed to leaving it in a file.
    pub fn is_explicit(&self, key: &Key) -> bool {
        self.winner(key).is_some_and(|entry| entry.source.rank > Rank::Saved)
    }

    /// Whether the command line gave the value that is in force.
    pub fn is_given(&self, key: &Key) -> bool {
        self.winner(key).is_some_and(|entry| {
            matches!(entry.source.rank, Rank::AskedProfile | Rank::CommandLine)
        })
    }

    pub fn text(&self, key: &'static Key) -> Option<&str> {
        let set = self.winner(key).and_then(|entry| entry.value.as_str());
        Some(set.unwrap_or(key.default.trim_matches('"'))).filter(|text| !text.is_empty())
    }

    pub fn switch(&self, key: &Key) -> bool {
        self.value(key).and_then(|value| value.as_bool()).unwrap_or_default()
    }

    pub fn number(&self, key: &Key) -> u64 {
        self.value(key).and_then(|value| value.try_into().ok()).unwrap_or_default()
    }

    /// A number of seconds, where 0 means no limit.
    pub fn seconds(&self, key: &Key) -> Option<Duration> {
        Some(self.number(key).min(u32::MAX.into()))
            .filter(|seconds| *seconds > 0)
            .map(Duration::from_secs)
    }

    pub fn list(&self, key: &Key) -> Vec<String> {
        self.value(key).and_then(|value| value.try_into().ok()).unwrap_or_default()
    }

    pub fn choice<T: ValueEnum>(&self, key: &'static Key) -> Option<T> {
        T::from_str(self.text(key)?, true).ok()
    }

    /// Sets a value for this session, above every layer. `label` says who set it.
    pub fn set(&mut self, key: &'static Key, value: impl Into<Value>, label: &str) -> Result<()> {
        let value = value.into();
        let accepted = self
            .accept(key, &value, None)
            .ok_or_else(|| toml_file::bad_value(label, key.name, &value, &key.allowed()))?;
        self.unset(key);
        self.push(key, accepted, Source { rank: Rank::Shell, label: label.to_owned() }, None);
        Ok(())
    }

    /// Copies the values that `set` gave these keys in another config.
    pub fn keep_set_in_shell(&mut self, earlier: &Self, keys: &[&Key]) {
        let entries = keys.iter().flat_map(|key| earlier.entries_of(key));
        self.entries.extend(entries.filter(|entry| entry.source.rank == Rank::Shell).cloned());
    }

    /// Undoes `set`.
    pub fn unset(&mut self, key: &Key) {
        self.entries.retain(|entry| entry.key != key.name || entry.source.rank != Rank::Shell);
    }

    /// The built-in providers, then the user's own.
    pub fn providers(&self) -> Vec<Provider> {
        let mut all: Vec<Provider> = Plugin::BUILT_IN.map(Provider::from).into();
        for agent in &self.agents {
            match all.iter_mut().find(|built_in| built_in.name == agent.name) {
                Some(built_in) => *built_in = agent.clone(),
                None => all.push(agent.clone()),
            }
        }
        all
    }

    /// Looks up a name or alias. `gemini` gives Codex; see `legacy_route_notice`.
    pub fn provider(&self, name: &str) -> Result<Provider> {
        let all = self.providers();
        let plugin = Plugin::named(name)
            .map(|plugin| if plugin == Plugin::Gemini { Plugin::Codex } else { plugin });
        let named = |name: &str| all.iter().find(|provider| provider.name == name);
        named(name).or_else(|| named(plugin?.name())).cloned().ok_or_else(|| {
            let names: Vec<&str> = all.iter().map(|provider| provider.name.as_str()).collect();
            Error::usage(Code::UnknownProvider, format!("there is no provider named {name}"))
                .hint(format!("providers: {}", names.join(", ")))
        })
    }

    pub fn saves_checkpoints(&self) -> bool {
        // They are how a job's work is found.
        (self.switch(keys::CHECKPOINTS) || self.job.is_some()) && !self.invocation.ephemeral
    }

    /// Whether other terminals can take part in the session's work.
    pub fn is_joinable(&self) -> bool {
        self.invocation.front.is_joinable() && !self.invocation.ephemeral
    }

    pub fn fallbacks(&self) -> Result<Vec<Provider>> {
        let names = self.list(keys::FALLBACK).join(",");
        names
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(|name| self.provider(name))
            .collect()
    }

    /// Ties `-m` and `--reasoning` to the first provider, so that they do not apply after a switch or failover.
    pub fn bind_flags(&mut self, provider: &Provider) {
        for entry in self.entries.iter_mut().filter(|entry| entry.source.rank == Rank::CommandLine)
        {
            entry.owner.get_or_insert_with(|| provider.name.clone());
        }
    }

    /// The model or reasoning level for a provider. `None` leaves it to the agent.
    pub fn chosen(&self, provider: &Provider, choice: Choice) -> Option<(String, Source)> {
        let meant = |entry: &&ConfigEntry| match &entry.owner {
            Some(owner) => self.means(owner, provider),
            None => entry.source.rank == Rank::CommandLine || provider.plugin == Plugin::Codex,
        };
        let layered =
            self.entries.iter().filter(|entry| entry.key == choice.key().name).filter(meant);
        let layered =
            layered.filter_map(|entry| Some((entry.value.as_str()?, entry.source.clone())));
        let saved = |label: String| Source { rank: Rank::Saved, label };
        let option = match (choice, provider.model.as_deref()) {
            (Choice::Model, Some(model)) => {
                Some((model, saved(format!("agent {}", provider.name))))
            }
            _ => None,
        };
        let route = self
            .routes
            .saved(provider, choice)
            .map(|value| (value, saved(self.routes.path.display().to_string())));
        let (value, source) =
            layered.chain(option).chain(route).max_by_key(|(_, source)| source.rank)?;
        (!value.is_empty()).then(|| (value.to_owned(), source))
    }

    /// A choice made in the shell: it applies at once, and is saved for the workspace. `None` forgets it.
    pub fn choose(
        &mut self,
        provider: &Provider,
        choice: Choice,
        value: Option<&str>,
    ) -> Result<()> {
        let key = choice.key();
        self.entries.retain(|entry| {
            entry.key != key.name
                || entry.source.rank < Rank::CommandLine
                || entry.owner.as_ref() != Some(&provider.name)
        });
        if let Some(value) = value {
            self.push(
                key,
                value.into(),
                Source { rank: Rank::Shell, label: "the shell".to_owned() },
                Some(&provider.name),
            );
        }
        if self.invocation.ephemeral {
            Ok(())
        } else {
            self.routes.save(provider, Some((choice, value)))
        }
    }
}

impl Choice {
    pub fn key(self) -> &'static Key {
        match self {
            Self::Model => keys::MODEL,
            Self::Reasoning => keys::REASONING,
        }
    }
}
