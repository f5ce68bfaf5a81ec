//! Claude Code's transcripts: `projects/FOLDER/ID.jsonl`, a tree of messages that each name their parent.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::lines::Lines;
use super::parts::{self, text_of};
use super::{History, Opening, entries};
use crate::event::{ChangeKind, Event, PastTurn, ToolKind};
use crate::files;
use crate::text::json::{items, string};

/// Past this, Claude Code cuts a folder's name and adds a hash.
const MAX_FOLDER_NAME: usize = 200;
/// It repeats the title near the end of the file.
const TITLE_WINDOW: u64 = 64 << 10;
/// What it writes in the user's name.
const NOT_TYPED: [&str; 6] = [
    "<local-command-",
    "<command-name>",
    "<bash-stdout>",
    "<task-notification>",
    "<system-reminder>",
    "[Request interrupted",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    #[serde(rename = "type")]
    kind: String,
    uuid: Option<String>,
    parent_uuid: Option<String>,
    /// The parent of a row that begins a compacted history.
    logical_parent_uuid: Option<String>,
    timestamp: String,
    cwd: Option<PathBuf>,
    is_sidechain: bool,
    is_meta: bool,
    is_compact_summary: bool,
    is_api_error_message: bool,
    message: Message,
    attachment: Attachment,
    custom_title: Option<String>,
    #[serde(alias = "summary")]
    ai_title: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attachment {
    #[serde(rename = "type")]
    kind: String,
    command_mode: Option<String>,
    prompt: Value,
}

struct Node {
    uuid: String,
    parent: Option<String>,
    at: String,
    is_message: bool,
    prompt: Option<String>,
    events: Vec<Event>,
}

pub fn files(home: &Path, workspace: &Path) -> Vec<(String, PathBuf)> {
    // One dash for each UTF-16 unit, as JavaScript counts.
    let dashes =
        |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { "-".repeat(c.len_utf16()) };
    let name: String = workspace.to_string_lossy().chars().map(dashes).collect();
    let projects = home.join("projects");
    let folders = if name.len() <= MAX_FOLDER_NAME {
        vec![projects.join(&name)]
    } else {
        let start = &name.as_bytes()[..MAX_FOLDER_NAME];
        let alike =
            entries(projects).filter(|one| one.file_name().as_encoded_bytes().starts_with(start));
        alike.map(|one| one.path()).collect()
    };
    let named = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.strip_suffix(".jsonl")?.to_owned();
        uuid::Uuid::try_parse(&id).is_ok().then(|| (id, entry.path()))
    };
    folders.into_iter().flat_map(entries).filter_map(named).collect()
}

/// `None` if it has no prompt, or is from another folder whose name has the same dashes.
pub fn opening(lines: &mut Lines, workspace: &Path) -> Option<Opening> {
    let (first_prompt, cwd) = std::iter::from_fn(|| lines.next::<Row>())
        .find_map(|row| Some((row.prompt()?, row.cwd)))?;
    if cwd.is_some_and(|cwd| cwd != workspace && cwd.exists()) {
        return None;
    }
    let mut chosen = None;
    let mut generated = None;
    lines.seek_to_last(TITLE_WINDOW);
    while let Some(line) = lines.next_text() {
        if line.len() < 2048
            && let Ok(row) = serde_json::from_str::<Row>(&line)
        {
            chosen = row.custom_title.or(chosen);
            generated = row.ai_title.or(generated);
        }
    }
    Some(Opening { first_prompt, title: chosen.or(generated) })
}

pub fn history(lines: &mut Lines, workspace: &Path) -> History {
    let mut nodes: Vec<Node> = Vec::new();
    let mut edits = HashMap::new();
    while let Some(row) = lines.next::<Row>() {
        let Some(uuid) = row.uuid.clone().filter(|_| !row.is_sidechain) else { continue };
        nodes.push(Node {
            uuid,
            is_message: matches!(row.kind.as_str(), "user" | "assistant"),
            prompt: row.prompt(),
            events: row.events(workspace, &mut edits),
            parent: row.parent_uuid.or(row.logical_parent_uuid),
            at: row.timestamp,
        });
    }
    let is_kept = line_of_the_last(&nodes);
    let mut turns: Vec<PastTurn> = Vec::new();
    let mut taken_back = HashSet::new();
    let mut is_in_kept_turn = true;
    // The results of calls that ran side by side are branches too, so whole turns are kept or dropped.
    for (node, is_kept) in nodes.into_iter().zip(is_kept) {
        if let Some(prompt) = node.prompt {
            is_in_kept_turn = is_kept;
            turns.extend(is_kept.then(|| PastTurn::new(prompt, node.at)));
        }
        if !is_in_kept_turn && !is_kept {
            taken_back.insert(node.uuid);
        } else if let Some(turn) = turns.last_mut() {
            turn.events.extend(node.events);
            if is_kept && node.is_message {
                turn.mark = Some(node.uuid);
            }
        }
    }
    History { turns, taken_back }
}

/// Which nodes lead to the last message. A rewind leaves the others behind.
fn line_of_the_last(nodes: &[Node]) -> Vec<bool> {
    let mut places = HashMap::new();
    for (at, node) in nodes.iter().enumerate() {
        places.entry(node.uuid.as_str()).or_insert(at);
    }
    let mut is_kept = vec![false; nodes.len()];
    let mut next = nodes.iter().rposition(|node| node.is_message);
    while let Some(at) = next.filter(|at| !is_kept[*at]) {
        is_kept[at] = true;
        // A parent can be missing from a damaged file.
        next = nodes[at]
            .parent
            .as_deref()
            .and_then(|parent| places.get(parent).copied().or(at.checked_sub(1)));
    }
    is_kept
}

fn between<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

impl Row {
    fn prompt(&self) -> Option<String> {
        let content = &self.message.content;
        let is_typed =
            self.kind == "user" && !self.is_meta && !self.is_sidechain && !self.is_compact_summary;
        if !is_typed || items(content).any(|block| block["type"] == "tool_result") {
            return None;
        }
        let parts = content
            .as_str()
            .into_iter()
            .chain(items(content).filter_map(|block| block["text"].as_str()));
        let typed: Vec<&str> =
            parts.filter(|part| !NOT_TYPED.iter().any(|start| part.starts_with(start))).collect();
        let text = typed.join("\n");
        if let Some(command) =
            between(&text, "bash-input").filter(|_| text.starts_with("<bash-input>"))
        {
            return Some(format!("!{command}"));
        }
        if text.starts_with("<command-message>") {
            let arguments = between(&text, "command-args").unwrap_or_default();
            return Some(
                format!("{} {arguments}", between(&text, "command-name")?).trim_end().to_owned(),
            );
        }
        Some(text).filter(|text| !text.trim().is_empty())
    }

    /// `edits` has the file of each edit that has no result yet.
    fn events(&self, workspace: &Path, edits: &mut HashMap<String, String>) -> Vec<Event> {
        let is_answer = self.kind == "assistant" && !self.is_api_error_message;
        let mut events = Vec::new();
        if let Some(output) =
            self.message.content.as_str().filter(|text| text.starts_with("<bash-stdout>"))
        {
            events.push(Event::Steered { text: output.to_owned() });
        }
        let Attachment { kind, command_mode, prompt } = &self.attachment;
        if kind == "queued_command" && command_mode.as_deref().is_none_or(|mode| mode == "prompt") {
            events.push(Event::Steered { text: text_of(prompt) });
        }
        if let Some(text) = self.message.content.as_str().filter(|_| is_answer) {
            events.push(Event::Message { text: text.to_owned() });
        }
        for block in items(&self.message.content) {
            match block["type"].as_str() {
                Some("text") if is_answer => {
                    events.push(Event::Message { text: string(&block["text"]) })
                }
                Some("tool_use") if is_answer => {
                    let id = string(&block["id"]);
                    let input = &block["input"];
                    let file = string(input.get("notebook_path").unwrap_or(&input["file_path"]));
                    let (kind, title) = match string(&block["name"]).as_str() {
                        "Bash" | "PowerShell" => (ToolKind::Command, string(&input["command"])),
                        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
                            edits.insert(id.clone(), file.clone());
                            (ToolKind::Edit, files::relative(workspace, file))
                        }
                        "Read" => (ToolKind::Read, files::relative(workspace, file)),
                        other => (ToolKind::Other, other.to_owned()),
                    };
                    events.push(parts::started(&id, kind, &title));
                }
                Some("tool_result") => {
                    let id = string(&block["tool_use_id"]);
                    let has_failed = block["is_error"] == true;
                    let mut end = parts::finished(&id, has_failed, &text_of(&block["content"]));
                    if let Some(file) = edits.remove(&id).filter(|_| !has_failed) {
                        let is_new = end.output.starts_with("File created");
                        let kind = if is_new { ChangeKind::Add } else { ChangeKind::Update };
                        end.changes.push(parts::change(workspace, &file, kind));
                    }
                    events.push(Event::ToolFinished(end));
                }
                _ => {}
            }
        }
        events
    }
}
