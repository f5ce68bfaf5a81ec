//! The inputs and expected outputs that a check reads, where their names do not give them away.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::harness::run::file_names::is_code;
use crate::text::pattern;

/// Not a call, such as `.json()`.
static ENDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.([a-z]+)\b(?:[^(]|$)"));

#[derive(Default)]
pub struct Data {
    files: BTreeSet<PathBuf>,
    /// Each folder, with the ending of the files in it that count.
    kinds: BTreeSet<(PathBuf, String)>,
}

impl Data {
    pub fn add_file(&mut self, path: PathBuf) {
        self.files.insert(path);
    }

    /// The files below `folder` that have an ending which `script` mentions. The top folder is the product's too.
    pub fn add_folder(&mut self, folder: &Path, script: &str) {
        if folder != Path::new("") {
            let endings = ENDING.captures_iter(script).map(|found| found[1].to_owned());
            self.kinds.extend(endings.map(|ending| (folder.to_owned(), ending)));
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        let holds_kind = |folder: &Path| self.kinds.contains(&(folder.into(), ending.to_string()));
        !is_code(path) && (self.files.contains(path) || path.ancestors().any(holds_kind))
    }
}
