//! Turns an ACP session's running totals into what each turn used.

use agent_client_protocol::v1::schema::UsageUpdate;
use serde_json::Value;

use crate::event::Usage;

#[derive(Default)]
pub struct Meter {
    total: Usage,
    reported: Usage,
}

impl Meter {
    /// Vibe adds its token totals in `meta`. They cover failed turns, and a resumed session's past.
    pub fn update(&mut self, update: &UsageUpdate, meta: &Value) {
        self.total.context_tokens = Some(update.used);
        self.total.context_window = Some(update.size).filter(|size| *size > 0);
        if let Some(cost) = update.cost.as_ref().filter(|cost| cost.currency == "USD") {
            self.total.cost_usd = Some(cost.amount);
        }
        self.count(meta, ["promptTokens", "cachedTokens", "completionTokens"]);
    }

    /// Takes in the `usage` of a prompt's reply.
    pub fn reply(&mut self, usage: &Value) {
        self.count(usage, ["inputTokens", "cachedReadTokens", "outputTokens"]);
    }

    fn count(&mut self, totals: &Value, keys: [&str; 3]) {
        let total = &mut self.total;
        let counts =
            [&mut total.input_tokens, &mut total.cached_input_tokens, &mut total.output_tokens];
        for (count, key) in counts.into_iter().zip(keys) {
            *count = totals[key].as_u64().unwrap_or(*count);
        }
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
