//! `skills/ID/`: a `SKILL.md` that the user may edit, and `skill.json` with all that is known about it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::origin::SourceRun;
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::harness::shelf::SKILL_FILE;
use crate::store::log;
use crate::{files, paths, text};

const VERSION: u32 = 1;
const RECORD_FILE: &str = "skill.json";
const PREVIOUS_FILE: &str = "SKILL.previous.md";
const MAX_SKILL: u64 = 256 << 10;
/// It holds the task, which JSON can make six times as long.
const MAX_RECORD: u64 = 32 << 20;

pub struct Skill {
    pub id: String,
    pub path: PathBuf,
    /// With LF line endings, so that saving it with CRLF is not a change. Empty if the file is gone.
    pub text: String,
    pub record: SkillRecord,
}

#[derive(Serialize, Deserialize)]
pub struct SkillRecord {
    version: u32,
    pub created_at: String,
    pub origin: SourceRun,
    /// The latest replay that reached a verdict.
    pub replay: Option<Replay>,
    /// The hash of the text that was promoted.
    pub promoted: Option<String>,
    pub exports: BTreeSet<PathBuf>,
    /// The reason, which may be empty.
    pub deprecated: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Replay {
    pub at: String,
    pub text_hash: String,
    pub provider: String,
    pub outcome: Outcome,
    pub summary: String,
    /// The end of the failing check's output.
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillState {
    Proposed,
    Active,
    Deprecated,
}

impl fmt::Display for SkillState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Skill {
    pub fn text_hash(&self) -> String {
        paths::short_hash(self.text.trim_end().as_bytes())
    }

    /// An edit takes an active skill back to proposed.
    pub fn status(&self) -> SkillState {
        match &self.record {
            SkillRecord { deprecated: Some(_), .. } => SkillState::Deprecated,
            SkillRecord { promoted: Some(hash), .. } if *hash == self.text_hash() => {
                SkillState::Active
            }
            _ => SkillState::Proposed,
        }
    }

    fn save_record(&self) -> Result<()> {
        let unwritable =
            |cause| Error::failed(Code::BadPath, format!("cannot save {}: {cause}", self.id));
        let json = serde_json::to_string_pretty(&self.record).map_err(unwritable)?;
        files::write_atomic(&self.path.with_file_name(RECORD_FILE), format!("{json}\n").as_bytes())
    }

    /// Keeps the old text as `SKILL.previous.md`.
    pub(super) fn rewrite(&mut self, text: String) -> Result<()> {
        files::write_atomic(&self.path.with_file_name(PREVIOUS_FILE), self.text.as_bytes())?;
        self.text = text;
        files::write_atomic(&self.path, self.text.as_bytes())
    }
}

fn root(config: &Config) -> PathBuf {
    config.paths.workspace_data.join("skills")
}

/// A folder counts once it has its record, which is written last.
fn ids(config: &Config) -> Vec<String> {
    let folders = std::fs::read_dir(root(config)).into_iter().flatten().flatten();
    let whole = folders.filter(|folder| folder.path().join(RECORD_FILE).is_file());
    whole.filter_map(|folder| folder.file_name().into_string().ok()).collect()
}

/// `id` must equal the name of an existing folder, so it cannot be used to reach another path.
fn folder(config: &Config, id: &str) -> Result<PathBuf> {
    let known = ids(config);
    if known.iter().any(|name| name == id) {
        return Ok(root(config).join(id));
    }
    let near = text::nearest(id, known.iter().map(String::as_str));
    let hint = near
        .map_or("`codexa skill list` shows the ids".to_owned(), |id| format!("did you mean {id}?"));
    Err(Error::usage(Code::UnknownSkill, format!("there is no skill {id:?} in this folder"))
        .hint(hint))
}

pub fn load(config: &Config, id: &str) -> Result<Skill> {
    let folder = folder(config, id)?;
    let file = folder.join(RECORD_FILE);
    let path = folder.join(SKILL_FILE);
    let damaged = |cause: serde_json::Error| {
        Error::failed(Code::DamagedSkill, format!("{} is damaged: {cause}", file.display()))
            .hint("it is kept as it is; correct it, or move its folder away")
    };
    let saved = files::read_text_up_to(&file, MAX_RECORD)?.unwrap_or_default();
    let saved: serde_json::Value = serde_json::from_str(&saved).map_err(damaged)?;
    if saved["version"].as_u64() > Some(VERSION.into()) {
        return Err(Error::newer_format(&file));
    }
    let record = serde_json::from_value(saved).map_err(damaged)?;
    let text = files::read_text_up_to(&path, MAX_SKILL)?.unwrap_or_default().replace("\r\n", "\n");
    Ok(Skill { id: id.to_owned(), path, text, record })
}

/// The skills, newest first, and an error for each that could not be read.
pub fn list(config: &Config) -> (Vec<Skill>, Vec<Error>) {
    let mut skills = Vec::new();
    let mut unread = Vec::new();
    for id in ids(config) {
        match load(config, &id) {
            Ok(skill) => skills.push(skill),
            Err(error) => unread.push(error),
        }
    }
    skills.sort_by(|a, b| b.record.created_at.cmp(&a.record.created_at));
    (skills, unread)
}

pub(super) fn create(
    config: &Config,
    id: String,
    text: String,
    origin: SourceRun,
) -> Result<Skill> {
    let folder = root(config).join(&id);
    let record = SkillRecord {
        version: VERSION,
        created_at: log::now(),
        origin,
        replay: None,
        promoted: None,
        exports: BTreeSet::new(),
        deprecated: None,
    };
    let skill = Skill { id, path: folder.join(SKILL_FILE), text, record };
    files::create_private_folder(&folder)?;
    files::write_atomic(&skill.path, skill.text.as_bytes())?;
    skill.save_record().map(|()| skill)
}

/// Reads, changes and saves a skill under its lock. Nothing is saved if `change` fails.
pub(super) fn update(
    config: &Config,
    id: &str,
    change: impl FnOnce(&mut Skill) -> Result<()>,
) -> Result<Skill> {
    let _lock = files::lock_folder(&folder(config, id)?)?;
    let mut skill = load(config, id)?;
    change(&mut skill)?;
    skill.save_record().map(|()| skill)
}
