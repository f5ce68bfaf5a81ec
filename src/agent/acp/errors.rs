//! Classifies an ACP agent's errors by their codes.

use crate::agent::Setup;
use crate::agent::connection::RpcError;
use crate::config::Plugin;
use crate::error::{Code, Error};

const AUTHENTICATION_REQUIRED: i64 = -32000;
const INTERNAL: i64 = -32603;
const VIBE_RATE_LIMITED: i64 = -31001;
const VIBE_BAD_KEY_OR_CONFIG: i64 = -31002;
const VIBE_CONTEXT_FULL: i64 = -31004;
/// Vibe has no error code for HTTP 402. Its message quotes the response's status line.
const NO_CREDIT: [&str; 2] = ["Client error '402 ", "402 Payment Required"];

/// `retried` is the status that Vibe last retried after. Only that tells an outage from a bad request.
pub fn refused(setup: &Setup, RpcError { code, message }: RpcError, retried: Option<u16>) -> Error {
    let is_vibe = setup.provider.plugin == Plugin::Vibe;
    let message = format!("{}: {message}", setup.provider.name);
    let status = match (code, retried) {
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
        _ => {
            return Error::failed(Code::AgentError, message)
                .hint("fix the error above, then try again");
        }
    };
    Error::of_http_status(status, message, &setup.login_hint())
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
