//! The `AGENTS.md` files that Codex reads by itself. It names them only once it is too late to add the rest.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::briefing::OwnReading;
use crate::agent::items;
use crate::config::Config;
use crate::event::Event;

const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const USUAL_MAX_BYTES: u64 = 32 << 10;

#[derive(Default)]
pub struct AgentsFiles {
    fallback_names: Vec<String>,
    root_markers: Option<Vec<String>>,
    max_bytes: Option<u64>,
    skips_project: bool,
}

impl AgentsFiles {
    /// `settings` is Codex's config. It reads nothing of a project that is marked as untrusted.
    pub fn new(settings: &Value, is_marked_untrusted: bool) -> Self {
        let names =
            |list: &Value| items(list).filter_map(Value::as_str).map(str::to_owned).collect();
        let markers = &settings["project_root_markers"];
        Self {
            fallback_names: names(&settings["project_doc_fallback_filenames"]),
            root_markers: markers.is_array().then(|| names(markers)),
            max_bytes: settings["project_doc_max_bytes"].as_u64(),
            skips_project: is_marked_untrusted,
        }
    }

    /// Also returns a warning if Codex will cut them short.
    pub fn reading(&self, config: &Config) -> (OwnReading, Option<Event>) {
        let size = |path: &PathBuf| std::fs::metadata(path).map_or(0, |found| found.len());
        let has_text = |path: &PathBuf| path.is_file() && size(path) > 0;
        let global =
            NAMES.map(|name| config.paths.codex_home.join(name)).into_iter().find(has_text);
        let names = || NAMES.into_iter().chain(self.fallback_names.iter().map(String::as_str));
        let first_in =
            |folder: &Path| names().map(|name| folder.join(name)).find(|path| path.is_file());
        let project: Vec<PathBuf> = self.folders(config).into_iter().filter_map(first_in).collect();
        let limit = self.max_bytes.unwrap_or(USUAL_MAX_BYTES);
        let warning = (limit > 0 && project.iter().map(size).sum::<u64>() > limit).then(|| {
            Event::warning(format!(
                "Codex reads only the first {limit} bytes of this project's AGENTS.md; \
                 project_doc_max_bytes in its config raises that"
            ))
        });
        let files = global.into_iter().chain(project).collect();
        (OwnReading { files, ..OwnReading::default() }, warning)
    }

    fn folders<'a>(&self, config: &'a Config) -> Vec<&'a Path> {
        if self.skips_project {
            return Vec::new();
        }
        let Some(markers) = &self.root_markers else { return config.project_folders() };
        let mut folders: Vec<&Path> = config.workspace.ancestors().collect();
        let is_root = |folder: &&Path| markers.iter().any(|marker| folder.join(marker).exists());
        folders.truncate(folders.iter().position(is_root).unwrap_or(0) + 1);
        folders
    }
}
