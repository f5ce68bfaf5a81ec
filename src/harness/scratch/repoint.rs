//! Makes the links and launchers in a copy lead to the copy, and not back to the original.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{IoContext, Result};
use crate::policy::resolve_links;
use crate::store::checkpoint::symlink;

pub const MAX_LAUNCHER: u64 = 1 << 20;

/// For ignored files that came from the checkpoint.
pub fn repoint_launchers(from: &Path, to: &Path, path: &Path) -> Result<()> {
    let walk = ignore::WalkBuilder::new(to.join(path)).standard_filters(false).build();
    for entry in
        walk.flatten().filter(|entry| !entry.path_is_symlink() && is_launcher(entry.path()))
    {
        let is_small =
            |found: &fs::Metadata| found.len() < MAX_LAUNCHER && !found.permissions().readonly();
        if entry.metadata().is_ok_and(|found| is_small(&found)) {
            repoint(entry.path(), from, to).at("write", entry.path())?;
        }
    }
    Ok(())
}

/// A write through a link in the copy must not reach the original.
pub fn repoint_links(from: &Path, to: &Path) -> Result<()> {
    let entries = ignore::WalkBuilder::new(to).standard_filters(false).build().flatten();
    for link in entries.filter(|entry| entry.path_is_symlink()).map(ignore::DirEntry::into_path) {
        let Ok(path) = link.strip_prefix(to) else { continue };
        let written = fs::read_link(&link).at("read", &link)?;
        let target = target_in_copy(from, to, path, written.clone());
        if target != written {
            fs::remove_file(&link).and_then(|()| symlink(target, &link)).at("write", &link)?;
        }
    }
    Ok(())
}

/// What the link at `path`, whose target is `written`, has to say in the copy.
pub fn target_in_copy(from: &Path, to: &Path, path: &Path, written: PathBuf) -> PathBuf {
    if written.is_relative() && !written.iter().any(|part| part == "..") {
        return written;
    }
    if let Ok(inside) = written.strip_prefix(from) {
        return to.join(inside);
    }
    let target_in = |top: &Path| resolve_links(&top.join(path).with_file_name(&written));
    match target_in(from).as_ref().and_then(|real| real.strip_prefix(from).ok()) {
        Some(inside) if target_in(to).is_none_or(|real| !real.starts_with(to)) => to.join(inside),
        _ => written,
    }
}

/// A virtual environment's scripts and editable installs name their folder, and would test the original's code.
pub fn is_launcher(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let in_bin = path
        .parent()
        .is_some_and(|folder| ["bin", ".bin", "Scripts"].iter().any(|bin| folder.ends_with(bin)));
    in_bin
        || name.starts_with("__editable__")
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
}

pub fn repoint(file: &Path, from: &Path, to: &Path) -> std::io::Result<()> {
    let Ok(text) = fs::read_to_string(file) else { return Ok(()) };
    let new = repointed(&text, from, to);
    if new == text { Ok(()) } else { fs::write(file, new) }
}

/// Replaces the path `from` with `to` in `text`, except where it is only part of another folder's name.
pub fn repointed(text: &str, from: &Path, to: &Path) -> String {
    let (Some(from), Some(to)) = (from.to_str(), to.to_str()) else { return text.to_owned() };
    let mut pieces = text.split(from);
    let mut new = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let is_another =
            new.ends_with(in_name) || piece.trim_start_matches('.').starts_with(in_name);
        new.extend([if is_another { from } else { to }, piece]);
    }
    new
}
