//! The checkpoint around a turn that may write, or around a whole run.

use std::fs::File;

use super::frontend::{self, Frontend};
use super::recorder::Recorder;
use super::stop::Stop;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::event::run::RunEvent;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, ObjectId, Store};

const SECOND_WRITER: &str = "another Codexa session is changing this folder now; \
                             undo and checks in either one will include the other's edits";

/// Where a session's snapshots go.
#[derive(Default)]
pub struct Checkpoints {
    /// Set for a scratch copy, and for runs that save no checkpoint.
    unsaved_store: Option<Store>,
    /// The workspace passed a limit, and is not scanned again.
    is_too_large: bool,
}

/// The workspace's snapshots under an open checkpoint.
pub struct Trees {
    pub store: Store,
    pub latest: ObjectId,
    checkpoint: Checkpoint,
}

/// Held while an agent may write.
pub struct OpenCheckpoint {
    /// `None` when checkpoints are off, or the workspace is too large.
    trees: Option<Trees>,
    is_saved: bool,
    is_of_run: bool,
    /// A snapshot was stopped or failed, so `latest` is out of date.
    is_behind: bool,
    _writing: Option<File>,
}

/// Opens, refreshes and closes checkpoints for a session.
pub(super) struct Snapshotter<'a> {
    pub checkpoints: &'a mut Checkpoints,
    pub recorder: &'a mut Recorder,
    pub config: &'a Config,
    pub stop: &'a Stop,
    pub ui: &'a mut dyn Frontend,
}

impl Checkpoints {
    pub fn in_store(store: Store) -> Self {
        Self { unsaved_store: Some(store), is_too_large: false }
    }
}

impl Trees {
    pub fn start(&self) -> ObjectId {
        self.checkpoint.before
    }
}

impl OpenCheckpoint {
    pub fn trees(&self) -> Option<&Trees> {
        self.trees.as_ref()
    }

    pub fn latest(&self) -> Option<ObjectId> {
        self.trees().map(|trees| trees.latest)
    }
}

impl Snapshotter<'_> {
    pub async fn open_for_turn(&mut self, label: &str) -> Result<OpenCheckpoint> {
        self.open(self.config.saves_checkpoints().then(|| Store::new(self.config)), label).await
    }

    /// A run must see what the agent changes, so one that saves no checkpoint gets a temporary store.
    pub async fn open_for_run(&mut self, label: &str) -> Result<OpenCheckpoint> {
        let unsaved = &mut self.checkpoints.unsaved_store;
        let store = match unsaved {
            _ if self.config.saves_checkpoints() => Store::new(self.config),
            Some(store) => store.clone(),
            None => unsaved.insert(Store::temporary(self.config)?).clone(),
        };
        Ok(OpenCheckpoint { is_of_run: true, ..self.open(Some(store), label).await? })
    }

    async fn open(&mut self, store: Option<Store>, label: &str) -> Result<OpenCheckpoint> {
        let mut writing = None;
        if !self.config.invocation.ephemeral {
            let (lock, is_shared) = Store::new(self.config).join_writers()?;
            writing = Some(lock);
            if is_shared {
                self.recorder.record(Event::warning(SECOND_WRITER), self.ui)?;
            }
        }
        let trees = match store {
            Some(store) if !self.checkpoints.is_too_large => self.first_tree(store, label).await?,
            _ => None,
        };
        let is_saved = self.config.saves_checkpoints();
        Ok(OpenCheckpoint {
            trees,
            is_saved,
            is_of_run: false,
            is_behind: false,
            _writing: writing,
        })
    }

    async fn first_tree(&mut self, store: Store, label: &str) -> Result<Option<Trees>> {
        let session = self.recorder.id();
        let begin = async {
            let before = store.snapshot().await?;
            // Saved now, so that a turn that is killed can still be undone.
            let checkpoint = Checkpoint::new(CheckpointKind::Turn, label, Some(session), before);
            store.in_background(|store| store.save(&checkpoint).map(|()| checkpoint)).await
        };
        match frontend::stoppable(self.stop, self.ui, begin).await {
            Ok(checkpoint) => Ok(Some(Trees { store, latest: checkpoint.before, checkpoint })),
            Err(error) if error.code == Code::WorkspaceTooLarge => {
                self.switch_off(&error)?;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn switch_off(&mut self, cause: &Error) -> Result<()> {
        self.checkpoints.is_too_large = true;
        let warning = format!("checkpoints and undo are off: {cause}");
        self.recorder.record(Event::warning(warning), self.ui)
    }

    /// Takes a new snapshot as the latest.
    pub async fn refresh(&mut self, open: &mut OpenCheckpoint) -> Result<()> {
        let Some(trees) = &mut open.trees else { return Ok(()) };
        if open.is_behind {
            self.stop.check()?;
        }
        let take = async {
            let now = trees.store.snapshot_after(trees.start()).await?;
            // The log names a run's inner trees, which its own checkpoint would not keep from being pruned.
            if open.is_of_run && now != trees.latest {
                let session = trees.checkpoint.session.as_deref();
                let kept = Checkpoint::new(CheckpointKind::Kept, "", session, now);
                trees.store.in_background(move |store| store.save(&kept)).await?;
            }
            Ok(now)
        };
        let taken = self.with_grace(take).await;
        open.is_behind = taken.is_err();
        match taken {
            Ok(now) => trees.latest = now,
            Err(error) if error.code == Code::WorkspaceTooLarge => {
                open.trees = None;
                self.switch_off(&error)?;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Ends the checkpoint at the latest snapshot, and reports what changed.
    pub async fn close(&mut self, open: OpenCheckpoint) -> Result<()> {
        let Some(Trees { store, latest, checkpoint }) = open.trees else { return Ok(()) };
        if open.is_behind {
            let warning = "the checkpoint is left open, so undo will also revert later edits";
            return self.recorder.record(Event::warning(warning), self.ui);
        }
        let id = open.is_saved.then(|| checkpoint.id.clone());
        let summary = store.in_background(move |store| {
            store.save(&checkpoint.ending_at(latest))?;
            store.summary(&store.changes(checkpoint.before, latest)?)
        });
        let event = match self.with_grace(summary).await {
            Ok(changes) if changes.file_count == 0 => return Ok(()),
            Ok(changes) => RunEvent::FilesChanged { checkpoint: id, changes }.into(),
            Err(error) if error.is_stop() => return Err(error),
            // The work is done, and its checkpoint stays open as that of a killed turn does.
            Err(error) => Event::warning(format!("cannot close the checkpoint: {error}")),
        };
        self.recorder.record(event, self.ui)
    }

    /// A stop does not wait for a long closing step, since undo also works on a checkpoint that was left open.
    async fn with_grace<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(self.stop.with_grace(work));
        match frontend::interruptible(self.ui, &mut work).await {
            Ok(done) => done,
            Err(interrupt) => {
                self.stop.raise(interrupt);
                work.await
            }
        }
    }
}
