//! What OpenCode 1 keeps to itself: its retries, the status of a failure, and the tokens of all but the last request.

use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use crate::agent::acp::dialect::Aside;
use crate::agent::acp::errors::{NO_REPLY, status_in, status_of};
use crate::agent::acp::journal::Journal;
use crate::agent::json::string;
use crate::event::Usage;
use crate::paths::Paths;

/// One log serves all of its processes.
pub const LOG: Journal = Journal {
    find: |paths, _| Some(paths.opencode_data().join("log/opencode.log")),
    read: read_retry,
};

fn read_retry(line: &str, session: &str) -> Option<Aside> {
    let (fields, cause) = line.split_once(" error.error=")?;
    // The small model only writes the title.
    let marks = [r#"message="stream error""#, session, "small=false"];
    let cause = cause.trim().trim_matches('"').trim_start_matches("AI_APICallError: ");
    (marks.iter().all(|mark| fields.contains(mark)) && !cause.starts_with("AbortError"))
        .then(|| Aside::Retry(status_in(cause).unwrap_or(NO_REPLY), cause.to_owned()))
}

/// Empty if its database is not as we know it.
pub fn requests_since(paths: &Paths, session: &str, time: i64) -> Vec<Aside> {
    let mut answers = messages_since(paths, session, time).unwrap_or_default();
    answers.retain(|message| message["role"] == "assistant");
    // The prompt's reply has the tokens of this one.
    let Some(last) = answers.pop() else { return Vec::new() };
    let mut asides: Vec<Aside> = answers.iter().map(tokens).map(Aside::Tokens).collect();
    let error = &last["error"]["data"];
    if let Some(status) = status_of(&error["statusCode"]) {
        asides.push(Aside::Failed(Some(status), string(&error["message"])));
    }
    asides
}

fn messages_since(paths: &Paths, session: &str, time: i64) -> rusqlite::Result<Vec<Value>> {
    let file = paths.opencode_data().join("opencode.db");
    let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut query = database.prepare(
        "SELECT data FROM message WHERE session_id = ?1 AND time_created >= ?2 ORDER BY time_created, id",
    )?;
    let rows = query.query_map((session, time), |row| row.get::<_, String>(0))?;
    rows.map(|data| Ok(serde_json::from_str(&data?).unwrap_or_default())).collect()
}

fn tokens(message: &Value) -> Usage {
    let sum = |keys: &[&str]| {
        let counts = keys.iter().filter_map(|key| message["tokens"].pointer(key)?.as_u64());
        counts.fold(0, u64::saturating_add)
    };
    Usage {
        input_tokens: sum(&["/input", "/cache/read", "/cache/write"]),
        cached_input_tokens: sum(&["/cache/read"]),
        output_tokens: sum(&["/output", "/reasoning"]),
        ..Usage::default()
    }
}
