//! The original Codexa's saved conversations, read as records of ours and never changed.

use std::path::Path;

use serde::Deserialize;

use super::log::{self, Record};
use crate::config::Plugin;
use crate::error::{Code, Error, IoContext, Outcome, Result};
use crate::event::{Event, SessionKind, Usage};
use crate::files;
use crate::policy::Mode;

const MAX_CONVERSATION: u64 = 256 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    created_at: String,
    updated_at: String,
    provider_id: Option<String>,
    model_id: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    content: String,
}

fn metadata(folder: &Path) -> Metadata {
    files::read_json(&folder.join("metadata.json")).ok().flatten().unwrap_or_default()
}

/// Newest first.
pub fn ids(workspace_data: &Path) -> Vec<String> {
    let folders =
        std::fs::read_dir(workspace_data.join("conversations")).into_iter().flatten().flatten();
    let dated = |entry: std::fs::DirEntry| {
        Some((metadata(&entry.path()).updated_at, entry.file_name().into_string().ok()?))
    };
    let mut found: Vec<_> = folders
        .filter(|entry| entry.path().join("messages.json").is_file())
        .filter_map(dated)
        .collect();
    found.sort();
    found.into_iter().rev().map(|(_, id)| id).collect()
}

pub fn remove(workspace_data: &Path, id: &str) -> Result<()> {
    let folder = workspace_data.join("conversations").join(id);
    if folder.exists() { std::fs::remove_dir_all(&folder).at("delete", &folder) } else { Ok(()) }
}

pub fn records(workspace_data: &Path, id: &str, workspace: &Path) -> Result<Vec<Record>> {
    let folder = workspace_data.join("conversations").join(id);
    let path = folder.join("messages.json");
    let messages: Vec<Message> =
        serde_json::from_str(&files::read_text_up_to(&path, MAX_CONVERSATION)?.unwrap_or_default())
            .map_err(|cause| {
                Error::usage(Code::BadJson, format!("{}: {cause}", path.display()))
                    .hint("correct the file, or choose another session")
            })?;
    let metadata = metadata(&folder);
    let provider = metadata
        .provider_id
        .as_deref()
        .and_then(Plugin::named)
        .unwrap_or(Plugin::Codex)
        .name()
        .to_owned();
    let header = Event::Session {
        version: log::VERSION,
        id: id.to_owned(),
        kind: SessionKind::Chat,
        workspace: workspace.display().to_string(),
    };
    let convert = |Message { role, content }| match role.as_str() {
        "user" => Event::TurnStarted {
            turn: None,
            provider: provider.clone(),
            model: metadata.model_id.clone(),
            mode: Mode::default(),
            prompt: content,
            command: None,
        },
        _ => Event::Message { text: content },
    };
    let end = Event::Result {
        id: id.to_owned(),
        outcome: Outcome::Complete,
        provider: provider.clone(),
        text: String::new(),
        usage: Usage::default(),
        session_outcome: None,
        rejected: false,
    };
    let events = messages.into_iter().map(convert).chain([end]);
    let first = Record { event: header, at: metadata.created_at.clone() };
    Ok(std::iter::once(first)
        .chain(events.map(|event| Record { event, at: metadata.updated_at.clone() }))
        .collect())
}
