//! Recorded agent output for the decoders' tests, and damaged copies of it.

use std::path::Path;

use serde_json::{Value, json};

use crate::event::Event;

/// The workspace that the recordings name.
pub const WORKSPACE: &str = "/project";

pub fn load(name: &str) -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/transcripts");
    let text = std::fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One short line for an event.
pub fn brief(event: &Event) -> String {
    match event {
        Event::TextDelta { text } => format!("delta {text}"),
        Event::ReasoningDelta { text } => format!("thought {text}"),
        Event::Message { text } => format!("message {text}"),
        Event::MessageAbandoned { .. } => "abandoned".to_owned(),
        Event::Notice { text, .. } => format!("notice {text}"),
        Event::ToolStarted { kind, title, parent, .. } => {
            format!("{}{} {title}", if parent.is_some() { "  " } else { "" }, kind.verb())
        }
        Event::ToolFinished(end) => {
            let changes = end.changes.iter().map(|c| format!("{:?} {} {}", c.kind, c.path, c.diff));
            let shown = if end.changes.is_empty() { end.output.clone() } else { changes.collect() };
            format!("{:?} {:?} {}", end.status, end.exit_code, shown.trim_end())
        }
        Event::Plan { steps } => {
            let steps = steps.iter().map(|step| format!(" {}:{}", step.status.label(), step.text));
            format!("plan{}", steps.collect::<String>())
        }
        Event::Usage(usage) => format!("usage {}+{}", usage.input_tokens, usage.output_tokens),
        other => format!("{other:?}"),
    }
}

/// `value` with some of its parts, at any depth, replaced by arbitrary JSON.
pub fn damaged(value: &Value, random: &mut fastrand::Rng) -> Value {
    if random.u8(..12) == 0 {
        return arbitrary(random, 3);
    }
    match value {
        Value::Array(items) => items.iter().map(|item| damaged(item, random)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), damaged(field, random))).collect()
        }
        _ => value.clone(),
    }
}

fn arbitrary(random: &mut fastrand::Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 6 } else { 8 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(u64::MAX - random.u64(..2)),
        3 => json!(random.i64(..)),
        4 => json!(random.f64() * 1e300),
        5 => json!((0..random.u8(..6)).map(|_| random.char(..)).collect::<String>()),
        6 => (0..random.u8(..3)).map(|_| arbitrary(random, depth - 1)).collect(),
        _ => json!({"type": arbitrary(random, depth - 1), "id": arbitrary(random, depth - 1)}),
    }
}
