//! Listing the files of a package, and reading them for secrets.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;

use super::{Facts, GateResult, PackagePolicy, Verdict};
use crate::error::{Code, Error, Result};
use crate::text;

const MAX_FILE: u64 = 64 << 20;
const NETWORK_IMPORT: &str =
    r#"(?:from|import|require)\s*\(?\s*["'](?:node:)?(?:net|https?|http2|tls|dgram)["']"#;

/// Patterns in the syntax of `.gitignore`, which both package managers use to choose files.
pub struct Selection(Gitignore);

impl Selection {
    pub fn new(folder: &Path, patterns: impl IntoIterator<Item = String>) -> Result<Self> {
        let bad = |cause: ignore::Error| Error::usage(Code::BadGlob, cause.to_string());
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in patterns {
            builder.add_line(None, &pattern).map_err(bad)?;
        }
        builder.build().map(Self).map_err(bad)
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.0.matched_path_or_any_parents(path, false).is_ignore()
    }
}

/// A walk that skips nothing until it is told to.
pub fn walker(folder: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(folder);
    walker.standard_filters(false).require_git(false);
    walker
}

pub fn collect(
    walker: &WalkBuilder,
    root: &Path,
    facts: &mut Facts,
    ships: impl Fn(&Path) -> bool,
) {
    for found in walker.build() {
        match found {
            Ok(entry) if entry.path().is_file() && ships(entry.path()) => {
                facts.shipped.push(entry.path().strip_prefix(root).unwrap_or(entry.path()).into())
            }
            Ok(_) => {}
            Err(cause) => facts.unreadable.push(cause.to_string()),
        }
    }
}

/// The evidence gives a secret's file and line, never the secret.
pub fn scan(root: &Path, shipped: &[PathBuf], policy: &PackagePolicy, result: &mut GateResult) {
    let network = (policy.allow_runtime_network_imports == Some(false))
        .then(|| text::pattern(NETWORK_IMPORT));
    let mut secrets = Vec::new();
    let mut imports = Vec::new();
    let mut unread = Vec::new();
    for path in shipped {
        let bytes = match read(&root.join(path)) {
            Ok(bytes) => bytes,
            Err(cause) => {
                unread.push(format!("{}: {cause}", path.display()));
                continue;
            }
        };
        let content = String::from_utf8_lossy(&bytes);
        let first = |pattern: &Regex| {
            let line = content[..pattern.find(&content)?.start()].matches('\n').count() + 1;
            Some(format!("{}:{line}", path.display()))
        };
        if !policy.allowed_secret_files.matches(path) {
            secrets.extend(first(&text::KNOWN_SECRET));
        }
        let is_code = path.extension().is_some_and(|end| {
            ["js", "mjs", "cjs", "jsx", "ts", "tsx"].iter().any(|code| end == *code)
        });
        if is_code && let Some(network) = &network {
            imports.extend(first(network));
        }
    }
    let read = text::count(shipped.len() - unread.len(), "shipped file");
    let clean = format!("no key or token of a known form in {read}");
    result.require("secrets", &clean, "shipped files that contain a key or token", secrets);
    if network.is_some() {
        let clean = "no import of a network module";
        let broken = "imports of network modules";
        result.require("network_imports", clean, broken, imports);
    }
    if !unread.is_empty() {
        result.add("secrets", Verdict::Unknown, "shipped files that were not read", unread);
    }
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > MAX_FILE {
        return Err(std::io::Error::other(format!("larger than {} MiB", MAX_FILE >> 20)));
    }
    fs::read(path)
}
