//! `$CODEX_HOME/codexa-trust.json`: the projects whose own files may choose programs, checks and permissions.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::Result;
use crate::files::{self, Object};
use crate::paths::Paths;

const ROOTS: &str = "trustedProjectRoots";

fn store(paths: &Paths) -> PathBuf {
    paths.codex_home.join("codexa-trust.json")
}

fn names(entry: &Value, root: &Path) -> bool {
    entry.as_str().is_some_and(|path| Path::new(path) == root)
}

pub fn is_trusted(paths: &Paths, root: &Path) -> Result<bool> {
    let content: Object = files::read_json(&store(paths))?.unwrap_or_default();
    Ok(content
        .get(ROOTS)
        .and_then(Value::as_array)
        .is_some_and(|roots| roots.iter().any(|entry| names(entry, root))))
}

pub fn set(paths: &Paths, root: &Path, trusted: bool) -> Result<()> {
    files::update_json(&store(paths), |content| {
        let mut roots = content.get(ROOTS).and_then(Value::as_array).cloned().unwrap_or_default();
        roots.retain(|entry| !names(entry, root));
        if trusted {
            roots.push(root.to_string_lossy().into());
        }
        content.insert(ROOTS.to_owned(), roots.into());
    })
}

pub fn describe(root: &Path, trusted: bool) -> String {
    let meaning = if trusted {
        "trusted: its files may choose programs, checks and permissions"
    } else {
        "not trusted: its config files are blocked"
    };
    format!("{} is {meaning}.", root.display())
}
