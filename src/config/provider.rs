//! Providers by name: the built-in ones, and the user's `[[agents]]`.

use std::time::Duration;

use clap::ValueEnum;
use toml::{Table, Value};

use super::keys::{self, Key};
use super::toml_file::TomlFile;
use crate::error::{Code, Error, Result};
use crate::policy::Sandbox;

/// Which adapter drives a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Codex,
    Claude,
    Vibe,
    Antigravity,
    Local,
    OpenCode,
    GeminiCli,
    Qwen,
    Copilot,
    Kimi,
    /// Gemini CLI too, as a named agent's plugin. As a provider's name, `gemini` falls back to Codex.
    Gemini,
    /// Any command that speaks the Agent Client Protocol.
    Acp,
}

/// Each plugin's name, then its id in `providers.json`, then any other alias.
const NAMES: &[(Plugin, &[&str])] = &[
    (Plugin::Codex, &["codex", "openai"]),
    (Plugin::Claude, &["claude", "anthropic"]),
    (Plugin::Vibe, &["vibe", "mistral"]),
    (Plugin::Antigravity, &["antigravity", "antigravity", "agy"]),
    (Plugin::Local, &["local", "local"]),
    (Plugin::OpenCode, &["opencode", "opencode"]),
    (Plugin::GeminiCli, &["gemini-cli", "gemini-cli"]),
    (Plugin::Qwen, &["qwen", "qwen"]),
    (Plugin::Copilot, &["copilot", "copilot", "github-copilot"]),
    (Plugin::Kimi, &["kimi", "kimi"]),
    (Plugin::Gemini, &["gemini", "google"]),
    (Plugin::Acp, &["acp", "acp"]),
];

impl Plugin {
    /// In the order that they are tried when none is chosen.
    pub const BUILT_IN: [Self; 10] = [
        Self::Codex,
        Self::Claude,
        Self::Vibe,
        Self::Antigravity,
        Self::Local,
        Self::OpenCode,
        Self::GeminiCli,
        Self::Qwen,
        Self::Copilot,
        Self::Kimi,
    ];

    pub fn named(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)))
            .map(|(plugin, _)| *plugin)
    }

    /// An agent that we know keeps its safeguards, such as for an untrusted project, under any name.
    fn of_acp_program(program: &str) -> Self {
        match std::path::Path::new(program).file_stem().and_then(|name| name.to_str()) {
            Some("opencode") => Self::OpenCode,
            Some("gemini") => Self::GeminiCli,
            Some("qwen") => Self::Qwen,
            Some("copilot") => Self::Copilot,
            Some("kimi") => Self::Kimi,
            _ => Self::Acp,
        }
    }

    fn names(self) -> &'static [&'static str] {
        NAMES[self as usize].1
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub fn command_key(self) -> Option<&'static Key> {
        match self {
            Self::Codex => Some(keys::CODEX_COMMAND),
            Self::Claude => Some(keys::CLAUDE_COMMAND),
            Self::Vibe => Some(keys::VIBE_COMMAND),
            Self::Antigravity => Some(keys::ANTIGRAVITY_COMMAND),
            Self::OpenCode => Some(keys::OPENCODE_COMMAND),
            Self::Gemini | Self::GeminiCli => Some(keys::GEMINI_COMMAND),
            Self::Qwen => Some(keys::QWEN_COMMAND),
            Self::Copilot => Some(keys::COPILOT_COMMAND),
            Self::Kimi => Some(keys::KIMI_COMMAND),
            Self::Local | Self::Acp => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Provider {
    pub name: String,
    pub plugin: Plugin,
    /// The program and its first arguments; empty for the plugin's usual program.
    pub command: Vec<String>,
    pub timeout: Option<Duration>,
    pub model: Option<String>,
    pub sandbox: Option<Sandbox>,
    /// When false, `full-auto` from a file becomes `auto-edit`.
    pub full_auto: bool,
    /// Variables that the agent and its commands do not get.
    pub withheld_env: Vec<String>,
    /// Where an ACP agent keeps its state, as the user wrote them.
    pub state_folders: Vec<String>,
}

impl From<Plugin> for Provider {
    fn from(plugin: Plugin) -> Self {
        Self {
            name: plugin.name().to_owned(),
            plugin,
            command: Vec::new(),
            timeout: None,
            model: None,
            sandbox: None,
            full_auto: true,
            withheld_env: Vec::new(),
            state_folders: Vec::new(),
        }
    }
}

impl Provider {
    /// Its key in `providers.json` and the model cache.
    pub fn stored_id(&self) -> &str {
        if self.name == self.plugin.name() { self.plugin.names()[1] } else { &self.name }
    }
}

/// What one file says about agents.
#[derive(Clone, Debug, Default)]
pub struct NamedAgents {
    pub agents: Vec<Provider>,
    /// From `agent`, `defaultAgent` or `default = true`.
    pub default: Option<String>,
}

impl NamedAgents {
    /// The top-level keys that `read` uses.
    pub const KEYS: [&str; 4] = ["agents", "agent", "defaultAgent", "agentOptions"];

    pub fn read(file: &TomlFile) -> Result<Self> {
        let top = Section::top(file);
        let mut found = Self::default();
        for section in top.agents()? {
            let agent = section.agent()?;
            if found.agents.iter().any(|earlier| earlier.name == agent.name) {
                return Err(section.bad(
                    "name",
                    &agent.name.into(),
                    "a name that no other agent has",
                ));
            }
            if section.get("default", "true, false", Value::as_bool)? == Some(true) {
                found.default.get_or_insert_with(|| agent.name.clone());
            }
            found.agents.push(agent);
        }
        let shorthand = top.get("agent", "text", Value::as_str)?.or(top.get(
            "defaultAgent",
            "text",
            Value::as_str,
        )?);
        if let Some(name) = shorthand {
            let by_plugin =
                || found.agents.iter().find(|agent| Some(agent.plugin) == Plugin::named(name));
            let matched = found.agents.iter().find(|agent| agent.name == name).or_else(by_plugin);
            found.default = Some(matched.map_or(name, |agent| &agent.name).to_owned());
        }
        if let Some(options) = top.section("agentOptions")? {
            let name = found.default.as_deref().unwrap_or(Plugin::Codex.name());
            let at = found.agents.iter().position(|agent| agent.name == name);
            match (at, Plugin::named(name)) {
                (Some(at), _) => options.apply_options(&mut found.agents[at])?,
                (None, Some(plugin)) if Plugin::BUILT_IN.contains(&plugin) => {
                    let mut agent = Provider::from(plugin);
                    options.apply_options(&mut agent)?;
                    found.agents.push(agent);
                }
                _ => {
                    return Err(top.bad(
                        "agent",
                        &name.into(),
                        "a built-in provider, or the name of an [[agents]] table",
                    ));
                }
            }
        }
        Ok(found)
    }
}

/// One table of a file, whose errors give the line.
#[derive(Clone)]
pub struct Section<'a> {
    file: &'a TomlFile,
    table: &'a Table,
    path: Vec<String>,
}

impl<'a> Section<'a> {
    pub fn top(file: &'a TomlFile) -> Self {
        Self { file, table: &file.table, path: Vec::new() }
    }

    /// The `[[agents]]` tables of the top level.
    pub fn agents(&self) -> Result<Vec<Self>> {
        let tables = |value: &'a Value| value.as_array()?.iter().map(Value::as_table).collect();
        let tables: Vec<&Table> =
            self.get("agents", "[[agents]] tables", tables)?.unwrap_or_default();
        let section = |(index, table): (usize, _)| Self {
            file: self.file,
            table,
            path: vec!["agents".to_owned(), index.to_string()],
        };
        Ok(tables.into_iter().enumerate().map(section).collect())
    }

    fn path_to<'k>(&'k self, key: &'k str) -> Vec<&'k str> {
        self.path.iter().map(String::as_str).chain([key]).collect()
    }

    fn bad(&self, key: &str, value: &Value, allowed: &str) -> Error {
        self.file.bad_value(&self.path_to(key), value, allowed)
    }

    fn missing(&self, key: &str) -> Error {
        Error::usage(
            Code::BadConfig,
            format!("{}: this agent has no {key}", self.file.place(&self.path_to(key))),
        )
        .hint(format!("add {key} = \"...\""))
    }

    pub fn get<T>(
        &self,
        key: &str,
        allowed: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        self.table
            .get(key)
            .map(|value| read(value).ok_or_else(|| self.bad(key, value, allowed)))
            .transpose()
    }

    pub fn section(&self, key: &str) -> Result<Option<Self>> {
        let path = self.path_to(key).into_iter().map(str::to_owned).collect();
        Ok(self.get(key, "a table", Value::as_table)?.map(|table| Self {
            file: self.file,
            table,
            path,
        }))
    }

    pub fn agent(&self) -> Result<Provider> {
        let name = self.get("name", "text", Value::as_str)?.ok_or_else(|| self.missing("name"))?;
        let plugins = NAMES.iter().map(|(plugin, _)| plugin.name()).collect::<Vec<_>>().join(", ");
        let plugin = self
            .get("plugin", &plugins, |value| Plugin::named(value.as_str()?))?
            .ok_or_else(|| self.missing("plugin"))?;
        let mut agent = Provider { name: name.to_owned(), ..plugin.into() };
        self.apply_launch(&mut agent)?;
        if let Some(options) = self.section("options")? {
            options.apply_options(&mut agent)?;
        }
        if plugin == Plugin::Acp {
            let program = agent.command.first().ok_or_else(|| self.missing("command"))?;
            agent.plugin = Plugin::of_acp_program(program);
        }
        Ok(agent)
    }

    pub fn command(&self) -> Result<Option<Vec<String>>> {
        self.get("command", "a command line, or a list of its words", command_words)
    }

    /// These stand in an agent's table, or among its options.
    fn apply_launch(&self, agent: &mut Provider) -> Result<()> {
        if let Some(command) = self.command()? {
            agent.command = command;
        }
        let paths = |value: &Value| value.clone().try_into().ok();
        if let Some(folders) = self.get("state_folders", "a list of paths", paths)? {
            agent.state_folders = folders;
        }
        let milliseconds = |value: &Value| u64::try_from(value.as_integer()?).ok();
        if let Some(limit) = self.get("timeout", "milliseconds, 0 for none", milliseconds)? {
            agent.timeout = (limit > 0).then(|| Duration::from_millis(limit));
        }
        Ok(())
    }

    pub fn apply_options(&self, agent: &mut Provider) -> Result<()> {
        let sandbox = |value: &Value| Sandbox::from_str(value.as_str()?, true).ok();
        agent.model =
            self.get("model", "text", Value::as_str)?.map(str::to_owned).or(agent.model.take());
        agent.sandbox = self.get("sandbox", &keys::SANDBOX.allowed(), sandbox)?.or(agent.sandbox);
        agent.full_auto =
            self.get("fullAuto", "true, false", Value::as_bool)?.unwrap_or(agent.full_auto);
        self.apply_launch(agent)
    }
}

fn command_words(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::String(line) => split_command(line),
        _ => value.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect(),
    }
}

/// The words of a command line. The absolute path of a file is one word, even with spaces or backslashes in it.
pub fn split_command(line: &str) -> Option<Vec<String>> {
    let path = std::path::Path::new(line);
    if path.is_absolute() && path.is_file() {
        Some(vec![line.to_owned()])
    } else {
        shlex::split(line)
    }
}
