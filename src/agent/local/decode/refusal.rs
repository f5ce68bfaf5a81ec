//! A server's error, in any of the shapes that servers give one.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use crate::text::{parse_json, pattern};

#[derive(Debug, Default, PartialEq)]
pub struct Refusal {
    /// `None` for an error inside a successful response that names no status.
    pub status: Option<u16>,
    pub message: String,
    /// The context length, which llama.cpp states when a request exceeds it.
    pub window: Option<u64>,
    /// OpenAI says so with status 429, as for a rate limit.
    pub is_out_of_credit: bool,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub fn of_response(status: u16, body: &[u8]) -> Self {
        Self { status: Some(status), ..Self::in_stream(&String::from_utf8_lossy(body)) }
    }

    pub(super) fn in_stream(text: &str) -> Self {
        let body: Value = parse_json(text).unwrap_or_default();
        // Gemini puts its error in a list.
        let first = body.get(0).unwrap_or(&body);
        let error = first.get("error").filter(|error| error.is_object()).unwrap_or(first);
        Self {
            status: error["code"]
                .as_u64()
                .filter(|code| (400..600).contains(code))
                .map(|code| code as u16),
            message: message_in(&body)
                .unwrap_or_else(|| page_title(text).to_owned())
                .trim()
                .to_owned(),
            window: error["n_ctx"].as_u64().filter(|tokens| *tokens > 0),
            is_out_of_credit: error["type"] == "insufficient_quota",
            retry_after: None,
        }
    }

    /// `words` are in lower case.
    pub fn names(&self, words: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        words.iter().any(|word| message.contains(word))
    }

    /// Whether a different request could succeed. llama.cpp gives 500 for what a template refuses, and
    /// OpenRouter 404 when none of its providers takes a feature.
    pub fn may_blame_request(&self) -> bool {
        matches!(self.status, None | Some(400 | 404 | 413 | 422 | 500 | 501))
    }

    /// Whether the same request could succeed in a moment.
    pub fn may_pass(&self) -> bool {
        matches!(self.status, Some(408 | 429 | 500 | 502..)) && !self.is_out_of_credit
    }

    pub fn may_blame_schema(&self) -> bool {
        self.status != Some(500) || self.names(&["schema", "grammar", "response_format"])
    }

    /// Servers share no code for this, only these words.
    pub fn is_overflow(&self) -> bool {
        let phrases = [
            "context length",
            "context size",
            "context window",
            "context overflow",
            "maximum model length",
            "maximum number of tokens allowed",
            "prompt is too long",
            "reduce the length of the messages",
        ];
        self.may_blame_request()
            && (self.status == Some(413) || self.window.is_some() || self.names(&phrases))
    }
}

/// The words of an error, however deep they lie.
fn message_in(error: &Value) -> Option<String> {
    match error {
        // A gateway passes on its provider's body as a string.
        Value::String(text) => {
            let nested = parse_json(text).ok().as_ref().and_then(message_in);
            nested.or_else(|| (!text.is_empty()).then(|| text.clone()))
        }
        Value::Array(errors) => {
            let messages: Vec<String> = errors.iter().filter_map(message_in).collect();
            (!messages.is_empty()).then(|| messages.join("; "))
        }
        Value::Object(fields) => {
            let inner = fields.get("error").filter(|inner| inner.is_object());
            let others = ["message", "error", "errors", "detail", "msg"].map(|key| fields.get(key));
            let mut message = [inner].into_iter().chain(others).flatten().find_map(message_in)?;
            // OpenRouter keeps the provider's reason apart, and FastAPI the name of the field that it refuses.
            let field = error["loc"].as_array().and_then(|path| path.last());
            if let Some(more) = message_in(field.unwrap_or(&error["metadata"]["raw"])) {
                message = format!("{message}: {more}");
            }
            Some(message)
        }
        _ => None,
    }
}

/// The title of a proxy's error page, or any other text as it is.
fn page_title(text: &str) -> &str {
    static TITLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?is)^\s*<.*?<title>([^<]+)</title>"));
    TITLE.captures(text).and_then(|found| found.get(1)).map_or(text, |title| title.as_str())
}
