//! The list of trusted folders that Gemini CLI and Qwen Code each keep, in the same form.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::files;

/// What the nearest entry says about the project. `None` if the user has not decided.
pub fn verdict(config: &Config, file: &Path) -> Option<bool> {
    let entries: BTreeMap<PathBuf, String> = files::read_jsonc(file).ok()??;
    let workspace = config.original_workspace();
    let rule = |(path, level): (PathBuf, String)| {
        let path = path.canonicalize().unwrap_or(path);
        let (folder, is_trusted) = match level.as_str() {
            "TRUST_FOLDER" => (path.as_path(), true),
            "TRUST_PARENT" => (path.parent()?, true),
            "DO_NOT_TRUST" => (path.as_path(), false),
            _ => return None,
        };
        workspace.starts_with(folder).then(|| (folder.iter().count(), is_trusted))
    };
    // Of two entries for one folder, the one that distrusts it holds.
    let rules = entries.into_iter().filter_map(rule);
    rules.max_by_key(|&(depth, is_trusted)| (depth, !is_trusted)).map(|(_, is_trusted)| is_trusted)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_nearest_entry_decides() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let config = Config::under(&top);
        let here = config.workspace.to_str().unwrap();
        let above = config.workspace.parent().unwrap().to_str().unwrap();
        let inside = format!("{here}/inside");
        for (entries, expected) in [
            (json!({&inside: "TRUST_FOLDER"}), None),
            (json!({above: "TRUST_FOLDER"}), Some(true)),
            (json!({&inside: "TRUST_PARENT"}), Some(true)),
            (json!({above: "TRUST_FOLDER", here: "DO_NOT_TRUST"}), Some(false)),
            (json!({&inside: "TRUST_PARENT", here: "DO_NOT_TRUST"}), Some(false)),
        ] {
            let file = top.join("trustedFolders.json");
            std::fs::write(&file, format!("\u{feff}// mine\r\n{entries}")).unwrap();
            assert_eq!(verdict(&config, &file), expected, "{entries}");
        }
    }
}
