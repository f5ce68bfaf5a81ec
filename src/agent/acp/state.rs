//! Where an ACP agent keeps its state, which has to stay writable while all of its process is confined.

use std::path::{Path, PathBuf};

use crate::agent::Setup;
use crate::paths::{Paths, Xdg};

type Folders = fn(&Paths) -> Vec<PathBuf>;

/// A word in the agent's command, and its folders.
const KNOWN: [(&str, Folders); 10] = [
    ("agy", |paths| vec![paths.home.join(".gemini")]),
    ("gemini", |paths| vec![paths.gemini_home()]),
    ("qwen", |paths| vec![paths.qwen_home()]),
    ("kimi", |paths| vec![paths.kimi_home()]),
    ("copilot", |paths| vec![paths.copilot_home(), copilot_cache(paths)]),
    ("opencode", |paths| by_xdg(paths, "opencode")),
    ("goose", |paths| by_xdg(paths, "goose")),
    ("vibe", |paths| vec![paths.vibe_home()]),
    ("claude", |paths| vec![paths.claude_home()]),
    ("codex", |paths| vec![paths.codex_home.clone()]),
];

fn by_xdg(paths: &Paths, program: &str) -> Vec<PathBuf> {
    [Xdg::Data, Xdg::State, Xdg::Config, Xdg::Cache].map(|kind| paths.xdg(kind, program)).into()
}

/// It unpacks itself there.
fn copilot_cache(paths: &Paths) -> PathBuf {
    if cfg!(target_os = "macos") {
        paths.home.join("Library/Caches/copilot")
    } else {
        paths.xdg(Xdg::Cache, "copilot")
    }
}

/// Makes those that are missing, as the agent would, since it cannot.
pub fn prepare_state_folders(setup: &Setup) -> Vec<PathBuf> {
    let folders = state_folders(setup);
    for folder in &folders {
        // If this fails, the agent says so when it starts.
        let _ = crate::files::create_private_folder(folder);
    }
    folders
}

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
    let known = names.iter().find_map(|name| KNOWN.iter().find(|(word, _)| name.starts_with(word)));
    if let Some((_, usual)) = known {
        folders.extend(usual(paths));
    }
    let by_convention = [Xdg::Data, Xdg::State].map(|kind| paths.xdg(kind, &provider.name));
    folders.extend(by_convention.into_iter().filter(|folder| folder.is_dir()));
    folders
}
