//! Lets the original tests find product code that the agent has moved.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::recheck::Originals;
use crate::harness::run::file_names::{has_ending, is_code};
use crate::store::checkpoint::{Change, Content};

/// Their compilers take every file in a folder, so one in its old place would break the build.
const BUILT_BY_FOLDER: [&str; 4] = ["cs", "go", "java", "kt"];

/// For each deleted file of code, a link to the new file of its name that shares most of its path.
pub fn links_to_new_places<'a>(
    changes: &'a [Change],
    originals: &Originals,
) -> Vec<(&'a Path, Content)> {
    let is_product = |change: &&Change| {
        is_code(&change.path)
            && !has_ending(&change.path, &BUILT_BY_FOLDER)
            && !originals.contains_key(&change.name())
    };
    let mut added: HashMap<_, Vec<&Path>> = HashMap::new();
    for change in changes.iter().filter(is_product).filter(|change| change.old.is_none()) {
        added.entry(change.path.file_name()).or_default().push(&change.path);
    }
    let link = |old: &'a Path| {
        let shared = |new: &&&Path| {
            old.iter().rev().zip(new.iter().rev()).take_while(|(one, other)| one == other).count()
        };
        let new = added.get(&old.file_name())?.iter().max_by_key(shared)?;
        let up: PathBuf = old.iter().skip(1).map(|_| "..").collect();
        Some((old, Content::Link { target: up.join(new).into_os_string().into_encoded_bytes() }))
    };
    let deleted = changes.iter().filter(is_product).filter(|change| change.new.is_none());
    deleted.filter_map(|change| link(&change.path)).collect()
}
