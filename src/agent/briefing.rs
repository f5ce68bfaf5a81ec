//! Which of the user's instructions and skills an agent reads by itself, and the text that gives it the rest.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::{Setup, claude};
use crate::config::{Plugin, keys};
use crate::error::Code;
use crate::event::Event;
use crate::guidance::commands::{self, CommandFile, Scope, Source};
use crate::guidance::instructions::{self, Content, Format, InstructionFile, Owner};
use crate::{files, paths, text};

/// Of the list of skills, and of one description in it.
const MAX_SKILL_LIST: usize = 16 << 10;
const MAX_DESCRIPTION: usize = 1024;
const SUBFOLDERS: &str =
    "A subfolder can have a CLAUDE.md of its own. Read it before you change files there.";
const CHANGED: &str =
    "The instructions have changed. Where these differ from earlier ones, follow these.";
const SKILLS: &str =
    "The user has these skills too. When one fits the task, read its file and follow it.";

/// What an agent reads with no help from us.
#[derive(Default)]
pub struct OwnReading {
    pub files: Vec<PathBuf>,
    /// It loads a project's rule when it first touches a file that the rule is for.
    pub project_rules: bool,
    /// The names of a project's instructions for this agent alone.
    pub own_names: &'static [&'static str],
}

impl OwnReading {
    /// The files of these names in each of the project's folders.
    pub fn in_project(setup: &Setup, names: &[&str]) -> Self {
        let folders = setup.config.project_folders().into_iter();
        let files = folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect();
        Self { files, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Handling {
    ByAgent,
    Sent,
    /// It has the same text as this other file.
    SameAs(PathBuf),
    /// It is the user's file for this other agent.
    Withheld(Plugin),
    Failed,
}

#[derive(Clone)]
pub struct BriefedFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub handling: Handling,
}

#[derive(Clone, Default)]
pub struct Briefing {
    pub files: Vec<BriefedFile>,
    /// The names and folders of the skills that we tell it of.
    pub skills: Vec<(String, PathBuf)>,
    pub skill_list_bytes: usize,
    /// What we send of those files and skills.
    pub guidance: String,
    warnings: Vec<String>,
}

impl Briefing {
    pub fn new(setup: &Setup, own: &OwnReading) -> Self {
        let mut briefing = Self::default();
        let choices = || claude::settings::instruction_choices(&setup.config);
        let found =
            instructions::find(&setup.config, own.own_names, &choices, &mut briefing.warnings);
        let mut parts = briefing.take_files(setup, own, &found);
        parts.extend(briefing.take_skills(setup));
        briefing.guidance = parts.join("\n\n");
        briefing
    }

    /// All that goes into the system prompt. The user's `--instructions` come last.
    pub fn text(&self, setup: &Setup) -> Option<String> {
        let parts = [self.guidance.as_str(), setup.instructions.as_deref().unwrap_or_default()];
        Some(parts.join("\n\n").trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Tells one `text` from another, in a log that should not hold them.
    pub fn digest(&self, setup: &Setup) -> Option<String> {
        self.text(setup).map(|text| paths::short_hash(text.as_bytes()))
    }

    /// What to add to a thread that was last sent the text with the digest `earlier`.
    pub fn text_after(&self, earlier: Option<&str>, setup: &Setup) -> Option<String> {
        let text = self.text(setup)?;
        match earlier {
            None => Some(text),
            Some(_) if earlier == self.digest(setup).as_deref() => None,
            Some(_) => Some(format!("{CHANGED}\n\n{text}")),
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Event> {
        self.warnings.iter().map(Event::warning)
    }

    fn take_files(
        &mut self,
        setup: &Setup,
        own: &OwnReading,
        found: &[InstructionFile],
    ) -> Vec<String> {
        let own_files: Vec<PathBuf> =
            own.files.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_own = |file: &InstructionFile| {
            let is_rule_for_paths = file.content.as_ref().is_ok_and(|one| !one.paths.is_empty());
            let loads_later = match file.owner {
                Owner::Project => own.project_rules,
                Owner::User(agent) => agent == setup.provider.plugin,
            };
            own_files.contains(&file.real) || (is_rule_for_paths && loads_later)
        };
        let sending = LazyCell::new(|| setup.clone().for_sending());
        let mut delivered: Vec<&InstructionFile> =
            found.iter().filter(|file| is_own(file)).collect();
        let mut parts = Vec::new();
        let mut has_claude_file = false;
        for file in found {
            let handling = match (&file.content, file.owner) {
                (content, _) if is_own(file) => {
                    // The agent would show the model such a file as noise.
                    let unreadable =
                        content.as_ref().err().filter(|error| error.code == Code::NotUtf8);
                    self.warnings.extend(unreadable.map(ToString::to_string));
                    Handling::ByAgent
                }
                (_, Owner::User(agent)) if !may_get_files_of(setup, agent) => {
                    Handling::Withheld(agent)
                }
                (Err(error), _) => self.fail(format!("{}, so it is left out", error.message)),
                (Ok(_), _) if sending.denies_reading(&file.real) => self
                    .fail(format!("{} is left out: a rule denies reading it", file.path.display())),
                (Ok(content), _) => {
                    match delivered.iter().find(|other| has_same_text(other, content)) {
                        Some(twin) => Handling::SameAs(twin.path.clone()),
                        None => {
                            delivered.push(file);
                            has_claude_file |=
                                file.format == Format::Claude && !content.text.is_empty();
                            parts.extend(section(setup, file, content));
                            Handling::Sent
                        }
                    }
                }
            };
            self.list(&file.path, handling);
        }
        for (path, real) in
            own.files.iter().filter_map(|path| Some((path, path.canonicalize().ok()?)))
        {
            if found.iter().all(|file| file.real != real) {
                self.list(path, Handling::ByAgent);
            }
        }
        if has_claude_file {
            parts.push(SUBFOLDERS.to_owned());
        }
        parts
    }

    fn fail(&mut self, warning: String) -> Handling {
        self.warnings.push(warning);
        Handling::Failed
    }

    fn list(&mut self, path: &Path, handling: Handling) {
        let bytes = std::fs::metadata(path).map_or(0, |found| found.len());
        self.files.push(BriefedFile { path: path.to_owned(), bytes, handling });
    }

    fn take_skills(&mut self, setup: &Setup) -> Option<String> {
        let plugin = setup.provider.plugin;
        // We do not know which skills the other agents load.
        if !matches!(plugin, Plugin::Codex | Plugin::Claude | Plugin::Vibe | Plugin::Local) {
            return None;
        }
        let is_wanted = |source: &Source| plugin == Plugin::Vibe || !loads(plugin, source);
        let mut found = commands::skills(&setup.config, is_wanted, &|| setup.trusts_project());
        found.retain(|skill| skill.is_for_the_model() && is_missing(setup, skill));
        let mut list = String::new();
        for (at, skill) in found.iter().enumerate() {
            let name = skill.names().remove(0);
            if self.skills.iter().any(|(listed, _)| *listed == name) {
                continue;
            }
            let about = skill.about();
            let about = &about[..about.floor_char_boundary(MAX_DESCRIPTION)];
            let line = format!("\n- {name}: {about} (file: {})", skill.path.display());
            if list.len() + line.len() > MAX_SKILL_LIST {
                let rest = text::count(found.len() - at, "skill");
                self.warnings.push(format!("the model is not told of {rest}, as the list is full"));
                break;
            }
            list += &line;
            self.skills.push((name, skill.path.parent().unwrap_or(&skill.path).to_owned()));
        }
        self.skill_list_bytes = list.len();
        (!list.is_empty()).then(|| format!("{SKILLS}{list}"))
    }
}

/// The local provider has no home, and takes Codex's.
fn may_get_files_of(setup: &Setup, agent: Plugin) -> bool {
    let plugin = setup.provider.plugin;
    agent == plugin
        || (agent == Plugin::Codex && plugin == Plugin::Local)
        || setup.config.switch(keys::SHARE_USER_INSTRUCTIONS)
}

fn has_same_text(file: &InstructionFile, content: &Content) -> bool {
    file.content.as_ref().is_ok_and(|other| other.whole == content.whole)
}

fn section(setup: &Setup, file: &InstructionFile, content: &Content) -> Option<String> {
    let whose = if file.owner == Owner::Project { "project" } else { "user" };
    let name = files::relative(&setup.config.project_root, &file.path);
    let limit = match content.paths.join(", ") {
        none if none.is_empty() => none,
        globs => format!(", which apply only to files that match {globs}"),
    };
    let text = &content.text;
    (!text.is_empty()).then(|| format!("The {whose}'s instructions in {name}{limit}:\n\n{text}"))
}

fn loads(plugin: Plugin, source: &Source) -> bool {
    match source.agent {
        Some(agent) => agent == plugin,
        None => matches!(plugin, Plugin::Codex | Plugin::Vibe),
    }
}

/// Whether the agent may be told of the skill, and would not know of it otherwise.
fn is_missing(setup: &Setup, skill: &CommandFile) -> bool {
    let plugin = setup.provider.plugin;
    match skill.scope {
        Scope::User => {
            !loads(plugin, skill.source)
                && skill.source.agent.is_none_or(|agent| may_get_files_of(setup, agent))
        }
        // Vibe keeps to its own list of trusted folders.
        Scope::Project if loads(plugin, skill.source) => {
            !(setup.driver().trusts_project)(&setup.config)
        }
        Scope::Project => true,
    }
}
