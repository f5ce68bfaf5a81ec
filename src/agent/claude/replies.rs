//! Claude Code's replies to our control requests.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::agent::json::or_default;
use crate::config::Model;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InitializeReply {
    models: Vec<OfferedModel>,
    account: ClaudeAccount,
    pub commands: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OfferedModel {
    value: String,
    resolved_model: Option<String>,
    display_name: String,
    description: Option<String>,
    supported_effort_levels: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaudeAccount {
    api_provider: Option<String>,
    api_key_source: Option<String>,
    subscription_type: Option<String>,
    token_source: Option<String>,
}

impl InitializeReply {
    pub fn models(&self) -> Vec<Model> {
        let read = |model: &OfferedModel| Model {
            id: model.value.clone(),
            canonical_id: model.resolved_model.clone(),
            label: model.display_name.clone(),
            description: model.description.clone(),
            reasoning_levels: model.supported_effort_levels.clone(),
            default_reasoning: None,
        };
        self.models.iter().map(read).collect()
    }

    /// How it is signed in. `None` when it is signed out.
    pub fn account(&self) -> Option<String> {
        let account = &self.account;
        let stated = |field: &Option<String>| field.clone().filter(|value| value != "none");
        if let Some(cloud) = stated(&account.api_provider).filter(|name| name != "firstParty") {
            return Some(cloud);
        }
        if let Some(source) = stated(&account.api_key_source) {
            return Some(format!("API key from {source}"));
        }
        if let Some(plan) = stated(&account.subscription_type) {
            return Some(format!("subscription ({plan})"));
        }
        match account.token_source.as_deref() {
            Some("none") => None,
            Some(source) => Some(format!("token from {source}")),
            None => Some("signed in".to_owned()),
        }
    }
}

#[derive(Deserialize)]
pub struct SettingsReply {
    #[serde(default, deserialize_with = "or_default")]
    pub effective: UserSettings,
    pub applied: Option<AppliedSettings>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct UserSettings {
    pub model: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub env: HashMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    pub permissions: PermissionRules,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PermissionRules {
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

#[derive(Deserialize)]
pub struct AppliedSettings {
    pub model: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub effort: Option<String>,
}

#[derive(Deserialize)]
pub struct SetModelReply {
    pub model: Option<String>,
}
