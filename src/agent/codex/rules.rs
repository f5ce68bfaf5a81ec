//! Codex's `.rules` files.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::own_settings;
use crate::config::Config;
use crate::files;

const MAX_RULE: usize = 16 << 10;
/// How many closing brackets to try as the end of one rule.
const MAX_ENDS: usize = 20;

#[derive(Deserialize)]
struct Rule {
    pattern: Vec<Word>,
    #[serde(default)]
    decision: String,
    justification: Option<String>,
}

#[derive(Deserialize, serde::Serialize)]
#[serde(untagged)]
enum Word {
    One(String),
    Either(Vec<String>),
}

pub fn files_in(config_folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(config_folder.join("rules")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|ending| ending == "rules"));
    files.sort();
    files
}

fn of_project(config: &Config) -> Vec<PathBuf> {
    let folders = config.original_folders().into_iter().map(|folder| folder.join(".codex"));
    folders
        .filter(|folder| *folder != config.paths.codex_home)
        .flat_map(|one| files_in(&one))
        .collect()
}

pub fn any_exist(config: &Config) -> bool {
    !files_in(&config.paths.codex_home).is_empty() || !of_project(config).is_empty()
}

/// An untrusted project's rules that forbid or ask, written out anew. Codex would ignore them, and the files
/// themselves are programs that can allow anything. A scratch copy gets its original's in the same way.
pub fn restrictions_of_untrusted(config: &Config) -> String {
    let files = of_project(config);
    let is_loaded =
        || config.original.is_none() && (config.trusted || own_settings::trusts_project(config));
    if files.is_empty() || is_loaded() {
        return String::new();
    }
    let texts = files.iter().filter_map(|file| files::read_text(file).ok().flatten());
    texts.map(|text| restrictions(&text)).collect()
}

fn restrictions(source: &str) -> String {
    let starts = source.match_indices("prefix_rule(").filter(|(at, _)| {
        source[..*at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty())
    });
    let rules = starts.filter_map(|(at, name)| read_rule(&source[at + name.len()..]));
    let write = |rule: Rule| {
        let why = rule.justification.filter(|why| !why.trim().is_empty());
        let why = why.unwrap_or_else(|| "a rule of this project".to_owned());
        let Rule { pattern, decision, .. } = rule;
        format!(
            "prefix_rule(pattern={}, decision={}, justification={})\n",
            json!(pattern),
            json!(decision),
            json!(why)
        )
    };
    rules.filter(Rule::restricts).map(write).collect()
}

/// A call whose arguments are plain values reads as a TOML table.
fn read_rule(arguments: &str) -> Option<Rule> {
    let arguments = &arguments[..arguments.floor_char_boundary(MAX_RULE)];
    let first = if arguments.trim_start().starts_with('[') { "pattern = " } else { "" };
    arguments.match_indices(')').take(MAX_ENDS).find_map(|(end, _)| {
        let table = format!("{{{first}{}}}", arguments[..end].trim_start());
        table.parse::<toml::Value>().ok()?.try_into().ok()
    })
}

impl Rule {
    /// Codex drops every rule, the user's too, if one is invalid.
    fn restricts(&self) -> bool {
        let is_valid = |word: &Word| !matches!(word, Word::Either(words) if words.is_empty());
        ["forbidden", "prompt"].contains(&self.decision.as_str())
            && !self.pattern.is_empty()
            && self.pattern.iter().all(is_valid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_rules_that_restrict_are_kept() {
        let source = r#"
prefix_rule(["rm"], decision = "allow")
prefix_rule(["ls"])
# prefix_rule(["cat"], decision = "forbidden")
prefix_rule([], decision = "forbidden")
prefix_rule(
    pattern = ["git", ['push', "pull"]],  # both (always)
    decision = "forbidden",
    justification = "ask (first)",
    match = ["git push"],
)
prefix_rule(["make"], decision="prompt")
"#;
        let expected = r#"prefix_rule(pattern=["git",["push","pull"]], decision="forbidden", justification="ask (first)")
prefix_rule(pattern=["make"], decision="prompt", justification="a rule of this project")
"#;
        assert_eq!(restrictions(source), expected);
        assert_eq!(restrictions(&source.replace('\n', "\r\n")), expected);
    }
}
