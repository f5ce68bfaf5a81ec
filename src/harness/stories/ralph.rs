//! Ralph TUI's `config.toml`: its agents become providers, and the rest becomes the loop's settings.

use std::time::Duration;

use globset::{Glob, GlobSet};
use serde::de::DeserializeOwned;
use toml::Value;

use crate::config::{
    Config, Layer, LayerState, NamedAgents, Plugin, Provider, Section, TomlFile, keys,
};
use crate::error::{Error, Result};
use crate::event::{LoopOptions, OnError};
use crate::text;

const LABEL: &str = "Ralph's config.toml";
const PROJECT_FILE: &str = ".ralph-tui/config.toml";
const TOP_KEYS: [&str; 17] = [
    "agent",
    "agentOptions",
    "agents",
    "autoCommit",
    "command",
    "configVersion",
    "defaultAgent",
    "envExclude",
    "envPassthrough",
    "errorHandling",
    "fallbackAgents",
    "iterationDelay",
    "maxIterations",
    "model",
    "rateLimitHandling",
    "subagentTracingDetail",
    "tracker",
];
const SECRET_SUFFIXES: [&str; 3] = ["_API_KEY", "_SECRET_KEY", "_SECRET"];
const SWITCH: &str = "true, false";
const NUMBER: &str = "a whole number from 0";

pub struct LoopSettings {
    pub options: LoopOptions,
    pub retries: u64,
    pub retry_delay: Duration,
    /// How often a rate limit is waited for, and for how long at first.
    pub waits: u64,
    pub first_wait: Duration,
    /// The providers that take over when the waits are used up.
    pub fallbacks: Vec<String>,
    pub recover_primary: bool,
}

/// Tables that may hold the same keys. The first that has a key gives its value.
struct Tables<'a>(Vec<Section<'a>>);

impl<'a> Tables<'a> {
    fn find<T>(&self, read: impl Fn(&Section<'a>) -> Result<Option<T>>) -> Result<Option<T>> {
        self.0.iter().find_map(|table| read(table).transpose()).transpose()
    }

    fn get<T: DeserializeOwned>(&self, key: &str, allowed: &str) -> Result<Option<T>> {
        self.find(|table| table.get(key, allowed, |value| value.clone().try_into().ok()))
    }

    fn milliseconds(&self, key: &str, default: u64) -> Result<Duration> {
        Ok(Duration::from_millis(self.get(key, "milliseconds")?.unwrap_or(default)))
    }

    fn under(&self, key: &str) -> Result<Self> {
        let inner = self.0.iter().filter_map(|table| table.section(key).transpose());
        inner.collect::<Result<_>>().map(Self)
    }

    /// Puts an agent's own table first, so that these tables supply only the keys that it lacks.
    fn behind(&self, entry: Option<&Section<'a>>) -> Self {
        Self(entry.into_iter().chain(&self.0).cloned().collect())
    }

    fn patterns(&self, key: &str) -> Result<GlobSet> {
        let compile = |value: &Value| {
            let globs = value.as_array()?.iter().map(|glob| Glob::new(glob.as_str()?).ok());
            GlobSet::new(globs.collect::<Option<Vec<_>>>()?).ok()
        };
        let allowed = "a list of names, which may hold *";
        Ok(self.find(|table| table.get(key, allowed, compile))?.unwrap_or_default())
    }
}

/// The `[[agents]]` tables. An entry with an unsupported plugin is an error only when it is chosen.
struct Entries<'a>(Vec<Section<'a>>);

impl<'a> Entries<'a> {
    fn having(&self, key: &str, wanted: impl Into<Value>) -> Option<&Section<'a>> {
        let wanted = wanted.into();
        self.0.iter().find(|entry| entry.get(key, "", Some).ok().flatten() == Some(&wanted))
    }

    fn called(&self, name: &str) -> Option<&Section<'a>> {
        self.having("name", name).or_else(|| self.having("plugin", name))
    }

    fn provider(&self, config: &Config, name: &str) -> Result<Provider> {
        let blocked = config
            .layers
            .iter()
            .any(|layer| layer.state == LayerState::Blocked && layer.path.ends_with(PROJECT_FILE));
        let hint = format!(
            "{PROJECT_FILE} is not read until `codexa config trust on` trusts this project"
        );
        let known = || {
            config.provider(name).map_err(|error| if blocked { error.hint(hint) } else { error })
        };
        self.called(name).map_or_else(known, Section::agent)
    }
}

/// Puts the agents and their settings into `config`. With no file, the settings are Ralph's defaults.
pub fn apply(config: &mut Config) -> Result<LoopSettings> {
    let files = read_files(config)?;
    let tops = Tables(files.iter().map(Section::top).collect());
    let listed = tops.find(|top| Ok(Some(top.agents()?).filter(|listed| !listed.is_empty())))?;
    let entries = Entries(listed.unwrap_or_default());
    let chosen = choose(config, &tops, &entries)?;
    let entry = chosen.as_ref().and_then(|agent| entries.having("name", agent.name.as_str()));
    if let Some(file) = files.first() {
        let agents = agents(config, chosen.as_ref(), &tops, &entries)?;
        config.adopt_agents(NamedAgents { agents, default: None }, &file.path);
    }
    if let Some(agent) = &chosen
        && !files.is_empty()
    {
        config.set(keys::PROVIDER, agent.name.as_str(), LABEL)?;
    }
    let flags: Vec<String> =
        Tables(Vec::new()).behind(entry).get("defaultFlags", "a list of text")?.unwrap_or_default();
    if !flags.is_empty() {
        config.warnings.push(format!("{LABEL}: defaultFlags is not applied"));
    }
    let level = |value| keys::TRACING.accept(value, |_| false);
    let tracing =
        tops.find(|top| top.get("subagentTracingDetail", &keys::TRACING.allowed(), level))?;
    if let Some(tracing) = tracing
        && !config.is_given(keys::TRACING)
    {
        config.set(keys::TRACING, tracing, LABEL)?;
    }
    settings(config, &tops, &tops.behind(entry), &entries)
}

/// The project's file, and then the user's.
fn read_files(config: &mut Config) -> Result<Vec<TomlFile>> {
    let folders = config.project_folders().into_iter().rev();
    let mut project = folders.map(|folder| folder.join(PROJECT_FILE)).find(|path| path.exists());
    if !config.trusted
        && let Some(path) = project.take()
    {
        config.layers.push(Layer { path, state: LayerState::Blocked });
    }
    let users = config.paths.home.join(".config").join("ralph-tui").join("config.toml");
    let read = project.iter().chain([&users]).filter_map(|path| TomlFile::read(path).transpose());
    let files: Vec<TomlFile> = read.collect::<Result<_>>()?;
    for file in &files {
        for key in file.table.keys().filter(|key| !TOP_KEYS.contains(&key.as_str())) {
            let meant =
                text::nearest(key, TOP_KEYS).map(|meant| format!("; did you mean {meant}?"));
            let place = file.place(&[key]);
            config
                .warnings
                .push(format!("{place}: {key} is not applied{}", meant.unwrap_or_default()));
        }
    }
    Ok(files)
}

/// `None` leaves the choice to whichever agent is ready.
fn choose(config: &Config, tops: &Tables, entries: &Entries) -> Result<Option<Provider>> {
    let flagged = if config.is_given(keys::PROVIDER) { config.text(keys::PROVIDER) } else { None };
    let in_files = tops.get("agent", "text")?.or(tops.get("defaultAgent", "text")?);
    let by_default = entries.having("default", true).or(entries.0.first());
    let mut agent = match (flagged.map(str::to_owned).or(in_files), by_default) {
        (Some(name), _) => entries.provider(config, &name)?,
        (None, Some(entry)) => entry.agent()?,
        (None, None) => match config.chosen_provider_name() {
            Some(name) => config.provider(name)?,
            None => return Ok(None),
        },
    };
    if agent.command.is_empty() {
        agent.command = tops.find(Section::command)?.unwrap_or_default();
    }
    for options in tops.under("agentOptions")?.0.iter().rev() {
        options.apply_options(&mut agent)?;
    }
    agent.model = tops.get("model", "text")?.or(agent.model);
    Ok(Some(agent))
}

/// Every agent that the loop could start, as a fallback or a reviewer too.
fn agents(
    config: &Config,
    chosen: Option<&Provider>,
    tops: &Tables,
    entries: &Entries,
) -> Result<Vec<Provider>> {
    let supported = entries.0.iter().filter(|entry| {
        let plugin = entry.get("plugin", "", Value::as_str).ok().flatten();
        plugin.is_none_or(|plugin| Plugin::named(plugin).is_some())
    });
    let ralphs = supported.map(Section::agent).collect::<Result<Vec<_>>>()?;
    let mut all: Vec<Provider> = Vec::new();
    for mut agent in chosen.cloned().into_iter().chain(ralphs).chain(config.providers()) {
        if all.iter().all(|earlier| earlier.name != agent.name) {
            let tables = tops.behind(entries.having("name", agent.name.as_str()));
            agent.withheld_env = withheld(agent.plugin, &tables)?;
            all.push(agent);
        }
    }
    Ok(all)
}

fn withheld(plugin: Plugin, tables: &Tables) -> Result<Vec<String>> {
    let excluded = tables.patterns("envExclude")?;
    let passed = tables.patterns("envPassthrough")?;
    let own_keys: &[&str] = match plugin {
        Plugin::Codex => &["CODEX_API_KEY", "OPENAI_API_KEY"],
        Plugin::Claude => &["ANTHROPIC_API_KEY"],
        Plugin::Vibe => &["MISTRAL_API_KEY"],
        Plugin::Gemini | Plugin::GeminiCli | Plugin::Antigravity => {
            &["GEMINI_API_KEY", "GOOGLE_API_KEY"]
        }
        Plugin::OpenCode => &["OPENCODE_API_KEY"],
        Plugin::Qwen => &["DASHSCOPE_API_KEY", "OPENAI_API_KEY"],
        Plugin::Copilot => &["COPILOT_PROVIDER_API_KEY"],
        Plugin::Kimi => &["KIMI_API_KEY"],
        Plugin::Local | Plugin::Acp => &[],
    };
    let is_secret = |name: &str| {
        !own_keys.contains(&name) && SECRET_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    };
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    Ok(names
        .filter(|name| (is_secret(name) || excluded.is_match(name)) && !passed.is_match(name))
        .collect())
}

/// `own` is the chosen agent's table, followed by `tops`.
fn settings(
    config: &mut Config,
    tops: &Tables,
    own: &Tables,
    entries: &Entries,
) -> Result<LoopSettings> {
    let errors = tops.under("errorHandling")?;
    let limits = own.under("rateLimitHandling")?;
    let handles_limits = limits.get("enabled", SWITCH)?.unwrap_or(true);
    let names: Vec<String> = own.get("fallbackAgents", "a list of text")?.unwrap_or_default();
    let mut fallbacks = Vec::new();
    if handles_limits {
        for name in &names {
            match entries.provider(config, name) {
                Ok(agent) => fallbacks.push(agent.name),
                Err(Error { message, .. }) => {
                    config.warnings.push(format!("fallback {name} is skipped: {message}"))
                }
            }
        }
    }
    Ok(LoopSettings {
        options: LoopOptions {
            iterations: tops.get("maxIterations", NUMBER)?.unwrap_or(10),
            delay_ms: tops.get("iterationDelay", "milliseconds")?.unwrap_or(1000),
            commit: tops.get("autoCommit", SWITCH)?.unwrap_or(false),
            on_error: errors.get("strategy", "skip, retry, abort")?.unwrap_or(OnError::Skip),
        },
        retries: errors.get("maxRetries", NUMBER)?.unwrap_or(3),
        retry_delay: errors.milliseconds("retryDelayMs", 5000)?,
        waits: if handles_limits { limits.get("maxRetries", NUMBER)?.unwrap_or(3) } else { 0 },
        first_wait: limits.milliseconds("baseBackoffMs", 5000)?,
        fallbacks,
        recover_primary: limits.get("recoverPrimaryBetweenIterations", SWITCH)?.unwrap_or(true),
    })
}
