//! Reads usage, quota and errors from Claude Code's messages.

use serde_json::Value;

use crate::agent::hosted::{items, string};
use crate::error::Error;
use crate::event::{QuotaWindow, Usage};

const LOGIN: &str = "sign in with `claude auth login`, or check ANTHROPIC_API_KEY";

fn sum(usage: &Value, keys: &[&str]) -> u64 {
    keys.iter().filter_map(|key| usage[key].as_u64()).fold(0, u64::saturating_add)
}

const INPUT: [&str; 3] = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

/// How full the context is, from the usage of one model response.
pub fn context_tokens(usage: &Value) -> Option<u64> {
    Some(sum(usage, &INPUT).saturating_add(sum(usage, &["output_tokens"]))).filter(|sum| *sum > 0)
}

/// What a `result` used. The totals in it run on across turns and processes, so they are of no use.
pub fn usage(result: &Value) -> Usage {
    let Some(models) = result["model_usage_since_last_result"].as_object() else {
        let usage = &result["usage"];
        return Usage {
            input_tokens: sum(usage, &INPUT),
            cached_input_tokens: sum(usage, &["cache_read_input_tokens"]),
            output_tokens: sum(usage, &["output_tokens"]),
            ..Usage::default()
        };
    };
    let mut total = Usage::default();
    for usage in models.values() {
        let input = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        total.add(&Usage {
            input_tokens: sum(usage, &input),
            cached_input_tokens: sum(usage, &["cacheReadInputTokens"]),
            output_tokens: sum(usage, &["outputTokens"]),
            cost_usd: usage["costUSD"].as_f64(),
            ..Usage::default()
        });
    }
    total
}

/// From a subscription's `rate_limit_event`, which names the window that binds and may list the others.
pub fn quota(info: &Value) -> Vec<QuotaWindow> {
    let listed = info["unifiedWindows"].as_object().into_iter().flatten();
    let mut windows: Vec<(&str, &Value)> = listed.map(|(name, one)| (name.as_str(), one)).collect();
    let binding = info["rateLimitType"].as_str();
    if let Some(name) = binding.filter(|name| windows.iter().all(|(listed, _)| listed != name)) {
        windows.push((name, info));
    }
    let read = |(name, window): (&str, &Value)| {
        let spent = (binding == Some(name) && info["status"] == "rejected").then_some(1.0);
        QuotaWindow {
            label: name.replace("five_hour", "5 h").replace("seven_day", "7 d").replace('_', " "),
            used_percent: spent.or(window["utilization"].as_f64()).map(|share| share * 100.0),
            resets_at: window["resetsAt"].as_i64(),
        }
    };
    windows.into_iter().map(read).collect()
}

/// Classes an API error by its HTTP status or, where none came, by Claude Code's word for it.
pub fn api_error(status: &Value, class: &str, message: String) -> Error {
    let by_class = match class {
        "authentication_failed" => 401,
        "rate_limit" => 429,
        "server_error" | "overloaded" => 500,
        _ => 400,
    };
    let status = status.as_u64().and_then(|status| status.try_into().ok());
    Error::of_http_status(
        status.filter(|status| *status >= 400).unwrap_or(by_class),
        message,
        LOGIN,
    )
}

/// The error of a `result` whose `is_error` is set. `class` is from the message before it.
pub fn failure(result: &Value, class: &str) -> Error {
    let errors = items(&result["errors"]).map(string);
    let message = match result["result"].as_str() {
        Some(text) if !text.is_empty() => text.to_owned(),
        _ => [string(&result["subtype"])].into_iter().chain(errors).collect::<Vec<_>>().join(": "),
    };
    api_error(&result["api_error_status"], class, message)
}

/// The error that an `api_retry` is about to retry.
pub fn retried(retry: &Value) -> Error {
    let (status, class) = (&retry["error_status"], string(&retry["error"]));
    if status.is_null() && class == "unknown" {
        return api_error(status, "server_error", "claude lost its connection to the model".into());
    }
    let cause = if status.is_null() { class.clone() } else { format!("HTTP {status} ({class})") };
    api_error(status, &class, format!("claude got {cause} from the model"))
}
