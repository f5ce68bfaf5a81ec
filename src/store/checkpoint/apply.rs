//! Writes the difference between two trees into a folder.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::effects::{Move, take_moves};
use super::node::{Change, Class, Kind, Node};
use super::scan::in_parallel;
use super::unlock::Unlocked;
use super::{ObjectId, Store, platform, tree};
use crate::error::{Code, Error, IoContext, Result};

/// A file is written under this name and then renamed. The name is fixed, so a retry removes a leftover one.
pub const DRAFT: &str = ".codexa-restoring";
const STRETCH: usize = 64;

/// Whether a copy gets the ignored files that its snapshot holds.
#[derive(Clone, Copy, PartialEq)]
pub enum IgnoredFiles {
    Included,
    LeftOut,
}

impl Store {
    /// Fails if `apply` would meet a missing or damaged object. What it will replace must be whole too, for a redo.
    pub fn check(&self, now: ObjectId, target: ObjectId) -> Result<()> {
        for step in self.steps(now, target)?.0 {
            for node in step.sides() {
                let checked = match node.kind {
                    Kind::File | Kind::Symlink => self.objects.check(node.id),
                    Kind::Folder if node.class == Class::Git => self.check_all(node.id),
                    _ => Ok(()),
                };
                checked.map_err(|error| Error {
                    message: format!(
                        "nothing was changed, because of {}: {}",
                        step.name(),
                        error.message
                    ),
                    ..error
                })?;
            }
        }
        self.objects.commit()
    }

    fn check_all(&self, tree: ObjectId) -> Result<()> {
        for (_, node) in tree::read(&self.objects, Some(tree))? {
            match node.kind {
                Kind::Folder => self.check_all(node.id)?,
                Kind::File | Kind::Symlink => self.objects.check(node.id)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Each file is replaced whole or not at all, so a plan that was cut short can be made and applied again.
    pub fn apply(&self, now: ObjectId, target: ObjectId) -> Result<()> {
        let (steps, moves) = self.steps(now, target)?;
        self.take_steps(&steps, &moves, &self.workspace)
    }

    /// What has no saved copy can only be moved, and only to a free place.
    fn steps(&self, now: ObjectId, target: ObjectId) -> Result<(Vec<Change>, Vec<Move>)> {
        let mut steps = tree::differences(&self.objects, Some(now), Some(target))?;
        let moves = take_moves(&mut steps);
        let Some(stuck) = steps.iter().find(|step| step.is_unsaved()) else {
            return Ok((steps, moves));
        };
        let message = format!(
            "nothing was changed, because {} cannot be moved back in one step",
            stuck.name()
        );
        Err(Error::failed(Code::Conflict, message).hint("go back one turn at a time"))
    }

    /// Writes the files of `tree` into an empty folder, with no `.git`.
    pub fn restore_into(&self, tree: ObjectId, folder: &Path, ignored: IgnoredFiles) -> Result<()> {
        let mut steps = tree::differences(&self.objects, None, Some(tree))?;
        steps.retain(|step| match step.class() {
            _ if step.is_unsaved() => false,
            Class::Project => true,
            Class::Ignored => ignored == IgnoredFiles::Included,
            Class::Git => false,
        });
        let unlocked = Unlocked::default();
        create_folders(&steps, folder, &unlocked)?;
        // Threads that write to one folder wait for each other, so each takes a stretch of files.
        let stretches: Vec<&[Change]> = steps.chunks(STRETCH).collect();
        let write = |stretch: &&[Change]| {
            for step in *stretch {
                self.stop_if_abandoned()?;
                if let Some(new) = step.new.filter(|new| new.is_leaf()) {
                    self.create_leaf(new, &folder.join(&step.path))?;
                }
            }
            Ok(())
        };
        in_parallel(&stretches, write).map(drop)
    }

    fn take_steps(&self, steps: &[Change], moves: &[Move], top: &Path) -> Result<()> {
        let is_folder = |node: Option<Node>| node.is_some_and(Node::is_folder);
        let unlocked = Unlocked::default();
        // One that is reached through a link lies elsewhere.
        let is_real_folder =
            |path: &PathBuf| path.is_dir() && path.canonicalize().is_ok_and(|real| real == *path);
        let touched = steps.iter().chain(moves.iter().flat_map(|one| [&one.from, &one.to]));
        let parents: BTreeSet<&Path> =
            touched.flat_map(|step| step.path.ancestors().skip(1)).collect();
        for folder in parents.into_iter().map(|parent| top.join(parent)).filter(is_real_folder) {
            // If this is not the user's folder, the step that needs it says so.
            let _ = unlocked.for_writing(&folder);
        }
        // Removals come first: where case does not count, `a` may take the place of `A`.
        let goes =
            |step: &&Change| step.new.is_none() || is_folder(step.old) != is_folder(step.new);
        for step in steps.iter().rev().filter(goes) {
            remove(step, top)?;
        }
        create_folders(steps, top, &unlocked)?;
        for Move { from, to } in moves {
            let from = top.join(&from.path);
            fs::rename(&from, top.join(&to.path)).at("move", &from)?;
        }
        // A move has emptied these only now.
        let held_a_move =
            |step: &&Change| moves.iter().any(|one| one.from.path.starts_with(&step.path));
        for step in steps.iter().rev().filter(goes).filter(held_a_move) {
            remove(step, top)?;
        }
        for step in steps {
            match step.new {
                Some(new) if new.is_leaf() => self.write_leaf(new, &top.join(&step.path))?,
                Some(new) if !new.is_folder() => {
                    self.restore_repository(new, &top.join(&step.path))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Writes what is missing. HEAD comes last, since a folder without it is no repository.
    fn restore_repository(&self, folder: Node, path: &Path) -> Result<()> {
        // What is left of it is the turn's work, and must not lead a write out of the workspace.
        if path.is_symlink() {
            fs::remove_file(path).at("delete", path)?;
        }
        fs::create_dir_all(path).at("create", path)?;
        let mut entries = tree::read(&self.objects, folder.listing())?;
        entries.sort_by_key(|(name, _)| name == "HEAD");
        for (name, node) in entries {
            let path = path.join(name);
            if node.kind == Kind::Folder {
                self.restore_repository(node, &path)?;
            } else if node.is_leaf() && path.symlink_metadata().is_err() {
                self.write_leaf(node, &path)?;
            }
        }
        platform::set_permissions(path, folder.permissions).at("change", path)
    }

    fn write_leaf(&self, node: Node, path: &Path) -> Result<()> {
        let draft = path.with_file_name(DRAFT);
        let _ = fs::remove_file(&draft);
        let content = self.objects.open(node.id)?.1;
        let written = create(node, content, &draft).and_then(|()| fs::rename(&draft, path));
        written.inspect_err(|_| _ = fs::remove_file(&draft)).at("write", path)
    }

    fn create_leaf(&self, node: Node, path: &Path) -> Result<()> {
        create(node, self.objects.open(node.id)?.1, path).at("write", path)
    }
}

fn create(node: Node, mut content: impl io::Read, path: &Path) -> io::Result<()> {
    if node.kind == Kind::Symlink {
        let mut target = Vec::new();
        io::copy(&mut content, &mut target)?;
        return platform::symlink(platform::name_from(&target), path);
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    io::copy(&mut content, &mut file)?;
    // An old build product must not look newer than its sources.
    if node.class == Class::Ignored
        && let Ok(modified) = u64::try_from(node.modified)
    {
        file.set_modified(UNIX_EPOCH + Duration::from_nanos(modified))?;
    }
    platform::set_permissions(path, node.permissions)
}

/// Each stays writable for as long as `unlocked` lives.
fn create_folders(steps: &[Change], top: &Path, unlocked: &Unlocked) -> Result<()> {
    for step in steps {
        if let Some(new) = step.new.filter(|new| new.is_folder()) {
            let path = top.join(&step.path);
            fs::create_dir_all(&path).at("create", &path)?;
            // Set now too, in case the process is killed.
            platform::set_permissions(&path, new.permissions | 0o700).at("change", &path)?;
            unlocked.leave_as(&path, new.permissions);
        }
    }
    Ok(())
}

/// Removes what the step's path holds now.
fn remove(step: &Change, top: &Path) -> Result<()> {
    let path = top.join(&step.path);
    match step.old {
        None => Ok(()),
        Some(old) if old.is_folder() => {
            let _ = fs::remove_file(path.join(DRAFT));
            let _ = fs::remove_dir_all(path.join("__pycache__"));
            // It stays if it holds a socket, or a file that was just saved.
            let _ = fs::remove_dir(&path);
            Ok(())
        }
        Some(old) if old.kind == Kind::Folder => fs::remove_dir_all(&path).at("delete", &path),
        Some(_) => fs::remove_file(&path).at("delete", &path),
    }
}
