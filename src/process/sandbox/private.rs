//! A temporary folder that a confined process can read, and cannot write.

use std::path::PathBuf;

use tempfile::TempDir;

use super::SandboxRules;
use crate::error::{Code, Error, Result};
use crate::paths::env_path;

pub(super) const FOLDER_PREFIX: &str = "codexa-sandbox.";

pub fn private_folder(rules: &SandboxRules) -> Result<TempDir> {
    // Landlock could not protect the folder inside a writable one.
    let places = env_path("XDG_RUNTIME_DIR").into_iter().chain(["/var/tmp".into()]);
    let mut places: Vec<PathBuf> = places.filter_map(|one| one.canonicalize().ok()).collect();
    places.sort_by_key(|place| rules.lies_in_writable(place));
    places.extend(std::env::temp_dir().canonicalize());
    let mut builder = tempfile::Builder::new();
    builder.prefix(FOLDER_PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    places.iter().find_map(|place| builder.tempdir_in(place).ok()).ok_or_else(|| {
        Error::unavailable(Code::CannotEnforce, "the sandbox finds no place for its files")
            .hint("set XDG_RUNTIME_DIR or TMPDIR to a writable folder")
    })
}
