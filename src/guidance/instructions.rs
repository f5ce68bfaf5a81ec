//! Finds `AGENTS.md`, `CLAUDE.md` with its imports, and `.claude/rules`: the user's and the project's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::GlobSet;

use super::document::{self, Document};
use super::folders::{self, Wanted};
use super::references;
use crate::config::{Config, Plugin};
use crate::error::{Code, Error, Result};

/// In a folder, the first of these that has text counts.
const AGENTS_FILES: [&str; 3] = ["AGENTS.override.md", "AGENTS.md", ".codex/AGENTS.md"];
/// As in Claude Code.
const MAX_IMPORT_DEPTH: usize = 4;
/// Of all the files together.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Project,
    /// The user wrote it for this agent, outside the project.
    User(Plugin),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Agents,
    /// With imports and comments.
    Claude,
    /// The same, with a header that can limit it to some paths.
    ClaudeRule,
}

pub struct InstructionFile {
    pub path: PathBuf,
    /// With its links resolved.
    pub real: PathBuf,
    pub owner: Owner,
    pub format: Format,
    pub content: Result<Content>,
}

pub struct Content {
    /// All of it, by which two files count as the same.
    pub whole: String,
    /// What a model gets. It is empty for a file that only imports others.
    pub text: String,
    /// The globs of the files that a rule is for. With none, it always applies.
    pub paths: Vec<String>,
    imports: Vec<String>,
}

/// What the user's settings say about Claude Code's files.
pub struct ClaudeChoices {
    pub excluded: GlobSet,
    pub may_import_from_outside: bool,
}

struct Search<'a> {
    config: &'a Config,
    choices: &'a dyn Fn() -> ClaudeChoices,
    chosen: Option<ClaudeChoices>,
    found: Vec<InstructionFile>,
    seen: HashSet<(PathBuf, Option<&'static str>)>,
    bytes: usize,
}

/// The most general first. `own_names` are for one agent alone. `choices` is called only if there is a file for
/// Claude Code.
pub fn find(
    config: &Config,
    own_names: &[&str],
    choices: &dyn Fn() -> ClaudeChoices,
    warnings: &mut Vec<String>,
) -> Vec<InstructionFile> {
    let mut search =
        Search { config, choices, chosen: None, found: Vec::new(), seen: HashSet::new(), bytes: 0 };
    let paths = &config.paths;
    search.add_first(&paths.codex_home, &AGENTS_FILES[..2], Owner::User(Plugin::Codex));
    search.add_first(&paths.vibe_home(), &["AGENTS.md"], Owner::User(Plugin::Vibe));
    let for_claude = Owner::User(Plugin::Claude);
    search.add_claude_folder(&paths.claude_home(), for_claude, warnings);
    // Only Claude Code looks above the project.
    let root = config.original_folders().first().copied().unwrap_or(&config.project_root);
    for folder in root.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
        search.add_claude_files(folder, for_claude, warnings);
    }
    for folder in config.project_folders() {
        search.add_first(folder, &AGENTS_FILES, Owner::Project);
        search.add_first(folder, own_names, Owner::Project);
        search.add_claude_files(folder, Owner::Project, warnings);
    }
    search.found
}

impl Search<'_> {
    fn choices(&mut self) -> &ClaudeChoices {
        self.chosen.get_or_insert_with(self.choices)
    }

    fn add_first(&mut self, folder: &Path, names: &[&str], owner: Owner) {
        // In the home folder, `.codex/AGENTS.md` is the user's own file.
        let is_users = |path: &Path| {
            owner == Owner::Project && path.parent() == Some(&self.config.paths.codex_home)
        };
        let has_text = |path: &PathBuf| {
            path.is_file() && !document::read_text(path).is_ok_and(|text| text.is_empty())
        };
        let mut candidates = names.iter().map(|name| folder.join(name));
        if let Some(path) = candidates.find(|path| !is_users(path) && has_text(path)) {
            self.add(path, owner, Format::Agents, 0);
        }
    }

    fn add_claude_files(&mut self, folder: &Path, owner: Owner, warnings: &mut Vec<String>) {
        self.add(folder.join("CLAUDE.md"), owner, Format::Claude, 0);
        let own_folder = folder.join(".claude");
        if own_folder != self.config.paths.claude_home() {
            self.add_claude_folder(&own_folder, owner, warnings);
        }
        self.add(folder.join("CLAUDE.local.md"), owner, Format::Claude, 0);
    }

    fn add_claude_folder(&mut self, folder: &Path, owner: Owner, warnings: &mut Vec<String>) {
        self.add(folder.join("CLAUDE.md"), owner, Format::Claude, 0);
        for rule in folders::files_in(&folder.join("rules"), Wanted::Markdown, warnings) {
            self.add(rule, owner, Format::ClaudeRule, 0);
        }
    }

    /// `depth` counts the imports that lead to it.
    fn add(&mut self, path: PathBuf, owner: Owner, format: Format, depth: usize) {
        let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) else { return };
        if format != Format::Agents && self.choices().excluded.is_match(&path) {
            return;
        }
        let refusal = self.refusal(&path, &real, owner, depth);
        let owner = [&path, &real]
            .into_iter()
            .find_map(|one| self.agent_that_keeps(one, owner))
            .map_or(owner, Owner::User);
        let agent = match owner {
            Owner::Project => None,
            Owner::User(plugin) => Some(plugin.name()),
        };
        // `CLAUDE.md` can be a link to `AGENTS.md`, and then that file's imports count.
        if !self.seen.insert((real.clone(), agent)) && (depth > 0 || format == Format::Agents) {
            return;
        }
        let content = match refusal {
            Some(refusal) => Err(refusal),
            None => Content::read(&path, format),
        };
        let mut imports = Vec::new();
        if let Ok(content) = &content {
            self.bytes += content.whole.len();
            if depth < MAX_IMPORT_DEPTH {
                imports.clone_from(&content.imports);
            }
        }
        let folder = real.parent().unwrap_or(&real).to_owned();
        let path = if depth > 0 { real.clone() } else { path };
        self.found.push(InstructionFile { path, real, owner, format, content });
        for import in imports {
            self.add(self.config.paths.expand(&import, &folder), owner, Format::Claude, depth + 1);
        }
    }

    /// A link or an import could otherwise send any of the user's files to a model.
    fn refusal(&mut self, path: &Path, real: &Path, owner: Owner, depth: usize) -> Option<Error> {
        let name = if depth > 0 { real.display() } else { path.display() };
        if self.bytes > MAX_BYTES {
            let message = format!("{name} is past the limit of 1 MiB for all instructions");
            return Some(Error::usage(Code::TooLarge, message).hint("make the files smaller"));
        }
        if owner != Owner::Project || self.config.is_in_project(real) {
            return None;
        }
        let message = match depth {
            0 if self.config.trusted => return None,
            0 => format!("{name} links to a file outside the untrusted project"),
            _ if self.choices().may_import_from_outside => return None,
            _ => format!("{name} is imported from outside the project"),
        };
        Some(Error::usage(Code::Untrusted, message).hint("run `codexa config trust on`"))
    }

    /// A file in an agent's home stays that agent's when a project links to it or imports it.
    fn agent_that_keeps(&self, file: &Path, owner: Owner) -> Option<Plugin> {
        if owner != Owner::Project {
            return None;
        }
        let paths = &self.config.paths;
        let homes = [
            (Plugin::Codex, paths.codex_home.clone()),
            (Plugin::Claude, paths.claude_home()),
            (Plugin::Vibe, paths.vibe_home()),
        ];
        let holds =
            |home: &Path| file.starts_with(home) && !self.config.workspace.starts_with(home);
        let keeps =
            |home: &PathBuf| holds(home) || home.canonicalize().is_ok_and(|real| holds(&real));
        let (plugin, _) = homes.into_iter().find(|(_, home)| keeps(home))?;
        Some(plugin)
    }
}

impl Content {
    fn read(path: &Path, format: Format) -> Result<Self> {
        let whole = document::read_text(path)?;
        let mut paths = Vec::new();
        let mut text = whole.clone();
        if format == Format::ClaudeRule {
            let document = Document::parse(&whole);
            paths = document.list("paths").to_vec();
            text = document.body;
        }
        let mut imports = Vec::new();
        if format != Format::Agents {
            text = references::without_comments(&text);
            imports = references::mentioned_paths(&text);
            if text.split_whitespace().all(|word| word.starts_with('@')) {
                text.clear();
            }
        }
        Ok(Self { whole, text, paths, imports })
    }
}
