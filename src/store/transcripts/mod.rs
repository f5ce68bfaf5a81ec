//! The conversations that Codex and Claude Code keep in their own homes. They are only ever read.

mod claude;
mod codex;
mod lines;
mod origin;
mod parts;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;

pub use self::origin::Origin;
use super::sessions::one_line_title;
use crate::config::{Config, Plugin};
use crate::event::PastTurn;

const MAX_WARNINGS: usize = 5;

#[derive(Clone)]
pub struct Transcript {
    pub agent: Plugin,
    /// The agent's id for the thread.
    pub id: String,
    path: PathBuf,
    pub modified: SystemTime,
}

/// What the start of a transcript says.
struct Opening {
    first_prompt: String,
    /// One that the user or the agent gave it.
    title: Option<String>,
}

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub turns: Vec<PastTurn>,
    /// The marks of the turns that the user has rewound.
    pub taken_back: HashSet<String>,
}

pub struct Described {
    pub transcript: Transcript,
    pub title: String,
    pub first_prompt: String,
}

pub struct Transcripts {
    codex_home: PathBuf,
    claude_home: PathBuf,
    workspace: PathBuf,
    codex_titles: Option<HashMap<String, String>>,
    /// Each names a file that is damaged.
    pub warnings: Vec<String>,
}

impl Transcripts {
    pub fn new(config: &Config) -> Self {
        Self {
            codex_home: config.paths.codex_home.clone(),
            claude_home: config.paths.claude_home(),
            workspace: config.workspace.clone(),
            codex_titles: None,
            warnings: Vec::new(),
        }
    }

    fn files_of(&self, agent: Plugin) -> Vec<(String, PathBuf)> {
        match agent {
            Plugin::Codex => codex::files(&self.codex_home),
            Plugin::Claude => claude::files(&self.claude_home, &self.workspace),
            _ => Vec::new(),
        }
    }

    fn matching(&self, agent: Plugin, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Transcript> {
        let dated = |(id, path): (String, PathBuf)| {
            let found = std::fs::metadata(&path).ok().filter(|found| found.is_file())?;
            Some(Transcript { agent, id, path, modified: found.modified().ok()? })
        };
        self.files_of(agent).into_iter().filter(|(id, _)| is_wanted(id)).filter_map(dated).collect()
    }

    pub fn of_thread(&self, agent: Plugin, id: &str) -> Option<Transcript> {
        self.matching(agent, &|found| found == id).pop()
    }

    /// This folder's conversations with a wanted id, newest first. Each is opened only when it is reached.
    pub fn newest<'a>(
        &'a mut self,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> impl Iterator<Item = Described> + use<'a> {
        let mut all = self.matching(Plugin::Codex, is_wanted);
        all.extend(self.matching(Plugin::Claude, is_wanted));
        all.sort_by_key(|transcript| std::cmp::Reverse(transcript.modified));
        all.into_iter().filter_map(|transcript| self.describe(transcript))
    }

    fn describe(&mut self, transcript: Transcript) -> Option<Described> {
        let mut lines = self.open(&transcript)?;
        let opening = match transcript.agent {
            Plugin::Claude => claude::opening(&mut lines, &self.workspace),
            _ => codex::opening(&mut lines, &self.workspace, &self.codex_home),
        };
        if opening.is_some() {
            lines.check_end();
        }
        self.note_damage(&transcript, &lines);
        let Opening { first_prompt, mut title } = opening?;
        if transcript.agent == Plugin::Codex {
            let titles = self.codex_titles.get_or_insert_with(|| codex::titles(&self.codex_home));
            title = titles.get(&transcript.id).cloned();
        }
        let title = one_line_title(title.as_ref().unwrap_or(&first_prompt));
        Some(Described { transcript, title, first_prompt })
    }

    pub fn history(&mut self, transcript: &Transcript) -> History {
        let Some(mut lines) = self.open(transcript) else { return History::default() };
        let history = match transcript.agent {
            Plugin::Claude => claude::history(&mut lines, &self.workspace),
            _ => codex::history(&mut lines, transcript, &self.workspace, &self.codex_home),
        };
        self.note_damage(transcript, &lines);
        history
    }

    /// With only the turns that began after `since`, which is in RFC 3339.
    pub fn history_since(&mut self, transcript: &Transcript, since: &str) -> History {
        let Ok(since) = since.parse::<Timestamp>() else { return History::default() };
        if Timestamp::try_from(transcript.modified).is_ok_and(|modified| modified < since) {
            return History::default();
        }
        let mut history = self.history(transcript);
        history.turns.retain(|turn| turn.at.parse().is_ok_and(|began: Timestamp| began > since));
        history
    }

    fn open(&mut self, transcript: &Transcript) -> Option<lines::Lines> {
        let opened = lines::Lines::open(&transcript.path);
        opened.inspect_err(|error| self.warn(error.message.clone())).ok()
    }

    fn note_damage(&mut self, transcript: &Transcript, lines: &lines::Lines) {
        if lines.is_damaged {
            let path = transcript.path.display();
            self.warn(format!("{path} is cut short or damaged; what can be read of it is used"));
        }
    }

    fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

fn entries(folder: PathBuf) -> impl Iterator<Item = std::fs::DirEntry> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}
