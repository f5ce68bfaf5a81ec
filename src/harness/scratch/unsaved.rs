//! Brings into a copy what no snapshot holds: installed packages, build output, and the folders around it.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use super::repoint::{MAX_LAUNCHER, is_launcher, repoint, target_in_copy};
use crate::error::{IoContext, Result};
use crate::files;
use crate::store::checkpoint::{Store, symlink};

/// A copy for checks takes no other folder that is larger.
const MAX_COPIED: u64 = 1 << 30;
/// A folder with more entries, such as that for temporary files, is no part of a project.
const MAX_NEIGHBOURS: usize = 1000;
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];
/// These hold results for the original's paths, and are made again.
const BOUND_TO_THEIR_PLACE: [&str; 6] =
    ["__pycache__", "incremental", ".cache", ".vite", ".vite-temp", ".vitest"];

#[derive(Clone, Copy, PartialEq)]
pub enum Packages {
    Copied,
    /// Each one is a link to the original's, which the sandbox keeps from being written to.
    Linked,
}

/// `fs::copy` makes a reflink where the file system can. Times are kept, so that build tools see what is out of date.
pub fn bring(store: &Store, from: &Path, to: &Path, path: &Path, packages: Packages) -> Result<()> {
    let is_linked = packages == Packages::Linked;
    if is_linked && is_too_large(&from.join(path)) {
        if from.join(path).join("CACHEDIR.TAG").exists() {
            return Ok(());
        }
        return files::link(&from.join(path), &to.join(path)).at("write", &to.join(path));
    }
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        store.stop_if_abandoned()?;
        let source = from.join(&path);
        let target = to.join(&path);
        // The data folder, which holds the copy, may lie in an ignored one.
        if to.starts_with(&source) || (is_linked && is_bound_to_its_place(&path)) {
            continue;
        }
        let mut copy = || {
            let found = source.symlink_metadata()?;
            if found.is_symlink() {
                symlink(target_in_copy(from, to, &path, fs::read_link(&source)?), &target)?;
            } else if found.is_dir() && is_linked && is_package(&path) {
                files::link(&source, &target)?;
            } else if found.is_dir() {
                fs::create_dir_all(&target)?;
                pending.extend(
                    fs::read_dir(&source)?.flatten().map(|entry| path.join(entry.file_name())),
                );
            } else if found.is_file() && !is_submodule_link(&path) {
                fs::copy(&source, &target)?;
                if found.len() < MAX_LAUNCHER && is_launcher(&path) {
                    repoint(&target, from, to)?;
                }
                let _ = File::options()
                    .read(true)
                    .write(cfg!(windows))
                    .open(&target)?
                    .set_modified(found.modified()?);
            }
            std::io::Result::Ok(())
        };
        match copy() {
            // A check could not read such a file either.
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {}
            copied => copied.at("copy", &source)?,
        }
    }
    Ok(())
}

/// Links to what lies beside `from` and its parents, up to `top`, for checks that reach out with `..`.
pub fn link_neighbours(from: &Path, to: &Path, top: &Path) {
    let parents = from.ancestors().zip(to.ancestors()).skip(1);
    for (real, mirror) in parents.take_while(|(real, _)| real.starts_with(top)) {
        let entries = fs::read_dir(real).into_iter().flatten().flatten();
        let names: Vec<_> = entries.take(MAX_NEIGHBOURS + 1).map(|one| one.file_name()).collect();
        if names.len() <= MAX_NEIGHBOURS {
            for name in names.iter().filter(|name| *name != ".git") {
                // The name on the way to the copy is taken.
                let _ = files::link(&real.join(name), &mirror.join(name));
            }
        }
    }
}

fn is_bound_to_its_place(path: &Path) -> bool {
    BOUND_TO_THEIR_PLACE.iter().any(|name| path.ends_with(name))
}

/// A scope such as `@babel` is none, since it may hold links into the project.
fn is_package(path: &Path) -> bool {
    let mut names = path.iter().rev().map(|name| name.to_string_lossy());
    let is_own = names.next().is_some_and(|name| !name.starts_with('@') && name != ".bin");
    let holder = names.find(|name| !name.starts_with('@'));
    is_own && holder.is_some_and(|name| PACKAGE_FOLDERS.contains(&&*name))
}

/// Installed packages and caches do not count.
fn is_too_large(path: &Path) -> bool {
    let is_copied = |path: &Path| {
        !is_bound_to_its_place(path) && !PACKAGE_FOLDERS.iter().any(|name| path.ends_with(name))
    };
    if !is_copied(path) {
        return false;
    }
    let mut walk = ignore::WalkBuilder::new(path);
    walk.standard_filters(false).filter_entry(move |entry| is_copied(entry.path()));
    let mut total = 0;
    walk.build().flatten().any(|entry| {
        total += entry.metadata().map_or(0, |found| found.len());
        total > MAX_COPIED
    })
}

/// A `.git` file leads back into the user's repository.
fn is_submodule_link(path: &Path) -> bool {
    path.ends_with(".git")
}
