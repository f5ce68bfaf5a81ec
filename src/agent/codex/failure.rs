//! Classes a failed turn by the protocol's `codexErrorInfo`, never by its prose.

use serde_json::Value;

use super::{DRIVER, text};
use crate::error::Error;

pub fn classify(error: &Value) -> Error {
    let info = &error["codexErrorInfo"];
    let (name, details) = info
        .as_object()
        .and_then(|info| info.iter().next())
        .map_or((text(info), &Value::Null), |(name, details)| (name, details));
    let message = format!("codex: {}", readable(text(&error["message"])));
    let stated = details["httpStatusCode"].as_u64().and_then(|status| u16::try_from(status).ok());
    let status = stated.unwrap_or(match name {
        "unauthorized" => 401,
        "usageLimitExceeded" | "rateLimitExceeded" | "flexUnavailable" => 429,
        _ if name.ends_with("SpendLimitExceeded") => 429,
        "serverOverloaded" | "internalServerError" | "httpConnectionFailed" => 503,
        _ if name.starts_with("response") => 503,
        _ => 400,
    });
    let classed = Error::of_http_status(status, message, &format!("run `{}`", DRIVER.login));
    match name {
        "contextWindowExceeded" => {
            classed.hint("shorten the conversation with /compact, or start anew with /clear")
        }
        "modelNotFound" => classed.hint("`codexa models` lists the models"),
        "other" => {
            classed.hint("try again; if it repeats, check the model's name and the connection")
        }
        _ => classed,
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
            assert_eq!(
                classify(&json!({"message": "429 rate limit", "codexErrorInfo": info})).kind,
                kind,
                "{info}"
            );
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
