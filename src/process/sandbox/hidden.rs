//! `codexa.deny_read`: from the user's paths and patterns to the files that they name.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Code, Error, Result};
use crate::policy::resolve_links;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// Each is a mount for every command.
const MAX_HIDDEN: usize = 500;
const MAX_SEARCHED: usize = 500_000;

pub struct DenyRead {
    exact: Vec<PathBuf>,
    searches: Vec<Search>,
}

/// Patterns that are relative to one folder.
struct Search {
    top: PathBuf,
    patterns: Vec<String>,
    globs: GlobSet,
}

impl DenyRead {
    /// As in `.gitignore`, a name with no slash matches at any depth of the `projects`. Another relative path
    /// starts at each of those, and at the workspace.
    pub fn new<'a>(
        written: &[String],
        home: &Path,
        workspace: &'a Path,
        projects: impl Iterator<Item = &'a Path>,
    ) -> Result<Self> {
        let projects: Vec<&Path> = projects.collect();
        let mut all = Self { exact: Vec::new(), searches: Vec::new() };
        for entry in written.iter().map(|entry| entry.trim_end_matches('/')) {
            let path = Path::new(entry);
            if let Ok(rest) = path.strip_prefix("~").or(path.strip_prefix("$HOME")) {
                all.add(home, rest)?;
            } else if path.is_absolute() {
                all.add(Path::new(""), path)?;
            } else if entry.contains('/') {
                for top in projects.iter().chain([&workspace]) {
                    all.add(top, path)?;
                }
            } else {
                for top in &projects {
                    all.add(top, path)?;
                    all.add(top, &Path::new("**").join(path))?;
                }
            }
        }
        Ok(all)
    }

    fn add(&mut self, base: &Path, path: &Path) -> Result<()> {
        // A real name can have a bracket in it.
        self.exact.extend(resolve_links(&base.join(path)));
        let is_plain = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(WILDCARDS);
        let plain: PathBuf = path.iter().take_while(is_plain).collect();
        let pattern = path.strip_prefix(&plain).unwrap_or(path).to_string_lossy().into_owned();
        let Ok(top) = base.join(plain).canonicalize() else { return Ok(()) };
        if pattern.is_empty() {
            return Ok(());
        }
        let earlier = self.searches.extract_if(.., |search| search.top == top).next();
        let mut patterns = earlier.map(|search| search.patterns).unwrap_or_default();
        patterns.push(pattern);
        let globs = compile(&patterns).map_err(|cause| {
            Error::usage(Code::BadGlob, format!("codexa.deny_read: {cause}"))
                .hint("write a path, or a pattern as in .gitignore")
        })?;
        self.searches.push(Search { top, patterns, globs });
        Ok(())
    }

    /// Whether the absolute `path` is denied, by its name or by where its links lead. It need not exist.
    pub fn covers(&self, path: &Path) -> bool {
        let is_named = |path: &Path| {
            self.exact.iter().any(|denied| path.starts_with(denied))
                || self.searches.iter().any(|search| path.ancestors().any(|one| search.names(one)))
        };
        is_named(path) || resolve_links(path).is_some_and(|real| is_named(&real))
    }

    /// Like `covers`, for a walk that follows no link and enters no denied folder.
    pub fn hides(&self, path: &Path) -> bool {
        let is_named = self.exact.iter().any(|denied| denied == path)
            || self.searches.iter().any(|search| search.names(path));
        is_named && !is_virtual_environment(path)
    }

    /// The denied paths that exist now, with their links resolved.
    pub fn find(&self) -> Result<Vec<PathBuf>> {
        let mut found = self.exact.clone();
        found.retain(|path| !is_virtual_environment(path));
        for search in &self.searches {
            search.run(&mut found)?;
        }
        let mut hidden: Vec<PathBuf> =
            found.iter().filter_map(|one| one.canonicalize().ok()).collect();
        hidden.sort();
        hidden.dedup_by(|inner, outer| inner.starts_with(outer));
        if hidden.len() > MAX_HIDDEN {
            let message = format!("codexa.deny_read names more than {MAX_HIDDEN} files");
            return Err(Error::unavailable(Code::CannotEnforce, message)
                .hint("name the folders that hold them"));
        }
        Ok(hidden)
    }
}

fn compile(patterns: &[String]) -> std::result::Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
    }
    set.build()
}

impl Search {
    fn names(&self, path: &Path) -> bool {
        path.strip_prefix(&self.top).is_ok_and(|relative| self.globs.is_match(relative))
    }

    fn run(&self, found: &mut Vec<PathBuf>) -> Result<()> {
        let depth_of = |pattern: &String| {
            if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() }
        };
        let mut pending =
            vec![(self.top.clone(), self.patterns.iter().map(depth_of).max().unwrap_or(0))];
        let mut searched = 0;
        while let Some((folder, depth)) = pending.pop() {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());

                if self.names(&path) && !is_virtual_environment(&path) {
                    found.push(path);
                } else if is_folder && depth > 1 && !is_generated(&path) {
                    pending.push((path, depth - 1));
                }
                searched += 1;
                if searched > MAX_SEARCHED {
                    let top = self.top.display();
                    let message = format!(
                        "{top} has over {MAX_SEARCHED} files to search for codexa.deny_read"
                    );
                    return Err(Error::unavailable(Code::CannotEnforce, message)
                        .hint("start in a project's folder, or write whole paths such as ./.env"));
                }
            }
        }
        Ok(())
    }
}

/// Such a folder is large, and holds other people's files, such as the certificates that `*.pem` would match.
/// It goes by name, since a command could put a marker file in any folder.
fn is_generated(folder: &Path) -> bool {
    [".git", "node_modules", "site-packages"].iter().any(|name| folder.ends_with(name))
        || (folder.ends_with("target") && folder.join("CACHEDIR.TAG").exists())
}

/// One of these is often named `.env`.
fn is_virtual_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_at_any_depth_and_paths_where_they_start() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let files = "home/.ssh/id w/.env w/a/.env w/a/k.pem w/a/b/k.pem w/[id]/key w/node_modules/.env \
                     w/a/CACHEDIR.TAG w/a/b/pyvenv.cfg";
        for file in files.split(' ').map(|file| top.join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let workspace = top.join("w");
        for (written, expected) in [
            (".env", "w/.env w/a/.env"),
            ("./.env", "w/.env"),
            ("~/.ssh/", "home/.ssh"),
            ("$HOME/.ssh/*", "home/.ssh/id"),
            ("*.pem", "w/a/b/k.pem w/a/k.pem"),
            ("a/*.pem", "w/a/k.pem"),
            ("[id]/key", "w/[id]/key"),
            ("absent", ""),
        ] {
            let projects = [workspace.as_path()].into_iter();
            let denied =
                DenyRead::new(&[written.to_owned()], &top.join("home"), &workspace, projects)
                    .unwrap();
            let found = denied.find().unwrap();
            assert!(found.iter().all(|path| denied.covers(&path.join("inner"))), "{written}");
            assert!(!denied.covers(&workspace.join("a/b")), "{written}");
            let names: Vec<String> =
                found.iter().map(|one| crate::files::relative(&top, one)).collect();
            assert_eq!(names.join(" "), expected, "{written}");
        }
    }
}
