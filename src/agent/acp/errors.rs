//! Classifies an ACP agent's errors by their codes.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::agent::Setup;
use crate::agent::connection::RpcError;
use crate::config::Plugin;
use crate::error::{Code, Error};
use crate::text;

/// Stands for the status of a model request that got none.
pub const NO_REPLY: u16 = 503;
pub const AUTHENTICATION_REQUIRED: i64 = -32000;
const INTERNAL: i64 = -32603;
const VIBE_RATE_LIMITED: i64 = -31001;
const VIBE_BAD_KEY_OR_CONFIG: i64 = -31002;
const VIBE_CONTEXT_FULL: i64 = -31004;
/// Vibe has no error code for HTTP 402. Its message quotes the response's status line.
const NO_CREDIT: [&str; 2] = ["Client error '402 ", "402 Payment Required"];

/// `known` is the model's status as the agent has told it elsewhere. For many, only that tells an outage from a bad request.
pub fn refused(setup: &Setup, RpcError { code, message }: RpcError, known: Option<u16>) -> Error {
    let is_vibe = setup.provider.plugin == Plugin::Vibe;
    let message = format!("{}: {message}", setup.provider.name);
    let status = match (code, known) {
        (AUTHENTICATION_REQUIRED, _) => 401,
        (VIBE_RATE_LIMITED, _) if is_vibe => 429,
        (VIBE_BAD_KEY_OR_CONFIG, _) if is_vibe => {
            let hint = format!("{}, or fix Vibe's config", setup.login_hint());
            return Error::unavailable(Code::SignedOut, message).hint(hint);
        }
        (VIBE_CONTEXT_FULL, _) if is_vibe => {
            return Error::failed(Code::ContextFull, message).hint("use /compact or /clear");
        }
        (INTERNAL, _) if is_vibe && NO_CREDIT.iter().any(|status| message.contains(status)) => 402,
        (INTERNAL, Some(status)) => status,
        // Gemini passes the model's HTTP status on as the code.
        (400..600, _) => code as u16,
        _ => return of_status(setup, status_in(&message).filter(|_| !is_vibe), message),
    };
    of_status(setup, Some(status), message)
}

pub fn of_status(setup: &Setup, status: Option<u16>, message: String) -> Error {
    match status {
        Some(status) => Error::of_http_status(status, message, &setup.login_hint()),
        None => {
            Error::failed(Code::AgentError, message).hint("fix the error above, then try again")
        }
    }
}

/// `None` also for the 200 of a stream that was cut.
pub fn status_of(value: &Value) -> Option<u16> {
    value.as_u64().filter(|status| *status >= 400)?.try_into().ok()
}

/// The HTTP status that an agent's own error states or stands for. Never use this on a model's words.
pub fn status_in(error: &str) -> Option<u16> {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?:^|[Ee]rror: |HTTP |[Ss]tatus(?: code)?:? |"code": ?)([45][0-9]{2})(?:$|[ ),}:])"#,
        )
    });
    // OpenCode 2's names for its errors come first.
    const WORDS: [(&str, u16); 12] = [
        ("provider.quota", 402),
        ("provider.auth", 401),
        ("provider.invalid-request", 400),
        ("catalognotready", 401),
        ("provider.rate-limit", 429),
        ("quota reached", 429),
        ("quota exceeded", 429),
        ("resource_exhausted", 429),
        ("rate limit", 429),
        ("too many requests", 429),
        ("connection error", NO_REPLY),
        ("stream ended without", NO_REPLY),
    ];
    let stated = STATUS.captures(error).and_then(|found| found[1].parse().ok());
    let error = error.to_lowercase();
    stated.or_else(|| Some(WORDS.iter().find(|(words, _)| error.contains(words))?.1))
}

/// Why a prompt ended early, if it did.
pub fn stopped_early(name: &str, stop_reason: &str) -> Option<Error> {
    let (code, why, hint) = match stop_reason {
        "max_tokens" => (Code::OutputLimit, "reached its limit of tokens", "ask it to go on"),
        "max_turn_requests" => (Code::StepLimit, "reached its limit of steps", "ask it to go on"),
        "refusal" => (Code::Refused, "refused to go on", "reword the prompt"),
        "cancelled" => {
            (Code::AgentCancelled, "cancelled the turn by itself", "send the prompt again")
        }
        _ => return None,
    };
    Some(Error::failed(code, format!("{name} {why}")).hint(hint))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_only_where_the_error_states_one() {
        for (error, status) in [
            ("qwen: Internal error: 401 no such key", Some(401)),
            ("Failed to get a response; retried 5 times. Last error: 429 slow down", Some(429)),
            ("Authentication failed with provider (HTTP 401).", Some(401)),
            (r#"{"error":{"message":"busy","code":503}}"#, Some(503)),
            ("Individual quota reached. Resets in 56m33s.", Some(429)),
            ("Internal error: pay up: provider.quota", Some(402)),
            ("Internal error: line 429 of main.rs is too long", None),
            ("Internal error: 4290 tokens are too many", None),
        ] {
            assert_eq!(status_in(error), status, "{error}");
        }
    }
}
