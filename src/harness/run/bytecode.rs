//! Python trusts its cached bytecode if the source has the same size and was saved in the same second.

use std::fs;
use std::path::Path;

/// Makes Python read `source` again. It does nothing for another kind of file.
pub fn forget(source: &Path) {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let Some(module) = name.strip_suffix("py").filter(|start| start.ends_with('.')) else { return };
    let cache = source.with_file_name("__pycache__");
    if cache.is_symlink() {
        return;
    }
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let cached = entry.file_name().to_string_lossy().into_owned();
        if cached.starts_with(module) && cached.ends_with(".pyc") {
            let _ = fs::remove_file(entry.path());
        }
    }
}
