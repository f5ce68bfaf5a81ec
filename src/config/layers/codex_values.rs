//! The values that Codex takes for its own keys, beyond those that our key table lists. We refuse none of them.

use toml::Value;

use crate::config::Config;
use crate::config::keys::{self, Key, ValueKind};

/// Holds `approval_policy = { granular = ... }` as it was written. No file can name it.
pub(super) const GRANULAR_APPROVAL: &Key = &Key {
    name: "approval_policy (granular)",
    aliases: &[],
    kind: ValueKind::Text,
    default: "",
    about: "",
};

/// What `value` means to us, if Codex takes it for `key`.
pub(super) fn interpret(key: &Key, value: &Value) -> Option<Value> {
    let is = |other: &Key| key.name == other.name;
    match value {
        // Each model has its own tiers and levels, so Codex checks neither.
        Value::String(_) if is(keys::SERVICE_TIER) => Some(value.clone()),
        Value::String(level) if is(keys::REASONING) && !level.is_empty() => Some(value.clone()),
        Value::Table(_) if is_granular(key, value) => {
            // Of our policies, only `never` refuses to leave the sandbox without asking.
            let asks = value["granular"].get("sandbox_approval")?.as_bool()?;
            Some(if asks { "on-request" } else { "never" }.into())
        }
        // Codex's parser also reads a choice in the form `{ never = {} }`.
        Value::Table(table) if is(keys::APPROVAL) || is(keys::SANDBOX) || is(keys::PERSONALITY) => {
            let [name] = table.keys().collect::<Vec<_>>()[..] else { return None };
            key.accept(&name.as_str().into(), |_| false)
        }
        _ => None,
    }
}

pub(super) fn is_granular(key: &Key, value: &Value) -> bool {
    key.name == keys::APPROVAL.name && value.get("granular").is_some()
}

impl Config {
    /// The table `{ granular = ... }`, if that is the approval policy in force. Only Codex can follow it exactly.
    pub fn granular_approval(&self) -> Option<&Value> {
        let granular = self.winner(GRANULAR_APPROVAL)?;
        (self.winner(keys::APPROVAL)?.source == granular.source).then_some(&granular.value)
    }
}
