//! The settings that we give Claude Code, and what we read of its own files.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use serde_json::{Value, json};

use crate::agent::{Setup, items};
use crate::config::Config;
use crate::event::Event;
use crate::files;
use crate::guidance::instructions::ClaudeChoices;
use crate::paths::{env_path, env_text};
use crate::process::sandbox::{Access, Caller};

pub const PREFIX_VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";
const PROJECT_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

/// Whether the user accepted Claude Code's own trust dialog in this project.
pub fn trusts_project(config: &Config) -> bool {
    project_states(config).iter().any(|state| state["hasTrustDialogAccepted"] == true)
}

/// What Claude Code remembers of each of the project's folders.
fn project_states(config: &Config) -> Vec<Value> {
    let folder = env_path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| config.paths.home.clone());
    let state = read(&folder.join(".claude.json"));
    let of_folder = |folder: &Path| {
        let key = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        state["projects"][key].clone()
    };
    config.original_folders().into_iter().map(of_folder).collect()
}

pub fn instruction_choices(config: &Config) -> ClaudeChoices {
    let lists = loaded(config, "/claudeMdExcludes");
    let globs = lists.iter().flat_map(items).filter_map(|glob| Glob::new(glob.as_str()?).ok());
    let states = project_states(config);
    let any_has = |key: &str| states.iter().any(|state| state[key] == true);
    // If the question was shown and nothing is approved, the user said no.
    let may_import_from_outside = any_has("hasClaudeMdExternalIncludesApproved")
        || (config.trusted && !any_has("hasClaudeMdExternalIncludesWarningShown"));
    ClaudeChoices { excluded: GlobSet::new(globs).unwrap_or_default(), may_import_from_outside }
}

pub enum BashRule {
    Deny(String),
    Ask(String),
}

/// The user's or the project's rule that may concern a command which Claude Code would have run itself.
pub fn bash_rule_for(config: &Config, command: &str) -> Option<BashRule> {
    let mut files: Vec<PathBuf> = project_files(config).into_iter().map(|(_, file)| file).collect();
    files.push(config.paths.claude_home().join("settings.json"));
    let settings: Vec<Value> = files.iter().map(|file| read(file)).collect();
    let matching = |list: &str| {
        let listed = settings.iter().flat_map(|one| items(&one["permissions"][list]));
        listed
            .filter_map(Value::as_str)
            .find(|rule| bash_rule_matches(rule, command))
            .map(str::to_owned)
    };
    matching("deny").map(BashRule::Deny).or_else(|| matching("ask").map(BashRule::Ask))
}

/// It tries each simple command of the line.
fn bash_rule_matches(rule: &str, line: &str) -> bool {
    let Some(pattern) = rule.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')')) else {
        return rule == "Bash";
    };
    let (stem, end) = match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
        Some(stem) => (stem, r"(\s.*)?"),
        None => (pattern, ""),
    };
    let stem = regex::escape(stem).replace(r"\*", ".*");
    let mut commands = line.split([';', '&', '|', '(', ')', '`', '\n']).map(str::trim);
    regex::Regex::new(&format!(r"^(\w+=\S* +)*{stem}{end}$"))
        .is_ok_and(|rule| commands.any(|command| rule.is_match(command)))
}

pub fn loads_project(config: &Config) -> bool {
    config.trusted || trusts_project(config)
}

fn read(file: &Path) -> Value {
    files::read_json(file).ok().flatten().unwrap_or_default()
}

/// Each with its project's folder. In the home folder, those names are the user's own settings.
fn project_files(config: &Config) -> Vec<(&Path, PathBuf)> {
    let mut folders = config.original_folders();
    folders.retain(|folder| folder.join(".claude") != config.paths.claude_home());
    folders
        .into_iter()
        .flat_map(|folder| PROJECT_FILES.map(|name| (folder, folder.join(name))))
        .collect()
}

/// The project's settings as they are now. A change takes a restart, and so never applies in the middle of a turn.
pub fn of_project(config: &Config) -> Vec<Option<String>> {
    project_files(config).iter().map(|(_, file)| files::read_text(file).ok().flatten()).collect()
}

/// What each file that Claude Code loads has at `pointer`, the lowest first.
fn loaded(config: &Config, pointer: &str) -> Vec<Value> {
    let value_in = |file: &Path| read(file).pointer(pointer).cloned();
    let mut projects: Vec<Value> =
        project_files(config).iter().filter_map(|(_, file)| value_in(file)).collect();
    // The file that says whether it is trusted can be large.
    if !projects.is_empty() && !loads_project(config) {
        projects.clear();
    }
    value_in(&config.paths.claude_home().join("settings.json"))
        .into_iter()
        .chain(projects)
        .collect()
}

pub fn has_own_sandbox(config: &Config) -> bool {
    loaded(config, "/sandbox/enabled").pop() == Some(true.into())
}

/// The folders beside the workspace that the user lets Claude Code work in.
pub fn additional_folders(config: &Config) -> Vec<PathBuf> {
    let lists = loaded(config, "/permissions/additionalDirectories");
    let typed = lists.iter().flat_map(items).filter_map(Value::as_str);
    typed
        .filter_map(|one| config.paths.expand(one, &config.workspace).canonicalize().ok())
        .collect()
}

/// What the user's and the project's rules keep Claude Code from reading, as `codexa.deny_read` would have it.
pub fn denied_paths(config: &Config) -> Vec<String> {
    let home = config.paths.claude_home();
    let mut files = project_files(config);
    files.push((&home, home.join("settings.json")));
    let mut paths = Vec::new();
    for (folder, file) in files {
        for rule in items(&read(&file)["permissions"]["deny"]).filter_map(Value::as_str) {
            let rule = anchored(rule, folder);
            let path = rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')'));
            paths.extend(path.map(|path| path.strip_prefix('/').unwrap_or(path).to_owned()));
        }
    }
    config.add_twins_in_copy(&mut paths);
    paths.retain(|path| Glob::new(path).is_ok());
    paths
}

/// Our wrapper takes the place of the user's own prefix, and then calls that.
pub fn wrapper_caller(config: &Config) -> Caller {
    let named = loaded(config, &format!("/env/{PREFIX_VARIABLE}")).pop();
    let named = named.and_then(|prefix| Some(prefix.as_str()?.to_owned()));
    let prefix = named.or_else(|| env_text(PREFIX_VARIABLE));
    // A Codexa that runs inside another one's Claude Code inherits that one's wrapper.
    Caller::Claude {
        users_prefix: prefix.filter(|one| !one.is_empty() && !one.contains("/codexa-sandbox.")),
    }
}

/// For `--settings`. A file that cannot be read adds to `warnings`.
pub fn ours(
    setup: &Setup,
    wrapper: Option<&Path>,
    warnings: &mut Vec<Event>,
) -> crate::error::Result<Value> {
    let rules = setup.sandbox_rules()?;
    let mut deny: Vec<String> = rules.hidden.iter().map(|path| denied_read(path)).collect();
    let mut ask = Vec::new();
    // A scratch copy lacks the ignored files, and the folders above the workspace.
    if setup.config.original.is_some() || !loads_project(&setup.config) {
        for (folder, file) in project_files(&setup.config) {
            match files::read_json::<Value>(&file) {
                Ok(settings) => {
                    let listed = &settings.unwrap_or_default()["permissions"];
                    let take = |name| {
                        items(&listed[name])
                            .filter_map(Value::as_str)
                            .map(|one| in_this_workspace(anchored(one, folder), &setup.config))
                    };
                    deny.extend(take("deny"));
                    ask.extend(take("ask"));
                }
                Err(problem) => warnings.push(Event::warning(format!(
                    "{}; its deny rules are not applied",
                    problem.message
                ))),
            }
        }
    }
    deny.extend(users_rules_for_copy(&setup.config, "deny"));
    ask.extend(users_rules_for_copy(&setup.config, "ask"));
    let mut settings = json!({"permissions": {"deny": deny, "ask": ask}});
    if let Some(wrapper) = wrapper {
        // Here it beats a value in the user's settings, which would beat the process's own variable.
        settings["env"] = json!({PREFIX_VARIABLE: wrapper.to_string_lossy()});
        // For a user who has switched Claude Code's own sandbox on.
        let layers =
            rules.layers(Path::exists).into_iter().filter(|(_, access)| *access == Access::Read);
        let protected: Vec<_> = layers.map(|(path, _)| path.to_string_lossy()).collect();
        settings["sandbox"] = json!({"filesystem": {"denyWrite": protected}});
    }
    if !setup.policy.may_write() {
        settings["autoMemoryEnabled"] = false.into();
    }
    if setup.is_probe {
        settings["disableAllHooks"] = true.into();
    }
    Ok(settings)
}

/// The rule that keeps Claude Code's file tools from a path. A second slash makes its pattern absolute.
pub fn denied_read(path: &Path) -> String {
    format!("Read(/{})", escaped(path))
}

fn escaped(path: &Path) -> String {
    let mut pattern = String::new();
    for c in path.to_string_lossy().chars() {
        if "*?[]\\".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

/// One slash starts a path at the folder of the settings file, and ours has none.
fn anchored(rule: &str, folder: &Path) -> String {
    match rule.split_once("(/") {
        Some((tool @ ("Read" | "Edit" | "Write"), rest)) if !rest.starts_with('/') => {
            format!("{tool}(/{}/{rest}", escaped(folder))
        }
        _ => rule.to_owned(),
    }
}

fn in_this_workspace(rule: String, config: &Config) -> String {
    let inside = |folder: &Path| format!("(/{}/", escaped(folder));
    rule.replace(&inside(config.original_workspace()), &inside(&config.workspace))
}

/// The user's rules in `list` that name a path in a scratch copy's original, for that path in the copy.
fn users_rules_for_copy(config: &Config, list: &str) -> Vec<String> {
    if config.original.is_none() {
        return Vec::new();
    }
    let folder = config.paths.claude_home();
    let settings = read(&folder.join("settings.json"));
    let from_home = format!("(/{}/", escaped(&config.paths.home));
    let moved = |rule: &str| {
        let rule = anchored(rule, &folder).replace("(~/", &from_home);
        Some(in_this_workspace(rule.clone(), config)).filter(|moved| *moved != rule)
    };
    items(&settings["permissions"][list]).filter_map(Value::as_str).filter_map(moved).collect()
}

/// The rule among `rules` that most plainly concerns a call. Claude Code says only that one matched.
pub fn rule_for<'a>(rules: &'a [String], tool: &str, subject: &str) -> Option<&'a str> {
    let fit = |rule: &'a String| {
        let Some((name, content)) = rule.strip_suffix(')').and_then(|rule| rule.split_once('('))
        else {
            return (rule == tool).then_some((0, rule.as_str()));
        };
        let pieces = content.split(['*', ':']).map(|piece| piece.trim().trim_matches('/'));
        let stem = pieces.max_by_key(|piece| piece.len())?;
        let stem = if name == "Bash" { stem } else { stem.rsplit('/').next()? };
        (!stem.is_empty() && subject.contains(stem)).then_some((stem.len(), rule.as_str()))
    };
    rules.iter().filter_map(fit).max().map(|(_, rule)| rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projects_rule_keeps_its_meaning_in_our_settings() {
        for (rule, kept) in [
            ("Read(/secrets/**)", r"Read(//p\[1\]/secrets/**)"),
            ("Read(//etc/**)", "Read(//etc/**)"),
            ("Bash(/bin/rm:*)", "Bash(/bin/rm:*)"),
        ] {
            assert_eq!(anchored(rule, Path::new("/p[1]")), kept);
        }
    }

    #[test]
    fn a_bash_rule_matches_whole_words_of_any_command_in_the_line() {
        for (rule, line, matches) in [
            ("Bash(rm:*)", "ls && A=1 rm -r x", true),
            ("Bash(rm *)", "npm run format", false),
            ("Bash(git * main)", "echo $(git push origin main)", true),
            ("Bash(make)", "make all", false),
            ("Read(rm)", "rm", false),
            ("Bash", "ls", true),
        ] {
            assert_eq!(bash_rule_matches(rule, line), matches, "{rule}");
        }
    }

    #[test]
    fn the_rule_that_is_named_is_the_closest() {
        let rules =
            ["Bash(git:*)", "Bash(git push:*)", "Read(./secrets/**)", "WebFetch"].map(String::from);
        for (tool, subject, rule) in [
            ("Bash", "git push origin", Some("Bash(git push:*)")),
            ("Bash", "cat secrets/a", Some("Read(./secrets/**)")),
            ("WebFetch", "http://a", Some("WebFetch")),
            ("Bash", "make", None),
        ] {
            assert_eq!(rule_for(&rules, tool, subject), rule);
        }
    }
}
