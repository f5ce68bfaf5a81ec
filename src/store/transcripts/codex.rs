//! Codex's transcripts: `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`, for all folders together.
//!
//! A rewind starts another file, `...-ID_SEGMENT.jsonl`, which names the part of an earlier one that it continues.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::lines::Lines;
use super::parts::{self, text_of};
use super::{History, Opening, Transcript, entries};
use crate::event::{ChangeKind, Event, PastTurn, ToolEnd, ToolKind};
use crate::text;
use crate::text::json::string;

const ID_LENGTH: usize = 36;
/// Of the files that one history is spread over.
const MAX_ANCESTORS: usize = 500;

#[derive(Deserialize)]
struct Header {
    payload: Meta,
}

#[derive(Deserialize)]
struct Meta {
    cwd: PathBuf,
    #[serde(default)]
    originator: String,
    /// An object for a subagent's thread.
    #[serde(default)]
    source: Value,
    history_base: Option<HistoryBase>,
}

/// A fork or a rewind leaves its history in the transcript that it came from.
#[derive(Deserialize)]
struct HistoryBase {
    thread_id: String,
    end_ordinal_exclusive: u64,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    timestamp: String,
    #[serde(default)]
    ordinal: u64,
    #[serde(rename = "type")]
    kind: String,
    payload: Payload,
}

/// The fields of every kind of row that we read. Older versions have no `item`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    #[serde(rename = "type")]
    kind: String,
    turn_id: Option<String>,
    item: Value,
    message: Value,
    num_turns: usize,
    call_id: String,
    arguments: Value,
    output: Value,
}

struct Segment {
    thread: String,
    /// The first of a thread has the thread's id. Ids begin with the time.
    id: String,
    path: PathBuf,
}

fn segments(home: &Path) -> impl Iterator<Item = Segment> {
    let below = |entry: std::fs::DirEntry| entries(entry.path());
    let named = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let stem = name.to_str()?.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
        let (start, segment) = stem.split_once('_').unzip();
        let start = start.unwrap_or(stem);
        let thread = start.get(start.len().checked_sub(ID_LENGTH)?..)?;
        uuid::Uuid::try_parse(thread).ok()?;
        Some(Segment {
            thread: thread.to_owned(),
            id: segment.unwrap_or(thread).to_owned(),
            path: entry.path(),
        })
    };
    entries(home.join("sessions")).flat_map(below).flat_map(below).flat_map(below).filter_map(named)
}

/// Each thread's id and its latest file.
pub fn files(home: &Path) -> Vec<(String, PathBuf)> {
    let mut all: Vec<Segment> = segments(home).collect();
    all.sort_by(|one, other| (&one.thread, &other.id).cmp(&(&other.thread, &one.id)));
    all.dedup_by(|later, earlier| later.thread == earlier.thread);
    all.into_iter().map(|segment| (segment.thread, segment.path)).collect()
}

/// The names that threads have been given, by id.
pub fn titles(home: &Path) -> HashMap<String, String> {
    #[derive(Deserialize)]
    struct Named {
        id: String,
        thread_name: String,
    }

    let Ok(mut lines) = Lines::open(&home.join("session_index.jsonl")) else {
        return HashMap::new();
    };
    std::iter::from_fn(|| lines.next::<Named>())
        .map(|named| (named.id, named.thread_name))
        .collect()
}

/// `None` if it is from another folder, or no person began it in Codex.
pub fn opening(lines: &mut Lines, workspace: &Path, home: &Path) -> Option<Opening> {
    // Most are from other folders. A header names its folder early, and then runs to tens of kilobytes.
    let here = serde_json::json!(workspace.to_string_lossy()).to_string();
    let start = lines.peek();
    if start.contains("\"cwd\"") && !start.contains(&here) {
        return None;
    }
    let meta = match text::parse_json::<Header>(&lines.next_text()?) {
        Ok(header) => header.payload,
        Err(cause) => {
            lines.is_damaged = !cause.is_data();
            return None;
        }
    };
    if meta.cwd != workspace || meta.originator == "codexa" || meta.source.get("subagent").is_some()
    {
        return None;
    }
    let first_prompt = if meta.history_base.is_some() {
        lines.seek_to_last(u64::MAX);
        TurnReader::of(lines, workspace, home).turns.into_iter().next()?.prompt
    } else {
        std::iter::from_fn(|| lines.next::<Row>()).find_map(|row| row.prompt())?
    };
    Some(Opening { first_prompt, title: None })
}

pub fn history(
    lines: &mut Lines,
    transcript: &Transcript,
    workspace: &Path,
    home: &Path,
) -> History {
    let kept = TurnReader::of(lines, workspace, home);
    let mut taken_back: HashSet<String> = kept.rolled_back.into_iter().collect();
    for earlier in
        segments(home).filter(|one| one.thread == transcript.id && one.path != transcript.path)
    {
        if let Ok(mut earlier) = Lines::open(&earlier.path) {
            let begun = std::iter::from_fn(|| earlier.next::<Row>())
                .filter(|row| row.payload.kind == "task_started");
            taken_back.extend(
                begun
                    .filter_map(|row| row.payload.turn_id)
                    .filter(|id| !kept.turn_ids.contains(id)),
            );
        }
    }
    History { turns: kept.turns, taken_back }
}

struct TurnReader<'a> {
    workspace: &'a Path,
    home: &'a Path,
    turns: Vec<PastTurn>,
    turn_id: Option<String>,
    /// With those of turns that have no prompt, such as a compaction.
    turn_ids: HashSet<String>,
    rolled_back: Vec<String>,
    /// Whether the open turn's tool calls come as items.
    has_items: bool,
    /// The ids of the commands that have no output yet.
    commands: Vec<String>,
}

impl<'a> TurnReader<'a> {
    fn of(lines: &mut Lines, workspace: &'a Path, home: &'a Path) -> Self {
        let mut reader = Self {
            workspace,
            home,
            turns: Vec::new(),
            turn_id: None,
            turn_ids: HashSet::new(),
            rolled_back: Vec::new(),
            has_items: false,
            commands: Vec::new(),
        };
        reader.read(lines, u64::MAX, 0);
        reader
    }

    /// Reads the rows before `end`.
    fn read(&mut self, lines: &mut Lines, end: u64, depth: usize) {
        let base = lines.next::<Header>().and_then(|header| header.payload.history_base);
        if let Some(base) = base.filter(|_| depth < MAX_ANCESTORS) {
            let earlier = segments(self.home).find(|segment| segment.id == base.thread_id);
            match earlier.and_then(|segment| Lines::open(&segment.path).ok()) {
                Some(mut earlier) => {
                    self.read(&mut earlier, base.end_ordinal_exclusive.min(end), depth + 1)
                }
                None => lines.is_damaged = true,
            }
        }
        while let Some(row) = lines.next::<Row>().filter(|row| row.ordinal < end) {
            self.take(row);
        }
    }

    fn take(&mut self, row: Row) {
        if let Some(prompt) = row.prompt() {
            self.has_items = row.payload.kind == "item_completed";
            match self
                .turns
                .last_mut()
                .filter(|turn| turn.mark.is_some() && turn.mark == self.turn_id)
            {
                Some(turn) => turn.events.push(Event::Steered { text: prompt }),
                None => self.turns.push(PastTurn {
                    mark: self.turn_id.clone(),
                    ..PastTurn::new(prompt, row.timestamp)
                }),
            }
            return;
        }
        let payload = row.payload;
        let events = match (row.kind.as_str(), payload.kind.as_str()) {
            ("event_msg", "task_started") => {
                self.turn_ids.extend(payload.turn_id.clone());
                self.turn_id = payload.turn_id;
                return;
            }
            ("event_msg", "thread_rolled_back") => {
                let kept = self.turns.len().saturating_sub(payload.num_turns);
                self.rolled_back.extend(self.turns.drain(kept..).filter_map(|turn| turn.mark));
                return;
            }
            ("event_msg", "item_completed") if self.has_items => self.item(&payload.item),
            _ if self.has_items => return,
            ("event_msg", "agent_message") => {
                vec![Event::Message { text: string(&payload.message) }]
            }
            ("response_item", "function_call") => {
                let arguments: Value =
                    serde_json::from_str(&string(&payload.arguments)).unwrap_or_default();
                let Some(command) = arguments.get("cmd").or(arguments.get("command")) else {
                    return;
                };
                self.commands.push(payload.call_id.clone());
                vec![parts::started(&payload.call_id, ToolKind::Command, &command_line(command))]
            }
            ("response_item", "function_call_output")
                if self.commands.contains(&payload.call_id) =>
            {
                self.commands.retain(|id| *id != payload.call_id);
                vec![Event::ToolFinished(parts::finished(
                    &payload.call_id,
                    false,
                    &string(&payload.output),
                ))]
            }
            _ => return,
        };
        if let Some(turn) = self.turns.last_mut() {
            turn.events.extend(events);
        }
    }

    fn item(&self, item: &Value) -> Vec<Event> {
        let id = string(&item["id"]);
        let end = parts::finished(
            &id,
            item["status"] != "completed",
            &string(&item["aggregated_output"]),
        );
        let (kind, title, end) = match item["type"].as_str() {
            Some("AgentMessage") => {
                return vec![Event::Message { text: text_of(&item["content"]) }];
            }
            Some("CommandExecution") => {
                let exit_code = item["exit_code"].as_i64().and_then(|code| code.try_into().ok());
                (ToolKind::Command, command_line(&item["command"]), ToolEnd { exit_code, ..end })
            }
            Some("FileChange") if item["status"] == "completed" => {
                let change = |(path, change): (&String, &Value)| {
                    let kind =
                        ChangeKind::deserialize(&change["type"]).unwrap_or(ChangeKind::Update);
                    parts::change(self.workspace, path, kind)
                };
                let changes: Vec<_> =
                    item["changes"].as_object().into_iter().flatten().map(change).collect();
                let paths: Vec<&str> = changes.iter().map(|change| change.path.as_str()).collect();
                (ToolKind::Edit, paths.join(", "), ToolEnd { changes, ..end })
            }
            _ => return Vec::new(),
        };
        vec![parts::started(&id, kind, &title), Event::ToolFinished(end)]
    }
}

impl Row {
    fn prompt(&self) -> Option<String> {
        let payload = &self.payload;
        match (self.kind.as_str(), payload.kind.as_str()) {
            ("event_msg", "user_message") => Some(string(&payload.message)),
            ("event_msg", "item_completed") if payload.item["type"] == "UserMessage" => {
                Some(text_of(&payload.item["content"]))
            }
            _ => None,
        }
    }
}

/// A command is a line, or the words of `bash -lc LINE`.
fn command_line(command: &Value) -> String {
    match command.as_array().map(Vec::as_slice) {
        Some([_, flag, line]) if flag == "-lc" || flag == "-c" => string(line),
        Some(words) => words.iter().map(string).collect::<Vec<_>>().join(" "),
        None => string(command),
    }
}
