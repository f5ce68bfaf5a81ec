//! The user's and the project's rules for Vibe's tools.
//!
//! Vibe applies the user's own, but does not say which of them makes it ask. It ignores an untrusted project's.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::PermissionOption;
use globset::Glob;
use serde::Deserialize;
use toml::Table;

use crate::agent::consent::Action;
use crate::agent::json::{items, string};
use crate::config::{Config, TomlFile};
use crate::event::{Denial, Denier};
use crate::policy::resolve_links;

pub const SHELL_TOOLS: [&str; 3] = ["bash", "powershell", "git_bash"];
pub const TRUST_FILE: &str = "trusted_folders.toml";
/// What Vibe takes as sensitive unless the user lists others.
const USUAL_SENSITIVE_COMMAND: &str = "sudo";

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(default)]
struct ToolRules {
    permission: Option<String>,
    denylist: Vec<String>,
    denylist_standalone: Vec<String>,
    sensitive_patterns: Option<Vec<String>>,
    shell: Option<String>,
}

#[derive(Default)]
pub struct VibeRules {
    /// The user's config, and then a trusted project's.
    loaded: Vec<Table>,
    /// An untrusted project's, or those of a scratch copy's original.
    ignored: Vec<Table>,
}

/// Whether the nearest folder that the user has decided on in Vibe is trusted.
pub fn trusts_project(config: &Config) -> bool {
    trusted_folder(config).is_some()
}

/// That folder, if it is trusted. Vibe reads each `AGENTS.md` from there down.
pub fn trusted_folder(config: &Config) -> Option<&Path> {
    let decided = read(&config.paths.vibe_home().join(TRUST_FILE)).unwrap_or_default();
    let lists = |name: &str, folder: &Path| {
        let mut listed = decided.get(name).and_then(toml::Value::as_array).into_iter().flatten();
        listed.any(|one| one.as_str() == folder.to_str())
    };
    let mut folders = config.original_workspace().ancestors();
    let nearest = folders.find(|folder| lists("trusted", folder) || lists("untrusted", folder));
    let trusted = nearest.filter(|folder| lists("trusted", folder))?;
    Some(if config.original.is_some() { &config.workspace } else { trusted })
}

/// The rules of `table` that name a path in a scratch copy's original, for that path in the copy.
fn path_rules_for_copy(table: &Table, config: &Config) -> Table {
    let mut tools = Table::new();
    for (tool, rules) in table.get("tools").and_then(toml::Value::as_table).into_iter().flatten() {
        let mut lists = Table::new();
        for name in ["denylist", "sensitive_patterns"] {
            let patterns = rules.get(name).and_then(toml::Value::as_array).into_iter().flatten();
            let twins: Vec<String> =
                patterns.filter_map(|one| config.twin_in_copy(one.as_str()?)).collect();
            if !twins.is_empty() {
                lists.insert(name.to_owned(), twins.into());
            }
        }
        if !lists.is_empty() {
            tools.insert(tool.clone(), lists.into());
        }
    }
    if tools.is_empty() { tools } else { Table::from_iter([("tools".to_owned(), tools.into())]) }
}

fn read(file: &Path) -> Option<Table> {
    Some(TomlFile::read(file).ok()??.table)
}

fn of_tool<'a>(
    configs: &'a [Table],
    tool: &'a str,
) -> impl DoubleEndedIterator<Item = ToolRules> + 'a {
    configs.iter().filter_map(move |config| config.get("tools")?.get(tool)?.clone().try_into().ok())
}

impl VibeRules {
    pub fn read(config: &Config) -> Self {
        let home = config.paths.vibe_home();
        let mut rules = Self::default();
        rules.loaded.extend(read(&home.join("config.toml")));
        let folders = config.original_folders().into_iter().map(|folder| folder.join(".vibe"));
        let project =
            folders.filter(|one| *one != home).filter_map(|one| read(&one.join("config.toml")));
        if config.original.is_none() && trusts_project(config) {
            rules.loaded.extend(project)
        } else {
            rules.ignored.extend(project)
        }
        let twins: Vec<Table> = rules
            .loaded
            .iter()
            .chain(&rules.ignored)
            .map(|one| path_rules_for_copy(one, config))
            .collect();
        rules.ignored.extend(twins.into_iter().filter(|twin| !twin.is_empty()));
        rules
    }

    pub fn loaded(&self) -> &[Table] {
        &self.loaded
    }

    /// Whether both have the same rules for tools. Vibe rewrites other parts of its config itself.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let tools = |configs: &[Table]| -> Vec<_> {
            configs.iter().map(|one| one.get("tools").cloned()).collect()
        };
        tools(&self.loaded) == tools(&other.loaded) && tools(&self.ignored) == tools(&other.ignored)
    }

    fn all<'a>(&'a self, tool: &'a str) -> impl Iterator<Item = ToolRules> + 'a {
        of_tool(&self.loaded, tool).chain(of_tool(&self.ignored, tool))
    }

    pub fn forbids(&self, tool: &str) -> bool {
        self.all(tool).any(|rules| rules.permission.as_deref() == Some("never"))
    }

    /// The tools that an untrusted project has rules for. Each call of one must come to us.
    pub fn ruled_by_untrusted(&self) -> Vec<&str> {
        let tables = self.ignored.iter().filter_map(|config| config.get("tools")?.as_table());
        tables.flat_map(Table::keys).map(String::as_str).collect()
    }

    pub fn disabled_by_untrusted(&self) -> Vec<&str> {
        let lists =
            self.ignored.iter().filter_map(|config| config.get("disabled_tools")?.as_array());
        lists.flatten().filter_map(toml::Value::as_str).collect()
    }

    /// The shell that Vibe would run commands in.
    pub fn shell(&self, config: &Config) -> PathBuf {
        let chosen = of_tool(&self.loaded, "bash").rev().find_map(|rules| rules.shell);
        let named = chosen.map(|shell| {
            if shell.contains('/') {
                config.paths.expand(&shell, &config.workspace)
            } else {
                shell.into()
            }
        });
        let mut names = named.into_iter().chain(["zsh", "bash"].map(PathBuf::from));
        let folders = crate::process::search_path(Some(&config.workspace));
        let find = |name| which::which_in(name, Some(&folders), &config.workspace).ok();
        names.find_map(find).unwrap_or_else(|| "/bin/sh".into())
    }

    /// What an untrusted project forbids. `subject` is the command, if the call is one.
    pub fn denial(
        &self,
        tool: &str,
        action: &Action,
        subject: &str,
        workspace: &Path,
    ) -> Option<Denial> {
        let pattern =
            of_tool(&self.ignored, rules_name(tool, action)).find_map(|rules| match action {
                Action::Command => commands_in(subject).find_map(|command| {
                    let alone = rules.denylist_standalone.iter().find(|name| command == **name);
                    alone
                        .or_else(|| rules.denylist.iter().find(|start| begins(&command, start)))
                        .cloned()
                }),
                Action::Edit(paths) | Action::Read(paths) => {
                    matching(&rules.denylist, paths, workspace)
                }
                _ => None,
            })?;
        Some(Denial::new(Denier::Rule, format!("the project's Vibe config denies `{pattern}`")))
    }

    /// Why Vibe asks, if our own mode is not the cause.
    pub fn reason_to_ask(
        &self,
        tool: &str,
        action: &Action,
        subject: &str,
        options: &[PermissionOption],
        workspace: &Path,
    ) -> Option<String> {
        let is_background = tool == "process.start";
        let tool = rules_name(tool, action);
        let metas =
            options.iter().filter_map(|option| option.meta.as_ref()?.get("required_permissions"));
        let required: Vec<_> = metas.flat_map(items).collect();
        if let Some(sensitive) = required.iter().find(|one| one["scope"] == "file_pattern") {
            return Some(format!("Vibe's safety check: {}", string(&sensitive["label"])));
        }
        // Its variables reach our wrapper too, where one such as `LD_PRELOAD` would run code outside the sandbox.
        if is_background && required.is_empty() {
            return Some(
                "Vibe's safety check: it starts with variables or a folder of its own".to_owned(),
            );
        }
        let chosen = of_tool(&self.loaded, tool).rev().find_map(|rules| rules.sensitive_patterns);
        let added =
            || of_tool(&self.ignored, tool).flat_map(|rules| rules.sensitive_patterns).flatten();
        let sensitive = match action {
            Action::Command => {
                let usual = chosen.unwrap_or_else(|| vec![USUAL_SENSITIVE_COMMAND.to_owned()]);
                let is_run =
                    |start: &String| commands_in(subject).any(|command| begins(&command, start));
                usual.into_iter().chain(added()).find(is_run)
            }
            Action::Edit(paths) | Action::Read(paths) => {
                matching(&added().collect::<Vec<_>>(), paths, workspace)
            }
            _ => None,
        };
        if let Some(pattern) = sensitive {
            return Some(format!("Vibe's config takes `{pattern}` as sensitive"));
        }
        // Vibe's usual mode accepts edits whatever their permission is.
        let is_set_to_ask = self.all(tool).any(|rules| rules.permission.as_deref() == Some("ask"));
        (is_set_to_ask && !matches!(action, Action::Edit(_)))
            .then(|| format!("Vibe's config has `{tool}` ask"))
    }
}

/// Background commands go by the shell's rules.
fn rules_name<'a>(tool: &'a str, action: &Action) -> &'a str {
    if matches!(action, Action::Command) && !SHELL_TOOLS.contains(&tool) { "bash" } else { tool }
}

fn begins(command: &str, start: &str) -> bool {
    command.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// Each part of a shell line that may be a command. Quotes are not respected, so it finds too many, never too few.
fn commands_in(line: &str) -> impl Iterator<Item = String> {
    const LEADERS: [&str; 13] = [
        "!", "command", "do", "elif", "else", "env", "eval", "exec", "if", "then", "time", "until",
        "while",
    ];
    line.split([';', '&', '|', '(', ')', '{', '}', '`', '\n']).map(|part| {
        let words = part.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let words = words.skip_while(|word| LEADERS.contains(word) || word.contains('='));
        words.collect::<Vec<_>>().join(" ")
    })
}

/// Vibe matches a pattern against the whole path, and its `*` crosses folders.
fn matching(patterns: &[String], paths: &[PathBuf], workspace: &Path) -> Option<String> {
    let real: Vec<PathBuf> =
        paths.iter().filter_map(|path| resolve_links(&workspace.join(path))).collect();
    let matches = |pattern: &&String| {
        Glob::new(pattern)
            .is_ok_and(|glob| real.iter().any(|path| glob.compile_matcher().is_match(path)))
    };
    patterns.iter().find(matches).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_found_wherever_the_shell_would_run_it() {
        let runs_rm = |line| commands_in(line).any(|command| begins(&command, "rm"));
        for line in [
            "rm",
            "ls && rm a",
            "echo $(rm a)",
            "A=1 rm a",
            "if true; then rm  a; fi",
            "eval 'rm a'",
        ] {
            assert!(runs_rm(line), "{line}");
        }
        for line in ["rmdir a", "git rm a", "echo rm"] {
            assert!(!runs_rm(line), "{line}");
        }
    }
}
