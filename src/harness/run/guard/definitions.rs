//! The part of a file that defines a check, so that the rest of the file may change.

use serde_json::Value;

pub const PROTECTED: &str = "a protected path was changed";

/// Make's special names that decide whether a recipe's failure counts.
const MAKE_SETTINGS: [&str; 4] = [".IGNORE", "SHELL", ".SHELLFLAGS", "MAKEFLAGS"];

#[derive(Clone, Debug, PartialEq)]
pub enum PinnedPart {
    /// The whole of a script that runs the tests.
    Driver,
    /// The whole of a test runner's config.
    Config,
    Protected,
    /// One script of `package.json`.
    Script(String),
    /// A top-level key of a JSON file.
    Key(String),
    /// A Make or just target, with the variables that it uses.
    Target(String),
    /// The TOML or INI sections whose heading has this word.
    Section(&'static str),
    /// The TOML lines that set one of these keys.
    Settings(&'static [&'static str]),
}

impl PinnedPart {
    /// `None` if the file lacks it.
    pub fn extract(&self, text: &str) -> Option<String> {
        let json = || serde_json::from_str::<Value>(text).ok();
        let lines: Vec<&str> = match self {
            Self::Driver | Self::Config | Self::Protected => return Some(text.to_owned()),
            Self::Script(name) => return Some(json()?["scripts"][name].as_str()?.to_owned()),
            Self::Key(name) => return Some(json()?.get(name)?.to_string()),
            Self::Target(name) => target(text, name),
            Self::Section(word) => {
                let mut inside = false;
                let wanted = |line: &&str| {
                    if line.starts_with('[') {
                        inside = line.contains(word);
                    }
                    inside && !line.trim().is_empty()
                };
                text.lines().filter(wanted).collect()
            }
            Self::Settings(keys) => text
                .lines()
                .filter(|line| {
                    line.split_once('=').is_some_and(|(key, _)| keys.contains(&key.trim()))
                })
                .collect(),
        };
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub fn objection(&self) -> String {
        match self {
            Self::Driver => "a script that a check runs was changed".to_owned(),
            Self::Protected => PROTECTED.to_owned(),
            Self::Script(name) => format!("the `{name}` script, which a check runs, was changed"),
            Self::Target(name) => format!("the `{name}` target, which a check runs, was changed"),
            _ => "the settings of a check's runner were changed".to_owned(),
        }
    }
}

/// A rule's targets and its prerequisites, if `line` opens one.
pub fn rule(line: &str) -> Option<(&str, &str)> {
    let (targets, rest) = line.split_once(':')?;
    let is_rule = !line.starts_with([' ', '\t', '#'])
        && !targets.contains('=')
        && !rest.trim_start_matches(':').starts_with('=');
    is_rule.then_some((targets.trim_start_matches('@'), rest))
}

pub fn has_target(text: &str, name: &str) -> bool {
    text.lines().any(|line| opens(line, name))
}

fn opens(line: &str, name: &str) -> bool {
    rule(line).is_some_and(|(targets, _)| targets.split_whitespace().any(|target| target == name))
}

/// The target's rules, and then the settings and variables that they depend on.
fn target<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let mut inside = false;
    let in_rule = |line: &&str| {
        if !line.starts_with([' ', '\t']) {
            inside = opens(line, name);
        }
        inside
    };
    let mut lines: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .filter(in_rule)
        .collect();
    // A prerequisite's variable lists what is built, which a fix may well change.
    let recipe: String = lines.iter().filter(|line| rule(line).is_none()).copied().collect();
    let is_used = |line: &&str| {
        let variable = line
            .trim_start_matches("export ")
            .split([' ', ':', '=', '?', '+'])
            .next()
            .unwrap_or_default();
        let uses =
            [format!("$({variable})"), format!("${{{variable}}}"), format!("{{{{{variable}}}}}")];
        MAKE_SETTINGS.contains(&variable) || uses.iter().any(|usage| recipe.contains(usage))
    };
    if !lines.is_empty() {
        lines.extend(text.lines().filter(is_used));
    }
    lines
}
