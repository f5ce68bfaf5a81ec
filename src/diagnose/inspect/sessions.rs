//! Past Codex sessions, without their text, which can hold anything.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{IoContext, Result};
use crate::text;

/// A longer line of the history is skipped.
const MAX_LINE: u64 = 16 << 20;
const UUID_LENGTH: usize = 36;

#[derive(Serialize)]
pub struct CodexSession {
    id: String,
    /// `None` for one that is not in `history.jsonl`, which only Codex's own interface writes.
    prompts: Option<usize>,
    /// Seconds since the Unix epoch.
    first: i64,
    last: i64,
}

impl CodexSession {
    pub fn row(&self) -> Vec<String> {
        let zone = jiff::tz::TimeZone::system();
        let when = Timestamp::from_second(self.last)
            .map(|time| time.to_zoned_datetime(zone).strftime("%F %R").to_string());
        let prompts = self.prompts.map(|number| text::count(number, "prompt"));
        vec![when.unwrap_or_default(), self.id.clone(), prompts.unwrap_or_default()]
    }
}

#[derive(Deserialize)]
struct Prompt {
    session_id: String,
    #[serde(default)]
    ts: i64,
}

/// Newest first.
pub fn of_codex(codex_home: &Path) -> Result<Vec<CodexSession>> {
    let mut sessions: HashMap<String, CodexSession> = HashMap::new();
    let history = codex_home.join("history.jsonl");
    for_each_prompt(&history, |Prompt { session_id: id, ts }| {
        let session = sessions.entry(id.clone()).or_insert(CodexSession {
            id,
            prompts: None,
            first: ts,
            last: ts,
        });
        *session.prompts.get_or_insert(0) += 1;
        session.first = session.first.min(ts);
        session.last = session.last.max(ts);
    })
    .at("read", &history)?;
    let transcripts =
        ignore::WalkBuilder::new(codex_home.join("sessions")).standard_filters(false).build();
    for session in transcripts.flatten().filter_map(|entry| of_transcript(entry.path())) {
        sessions.entry(session.id.clone()).or_insert(session);
    }
    let mut sessions: Vec<CodexSession> = sessions.into_values().collect();
    sessions.sort_by(|a, b| (b.last, &b.id).cmp(&(a.last, &a.id)));
    Ok(sessions)
}

fn for_each_prompt(history: &Path, mut take: impl FnMut(Prompt)) -> std::io::Result<()> {
    let mut reader = match File::open(history) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        opened => BufReader::new(opened?),
    };
    let mut line = Vec::new();
    while reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
        if let Ok(prompt) = serde_json::from_str(&crate::text::decode(&line)) {
            take(prompt);
        }
        line.clear();
    }
    Ok(())
}

/// A transcript is named `rollout-TIME-ID.jsonl`.
fn of_transcript(path: &Path) -> Option<CodexSession> {
    let (name, _) = path.file_name()?.to_str()?.strip_prefix("rollout-")?.split_once(".jsonl")?;
    let metadata = path.metadata().ok()?;
    let seconds =
        |time: std::io::Result<_>| Some(Timestamp::try_from(time.ok()?).ok()?.as_second());
    let last = seconds(metadata.modified())?;
    let first = seconds(metadata.created()).unwrap_or(last).min(last);
    Some(CodexSession { id: text::tail(name, UUID_LENGTH).to_owned(), prompts: None, first, last })
}
