//! A copy of the workspace, in which an agent can work and the checks can run.

mod folder;
mod repoint;
mod unsaved;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use futures_util::future::try_join;

pub use self::folder::{CopyFolder, remove, unused_in};
pub use self::repoint::repointed;
use self::repoint::{repoint_launchers, repoint_links};
use self::unsaved::Packages;
use crate::config::{Config, keys};
use crate::error::{Code, Error, IoContext, Result};
use crate::event::tree::ObjectId;
use crate::session::{Frontend, Session, frontend};
use crate::store::checkpoint::{IgnoredFiles, Outside, Store, name_of};
use crate::store::id;
use crate::{files, git, process, text};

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
    folder: CopyFolder,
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
        let parent = store.scratch_folder();
        for left in unused_in(&parent)? {
            remove(&left);
        }
        let folder = CopyFolder::claim(&parent, &id::generate())?;
        Self::fill(folder, store, config, tree, purpose, ui).await
    }

    /// Like `new`, in a folder of the caller's. However it is stopped, the folder goes.
    pub async fn fill(
        folder: CopyFolder,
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
        let around = config.project_root.parent().unwrap_or(&config.project_root).to_owned();
        // Some tools take a project's name from its folder.
        let place =
            config.workspace.strip_prefix(&around).ok().filter(|rest| rest.file_name().is_some());
        let copy = files_in(&folder.path).join(place.unwrap_or("work".as_ref()));
        let is_in_place = place.is_some();
        files::create_private_folder(&copy)?;

        let mut outside = store.outside_the_project(tree)?;
        let excludes = excludes_for(outside.iter().filter(|one| one.is_ignored));
        let original = config.workspace.clone();
        let ignored = if setup.is_some() { IgnoredFiles::LeftOut } else { IgnoredFiles::Included };
        outside.retain(|one| ignored == IgnoredFiles::Included || !one.is_ignored);
        let filling = Arc::clone(&folder.filling);
        let target = copy.clone();
        let fill = store.in_background(move |store| {
            let _filling = filling.lock().unwrap_or_else(PoisonError::into_inner);
            store.stop_if_abandoned()?;
            store.restore_into(tree, &target, ignored)?;
            repoint_links(&original, &target)?;
            for Outside { path, is_saved, .. } in &outside {
                if *is_saved {
                    repoint_launchers(&original, &target, path)?;
                } else if original.join(path).symlink_metadata().is_ok() {
                    unsaved::bring(store, &original, &target, path, packages)?;
                }
            }
            if packages == Packages::Linked && is_in_place {
                unsaved::link_neighbours(&original, &target, &around);
            }
            Ok(())
        });
        let repository = make_repository(config, &folder.path, &copy, &excludes);
        frontend::interruptible(ui, try_join(fill, repository)).await??;
        if let Some(line) = setup {
            frontend::interruptible(ui, run_setup(line, &copy)).await??;
        }
        let mut own = config.in_copy(&folder.path, &copy);
        own.invocation.ephemeral = true;
        Ok(Self { config: own, store: store.for_copy(&copy, &folder.path), folder })
    }

    pub fn into_folder(self) -> CopyFolder {
        self.folder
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

/// The part of a copy's folder that has the workspace's files.
pub fn files_in(folder: &Path) -> PathBuf {
    folder.join("copy")
}

/// Deletes a folder so that no reader ever finds a part of it.
pub fn remove_at_once(folder: &Path) -> Result<()> {
    let going = folder.with_extension("going");
    fs::rename(folder, &going).at("delete", folder)?;
    remove(&going);
    Ok(())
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

/// Gives the copy a repository of its own, with the same history and no way to push to the user's.
async fn make_repository(config: &Config, top: &Path, copy: &Path, excludes: &str) -> Result<()> {
    if !git::is_repository(&config.project_root) {
        return Ok(());
    }
    // Git needs an empty folder, and the copy is being filled meanwhile.
    let empty = top.join("repository");
    files::create_private_folder(&empty)?;
    let is_whole_project = config.project_root == config.workspace;
    if !is_whole_project || git::share_history(&config.workspace, &empty).await.is_err() {
        // Without git, the copy still serves checks that do not need it.
        let _ = git::init(&empty).await;
    }
    let info = empty.join(".git/info");
    files::create_private_folder(&info)?;
    fs::write(info.join("exclude"), excludes).at("write", &info)?;
    fs::rename(empty.join(".git"), copy.join(".git")).at("write", copy)?;
    fs::remove_dir(&empty).at("delete", &empty)
}

/// Ignore rules from outside the workspace do not apply in the copy, so its repository lists the ignored paths.
fn excludes_for<'a>(ignored: impl Iterator<Item = &'a Outside>) -> String {
    let mut lines = String::new();
    for one in ignored {
        lines.push('/');
        for c in name_of(&one.path).chars() {
            if "*?[\\ ".contains(c) {
                lines.push('\\');
            }
            lines.push(c);
        }
        lines.push('\n');
    }
    lines
}
