//! Takes the secrets out of a record: by the name of their field, by their shape, and across streamed pieces.

use std::collections::HashMap;

use serde_json::Value;

use super::secrets::Secrets;
use crate::text::{self, MASK, masked};

/// How the name of a field or flag that holds a secret ends.
const SECRET_NAMES: [&str; 10] = [
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "token",
    "secret",
    "password",
    "passwd",
    "authorization",
    "cookie",
];
/// Tables in an agent's settings, in which a secret can have any name.
const SECRET_TABLES: [&str; 5] =
    ["env", "headers", "httpheaders", "queryparams", "shellenvironmentpolicy"];
/// The fields of a delta that carry streamed text, in all four protocols.
const STREAMED: [&str; 8] = [
    "delta",
    "text",
    "thinking",
    "partialjson",
    "content",
    "reasoning",
    "reasoningcontent",
    "arguments",
];
/// How much of a stream is kept, to see whether the next piece continues a secret. A private key fits.
const LOOK_BACK: usize = 8 << 10;
/// The value of a secret field is also masked elsewhere, unless it is so short that it may be an ordinary word.
const SHORTEST_LEARNED: usize = 12;

#[derive(Default)]
pub struct Mask {
    secrets: Secrets,
    /// By the path of their field.
    streams: HashMap<Vec<String>, StreamedText>,
}

#[derive(Default)]
struct StreamedText {
    recent: String,
    /// Where in `recent` another record last came between two pieces. A new text may start there.
    pause: usize,
    continued: bool,
}

impl Mask {
    pub fn hide(&mut self, secret: &str) {
        self.secrets.add(secret);
    }

    pub fn apply(&mut self, kind: &str, data: &mut Value) {
        self.walk(data, &mut vec![kind.to_owned()]);
        for stream in self.streams.values_mut() {
            if !std::mem::take(&mut stream.continued) {
                stream.pause = stream.recent.len();
            }
        }
    }

    /// `path` holds the names that lead to `value`, as `names_in` spells them.
    fn walk(&mut self, value: &mut Value, path: &mut Vec<String>) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    let depth = path.len();
                    path.extend(names_in(key));
                    self.walk(field, path);
                    path.truncate(depth);
                }
            }
            Value::Array(items) => {
                let mut after_secret_flag = false;
                for item in items {
                    let is_flag = item.as_str().is_some_and(is_secret_flag);
                    match item {
                        Value::String(word) if after_secret_flag => *word = self.conceal(word),
                        _ => self.walk(item, path),
                    }
                    after_secret_flag = is_flag;
                }
            }
            Value::String(text) if !text.is_empty() => *text = self.text(text, path),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, path: &[String]) -> String {
        if path.last().is_some_and(|name| is_secret_name(name)) {
            return self.conceal(text);
        }
        if is_in_secret_table(path) {
            return MASK.to_owned();
        }
        if is_streamed(path) {
            return self.piece(text, path);
        }
        let text = self.nested_json(text).unwrap_or_else(|| text.to_owned());
        masked(&text, 0, self.secrets.find(&text))
    }

    fn conceal(&mut self, secret: &str) -> String {
        if secret.len() >= SHORTEST_LEARNED {
            self.secrets.add(secret);
        }
        MASK.to_owned()
    }

    /// `text` with its fields masked, if it is JSON and has a secret.
    fn nested_json(&mut self, text: &str) -> Option<String> {
        if !text.trim_start().starts_with(['{', '[']) {
            return None;
        }
        let original: Value = text::parse_json(text).ok()?;
        let mut nested = original.clone();
        self.walk(&mut nested, &mut Vec::new());
        (nested != original).then(|| nested.to_string())
    }

    fn piece(&mut self, piece: &str, path: &[String]) -> String {
        let whole_json = self.nested_json(piece);
        let piece = whole_json.as_deref().unwrap_or(piece);
        let stream = self.streams.entry(path.to_vec()).or_default();
        let start = stream.recent.len();
        stream.recent.push_str(piece);
        let mut ranges = self.secrets.find_in_stream(&stream.recent);
        if stream.pause > 0 {
            let since_pause = self.secrets.find_in_stream(&stream.recent[stream.pause..]);
            let shift = stream.pause;
            ranges.extend(since_pause.iter().map(|range| range.start + shift..range.end + shift));
        }
        let shown = masked(&stream.recent, start, ranges);
        let excess = stream.recent.len() - text::tail(&stream.recent, LOOK_BACK).len();
        stream.recent.drain(..excess);
        stream.pause = stream.pause.saturating_sub(excess);
        stream.continued = true;
        shown
    }
}

/// The parts of a dotted key, in lower case with only their letters and digits.
fn names_in(key: &str) -> impl Iterator<Item = String> {
    key.split('.').map(|name| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase())
}

fn is_secret_name(name: &str) -> bool {
    SECRET_NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Such as `--api-key`, whose value is the next word.
fn is_secret_flag(word: &str) -> bool {
    word.starts_with("--")
        && !word.contains('=')
        && names_in(word).any(|name| is_secret_name(&name))
}

fn is_in_secret_table(path: &[String]) -> bool {
    let has = |wanted: &str| path.iter().any(|name| name == wanted);
    SECRET_TABLES.into_iter().any(has) || (has("mcpservers") && (has("args") || has("url")))
}

fn is_streamed(path: &[String]) -> bool {
    match path {
        [kind] => kind == "stderr" || kind == "text",
        [.., field] if STREAMED.contains(&field.as_str()) => {
            path.iter().any(|name| name == "delta") || path.ends_with(&ACP_CHUNK.map(String::from))
        }
        _ => false,
    }
}

/// Where an ACP agent streams its text.
const ACP_CHUNK: [&str; 3] = ["update", "content", "text"];

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn apply(mask: &mut Mask, mut data: Value) -> Value {
        mask.apply("message", &mut data);
        data
    }

    #[test]
    fn a_secret_is_masked_wherever_a_message_holds_it() {
        for message in [
            json!({"params": {"type": "apiKey", "apiKey": "hush"}}),
            json!({"headers": [{"name": "X-Own", "value": "hush"}]}),
            json!({"config": {"mcp_servers.docs.env.ANY": "hush", "mcp_servers.docs.args": ["hush"]}}),
            json!({"arguments": ["--api-key", "hush", "--token=hush", r#"{"env": {"A": "hush"}}"#]}),
            json!({"output": "see https://me:hush@host.test, or Authorization: Bearer hush"}),
            json!({"input": json!({"file": json!({"access_token": "hush"}).to_string()}).to_string()}),
            json!({"cut": r#"{"file": "{\"password\": \"hush\", "#}),
        ] {
            let shown = apply(&mut Mask::default(), message).to_string();
            assert!(!shown.contains("hush") && shown.contains(MASK), "{shown}");
        }
    }

    #[test]
    fn a_key_that_was_sent_is_masked_when_it_comes_back() {
        let mut mask = Mask::default();
        apply(&mut mask, json!({"apiKey": "no-known-shape"}));
        assert_eq!(apply(&mut mask, json!(["bad: no-known-shape"])), json!(["bad: [redacted]"]));
    }

    #[test]
    fn ordinary_messages_are_unchanged() {
        let message = json!({
            "usage": {"inputTokens": 3, "token": 4},
            "arguments": "{ \"path\":  \"a.rs\" }",
            "delta": "the task-runner at http://localhost:8080",
        });
        assert_eq!(apply(&mut Mask::default(), message.clone()), message);
    }

    #[test]
    fn a_secret_is_masked_however_a_stream_splits_it() {
        let shapes: [fn(&str) -> Value; 4] = [
            |piece| json!({"params": {"delta": piece}}),
            |piece| json!({"event": {"delta": {"partial_json": piece}}}),
            |piece| json!({"params": {"update": {"content": {"text": piece}}}}),
            |piece| json!({"choices": [{"delta": {"content": piece}}]}),
        ];
        let secret = "Z".repeat(24);
        let texts = [
            format!("sk-{secret} ok"),
            format!("key own-{secret} ok"),
            format!("password = \"Z {secret}\" ok"),
            format!("at db://me:{secret}@host ok"),
            format!(r#"{{\"api_key\":\"{secret}\"}} ok"#),
            format!("-----BEGIN {0} KEY-----\n{secret}\n-----END {0} KEY----- ok", "PRIVATE"),
        ];
        for (text, shape) in texts.iter().flat_map(|text| shapes.map(|shape| (text, shape))) {
            for size in [1, 3, 7, 100] {
                let mut mask = Mask::default();
                mask.hide(&format!("own-{secret}"));
                apply(&mut mask, shape("an earlier answer"));
                apply(&mut mask, json!({"method": "next"}));
                let pieces =
                    text.as_bytes().chunks(size).map(|piece| str::from_utf8(piece).unwrap());
                let shown: String =
                    pieces.map(|piece| apply(&mut mask, shape(piece)).to_string()).collect();
                assert!(!shown.contains('Z') && shown.contains("k\""), "{text}: {shown}");
            }
        }
    }
}
