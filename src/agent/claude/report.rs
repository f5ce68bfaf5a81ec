//! Usage, quota and errors, as Claude Code reports them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::agent::json::or_default;
use crate::error::Error;
use crate::event::{QuotaWindow, Usage};

const LOGIN: &str = "sign in with `claude auth login`, or check ANTHROPIC_API_KEY";

/// The `result` message that ends each of Claude Code's turns.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TurnResult {
    subtype: String,
    pub is_error: bool,
    result: String,
    pub errors: Vec<String>,
    api_error_status: Option<u16>,
    pub num_turns: Option<u64>,
    /// The prompts that it answers.
    pub user_message_uuids: Option<Vec<String>>,
    /// Present if Claude Code started the turn by itself.
    pub origin: Option<IgnoredAny>,
    pub structured_output: Option<Value>,
    #[serde(deserialize_with = "or_default")]
    usage: ApiUsage,
    #[serde(deserialize_with = "or_default")]
    model_usage_since_last_result: Option<BTreeMap<String, ModelUsage>>,
    #[serde(rename = "modelUsage", deserialize_with = "or_default")]
    model_totals: BTreeMap<String, ModelUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ApiUsage {
    input_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
    output_tokens: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ModelUsage {
    input_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
    output_tokens: u64,
    #[serde(rename = "costUSD")]
    cost_usd: Option<f64>,
    context_window: Option<u64>,
}

impl ApiUsage {
    fn total(&self) -> Usage {
        let cached = self.cache_read_input_tokens.saturating_add(self.cache_creation_input_tokens);
        Usage {
            input_tokens: self.input_tokens.saturating_add(cached),
            cached_input_tokens: self.cache_read_input_tokens,
            output_tokens: self.output_tokens,
            ..Usage::default()
        }
    }

    /// How full the context is after the response that used this.
    pub fn context_tokens(&self) -> Option<u64> {
        let total = self.total();
        let tokens = total.input_tokens.saturating_add(total.output_tokens);
        (tokens > 0).then_some(tokens)
    }
}

impl TurnResult {
    /// What this turn used. The totals in a result also cover earlier turns and processes.
    pub fn usage(&self) -> Usage {
        let Some(models) = &self.model_usage_since_last_result else { return self.usage.total() };
        let mut total = Usage::default();
        for model in models.values() {
            let tokens = ApiUsage {
                input_tokens: model.input_tokens,
                cache_read_input_tokens: model.cache_read_input_tokens,
                cache_creation_input_tokens: model.cache_creation_input_tokens,
                output_tokens: model.output_tokens,
            };
            total.add(&Usage { cost_usd: model.cost_usd, ..tokens.total() });
        }
        total
    }

    pub fn context_window(&self, model: &str) -> Option<u64> {
        self.model_totals.get(model)?.context_window
    }

    /// The error, when `is_error` is set. `class` comes from the message before the result.
    pub fn failure(&self, class: &str) -> Error {
        let mut message = self.result.clone();
        if message.is_empty() {
            message = [std::slice::from_ref(&self.subtype), &self.errors].concat().join(": ");
        }
        api_error(self.api_error_status, class, message)
    }
}

#[derive(Deserialize)]
pub struct ApiRetry {
    error_status: Option<u16>,
    #[serde(default)]
    error: String,
}

impl ApiRetry {
    pub fn cause(&self) -> Error {
        let class = self.error.as_str();
        let message = match self.error_status {
            Some(status) => format!("claude got HTTP {status} ({class}) from the model"),
            None if class == "unknown" => {
                let message = "claude lost its connection to the model".to_owned();
                return api_error(None, "server_error", message);
            }
            None => format!("claude got {class} from the model"),
        };
        api_error(self.error_status, class, message)
    }
}

/// Classifies an API error by its HTTP status, or else by Claude Code's `class` for it.
fn api_error(status: Option<u16>, class: &str, message: String) -> Error {
    let status = match (class, status) {
        // A low credit balance comes as HTTP 400.
        ("billing_error", _) => 402,
        (_, Some(status @ 400..)) => status,
        ("authentication_failed", _) => 401,
        ("rate_limit", _) => 429,
        ("server_error" | "overloaded", _) => 500,
        _ => 400,
    };
    Error::of_http_status(status, message, LOGIN)
}

/// A subscription's limits. It names the window that binds, and may list the others.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RateLimitInfo {
    status: String,
    rate_limit_type: Option<String>,
    unified_windows: BTreeMap<String, WindowUse>,
    #[serde(flatten)]
    binding: WindowUse,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WindowUse {
    utilization: Option<f64>,
    resets_at: Option<i64>,
}

impl RateLimitInfo {
    pub fn into_windows(self) -> Vec<QuotaWindow> {
        let mut windows: Vec<(String, WindowUse)> = self.unified_windows.into_iter().collect();
        if let Some(name) = &self.rate_limit_type
            && windows.iter().all(|(listed, _)| listed != name)
        {
            windows.push((name.clone(), self.binding));
        }
        let read = |(name, window): (String, WindowUse)| {
            let is_spent =
                self.status == "rejected" && self.rate_limit_type.as_ref() == Some(&name);
            let share = if is_spent { Some(1.0) } else { window.utilization };
            QuotaWindow {
                used_percent: share.map(|share| share * 100.0),
                resets_at: window.resets_at,
                ..window_named(&name)
            }
        };
        windows.into_iter().map(read).collect()
    }
}

fn window_named(name: &str) -> QuotaWindow {
    for (prefix, length) in [("five_hour", "5 h"), ("seven_day", "7 d")] {
        match name.strip_prefix(prefix) {
            Some("") => return QuotaWindow::new(length, None),
            Some(side) => return QuotaWindow::new(length, Some(side.trim_start_matches('_'))),
            None => {}
        }
    }
    QuotaWindow::new("current", Some(name))
}
