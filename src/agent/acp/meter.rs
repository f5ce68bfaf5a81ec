//! Turns what an ACP agent reports of its tokens into what each turn used.

use agent_client_protocol::v1::schema::UsageUpdate;
use serde_json::Value;

use super::dialect::UsageReport;
use crate::event::Usage;

#[derive(Default)]
pub struct Meter {
    report: UsageReport,
    total: Usage,
    reported: Usage,
}

/// A count in the protocol's form.
pub fn tokens(usage: &Value) -> Usage {
    let count = |key: &str| usage[key].as_u64().unwrap_or(0);
    // Some agents leave cached tokens out of the input, and thoughts out of the output. The total has them all.
    let uncounted = count("totalTokens")
        .saturating_sub(count("inputTokens"))
        .saturating_sub(count("outputTokens"));
    let thoughts = uncounted.min(count("thoughtTokens"));
    Usage {
        input_tokens: count("inputTokens") + (uncounted - thoughts),
        cached_input_tokens: count("cachedReadTokens"),
        output_tokens: count("outputTokens") + thoughts,
        ..Usage::default()
    }
}

impl Meter {
    pub fn new(report: UsageReport) -> Self {
        Self { report, ..Self::default() }
    }

    /// Vibe adds its token totals in `meta`. They cover failed turns, and a resumed session's past.
    pub fn update(&mut self, update: &UsageUpdate, meta: &Value) {
        if meta["promptTokens"].is_u64() {
            self.report = UsageReport::Session;
        }
        let total = &mut self.total;
        total.context_tokens = Some(update.used);
        total.context_window = Some(update.size).filter(|size| *size > 0);
        if let Some(cost) = update.cost.as_ref().filter(|cost| cost.currency == "USD") {
            total.cost_usd = Some(cost.amount);
        }
        for (count, key) in [
            (&mut total.input_tokens, "promptTokens"),
            (&mut total.cached_input_tokens, "cachedTokens"),
            (&mut total.output_tokens, "completionTokens"),
        ] {
            *count = meta[key].as_u64().unwrap_or(*count);
        }
    }

    /// Takes in the `usage` of a prompt's reply.
    pub fn reply(&mut self, usage: &Value) {
        if !usage.is_object() {
            return;
        }
        let used = tokens(usage);
        let total = &mut self.total;
        // A session's totals would have grown.
        let has_grown =
            used.input_tokens > total.input_tokens && used.output_tokens > total.output_tokens;
        if self.report == UsageReport::Unknown && !has_grown {
            self.report = UsageReport::Turn;
        }
        if self.report == UsageReport::Turn {
            total.add(&used);
        } else {
            total.input_tokens = used.input_tokens;
            total.output_tokens = used.output_tokens;
            if usage["cachedReadTokens"].is_u64() {
                total.cached_input_tokens = used.cached_input_tokens;
            }
        }
    }

    /// Whether a count that repeats the last one would be taken for a turn's own.
    pub fn is_guessing(&self) -> bool {
        self.report == UsageReport::Unknown
    }

    pub fn add(&mut self, used: &Usage) {
        self.total.add(used);
    }

    pub fn context_window(&self) -> Option<u64> {
        self.total.context_window
    }

    /// What was used since the last call.
    pub fn take(&mut self) -> Usage {
        let now = self.total.clone();
        let before = std::mem::replace(&mut self.reported, now.clone());
        // A total that falls has started again.
        let since = |now: u64, before: u64| now.checked_sub(before).unwrap_or(now);
        Usage {
            input_tokens: since(now.input_tokens, before.input_tokens),
            cached_input_tokens: since(now.cached_input_tokens, before.cached_input_tokens),
            output_tokens: since(now.output_tokens, before.output_tokens),
            cost_usd: now.cost_usd.map(|cost| (cost - before.cost_usd.unwrap_or(0.0)).max(0.0)),
            ..now
        }
    }
}
