//! Making a job's copy, and going back into it.

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::harness::run;
use crate::harness::scratch::{self, CopyFolder, Purpose, Scratch};
use crate::session::{Frontend, frontend};
use crate::store::checkpoint::Store;
use crate::store::jobs::{self, Job, JobState};
use crate::store::sessions::Sessions;
use crate::store::workspaces;

/// A job whose session has yet to begin. If that never does, its copy goes with this.
pub struct NewJob {
    /// For its session.
    pub config: Config,
    id: String,
    folder: CopyFolder,
}

impl NewJob {
    /// `setup` takes the place of the ignored files.
    pub async fn create(
        config: &Config,
        id: &str,
        setup: Option<&str>,
        ui: &mut dyn Frontend,
    ) -> Result<Self> {
        let store = Store::new(config);
        let tree = frontend::interruptible(ui, store.snapshot()).await?.map_err(|error| {
            if error.code == Code::WorkspaceTooLarge {
                run::needs_snapshots("a job")
            } else {
                error
            }
        })?;
        if store.notes(tree)?.left_out_folders().next().is_some() {
            return Err(run::needs_snapshots("a job"));
        }
        workspaces::remember(&config.paths, &config.workspace);
        for left in super::discard::never_begun(config)? {
            scratch::remove(&left);
        }
        let folder = CopyFolder::claim(&jobs::folder(&config.paths.workspace_data), id)?;
        let made = Scratch::fill(folder, &store, config, tree, Purpose::Work { setup }, ui).await?;
        let copy = made.path().to_owned();
        let folder = made.into_folder();
        let own = config.of_job(&folder.path, &copy);
        run::copy_unreviewed(config, &own)?;
        Job::create(id, &folder.path, &copy)?;
        Ok(Self { config: own, id: id.to_owned(), folder })
    }
}

impl Drop for NewJob {
    fn drop(&mut self) {
        self.folder.is_kept = Sessions::new(&self.config.paths).has_log(&self.id);
    }
}

/// The config under which session `id` works: that of its copy, if it is an open job.
pub fn enter(config: Config, id: &str) -> Result<Config> {
    let Some(job) = Job::of(&config.paths.workspace_data, id)?.filter(Job::is_open) else {
        return Ok(config);
    };
    if job.state(&Store::new(&config).history()?) == JobState::PartlyApplied {
        return Err(job.partly_applied());
    }
    if !job.copy().is_dir() {
        return Err(Error::usage(Code::NoSuchFolder, format!("the copy of job {id} is gone"))
            .hint(format!("`codexa apply {id}` still merges the work that it had finished")));
    }
    Ok(config.of_job(&job.folder, &job.copy()))
}
