//! Tokens, cost and quota, as far as an agent reports them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Event;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Includes the cached ones.
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// How full the context is now. Unlike the fields above, this and the window do not add up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
}

impl Usage {
    /// What was added to this total since it was `earlier`.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        let cost = self.cost_usd.filter(|_| self.cost_usd != earlier.cost_usd);
        Self {
            input_tokens: self.input_tokens - earlier.input_tokens,
            cached_input_tokens: self.cached_input_tokens - earlier.cached_input_tokens,
            output_tokens: self.output_tokens - earlier.output_tokens,
            cost_usd: cost.map(|cost| cost - earlier.cost_usd.unwrap_or_default()),
            ..Self::default()
        }
    }

    pub fn context_percent(&self) -> Option<u64> {
        self.context_tokens?.saturating_mul(100).checked_div(self.context_window?)
    }

    pub fn add(&mut self, later: &Self) {
        self.input_tokens = self.input_tokens.saturating_add(later.input_tokens);
        self.cached_input_tokens =
            self.cached_input_tokens.saturating_add(later.cached_input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(later.output_tokens);
        if let Some(cost) = later.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
        self.context_tokens = later.context_tokens.or(self.context_tokens);
        self.context_window = later.context_window.or(self.context_window);
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} tokens in, {} out", self.input_tokens, self.output_tokens)?;
        if let Some(cost) = self.cost_usd {
            write!(f, ", ${cost:.4}")?;
        }
        match self.context_percent() {
            Some(share) if share > 0 => write!(f, ", context {share}% full"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuotaWindow {
    /// Such as `5 h`, or `7 d (opus)` for a side limit.
    pub label: String,
    /// It limits one model or feature, and not the whole account.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub side_limit: bool,
    pub used_percent: Option<f64>,
    /// Seconds since the Unix epoch.
    pub resets_at: Option<i64>,
}

impl QuotaWindow {
    /// A window of that `length`, with no figures yet. `side_limit` names a limit beside the main one.
    pub fn new(length: &str, side_limit: Option<&str>) -> Self {
        let label = match side_limit {
            Some(name) => format!("{length} ({name})"),
            None => length.to_owned(),
        };
        Self { label, side_limit: side_limit.is_some(), used_percent: None, resets_at: None }
    }
}

/// What each provider of a session has reported.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spending {
    pub usage: BTreeMap<String, Usage>,
    pub quota: BTreeMap<String, Vec<QuotaWindow>>,
}

impl Spending {
    pub fn apply(&mut self, provider: &str, event: &Event) {
        match event {
            Event::Usage(used) => self.usage.entry(provider.to_owned()).or_default().add(used),
            // A report may cover only some of a provider's windows.
            Event::Quota { windows } => {
                let known = self.quota.entry(provider.to_owned()).or_default();
                for window in windows {
                    match known.iter_mut().find(|known| known.label == window.label) {
                        Some(known) => *known = window.clone(),
                        None => known.push(window.clone()),
                    }
                }
            }
            // It is not known again until the next turn.
            Event::Compacted { provider, .. } => {
                if let Some(usage) = self.usage.get_mut(provider) {
                    usage.context_tokens = None;
                }
            }
            _ => {}
        }
    }
}
