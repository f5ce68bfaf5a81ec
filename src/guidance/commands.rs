//! Finds the user's and the project's commands and skills, in the folders where each agent keeps them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::document::Document;
use super::folders::{self, Wanted};
use crate::config::{Config, Plugin};
use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    User,
    Project,
}

/// One kind of folder.
pub struct Source {
    /// `None` for `.agents`, which belongs to no vendor.
    pub agent: Option<Plugin>,
    project_folder: &'static str,
    name: &'static str,
}

/// Where two have a command of one name, the first gets it.
static SOURCES: [Source; 6] = [
    Source { agent: Some(Plugin::Claude), project_folder: ".claude", name: "skills" },
    Source { agent: Some(Plugin::Claude), project_folder: ".claude", name: "commands" },
    Source { agent: None, project_folder: ".agents", name: "skills" },
    Source { agent: Some(Plugin::Codex), project_folder: ".codex", name: "skills" },
    Source { agent: Some(Plugin::Codex), project_folder: ".codex", name: "prompts" },
    Source { agent: Some(Plugin::Vibe), project_folder: ".vibe", name: "skills" },
];

pub struct CommandFile {
    /// From its path, such as `git:sync` for `git/sync.md`.
    pub name: String,
    pub path: PathBuf,
    pub source: &'static Source,
    pub scope: Scope,
    /// The error says why it cannot be used.
    pub document: Result<Document>,
}

impl Source {
    pub fn has_skills(&self) -> bool {
        self.name == "skills"
    }

    fn of_user(&self, config: &Config) -> PathBuf {
        let paths = &config.paths;
        match self.agent {
            Some(Plugin::Claude) => paths.claude_home(),
            Some(Plugin::Codex) => paths.codex_home.clone(),
            Some(Plugin::Vibe) => paths.vibe_home(),
            _ => paths.home.join(self.project_folder),
        }
        .join(self.name)
    }
}

/// The user's come first, as in Claude Code. Those of a project that is not trusted are named and not read.
pub fn all(
    config: &Config,
    is_trusted: &dyn Fn() -> bool,
    warnings: &mut Vec<String>,
) -> Vec<CommandFile> {
    find(config, SOURCES.iter(), is_trusted, warnings)
}

/// The same, for the skills of the sources that `wanted` picks.
pub fn skills(
    config: &Config,
    wanted: impl Fn(&Source) -> bool,
    is_trusted: &dyn Fn() -> bool,
) -> Vec<CommandFile> {
    let sources = SOURCES.iter().filter(|source| source.has_skills() && wanted(source));
    find(config, sources, is_trusted, &mut Vec::new())
}

fn find(
    config: &Config,
    sources: impl Iterator<Item = &'static Source>,
    is_trusted: &dyn Fn() -> bool,
    warnings: &mut Vec<String>,
) -> Vec<CommandFile> {
    let sources: Vec<&Source> = sources.collect();
    let mut places: Vec<_> =
        sources.iter().map(|source| (*source, Scope::User, source.of_user(config))).collect();
    for folder in config.project_folders().into_iter().rev() {
        let place = |source: &&'static Source| {
            (*source, Scope::Project, folder.join(source.project_folder).join(source.name))
        };
        places.extend(sources.iter().map(place));
    }
    let is_trusted = std::cell::LazyCell::new(is_trusted);
    let disabled = disabled_in_codex(config);
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for (source, scope, folder) in places {
        // In the home folder, the project's folders are the user's.
        if !seen.insert(folder.clone()) {
            continue;
        }
        let wanted = if source.has_skills() { Wanted::Skills } else { Wanted::Markdown };
        for path in folders::files_in(&folder, wanted, warnings) {
            if disabled.iter().any(|one| path.starts_with(one)) {
                continue;
            }
            let name = name_of(&path, &folder, wanted);
            let document = if scope == Scope::User || *is_trusted {
                read(&path, warnings)
            } else {
                let message = format!("/{name} comes from this project, which is not trusted");
                Err(Error::usage(Code::Untrusted, message).hint("run `codexa config trust on`"))
            };
            found.push(CommandFile { name, path, source, scope, document });
        }
    }
    found
}

fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Document> {
    let document = Document::read(path).and_then(|document| {
        if document.body.is_empty() {
            let message = format!("{} has no prompt", path.display());
            return Err(Error::usage(Code::NoPrompt, message).hint("write one below its header"));
        }
        Ok(document)
    });
    match &document {
        Ok(Document { fault: Some(fault), .. }) => {
            warnings.push(format!("{}: {fault}", path.display()));
        }
        Ok(_) => {}
        Err(error) => warnings.push(format!("{}, so that command is left out", error.message)),
    }
    document
}

fn name_of(path: &Path, folder: &Path, wanted: Wanted) -> String {
    let named = match wanted {
        Wanted::Skills => path.parent().and_then(Path::file_name).unwrap_or_default().into(),
        Wanted::Markdown => path.strip_prefix(folder).unwrap_or(path).with_extension(""),
    };
    let parts: Vec<_> = named.iter().map(|part| part.to_string_lossy()).collect();
    parts.join(":").replace(char::is_whitespace, "-")
}

/// The paths of the `[[skills.config]]` tables that say `enabled = false`.
fn disabled_in_codex(config: &Config) -> Vec<PathBuf> {
    let tables = config.codex_value("skills.config").and_then(toml::Value::as_array);
    let disabled = |table: &toml::Value| {
        let path = table.get("path")?.as_str()?;
        (!table.get("enabled")?.as_bool()?)
            .then(|| config.paths.expand(path, &config.paths.codex_home))
    };
    tables.into_iter().flatten().filter_map(disabled).collect()
}

impl CommandFile {
    pub fn is_claudes(&self) -> bool {
        self.source.agent == Some(Plugin::Claude)
    }

    /// What can follow the slash, shortest first. The longer ones settle a clash.
    pub fn names(&self) -> Vec<String> {
        let declared = self.field("name").filter(|_| self.source.has_skills());
        let name = declared.map_or(self.name.clone(), |name| name.replace(' ', "-"));
        let scope = if self.scope == Scope::User { "user" } else { "project" };
        let vendor = self.source.agent.map_or("agents", Plugin::name);
        let mut names = vec![name.clone(), self.name.clone()];
        names.extend([scope, vendor, self.source.name].map(|prefix| format!("{prefix}:{name}")));
        names.dedup();
        names
    }

    pub fn field(&self, key: &str) -> Option<String> {
        self.document.as_ref().ok()?.text(key)
    }

    /// Its description, or else its first line.
    pub fn about(&self) -> String {
        let first_line = || {
            let line = self.document.as_ref().ok()?.body.lines().next()?;
            Some(line.trim_start_matches(['#', ' ']).to_owned())
        };
        self.field("description").or_else(first_line).unwrap_or_default()
    }

    pub fn is_for_the_user(&self) -> bool {
        !self.document.as_ref().is_ok_and(|one| one.switch("user-invocable") == Some(false))
    }

    pub fn is_for_the_model(&self) -> bool {
        self.document.as_ref().is_ok_and(|one| one.switch("disable-model-invocation") != Some(true))
    }
}
