//! `~/.codexa-settings.json`: how the shell looks, per user.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::routes::{loose, set_loosely};
use crate::error::Result;
use crate::files::{self, Object, object_at};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub path: PathBuf,
    pub(super) content: Object,
}

impl Settings {
    /// Old files keep the `ui` keys at the top level.
    pub fn get(&self, section: &str, name: &str) -> Option<&Value> {
        let nested = loose(&self.content, section)
            .and_then(Value::as_object)
            .and_then(|section| loose(section, name));
        if nested.is_none() && section == "ui" {
            return loose(&self.content, name);
        }
        nested
    }

    pub fn text(&self, section: &str, name: &str) -> Option<&str> {
        self.get(section, name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn switch(&self, section: &str, name: &str) -> Option<bool> {
        self.get(section, name)?.as_bool()
    }

    pub fn save(&mut self, section: &str, name: &str, value: Value) -> Result<()> {
        files::update_json(&self.path, |content| {
            set_loosely(object_at(content, section), name, Some(value));
            self.content.clone_from(content);
        })
    }

    pub fn theme(&self) -> String {
        self.text("ui", "theme").unwrap_or("mono").to_lowercase()
    }

    pub fn custom_theme(&self) -> BTreeMap<String, String> {
        let colours =
            self.get("ui", "custom_theme").and_then(Value::as_object).into_iter().flatten();
        colours
            .map(|(role, colour)| {
                (role.clone(), colour.as_str().map_or_else(|| colour.to_string(), str::to_owned))
            })
            .collect()
    }

    /// `dir`, `name` or `simple`.
    pub fn workspace_display(&self) -> &str {
        let saved = self
            .text("ui", "workspace_display_mode")
            .or_else(|| self.text("ui", "directory_display_mode"));
        saved.filter(|mode| *mode != "normal").unwrap_or("dir")
    }

    /// `dir`, `name` or `simple`.
    pub fn terminal_title(&self) -> &str {
        self.text("ui", "terminal_title_mode").unwrap_or("dir")
    }

    pub fn busy_loader(&self) -> bool {
        self.switch("ui", "show_busy_loader").unwrap_or(true)
    }
}
