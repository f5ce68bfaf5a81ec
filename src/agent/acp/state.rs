//! Where an ACP agent keeps its state, which has to stay writable while all of its process is confined.

use std::path::{Path, PathBuf};

use crate::agent::Setup;
use crate::paths::env_path;

/// A word in the agent's command, the variable that moves its first folder, and its folders under the home.
const KNOWN: [(&str, &str, &[&str]); 10] = [
    ("agy", "", &[".gemini"]),
    ("gemini", "", &[".gemini"]),
    ("qwen", "", &[".qwen"]),
    ("kimi", "", &[".kimi-code"]),
    ("copilot", "COPILOT_HOME", &[".copilot"]),
    ("opencode", "", &[".local/share/opencode", ".local/state/opencode", ".config/opencode"]),
    ("goose", "", &[".local/share/goose", ".local/state/goose", ".config/goose"]),
    ("vibe", "VIBE_HOME", &[".vibe"]),
    ("claude", "CLAUDE_CONFIG_DIR", &[".claude"]),
    ("codex", "CODEX_HOME", &[".codex"]),
];

/// Makes those that are missing, as the agent would, since it cannot.
pub fn state_folders(setup: &Setup) -> Vec<PathBuf> {
    let paths = &setup.config.paths;
    let provider = &setup.provider;
    let mut folders: Vec<PathBuf> =
        provider.state_folders.iter().map(|typed| paths.expand(typed, &paths.home)).collect();
    let last_name = |word: &str| Some(Path::new(word).file_name()?.to_string_lossy().into_owned());
    let words =
        [setup.driver().program].into_iter().chain(provider.command.iter().map(String::as_str));
    let names: Vec<String> =
        words.filter(|word| !word.starts_with('-')).filter_map(last_name).collect();
    let known =
        names.iter().find_map(|name| KNOWN.iter().find(|(word, ..)| name.starts_with(word)));
    if let Some((_, variable, usual)) = known {
        match env_path(variable) {
            Some(folder) => folders.push(folder),
            None => folders.extend(usual.iter().map(|folder| paths.home.join(folder))),
        }
    }
    for folder in &folders {
        // If this fails, the agent says so when it starts.
        let _ = crate::files::create_private_folder(folder);
    }
    let by_convention =
        [".local/share", ".local/state"].map(|top| paths.home.join(top).join(&provider.name));
    folders.extend(by_convention.into_iter().filter(|folder| folder.is_dir()));
    folders
}
