//! Trust in folders, which Gemini CLI and Qwen Code keep in the same way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::Setup;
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

/// Whether to have the agent trust the folder. `names` are the files that it would load from there.
///
/// In a folder that it distrusts, it also turns off parts of the user's own set-up. So one with nothing to load is trusted.
pub fn may_load(config: &Config, verdict: Option<bool>, names: &[&str]) -> bool {
    verdict.unwrap_or_else(|| config.trusted || project_file(config, names).is_none())
}

/// They look for a `.env` in every folder above, too.
pub fn project_file(config: &Config, names: &[&str]) -> Option<PathBuf> {
    let folders = config.workspace.ancestors().filter(|folder| *folder != config.paths.home);
    folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|file| file.exists())
}

/// Null if there are none, or the agent itself will report a fault in them.
pub fn settings_in(folder: &Path) -> Value {
    files::read_jsonc(&folder.join("settings.json")).ok().flatten().unwrap_or_default()
}

/// The warning for a folder that is distrusted, if the user has any of the `keys` that this turns off.
pub fn loss(setup: &Setup, settings: &Value, keys: &[&str]) -> Option<String> {
    let is_set = |key: &&str| settings[*key].as_object().is_some_and(|all| !all.is_empty());
    let lost: Vec<&str> = keys.iter().copied().filter(is_set).collect();
    (!lost.is_empty()).then(|| {
        format!(
            "{} skips your own {} in a project that is not trusted; `codexa config trust on` trusts it",
            setup.provider.name,
            lost.join(" and ")
        )
    })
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
