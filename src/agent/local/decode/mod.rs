//! A chat response's bytes in, text and tool calls out, with no I/O. It takes a stream of events or one JSON body,
//! whichever was asked for, and every field is optional.

mod calls;
mod echo;
mod refusal;
mod tags;
#[cfg(test)]
mod tests;
mod written;

use serde::Deserialize;
use serde_json::Value;

use self::calls::Fragments;
pub use self::calls::{Call, CallForm};
pub use self::echo::Echo;
pub use self::refusal::Refusal;
use self::tags::Tags;
use crate::agent::items;
use crate::event::Usage;
use crate::files::Object;
use crate::text;

/// Of one line, and of all that an answer holds.
const MAX_BYTES: usize = 16 << 20;

#[derive(Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Reasoning(String),
}

/// Joins neighbours of one kind, so that a fast server costs few events.
#[derive(Default)]
struct Pieces(Vec<Piece>);

impl Pieces {
    fn text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Piece::Text(text.to_owned())),
        }
    }

    fn reasoning(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Reasoning(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Piece::Reasoning(text.to_owned())),
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub calls: Vec<Call>,
    pub usage: Option<Usage>,
    pub hit_limit: bool,
    pub echo: Echo,
}

#[derive(Debug, PartialEq)]
pub enum Fault {
    Refused(Refusal),
    /// The response ended with neither a finish reason nor `[DONE]`.
    Cut,
    /// Completes "the server sent".
    Garbled(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    choices: Option<Vec<CompletionChoice>>,
    usage: Value,
    error: Value,
    /// vLLM's errors have no `error` around them.
    message: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CompletionChoice {
    delta: Option<Object>,
    message: Option<Object>,
    finish_reason: Option<String>,
}

#[derive(Default)]
pub struct Decoder {
    line: Vec<u8>,
    /// Lines that are not events: the body, when the server does not stream.
    body: String,
    tags: Tags,
    calls: Fragments,
    pieces: Pieces,
    reply: Reply,
    content_bytes: usize,
    progressed: bool,
    streamed: bool,
    finished: bool,
    done: bool,
    fault: Option<Fault>,
    skipped: Option<String>,
}

impl Decoder {
    /// `tools` are the names that the model was offered.
    pub fn new(form: CallForm, tools: Vec<String>) -> Self {
        Self { tags: Tags::new(form, tools), ..Self::default() }
    }

    pub fn is_done(&self) -> bool {
        self.done || self.fault.is_some()
    }

    /// Whether the model wrote anything since the last call. A server's keep-alives do not count.
    pub fn take_progress(&mut self) -> bool {
        std::mem::take(&mut self.progressed)
    }

    /// The first line of a stream that was neither an event nor a keep-alive.
    pub fn skipped(&self) -> Option<&str> {
        self.skipped.as_deref()
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<Piece> {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.is_done() {
                break;
            }
            self.line.extend_from_slice(part);
            if self.line.len() + self.body.len() + self.content_bytes > MAX_BYTES {
                self.fault =
                    Some(Fault::Garbled(format!("an answer of more than {} MiB", MAX_BYTES >> 20)));
            } else if part.ends_with(b"\n") {
                self.end_line();
            }
        }
        std::mem::take(&mut self.pieces.0)
    }

    pub fn finish(mut self) -> (Vec<Piece>, Result<Reply, Fault>) {
        if !self.is_done() {
            self.end_line();
            // A last line that does not parse is one that was cut short.
            self.fault.take_if(|fault| matches!(fault, Fault::Garbled(_)));
        }
        if !self.is_done() && !self.streamed && !self.body.trim().is_empty() {
            let body = std::mem::take(&mut self.body);
            self.read_json(&body);
            if !self.finished {
                self.fault.get_or_insert_with(|| not_an_answer(&body));
            }
        }
        let written = self.tags.finish(&mut self.pieces);
        self.reply.calls = self.calls.finish();
        // A server that parses the model's calls may leave them in the text as well.
        if self.reply.calls.is_empty() {
            self.reply.calls = written;
        }
        let outcome = match self.fault {
            Some(fault) => Err(fault),
            None if self.finished || self.done => Ok(self.reply),
            None => Err(Fault::Cut),
        };
        (self.pieces.0, outcome)
    }

    fn end_line(&mut self) {
        let mut bytes = std::mem::take(&mut self.line);
        let line = text::decode(&bytes);
        let line = line.trim_end();
        match line.split_once(':').map(|(field, value)| (field, value.trim_start())) {
            Some(("data", "[DONE]")) => self.done = true,
            Some(("data", json)) if json.starts_with('{') || json.starts_with("[{") => {
                self.streamed = true;
                self.read_json(json);
            }
            // Older llama.cpp reports a failure in a field of its own.
            Some(("error", json)) => self.fault = Some(Fault::Refused(Refusal::in_stream(json))),
            Some(("data", "" | "ping" | "keep-alive") | ("event" | "id" | "retry" | "", _)) => {}
            Some(("data", _)) => self.skip(line),
            _ if self.streamed => self.skip(line),
            _ => self.body.push_str(line),
        }
        bytes.clear();
        self.line = bytes;
    }

    fn skip(&mut self, line: &str) {
        if self.skipped.is_none() && !line.is_empty() {
            self.skipped = Some(line.to_owned());
        }
    }

    fn read_json(&mut self, json: &str) {
        let is_error_list =
            |list: Vec<Object>| list.iter().any(|entry| entry.contains_key("error"));
        if json.trim_start().starts_with('[') && text::parse_json(json).is_ok_and(is_error_list) {
            self.fault = Some(Fault::Refused(Refusal::in_stream(json)));
            return;
        }
        let Ok(chunk) = text::parse_json::<Chunk>(json) else {
            self.fault = Some(not_an_answer(json));
            return;
        };
        if !chunk.error.is_null() || (chunk.choices.is_none() && chunk.message.is_string()) {
            self.fault = Some(Fault::Refused(Refusal::in_stream(json)));
            return;
        }
        if chunk.usage.is_object() {
            self.reply.usage = Some(usage_of(&chunk.usage));
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return };
        // Some servers end a stream by repeating the whole message.
        let is_whole = choice.delta.is_none() && self.content_bytes == 0;
        let whole = if is_whole { choice.message } else { None };
        self.finished |= whole.is_some();
        if let Some(delta) = choice.delta.or(whole) {
            self.read_delta(&delta);
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some(reason @ ("error" | "abort")) => {
                let message = format!("the answer ended with `{reason}`");
                self.fault = Some(Fault::Refused(Refusal::of_response(500, message.as_bytes())));
            }
            Some(reason) => {
                self.finished = true;
                self.reply.hit_limit = reason == "length";
            }
        }
    }

    fn read_delta(&mut self, delta: &Object) {
        let field = |name| delta.get(name).unwrap_or(&Value::Null);
        let before = self.content_bytes;
        self.content_bytes += self.reply.echo.push(delta);
        // vLLM sends the same reasoning under both names.
        let names = [field("reasoning_content"), field("reasoning")];
        if let Some(text) =
            names.into_iter().filter_map(Value::as_str).find(|text| !text.is_empty())
        {
            self.pieces.reasoning(text);
        }
        let parts = items(field("content")).map(|part| &part["text"]);
        for text in parts.chain([field("content")]).filter_map(Value::as_str) {
            self.content_bytes += text.len();
            self.tags.push(text, &mut self.pieces);
        }
        for fragment in items(field("tool_calls")) {
            self.content_bytes += self.calls.push(fragment);
        }
        self.progressed |= self.content_bytes > before;
    }
}

fn not_an_answer(text: &str) -> Fault {
    Fault::Garbled(format!("something that is not a chat answer: {text}"))
}

fn usage_of(usage: &Value) -> Usage {
    let count = |value: &Value| value.as_u64().unwrap_or_default();
    let input = count(&usage["prompt_tokens"]);
    let output = count(&usage["completion_tokens"]);
    Usage {
        input_tokens: input,
        cached_input_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
        output_tokens: output,
        context_tokens: Some(input.saturating_add(output)),
        ..Usage::default()
    }
}
