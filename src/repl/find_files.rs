//! The files that Tab offers: those of one folder, or those of the whole workspace that fit some letters.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use nucleo_matcher::Matcher;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};

use crate::config::Config;

const MAX_IN_FOLDER: usize = 500;
const MAX_MATCHES: usize = 10;
/// The search ends here, so that Tab in a home folder still answers.
const MAX_SEARCHED: usize = 200_000;

/// The entries of the folder that `typed` is in. Hidden ones are listed only once a dot is typed.
pub fn in_folder(config: &Config, typed: &str) -> Vec<String> {
    let (folder, begun) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries = std::fs::read_dir(config.paths.expand(folder, &config.workspace))
        .into_iter()
        .flatten()
        .flatten();
    let complete = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| {
            name.starts_with(begun) && (!name.starts_with('.') || !begun.is_empty())
        })?;
        Some(format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    };
    let mut found: Vec<String> = entries.filter_map(complete).take(MAX_IN_FOLDER).collect();
    found.sort();
    found
}

/// The files that git does not ignore and that have the letters of `typed` in order, best first.
pub fn matching(workspace: &Path, typed: &str) -> Vec<String> {
    let pattern = Pattern::new(typed, CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy);
    let mut matcher = Matcher::new(nucleo_matcher::Config::DEFAULT.match_paths());
    let mut found = pattern.match_list(all(workspace), &mut matcher);
    let lower = typed.to_lowercase();
    // A match in a file's own name comes before one in its folder's.
    let is_in_name = |path: &str| {
        path.rsplit('/').next().is_some_and(|name| name.to_lowercase().contains(&lower))
    };
    found.sort_by_cached_key(|(path, score)| {
        (!is_in_name(path), u32::MAX - score, path.len(), path.clone())
    });
    found.into_iter().take(MAX_MATCHES).map(|(path, _)| path).collect()
}

fn all(workspace: &Path) -> Vec<String> {
    let mut walk = WalkBuilder::new(workspace);
    walk.hidden(false)
        .ignore(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let (sender, names) = mpsc::channel();
    let seen = AtomicUsize::new(0);
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && entry.file_type().is_some_and(|kind| !kind.is_dir())
                && let Some(name) = entry.path().strip_prefix(workspace).ok().and_then(Path::to_str)
            {
                let _ = sender.send(name.replace(std::path::MAIN_SEPARATOR, "/"));
            }
            let count = seen.fetch_add(1, Ordering::Relaxed);
            if count < MAX_SEARCHED { WalkState::Continue } else { WalkState::Quit }
        })
    });
    names.try_iter().collect()
}
