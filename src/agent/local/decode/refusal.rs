//! A server's error, in any of the shapes that servers give one.

use serde_json::Value;

#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// `None` for an error inside a successful response that names no status.
    pub status: Option<u16>,
    pub message: String,
    /// The context length, which llama.cpp states when a request exceeds it.
    pub window: Option<u64>,
    /// OpenAI says so with status 429, as for a rate limit.
    pub is_out_of_credit: bool,
}

impl Refusal {
    pub fn of_response(status: u16, body: &[u8]) -> Self {
        Self { status: Some(status), ..Self::in_stream(&String::from_utf8_lossy(body)) }
    }

    pub(super) fn in_stream(text: &str) -> Self {
        let body: Value = crate::text::parse_json(text).unwrap_or_default();
        let error = body.get("error").filter(|error| error.is_object()).unwrap_or(&body);
        let message = [&error["message"], &error["error"], &error["detail"]]
            .into_iter()
            .find_map(Value::as_str);
        Self {
            status: error["code"]
                .as_u64()
                .filter(|code| (400..600).contains(code))
                .map(|code| code as u16),
            message: message.unwrap_or(text).trim().to_owned(),
            window: error["n_ctx"].as_u64().filter(|tokens| *tokens > 0),
            is_out_of_credit: error["type"] == "insufficient_quota",
        }
    }

    /// `words` are in lower case.
    pub fn names(&self, words: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        words.iter().any(|word| message.contains(word))
    }

    /// Whether a different request could succeed. llama.cpp gives 500 for what a template refuses.
    pub fn may_blame_request(&self) -> bool {
        matches!(self.status, None | Some(400 | 413 | 422 | 500 | 501))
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
        ];
        self.may_blame_request()
            && (self.status == Some(413) || self.window.is_some() || self.names(&phrases))
    }
}
