//! A throwaway copy of the workspace, in which an agent can work and the checks can run.

mod repoint;
mod unsaved;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub use self::repoint::repointed;
use self::repoint::{repoint_launchers, repoint_links};
use self::unsaved::Packages;
use crate::config::{Config, Original, keys};
use crate::error::{Code, Error, IoContext, Result};
use crate::event::tree::ObjectId;
use crate::session::{Frontend, Session, frontend};
use crate::store::checkpoint::{IgnoredFiles, Outside, Store, name_of};
use crate::store::id;
use crate::{files, git, process, text};

const LOCK_FILE: &str = "in-use.lock";
const SETUP_OUTPUT: usize = 4000;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Anything may be written. `setup` takes the place of the ignored files.
    Work { setup: Option<&'a str> },
    /// Installed packages and the folders around the workspace are only linked.
    Checks,
}

/// Deleted when dropped. A copy that a killed process left behind is deleted when the next one is made.
pub struct Scratch {
    config: Config,
    pub store: Store,
    top: PathBuf,
    _in_use: File,
}

impl Scratch {
    /// Copies `tree`, with what was too large for it from the workspace.
    pub async fn new(
        store: &Store,
        config: &Config,
        tree: ObjectId,
        purpose: Purpose<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<Self> {
        let (setup, packages) = match purpose {
            Purpose::Work { setup } => (setup, Packages::Copied),
            Purpose::Checks => (None, Packages::Linked),
        };
        let (top, in_use) = claim(&store.scratch_folder())?;
        let around = config.project_root.parent().unwrap_or(&config.project_root).to_owned();
        // Some tools take a project's name from its folder.
        let place =
            config.workspace.strip_prefix(&around).ok().filter(|rest| rest.file_name().is_some());
        let copy = top.join("copy").join(place.unwrap_or("work".as_ref()));
        let is_in_place = place.is_some();
        files::create_private_folder(&copy)?;
        let mut own = config.clone();
        own.workspace = copy.clone();
        own.project_root = copy.clone();
        own.original.get_or_insert_with(|| Original {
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
                    unsaved::bring(&original, scratch.path(), path, packages)?;
                }
            }
            if packages == Packages::Linked && is_in_place {
                unsaved::link_neighbours(&original, scratch.path(), &around);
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

    pub fn config(&self) -> &Config {
        &self.config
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
