//! The usual package caches. Folders of installed programs, such as `~/.cargo/bin`, are not among them.

use std::path::{Path, PathBuf};

use crate::paths::env_path;

struct Cache {
    /// The variable that moves `folder`, if there is one.
    variable: &'static str,
    /// Under the home folder.
    folder: &'static str,
    /// The parts of `folder` that are caches. With none, all of it is one.
    parts: &'static [&'static str],
    need: Need,
}

/// When a missing `folder` is made, since a confined command could not make it.
#[derive(Clone, Copy)]
enum Need {
    Always,
    Installed(&'static str),
    /// The workspace has this file.
    Manifest(&'static str),
    Never,
}

use Need::{Always, Installed, Manifest, Never};

const fn cache(
    variable: &'static str,
    folder: &'static str,
    parts: &'static [&'static str],
    need: Need,
) -> Cache {
    Cache { variable, folder, parts, need }
}

const GRADLE_PARTS: &[&str] = &["caches", "daemon", "native", "notifications", "wrapper", ".tmp"];
const PUB_PARTS: &[&str] = &["hosted", "hosted-hashes", "git", "_temp"];

const CACHES: [Cache; 20] = [
    cache("XDG_CACHE_HOME", ".cache", &[], Always),
    cache("", "Library/Caches", &[], Never),
    cache("CARGO_HOME", ".cargo", &["registry", "git"], Manifest("Cargo.toml")),
    cache("npm_config_cache", ".npm", &[], Installed("npm")),
    cache("NPM_CONFIG_CACHE", ".npm", &[], Never),
    cache("PNPM_HOME", ".local/share/pnpm", &["store"], Manifest("pnpm-lock.yaml")),
    cache("", "Library/pnpm", &["store"], Never),
    cache("YARN_GLOBAL_FOLDER", ".yarn/berry", &[], Manifest(".yarnrc.yml")),
    cache("BUN_INSTALL", ".bun", &["install/cache"], Manifest("bun.lock")),
    cache("PIP_CACHE_DIR", ".cache/pip", &[], Never),
    cache("UV_CACHE_DIR", ".cache/uv", &[], Never),
    cache("GOPATH", "go", &["pkg"], Manifest("go.mod")),
    cache("GOMODCACHE", "go/pkg/mod", &[], Never),
    cache("GOCACHE", ".cache/go-build", &[], Never),
    cache("", ".m2", &["repository", "wrapper"], Manifest("pom.xml")),
    cache("GRADLE_USER_HOME", ".gradle", GRADLE_PARTS, Manifest("gradlew")),
    cache("NUGET_PACKAGES", ".nuget/packages", &[], Installed("dotnet")),
    cache("PUB_CACHE", ".pub-cache", PUB_PARTS, Manifest("pubspec.yaml")),
    cache("HEX_HOME", ".hex", &["packages"], Manifest("mix.exs")),
    cache("CCACHE_DIR", ".ccache", &[], Never),
];

/// Where the caches usually are, whether they exist or not.
pub fn folders(home: &Path) -> impl Iterator<Item = PathBuf> {
    CACHES.iter().flat_map(|Cache { folder, parts, .. }| {
        let parts: &[&str] = if parts.is_empty() { &[""] } else { parts };
        parts
            .iter()
            .map(|part| home.join(folder).join(part).components().collect())
            .collect::<Vec<_>>()
    })
}

/// Makes the caches that are missing, and returns all that exist.
pub fn prepare(home: &Path, workspace: &Path) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for Cache { variable, folder, parts, need } in CACHES {
        let moved = env_path(variable);
        let is_moved = moved.is_some();
        let folder = moved.unwrap_or_else(|| home.join(folder));
        let mut places: Vec<PathBuf> = parts.iter().map(|part| folder.join(part)).collect();
        if parts.is_empty() {
            places.push(folder.clone());
        }
        let is_needed = || match need {
            Always => true,
            Installed(program) => which::which(program).is_ok(),
            Manifest(name) => workspace.join(name).exists(),
            Never => false,
        };
        let is_in_use = || {
            is_needed() || (parts.is_empty() && is_moved) || (folder.exists() && !parts.is_empty())
        };
        if places.iter().any(|place| !place.exists()) && is_in_use() {
            for place in &places {
                // Where this fails, the tool could not have made it either.
                let _ = std::fs::create_dir_all(place);
            }
        }
        // A variable that names the home folder must not make all of that writable.
        all.extend(places.into_iter().filter(|place| place.is_dir() && !home.starts_with(place)));
    }
    all
}
