//! `providers.json`: the provider, model and reasoning level chosen in a workspace, and per-provider settings.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::provider::{Plugin, Provider};
use crate::error::Result;
use crate::files::{self, Object, object_at};

#[derive(Clone, Debug, Default)]
pub struct Routes {
    /// Where saves go.
    pub path: PathBuf,
    content: Object,
}

fn letters(key: &str) -> String {
    key.replace('_', "").to_lowercase()
}

/// A key of the original Codexa's JSON files, which may be in snake_case or camelCase.
pub fn loose<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.get(name).or_else(|| {
        object.iter().find(|(key, _)| letters(key) == letters(name)).map(|(_, value)| value)
    })
}

pub fn loose_text<'a>(object: &'a Object, name: &str) -> Option<&'a str> {
    loose(object, name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

impl Routes {
    /// Reads `path`, or else the project's legacy file. The flag is whether part of that was ignored as untrusted.
    pub(super) fn load(path: PathBuf, legacy: &Path, trusted: bool) -> Result<(Self, bool)> {
        if let Some(content) = files::read_json(&path)? {
            return Ok((Self { path, content }, false));
        }
        let mut content: Object = files::read_json(legacy)?.unwrap_or_default();
        let held_back = !trusted && remove_untrusted(&mut content);
        Ok((Self { path, content }, held_back))
    }

    fn active(&self) -> Option<&Object> {
        loose(&self.content, "activeRoute")?.as_object()
    }

    pub fn active_id(&self) -> Option<&str> {
        loose_text(self.active()?, "providerId")
    }

    pub fn default_id(&self) -> Option<&str> {
        loose_text(&self.content, "workspaceDefaultProviderId")
            .or_else(|| loose_text(&self.content, "defaultProviderId"))
    }

    /// The provider's own entry. Read it with `loose`.
    pub fn entry(&self, provider: &Provider) -> Option<&Object> {
        self.content.get("providers")?.get(provider.stored_id())?.as_object()
    }

    pub fn text(&self, provider: &Provider, name: &str) -> Option<&str> {
        loose_text(self.entry(provider)?, name)
    }

    pub(super) fn saved(&self, provider: &Provider, choice: Choice) -> Option<&str> {
        let (in_route, in_entry) = choice.names();
        if self.active_id() == Some(provider.stored_id())
            && let Some(route) = self.active()
            && let Some(value) = loose_text(route, in_route)
        {
            return Some(value);
        }
        self.text(provider, in_entry)
    }

    /// Makes `provider` the active one, and records or clears a choice for it.
    pub(super) fn save(
        &mut self,
        provider: &Provider,
        change: Option<(Choice, Option<&str>)>,
    ) -> Result<()> {
        self.edit(|routes| {
            let values = [Choice::Model, Choice::Reasoning].map(|choice| match change {
                Some((changed, value)) if changed == choice => (choice, value.map(str::to_owned)),
                _ => (choice, routes.saved(provider, choice).map(str::to_owned)),
            });
            let route = object_at(&mut routes.content, "activeRoute");
            route.insert("providerId".to_owned(), provider.stored_id().into());
            route.insert("backendKind".to_owned(), backend_kind(provider.plugin).into());
            for (choice, value) in &values {
                set_loosely(route, choice.names().0, value.as_deref());
            }
            let entry =
                object_at(object_at(&mut routes.content, "providers"), provider.stored_id());
            for (choice, value) in &values {
                set_loosely(entry, choice.names().1, value.as_deref());
            }
        })
    }

    pub(super) fn forget_active(&mut self) -> Result<()> {
        self.edit(|routes| {
            set_loosely(object_at(&mut routes.content, "activeRoute"), "providerId", None::<&str>)
        })
    }

    /// `None` clears the default.
    pub fn save_default(&mut self, provider: Option<&Provider>) -> Result<()> {
        self.edit(|routes| {
            let id = provider.map(Provider::stored_id);
            set_loosely(&mut routes.content, "workspaceDefaultProviderId", id);
            if id.is_none() {
                set_loosely(&mut routes.content, "defaultProviderId", id);
            }
        })
    }

    /// Starts from what is on disk now, since another shell may have saved.
    fn edit(&mut self, change: impl FnOnce(&mut Self)) -> Result<()> {
        files::update_json(&self.path.clone(), |on_disk| {
            if !on_disk.is_empty() {
                self.content = std::mem::take(on_disk);
            }
            change(self);
            on_disk.clone_from(&self.content);
        })
    }
}

/// Removes what would choose a program or an endpoint, or a provider with no sandbox. Returns whether there was any.
fn remove_untrusted(content: &mut Object) -> bool {
    let before = content.clone();
    content.retain(|key, value| {
        let provider = match letters(key).as_str() {
            "activeroute" => value.as_object().and_then(|route| loose_text(route, "providerId")),
            "workspacedefaultproviderid" | "defaultproviderid" => value.as_str(),
            _ => None,
        };
        provider.is_none_or(|id| {
            matches!(Plugin::named(id.trim()), Some(Plugin::Codex | Plugin::Gemini | Plugin::Local))
        })
    });
    let providers = content.get_mut("providers").and_then(Value::as_object_mut);
    for entry in providers.into_iter().flat_map(Object::values_mut).filter_map(Value::as_object_mut)
    {
        entry.retain(|key, _| {
            !["command", "url", "key"].iter().any(|word| letters(key).contains(word))
        });
    }
    *content != before
}

/// Sets or removes a key, and drops its other spelling.
pub(super) fn set_loosely(object: &mut Object, name: &str, value: Option<impl Into<Value>>) {
    object.retain(|key, _| letters(key) != letters(name) || (key == name && value.is_some()));
    if let Some(value) = value {
        object.insert(name.to_owned(), value.into());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Model,
    Reasoning,
}

impl Choice {
    /// Its key in `activeRoute`, and in a provider's entry.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Model => ("modelId", "current_model"),
            Self::Reasoning => ("reasoning", "current_reasoning"),
        }
    }
}

fn backend_kind(plugin: Plugin) -> &'static str {
    match plugin {
        Plugin::Codex => "codex-cli-auth",
        Plugin::Claude => "claude-code-auth",
        Plugin::Vibe => "mistral-vibe-cli-auth",
        Plugin::Antigravity => "antigravity-cli-auth",
        Plugin::Local => "local-openai-compatible",
        _ => "acp",
    }
}
