//! `~/.codexa-model-cache.json`: the models that each agent last listed.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Provider;
use crate::error::Result;
use crate::files::{self, object_at};
use crate::paths::Paths;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Model {
    /// What the agent takes as the model's name.
    pub id: String,
    /// The model's full name, where `id` is an alias.
    pub canonical_id: Option<String>,
    pub label: String,
    pub description: Option<String>,
    /// Empty when the agent does not say.
    pub reasoning_levels: Vec<String>,
    pub default_reasoning: Option<String>,
}

impl Model {
    pub fn is_named(&self, name: &str) -> bool {
        self.id == name || self.canonical_id.as_deref() == Some(name)
    }

    /// Its description and reasoning levels, on one line.
    pub fn describe(&self) -> String {
        let label = Some(&self.label).filter(|label| **label != self.id);
        let about = self
            .description
            .as_ref()
            .filter(|about| !about.is_empty())
            .or(label)
            .map(|about| about.replace('\n', " "));
        let levels = (!self.reasoning_levels.is_empty())
            .then(|| format!("({})", self.reasoning_levels.join(", ")));
        about.into_iter().chain(levels).collect::<Vec<_>>().join(" ")
    }
}

fn file(paths: &Paths) -> PathBuf {
    paths.home.join(".codexa-model-cache.json")
}

/// A cache that cannot be read counts as empty.
fn providers(paths: &Paths) -> Value {
    files::read_json::<Value>(&file(paths))
        .ok()
        .flatten()
        .and_then(|cache| cache.get("providers").cloned())
        .unwrap_or_default()
}

fn models_in(entry: &Value) -> Vec<Model> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let read = |model: &Value| {
        let levels = model["supportedReasoningLevels"].as_array().into_iter().flatten();
        Some(Model {
            id: text(&model["modelId"])?,
            canonical_id: text(&model["canonicalId"]),
            label: text(&model["label"])?,
            description: text(&model["description"]),
            reasoning_levels: levels.filter_map(|level| text(&level["id"])).collect(),
            default_reasoning: text(&model["defaultReasoningLevel"]),
        })
    };
    entry["models"].as_array().into_iter().flatten().filter_map(read).collect()
}

pub fn load(paths: &Paths, provider: &Provider) -> Vec<Model> {
    models_in(&providers(paths)[provider.stored_id()])
}

pub(super) fn has_level(paths: &Paths, level: &str) -> bool {
    let providers = providers(paths);
    let mut models =
        providers.as_object().into_iter().flat_map(|all| all.values()).flat_map(models_in);
    models.any(|model| model.reasoning_levels.iter().any(|known| known == level))
}

pub fn save(paths: &Paths, provider: &Provider, models: &[Model]) -> Result<()> {
    if models.is_empty() || load(paths, provider) == models {
        return Ok(());
    }
    files::update_json(&file(paths), |cache| {
        cache.entry("version").or_insert(VERSION.into());
        let entry = object_at(object_at(cache, "providers"), provider.stored_id());
        let earlier = entry.get("models").and_then(Value::as_array).cloned().unwrap_or_default();
        let stored = |model: &Model| {
            let levels: Vec<Value> = model
                .reasoning_levels
                .iter()
                .map(|id| json!({"id": id, "label": id, "description": null}))
                .collect();
            let known = earlier.iter().find(|old| old["modelId"] == *model.id).cloned();
            let mut stored = known.unwrap_or_else(
                || json!({"id": model.id, "modelId": model.id, "source": "discovered"}),
            );
            if model.canonical_id.is_some() || stored.get("canonicalId").is_some() {
                stored["canonicalId"] = json!(model.canonical_id);
            }
            stored["label"] = json!(model.label);
            stored["description"] = json!(model.description);
            stored["defaultReasoningLevel"] = json!(model.default_reasoning);
            stored["supportedReasoningLevels"] = json!((!levels.is_empty()).then_some(levels));
            stored
        };
        entry.insert("discoveredAt".to_owned(), jiff::Timestamp::now().as_millisecond().into());
        entry.insert("models".to_owned(), models.iter().map(stored).collect());
    })
}
