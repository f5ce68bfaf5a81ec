//! Classifies a failed model request by the protocol's `codexErrorInfo`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::DRIVER;
use crate::agent::json::or_default;
use crate::error::Error;

/// Codex gives an empty account the same code as a plan's limit, which resets. Only this message of its own differs.
const NO_CREDIT: &str = "Quota exceeded. Check your plan and billing details.";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TurnError {
    message: String,
    additional_details: Option<String>,
    #[serde(deserialize_with = "or_default")]
    codex_error_info: Option<ErrorInfo>,
}

/// A name, or a name with the HTTP status.
#[derive(Deserialize)]
#[serde(untagged)]
enum ErrorInfo {
    Name(String),
    Http(BTreeMap<String, HttpDetails>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HttpDetails {
    http_status_code: Option<u16>,
}

impl TurnError {
    pub fn classify(&self) -> Error {
        self.classify_as(&self.message, 400)
    }

    /// The message of a retry says only "Reconnecting". Codex retries nothing that it takes for a bad request.
    pub fn classify_retry(&self) -> Error {
        self.classify_as(self.additional_details.as_ref().unwrap_or(&self.message), 503)
    }

    fn classify_as(&self, message: &str, usual_status: u16) -> Error {
        let (name, stated) = match &self.codex_error_info {
            Some(ErrorInfo::Name(name)) => (name.as_str(), None),
            Some(ErrorInfo::Http(info)) => match info.first_key_value() {
                Some((name, details)) => (name.as_str(), details.http_status_code),
                None => ("", None),
            },
            None => ("", None),
        };
        let status = stated.unwrap_or(match name {
            "unauthorized" => 401,
            _ if name.ends_with("SpendLimitExceeded") => 402,
            "usageLimitExceeded" if message == NO_CREDIT => 402,
            "usageLimitExceeded" | "rateLimitExceeded" | "flexUnavailable" => 429,
            "serverOverloaded" | "internalServerError" | "httpConnectionFailed" => 503,
            _ if name.starts_with("response") => 503,
            _ => usual_status,
        });
        let message = format!("codex: {}", readable(message));
        let error = Error::of_http_status(status, message, &format!("run `{}`", DRIVER.login));
        match name {
            "contextWindowExceeded" => {
                error.hint("shorten the conversation with /compact, or start again with /clear")
            }
            "modelNotFound" => error.hint("`codexa models` lists the models"),
            "other" => {
                error.hint("try again; if it repeats, check the model's name and the connection")
            }
            _ => error,
        }
    }
}

/// Codex passes some HTTP bodies on as they are.
fn readable(message: &str) -> String {
    let unwrapped = message.find('{').and_then(|start| {
        let body: Value =
            serde_json::Deserializer::from_str(&message[start..]).into_iter().next()?.ok()?;
        let inner = [&body["error"]["message"], &body["message"], &body["detail"]]
            .into_iter()
            .find_map(Value::as_str)?;
        Some(format!("{}{inner}", &message[..start]))
    });
    unwrapped
        .unwrap_or_else(|| if message.is_empty() { "the turn failed" } else { message }.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::error::ErrorKind::{Failed, Outage, RateLimited, Unavailable};

    #[test]
    fn the_protocol_decides_the_kind() {
        for (info, kind) in [
            (json!({"httpConnectionFailed": {"httpStatusCode": 401}}), Unavailable),
            (json!({"httpConnectionFailed": {"httpStatusCode": null}}), Outage),
            (json!({"responseTooManyFailedAttempts": {"httpStatusCode": 429}}), RateLimited),
            (json!("usageLimitExceeded"), RateLimited),
            (json!("internalServerError"), Outage),
            (json!("other"), Failed),
        ] {
            let error = json!({"message": "429 rate limit", "codexErrorInfo": info});
            assert_eq!(TurnError::deserialize(error).unwrap().classify().kind, kind, "{info}");
        }
    }

    #[test]
    fn a_raw_body_becomes_its_message() {
        assert_eq!(
            readable(r#"status 400: {"error": {"message": "no such model"}}, url: x"#),
            "status 400: no such model"
        );
    }
}
