//! A throwaway copy of the workspace, in which an agent can work and the checks can run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::config::{Config, Original, keys};
use crate::error::{Code, Error, IoContext, Result};
use crate::event::tree::ObjectId;
use crate::policy::resolve_links;
use crate::session::{Frontend, Session, frontend};
use crate::store::checkpoint::{IgnoredFiles, Outside, Store, name_of, symlink};
use crate::store::id;
use crate::{files, git, process, text};

const LOCK_FILE: &str = "in-use.lock";
const SETUP_OUTPUT: usize = 4000;
const MAX_LAUNCHER: u64 = 1 << 20;

/// Deleted when dropped. A copy that a killed process left behind is deleted when the next one is made.
pub struct Scratch {
    config: Config,
    pub store: Store,
    top: PathBuf,
    _in_use: File,
}

impl Scratch {
    /// Copies `tree`, with what was too large for it from the workspace. `setup` takes the place of the ignored files.
    pub async fn new(
        config: &Config,
        tree: ObjectId,
        setup: Option<&str>,
        ui: &mut dyn Frontend,
    ) -> Result<Self> {
        Self::from_store(&Store::new(config), config, tree, setup, ui).await
    }

    pub async fn from_store(
        store: &Store,
        config: &Config,
        tree: ObjectId,
        setup: Option<&str>,
        ui: &mut dyn Frontend,
    ) -> Result<Self> {
        let (top, in_use) = claim(&store.scratch_folder())?;
        // Some tools take a project's name from its folder.
        let copy = top.join("copy").join(config.workspace.file_name().unwrap_or("work".as_ref()));
        files::create_private_folder(&copy)?;
        let mut own = config.clone();
        own.workspace = copy.clone();
        own.project_root = copy.clone();
        own.original = Some(Original {
            workspace: config.workspace.clone(),
            project_root: config.project_root.clone(),
        });
        own.invocation.ephemeral = true;
        let scratch = Self {
            config: own,
            store: store.for_copy(&copy, top.join("checkpoints")),
            top,
            _in_use: in_use,
        };

        let mut outside = store.outside_the_project(tree)?;
        if git::is_repository(&config.project_root) {
            let ignored = outside.iter().filter(|one| one.is_ignored).map(|one| one.path.as_path());
            make_repository(config, &copy, ignored).await?;
        }
        let source = store.clone();
        let original = config.workspace.clone();
        let ignored = if setup.is_some() { IgnoredFiles::LeftOut } else { IgnoredFiles::Included };
        outside.retain(|one| ignored == IgnoredFiles::Included || !one.is_ignored);
        // The task owns the copy, so an interrupt cannot delete it while it is being written.
        let fill = tokio::task::spawn_blocking(move || {
            source.restore_into(tree, scratch.path(), ignored)?;
            repoint_links(&original, scratch.path())?;
            for Outside { path, is_saved, .. } in &outside {
                if *is_saved {
                    repoint_launchers(&original, scratch.path(), path)?;
                } else if original.join(path).symlink_metadata().is_ok() {
                    copy_tree(&original, scratch.path(), path)?;
                }
            }
            Ok(scratch)
        });
        let scratch =
            frontend::interruptible(ui, fill).await?.unwrap_or_else(|_| Err(Error::cancelled()))?;
        if let Some(line) = setup {
            frontend::interruptible(ui, run_setup(line, &copy)).await??;
        }
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        &self.config.workspace
    }

    /// A session in the copy, which saves nothing. Naming a `provider` turns fallbacks off.
    pub fn session(&self, provider: Option<&str>) -> Result<Session> {
        let mut config = self.config.clone();
        if let Some(provider) = provider {
            config.set(keys::PROVIDER, provider, "a scratch copy")?;
            config.set(keys::FALLBACK, Vec::<String>::new(), "a scratch copy")?;
        }
        Session::in_copy(config, self.store.clone())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.top);
    }
}

async fn run_setup(line: &str, copy: &Path) -> Result<()> {
    let mut output = process::Bounded::new(SETUP_OUTPUT);
    let mut command = process::shell(line);
    let code = process::stream(command.current_dir(copy), |bytes| output.push(bytes)).await?;
    if code == 0 {
        return Ok(());
    }
    let output = text::redact(&text::clean(&output.text()));
    let message = format!("the setup command failed with exit code {code}\n{output}");
    Err(Error::failed(Code::SetupFailed, message.trim_end())
        .hint("it runs in a copy of the workspace without the ignored files"))
}

/// Makes and locks a folder for one copy, and deletes the folders that no process has locked.
fn claim(parent: &Path) -> Result<(PathBuf, File)> {
    let _one_at_a_time = files::lock_folder(parent)?;
    for left in fs::read_dir(parent).at("read", parent)?.flatten().map(|entry| entry.path()) {
        if left.is_dir()
            && File::open(left.join(LOCK_FILE)).ok().is_none_or(|lock| lock.try_lock().is_ok())
        {
            remove(&left);
        }
    }
    let top = crate::paths::existing_folder(parent, "CODEXA_DATA_DIR")?.join(id::generate());
    files::create_private_folder(&top)?;
    let lock = files::open_append(&top.join(LOCK_FILE))?;
    lock.lock().at("lock", &top)?;
    Ok((top, lock))
}

fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    // Some tools make their caches read-only.
    #[cfg(unix)]
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let _ = fs::set_permissions(
                entry.path(),
                std::os::unix::fs::PermissionsExt::from_mode(0o700),
            );
        }
    }
    let _ = fs::remove_dir_all(folder);
}

/// Gives the copy a repository of its own, with the same history and no way to push to the user's.
async fn make_repository(
    config: &Config,
    copy: &Path,
    ignored: impl Iterator<Item = &Path>,
) -> Result<()> {
    let is_whole_project = config.project_root == config.workspace;
    if !is_whole_project || git::share_history(&config.workspace, copy).await.is_err() {
        // Without git, the copy still serves checks that do not need it.
        let _ = git::init(copy).await;
    }
    // Ignore rules from outside the workspace do not apply in the copy, so list the ignored paths there.
    let literal = |path: &Path| {
        let name = name_of(path);
        let mut line = String::from("/");
        for c in name.chars() {
            if "*?[\\ ".contains(c) {
                line.push('\\');
            }
            line.push(c);
        }
        line + "\n"
    };
    let info = copy.join(".git/info");
    files::create_private_folder(&info)?;
    fs::write(info.join("exclude"), ignored.map(literal).collect::<String>()).at("write", &info)
}

/// `fs::copy` makes a reflink where the file system can. Times are kept, so that build tools see what is out of date.
fn copy_tree(from: &Path, to: &Path, path: &Path) -> Result<()> {
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        let source = from.join(&path);
        let target = to.join(&path);
        // The data folder, which holds the copy, may lie in an ignored one.
        if to.starts_with(&source) {
            continue;
        }
        let mut copy = || {
            let found = source.symlink_metadata()?;
            if found.is_symlink() {
                symlink(target_in_copy(from, to, &path, fs::read_link(&source)?), &target)?;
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
                if matches!(
                    cause.kind(),
                    std::io::ErrorKind::NotFound | std::io::ErrorKind::PermissionDenied
                ) => {}
            copied => copied.at("copy", &source)?,
        }
    }
    Ok(())
}

/// For ignored files that came from the checkpoint.
fn repoint_launchers(from: &Path, to: &Path, path: &Path) -> Result<()> {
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
fn repoint_links(from: &Path, to: &Path) -> Result<()> {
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
fn target_in_copy(from: &Path, to: &Path, path: &Path, written: PathBuf) -> PathBuf {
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

/// A `.git` file leads back into the user's repository.
fn is_submodule_link(path: &Path) -> bool {
    path.ends_with(".git")
}

/// A virtual environment's scripts and editable installs name their folder, and would test the original's code.
fn is_launcher(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let in_bin = path
        .parent()
        .is_some_and(|folder| ["bin", ".bin", "Scripts"].iter().any(|bin| folder.ends_with(bin)));
    in_bin
        || name.starts_with("__editable__")
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
}

fn repoint(file: &Path, from: &Path, to: &Path) -> std::io::Result<()> {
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
