//! `activity.json`: what agents report from their own chats. None of it is evidence, so it stays out of the ledger.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::paths::{self, Paths};
use crate::store::log;
use crate::{files, text};

const VERSION: u32 = 1;
const KEPT_CLAIMS: usize = 200;
const KEPT_TURN_ENDS: usize = 20;
const MAX_CLAIM: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    #[serde(skip_serializing)]
    version: u32,
    /// Oldest first, as are the turn ends.
    pub claims: Vec<Claim>,
    pub turn_ends: Vec<NotifiedTurn>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub at: String,
    pub role: Option<String>,
    pub text: String,
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = self.role.as_deref().unwrap_or("an agent");
        write!(f, "{role} claims: {}", self.text.replace('\n', " "))
    }
}

/// The end of a Codex turn. The prompt and the answer are not stored.
#[derive(Serialize, Deserialize)]
pub struct NotifiedTurn {
    pub at: String,
    pub thread: Option<String>,
    pub turn: Option<String>,
}

fn file(paths: &Paths) -> PathBuf {
    paths.workspace_data.join("activity.json")
}

pub fn read(paths: &Paths) -> Result<Activity> {
    let activity: Activity = files::read_json(&file(paths))?.unwrap_or_default();
    if activity.version > VERSION {
        return Err(Error::newer_format(&file(paths)));
    }
    Ok(activity)
}

pub fn claim(paths: &Paths, role: Option<&str>, said: &str) -> Result<Claim> {
    if said.len() + role.map_or(0, str::len) > MAX_CLAIM {
        let message = format!("a claim can be at most {MAX_CLAIM} bytes");
        return Err(Error::usage(Code::TooLarge, message).hint("state the conclusion alone"));
    }
    let safe = |typed: &str| text::redact(text::clean(typed).trim());
    let claim = Claim { at: log::now(), role: role.map(safe), text: safe(said) };
    if claim.text.is_empty() {
        return Err(Error::usage(Code::EmptyClaim, "the claim is empty").hint("give its text"));
    }
    append(paths, "claims", &claim, KEPT_CLAIMS).map(|()| claim)
}

/// `payload` is what Codex gives its `notify` program. Other notifications are ignored.
pub fn record_turn_end(payload: &str, started_in: &Path) -> Result<()> {
    let payload: Value = serde_json::from_str(payload).unwrap_or_default();
    if payload["type"] != "agent-turn-complete" {
        return Ok(());
    }
    let folder = payload["cwd"].as_str().map(Path::new).filter(|folder| folder.is_dir());
    let paths = Paths::new(&paths::existing_folder(folder.unwrap_or(started_in), "--cd")?)?;
    let id = |key: &str| payload[key].as_str().map(|id| id.chars().take(100).collect());
    let end = NotifiedTurn { at: log::now(), thread: id("thread-id"), turn: id("turn-id") };
    append(&paths, "turn_ends", &end, KEPT_TURN_ENDS)
}

fn append(paths: &Paths, key: &str, item: &impl Serialize, kept: usize) -> Result<()> {
    read(paths)?;
    files::update_json(&file(paths), |content| {
        content.insert("version".to_owned(), VERSION.into());
        let mut items = content.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
        items.push(serde_json::json!(item));
        items.drain(..items.len().saturating_sub(kept));
        content.insert(key.to_owned(), items.into());
    })
}
