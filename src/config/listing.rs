//! Every value in force, with the layer that it came from.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use toml::Value;

use super::{Choice, Config, Layer, LayerState, Provider, keys};
use crate::text;

#[derive(Serialize)]
pub struct Listing {
    project_root: PathBuf,
    trusted: bool,
    layers: Vec<Layer>,
    values: Vec<Row>,
    /// Codex's own keys that we pass on. Their values may be secret.
    passed_to_codex: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    key: &'static str,
    value: Option<Value>,
    source: String,
    /// How to clear a saved choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    about: &'static str,
}

impl Listing {
    /// The model and the reasoning level are those of `provider`.
    pub fn of(config: &Config, provider: &Provider) -> Self {
        let saved = config.saved_choice_of(provider);
        let row = |key: &&'static keys::Key| {
            let choice = [Choice::Model, Choice::Reasoning]
                .into_iter()
                .find(|choice| choice.key().name == key.name);
            let saved_provider =
                if key.name == keys::PROVIDER.name { saved.as_ref() } else { None };
            let set = match (choice, saved_provider) {
                (Some(choice), _) => config
                    .chosen(provider, choice)
                    .map(|(value, source)| (value.into(), source.label)),
                (_, Some((name, _))) => {
                    Some(((*name).into(), config.routes.path.display().to_string()))
                }
                _ => config.value(key).zip(config.winner(key).map(|one| one.source.label.clone())),
            };
            let (value, source) = match set {
                Some((value, source)) => (Some(value), source),
                None => (key.default_value(), "default".to_owned()),
            };
            let note = saved_provider.map(|(_, source)| source.to_string());
            Row { key: key.name, value: value.map(without_secrets), source, note, about: key.about }
        };
        Self {
            project_root: config.project_root.clone(),
            trusted: config.trusted,
            layers: config.layers.clone(),
            values: keys::ALL.iter().map(row).collect(),
            passed_to_codex: config.codex_overrides.iter().map(|(key, _)| key.clone()).collect(),
            warnings: config.warnings.clone(),
        }
    }
}

fn without_secrets(value: Value) -> Value {
    match value {
        Value::String(content) => text::redact(&content).into(),
        Value::Array(items) => Value::Array(items.into_iter().map(without_secrets).collect()),
        other => other,
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}\n\nLayers, lowest first:",
            super::trust::describe(&self.project_root, self.trusted)
        )?;
        for layer in &self.layers {
            let (state, next_step) = match layer.state {
                LayerState::Loaded => ("loaded", ""),
                LayerState::Missing => ("missing", ""),
                LayerState::Blocked => {
                    ("blocked", " (`/config trust on` or `codexa config trust on` loads it)")
                }
                LayerState::Error => ("error", ""),
            };
            writeln!(f, "  {state:<8} {}{next_step}", layer.path.display())?;
        }
        writeln!(f, "\nValues:")?;
        for row in &self.values {
            let value = row.value.as_ref().map_or_else(
                || " is not set".to_owned(),
                |value| format!(" = {value}  ({})", row.source),
            );
            writeln!(f, "  {}{value}", row.key)?;
            if let Some(note) = &row.note {
                writeln!(f, "    This is {note}.")?;
            }
        }
        if !self.passed_to_codex.is_empty() {
            writeln!(f, "\nPassed on to Codex: {}", self.passed_to_codex.join(", "))?;
        }
        for warning in &self.warnings {
            writeln!(f, "warning: {warning}")?;
        }
        Ok(())
    }
}
