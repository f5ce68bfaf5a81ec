//! The permission rules that we give OpenCode. Its last matching rule wins, so ours repeat the user's to keep them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use crate::agent::json::{items, string};
use crate::agent::{Setup, consent};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::files::{self, Object, object_at};
use crate::guidance::document;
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
    /// Those that OpenCode loads by itself, for every agent and then for `build` and the default agent.
    loaded: Vec<Rule>,
    /// Those of an untrusted project that ask or deny.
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
        let mut folders = vec![own.clone(), config.paths.home.join(".opencode")];
        folders.extend(env_path("OPENCODE_CONFIG_DIR"));
        let mut loaded = vec![own.join("config.json")];
        loaded.extend(folders.iter().flat_map(|folder| FILE_NAMES.map(|name| folder.join(name))));
        loaded.extend(env_path("OPENCODE_CONFIG"));
        let mut skipped = project_files(config);
        if config.trusted {
            loaded.append(&mut skipped);
            folders.extend(project_folders(config).iter().map(|folder| folder.join(".opencode")));
        }
        // OpenCode itself reports a file that is broken.
        let read = |files: Vec<PathBuf>| -> Vec<Value> {
            files.iter().filter_map(|file| files::read_jsonc(file).ok().flatten()).collect()
        };
        let mut documents = read(loaded);
        documents.push(inline_settings()?.into());
        let loaded = rules_in(&documents, &folders);
        let forbidding = only_stricter(rules_in(&read(skipped), &[]), &loaded);
        Ok(Self { loaded, forbidding })
    }

    pub fn asks_about(&self, tool: &str) -> bool {
        let mut all = self.loaded.iter().chain(&self.forbidding);
        all.any(|rule| rule.is_for(tool) && rule.effect == Effect::Ask)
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
        let mut kept: Vec<(&str, Effect)> = Vec::new();
        for (pattern, effect) in first.iter().copied().chain(theirs) {
            let effect = effect.max(loosest);
            kept.retain(|(earlier, _)| *earlier != pattern);
            if pattern == "*" {
                // Version 1 merges its files key by key, so a stricter rule of an earlier file can still hold.
                kept.retain(|(_, earlier)| *earlier > effect);
                kept.insert(0, (pattern, effect));
            } else {
                kept.push((pattern, effect));
            }
        }
        let patterns: Object =
            kept.iter().map(|(pattern, effect)| ((*pattern).to_owned(), json!(effect))).collect();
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

/// In the order that OpenCode applies them. `folders` can have agents as Markdown files.
///
/// Under our rules `build` stands in for the user's default agent, and so it gets that one's too.
fn rules_in(documents: &[Value], folders: &[PathBuf]) -> Vec<Rule> {
    let default = documents.iter().rev().find_map(|one| one["default_agent"].as_str());
    let mut rules: Vec<Rule> = documents.iter().flat_map(rules_of).collect();
    for agent in ["build"].into_iter().chain(default.filter(|name| *name != "build")) {
        for kind in ["agent", "agents"] {
            rules.extend(documents.iter().flat_map(|one| rules_of(&one[kind][agent])));
            let files = folders.iter().map(|one| one.join(kind).join(format!("{agent}.md")));
            rules.extend(
                files.filter_map(|file| header_of(&file)).flat_map(|header| rules_of(&header)),
            );
        }
    }
    rules
}

fn header_of(file: &Path) -> Option<Value> {
    fn to_json(yaml: &Yaml) -> Value {
        match yaml {
            Yaml::String(text) => text.as_str().into(),
            Yaml::Boolean(is_on) => (*is_on).into(),
            Yaml::Array(all) => all.iter().map(to_json).collect(),
            Yaml::Hash(all) => all
                .iter()
                .filter_map(|(key, value)| Some((key.as_str()?, to_json(value))))
                .collect(),
            _ => Value::Null,
        }
    }
    let text = document::read_text(file).ok()?;
    let (header, _) = text.strip_prefix("---")?.split_once("\n---")?;
    YamlLoader::load_from_str(header).ok()?.first().map(to_json)
}

/// The rules of an untrusted project, made so that none loosens one of the user's when it comes after them.
fn only_stricter(project: Vec<Rule>, users: &[Rule]) -> Vec<Rule> {
    let is_denial = |rule: &&Rule| rule.effect == Effect::Deny;
    let mut rules = Vec::new();
    for asking in project.iter().filter(|rule| rule.effect == Effect::Ask) {
        let tools =
            if asking.tool == "*" { &["bash", "edit"][..] } else { &[asking.tool.as_str()] };
        for tool in tools {
            let denials = users.iter().filter(is_denial).filter(|rule| rule.is_for(tool));
            if denials.clone().all(|denial| denial.pattern != "*") {
                let for_tool = |rule: &Rule| Rule {
                    tool: (*tool).to_owned(),
                    pattern: rule.pattern.clone(),
                    effect: rule.effect,
                };
                rules.extend([asking].into_iter().chain(denials).map(for_tool));
            }
        }
    }
    rules.extend(project.into_iter().filter(|rule| rule.effect == Effect::Deny));
    rules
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
            let rules = Rules { loaded: rules_in(&[settings], &[]), ..Rules::default() };
            let restated = rules.restated("bash", &[("*", Effect::Ask)], Effect::Ask);
            assert_eq!(restated.to_string(), expected);
        }
    }

    #[test]
    fn no_later_file_or_untrusted_project_loosens_a_denial() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join("agents")).unwrap();
        let careful =
            "\u{feff}---\r\npermission:\r\n  bash:\r\n    \"sudo *\": deny\r\n---\r\nBe careful.";
        std::fs::write(top.path().join("agents/careful.md"), careful).unwrap();
        let users = [
            json!({"default_agent": "careful", "permission": {"bash": {"git push -f": "deny"}}}),
            json!({"permission": {"bash": {"*": "allow"}}}),
        ];
        let loaded = rules_in(&users, &[top.path().to_owned()]);
        let project = json!({"permission": {"bash": {"git push*": "ask", "sudo *": "allow"}}});
        let forbidding = only_stricter(rules_in(&[project], &[]), &loaded);
        let restated = Rules { loaded, forbidding }.restated("bash", &[], Effect::Allow);
        let expected = r#"{"*":"allow","git push*":"ask","git push -f":"deny","sudo *":"deny"}"#;
        assert_eq!(restated.to_string(), expected);
    }
}
