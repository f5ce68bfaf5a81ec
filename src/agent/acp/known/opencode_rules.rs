//! The permission rules that we give OpenCode. Its last matching rule wins, so ours repeat the user's to keep them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::json::{items, string};
use crate::agent::{Setup, consent};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::files::{self, Object, object_at};
use crate::paths::{env_path, env_text};
use crate::policy::ApprovalPolicy;

pub const INLINE_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
const FILE_NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
const READING_TOOLS: [&str; 4] = ["read", "grep", "glob", "skill"];
/// OpenCode's own, which our rule for `read` would replace.
const SECRET_FILES: [(&str, Effect); 3] =
    [("*.env", Effect::Ask), ("*.env.*", Effect::Ask), ("*.env.example", Effect::Allow)];

/// From the loosest to the strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
enum Effect {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, PartialEq)]
struct Rule {
    /// By version 1's name, which version 2 reads too.
    tool: String,
    pattern: String,
    effect: Effect,
}

impl Rule {
    fn is_for(&self, tool: &str) -> bool {
        self.tool == tool || self.tool == "*"
    }
}

#[derive(Default)]
pub struct Rules {
    /// Those that OpenCode loads by itself, for every agent and then for `build`.
    loaded: Vec<Rule>,
    /// Those of an untrusted project that forbid.
    forbidding: Vec<Rule>,
}

/// Where it looks for a project's settings, the top first. Outside a repository it goes up to the root.
pub fn project_folders(config: &Config) -> Vec<&Path> {
    let is_in_git = config.project_root.join(".git").exists();
    let is_searched = |folder: &&Path| !is_in_git || folder.starts_with(&config.project_root);
    let mut folders: Vec<&Path> = config.workspace.ancestors().filter(is_searched).collect();
    // What lies there is the user's own.
    folders.retain(|folder| *folder != config.paths.home);
    folders.reverse();
    folders
}

pub fn project_files(config: &Config) -> Vec<PathBuf> {
    let folders = project_folders(config);
    let inner = folders.iter().map(|folder| folder.join(".opencode"));
    let all = folders.iter().map(|folder| folder.to_path_buf()).chain(inner);
    all.flat_map(|folder| FILE_NAMES.map(|name| folder.join(name))).collect()
}

/// The tools that have to come to us.
pub fn asking_tools(setup: &Setup) -> Vec<&'static str> {
    let mut tools = Vec::new();
    if consent::must_see_edits(setup) {
        tools.push("edit");
    }
    if setup.policy.approval == ApprovalPolicy::Untrusted || setup.protection().commands_ask() {
        tools.push("bash");
    }
    tools
}

pub fn limits_tools(setup: &Setup) -> bool {
    !setup.policy.may_write() || !asking_tools(setup).is_empty()
}

impl Rules {
    pub fn read(config: &Config) -> Result<Self> {
        let own = config.paths.opencode_config();
        let folders = [own.clone(), config.paths.home.join(".opencode")];
        let mut loaded = vec![own.join("config.json")];
        for folder in folders.into_iter().chain(env_path("OPENCODE_CONFIG_DIR")) {
            loaded.extend(FILE_NAMES.map(|name| folder.join(name)));
        }
        loaded.extend(env_path("OPENCODE_CONFIG"));
        let mut skipped = project_files(config);
        if config.trusted {
            loaded.append(&mut skipped);
        }
        // OpenCode itself reports a file that is broken.
        let read = |files: Vec<PathBuf>| -> Vec<Value> {
            files.iter().filter_map(|file| files::read_jsonc(file).ok().flatten()).collect()
        };
        let mut documents = read(loaded);
        documents.push(inline_settings()?.into());
        let mut forbidding = rules_in(&read(skipped));
        forbidding.retain(|rule| rule.effect == Effect::Deny);
        Ok(Self { loaded: rules_in(&documents), forbidding })
    }

    pub fn asks_about(&self, tool: &str) -> bool {
        self.loaded.iter().any(|rule| rule.is_for(tool) && rule.effect == Effect::Ask)
    }

    /// The user's inline settings, with the rules that `setup` needs.
    pub fn settings_for(&self, setup: &Setup) -> Result<Object> {
        let mut settings = inline_settings()?;
        let mut for_build = Object::new();
        for rule in &self.forbidding {
            let restated = self.restated(&rule.tool, &[], Effect::Allow);
            object_at(&mut settings, "permission").insert(rule.tool.clone(), restated);
        }
        let asking = asking_tools(setup);
        if !setup.policy.may_write() {
            for_build.insert("*".to_owned(), "deny".into());
            for tool in READING_TOOLS {
                let secrets = if tool == "read" { &SECRET_FILES[..] } else { &[] };
                let first = [&[("*", Effect::Allow)], secrets].concat();
                for_build.insert(tool.to_owned(), self.restated(tool, &first, Effect::Allow));
            }
        } else {
            for tool in &asking {
                let rules = self.restated(tool, &[("*", Effect::Ask)], Effect::Ask);
                for_build.insert((*tool).to_owned(), rules);
            }
            // A subagent would not ask, and in version 1 its question never reaches us.
            if asking.contains(&"bash") {
                for_build.insert("task".to_owned(), "deny".into());
            }
        }
        if !for_build.is_empty() {
            let build = object_at(object_at(&mut settings, "agent"), "build");
            object_at(build, "permission").extend(for_build);
        }
        Ok(settings)
    }

    /// The rules for `tool`: `first`, the user's, and an untrusted project's. None is looser than `loosest`.
    fn restated(&self, tool: &str, first: &[(&str, Effect)], loosest: Effect) -> Value {
        let theirs = self.loaded.iter().chain(&self.forbidding).filter(|rule| rule.is_for(tool));
        let theirs = theirs.map(|rule| (rule.pattern.as_str(), rule.effect));
        let mut patterns = Object::new();
        for (pattern, effect) in first.iter().copied().chain(theirs) {
            if pattern == "*" {
                patterns.clear();
            }
            patterns.shift_remove(pattern);
            patterns.insert(pattern.to_owned(), serde_json::json!(effect.max(loosest)));
        }
        // Some tools take no patterns.
        match patterns.get("*") {
            Some(effect) if patterns.len() == 1 => effect.clone(),
            _ => patterns.into(),
        }
    }
}

fn inline_settings() -> Result<Object> {
    let Some(text) = env_text(INLINE_VARIABLE) else { return Ok(Object::new()) };
    crate::text::parse_jsonc(&text).map_err(|cause| {
        Error::usage(Code::BadJson, format!("{INLINE_VARIABLE}: {cause}"))
            .hint("correct the variable, or unset it")
    })
}

/// In the order that OpenCode applies them.
fn rules_in(documents: &[Value]) -> Vec<Rule> {
    let for_build =
        documents.iter().flat_map(|one| [&one["agent"]["build"], &one["agents"]["build"]]);
    documents.iter().chain(for_build).flat_map(rules_of).collect()
}

fn rules_of(settings: &Value) -> Vec<Rule> {
    let mut rules = Vec::new();
    let mut add = |tool: &str, pattern: &str, effect: &Value| {
        let tool = match tool {
            "shell" => "bash",
            "subagent" => "task",
            "write" | "patch" => "edit",
            other => other,
        };
        if let Ok(effect) = serde_json::from_value(effect.clone()) {
            rules.push(Rule { tool: tool.to_owned(), pattern: pattern.to_owned(), effect });
        }
    };
    // The oldest form only switches tools off.
    for (tool, is_on) in settings["tools"].as_object().into_iter().flatten() {
        if is_on == false {
            add(tool, "*", &"deny".into());
        }
    }
    add("*", "*", &settings["permission"]);
    for (tool, rule) in settings["permission"].as_object().into_iter().flatten() {
        add(tool, "*", rule);
        for (pattern, effect) in rule.as_object().into_iter().flatten() {
            add(tool, pattern, effect);
        }
    }
    // Version 2's own form.
    for rule in items(&settings["permissions"]) {
        add(&string(&rule["action"]), &string(&rule["resource"]), &rule["effect"]);
    }
    rules
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn asking_about_a_tool_keeps_what_the_user_forbids() {
        let v2 = json!([{"action": "shell", "resource": "rm *", "effect": "deny"}]);
        for (settings, expected) in [
            (json!({}), r#""ask""#),
            (json!({"permission": "deny"}), r#""deny""#),
            (json!({"tools": {"bash": false}}), r#""deny""#),
            (json!({"permission": {"bash": {"rm *": "deny"}}}), r#"{"*":"ask","rm *":"deny"}"#),
            (json!({"permissions": v2}), r#"{"*":"ask","rm *":"deny"}"#),
            (
                json!({"agent": {"build": {"permission": {"bash": {"git *": "allow"}}}}, "permission": {"*": "deny"}}),
                r#"{"*":"deny","git *":"ask"}"#,
            ),
        ] {
            let rules = Rules { loaded: rules_in(&[settings]), ..Rules::default() };
            let restated = rules.restated("bash", &[("*", Effect::Ask)], Effect::Ask);
            assert_eq!(restated.to_string(), expected);
        }
    }
}
