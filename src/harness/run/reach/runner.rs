//! Follows a test runner or a linter to its settings, and to the files that those load.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Search, Use, resolve};
use crate::text::pattern;

/// With an option that starts so, a runner may print no summary.
const SILENCING_OPTIONS: [&str; 8] =
    ["-qq", "--reporter", "--test-reporter", "--json", "-json", "--no-run", "--list", "--version"];
/// The file after one of these options is a tool's settings, or is loaded into it.
const SETTINGS_OPTIONS: [&str; 9] = [
    "-c",
    "--config",
    "--config-file",
    "--rcfile",
    "-r",
    "--require",
    "--import",
    "--loader",
    "--test-reporter",
];

static LOADED_BY_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(setupFiles\w*|global(Setup|Teardown)|testEnvironment|runner|test\w+Processor|require)["']?\s*:\s*(\[[^\]]*\]|["'][^"']*["'])"#,
    )
});

impl Search<'_> {
    pub(super) fn runner(&mut self, arguments: &[&str], folder: &Path, usage: Use) {
        let is_silencing =
            |word: &&str| SILENCING_OPTIONS.iter().any(|start| word.starts_with(start));
        self.found.prints_counts |= !usage.is_output_taken && !arguments.iter().any(is_silencing);
        self.found.pipes_tests |= usage.is_piped;
        self.settings(arguments, folder);
        for stem in ["jest.config", "vitest.config", "vite.config", ".mocharc"] {
            for ending in ["js", "cjs", "mjs", "ts", "json"] {
                self.files_loaded_by(&format!("{stem}.{ending}"), folder);
            }
        }
        let manifest = self.manifest(folder);
        for key in ["jest", "mocha", "ava"] {
            self.files_loaded_in(&manifest[key].to_string(), folder);
        }
    }

    pub(super) fn settings(&mut self, arguments: &[&str], folder: &Path) {
        let words: Vec<&str> = arguments.iter().flat_map(|word| word.splitn(2, '=')).collect();
        for pair in words.windows(2) {
            let file = match pair[0] {
                "-p" => format!("{}.py", pair[1].replace('.', "/")),
                option if SETTINGS_OPTIONS.contains(&option) => pair[1].to_owned(),
                _ => continue,
            };
            self.found.drivers.insert(resolve(self.workspace, folder, &file));
            self.files_loaded_by(&file, folder);
        }
    }

    fn files_loaded_by(&mut self, settings: &str, folder: &Path) {
        let text = (self.read)(&resolve(self.workspace, folder, settings)).unwrap_or_default();
        self.files_loaded_in(&text, folder);
    }

    fn files_loaded_in(&mut self, settings: &str, folder: &Path) {
        for found in LOADED_BY_SETTINGS.captures_iter(settings) {
            for name in found[3].split(['"', '\'']).skip(1).step_by(2) {
                let name = name.trim_start_matches("<rootDir>/");
                self.found.drivers.insert(resolve(self.workspace, folder, name));
            }
        }
    }
}
