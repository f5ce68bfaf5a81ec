//! Finding Markdown files in a folder that may hold links.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

const MAX_DEPTH: usize = 6;
/// Of the files and folders that one search looks at.
const MAX_ENTRIES: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Markdown,
    /// The `SKILL.md` of each folder that has one.
    Skills,
}

/// In order of their names, without hidden ones. A search that is cut short adds to `warnings`.
pub fn files_in(top: &Path, wanted: Wanted, warnings: &mut Vec<String>) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut visited = HashSet::new();
    let mut waiting = vec![(top.to_owned(), 0)];
    let mut room = MAX_ENTRIES;
    while let Some((folder, depth)) = waiting.pop() {
        if !folder.is_dir() || !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
            continue;
        }
        let skill = folder.join("SKILL.md");
        if wanted == Wanted::Skills && depth > 0 && skill.is_file() {
            found.push(skill);
            continue;
        }
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            if room == 0 {
                let top = top.display();
                warnings.push(format!("only the first {MAX_ENTRIES} entries of {top} are read"));
                waiting.clear();
                break;
            }
            room -= 1;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let is_markdown = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            if wanted == Wanted::Markdown && is_markdown && path.is_file() {
                found.push(path);
            } else if !path.exists() {
                warnings.push(format!("{} is a link to nothing", path.display()));
            } else if depth < MAX_DEPTH {
                waiting.push((path, depth + 1));
            }
        }
    }
    found.sort();
    found
}
