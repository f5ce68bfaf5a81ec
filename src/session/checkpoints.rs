//! The checkpoint around a turn that may write, or around a whole run.

use std::collections::HashSet;

use super::background::BackgroundCheckpoint;
use super::frontend::{self, Frontend};
use super::recorder::Recorder;
use super::stop::Stop;
use crate::agent::RunningCommands;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::run::RunEvent;
use crate::event::tree::one_line_name;
use crate::event::{Event, TurnId};
use crate::store::checkpoint::{
    Checkpoint, CheckpointKind, Effects, Lock, ObjectId, Retention, Store,
};
use crate::store::{log, workspaces};

const SECOND_WRITER: &str = "another Codexa session is changing this folder now; \
                             undo and checks in either one will include the other's edits";

/// How many of the things that are too large are named.
const NAMED: usize = 10;

/// Where a session's snapshots go.
#[derive(Default)]
pub struct Checkpoints {
    /// Set for a scratch copy, and for runs that save no checkpoint.
    unsaved_store: Option<Store>,
    /// The workspace passed a limit, and is not scanned again.
    is_too_large: bool,
    /// What the user has been told is too large to save.
    left_out: HashSet<String>,
    background: Option<BackgroundCheckpoint>,
    /// Whether a checkpoint was saved since the store was last kept within its limits.
    needs_tidying: bool,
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
    /// The id of the turn that was due when it was opened.
    next_turn: TurnId,
    /// A snapshot was stopped or failed, so `latest` is out of date.
    is_behind: bool,
    _writing: Option<Lock>,
}

/// Opens, refreshes and closes checkpoints for a session.
pub(super) struct Snapshotter<'a> {
    pub checkpoints: &'a mut Checkpoints,
    pub recorder: &'a mut Recorder,
    pub config: &'a Config,
    pub commands: Option<RunningCommands>,
    pub stop: &'a Stop,
    pub ui: &'a mut dyn Frontend,
}

impl Checkpoints {
    pub fn in_store(store: Store) -> Self {
        Self { unsaved_store: Some(store), ..Self::default() }
    }

    pub(super) fn store(&self, config: &Config) -> Option<Store> {
        if self.is_too_large {
            return None;
        }
        if config.saves_checkpoints() {
            Some(Store::new(config))
        } else {
            self.unsaved_store.clone()
        }
    }

    /// For when the agent has been ended.
    pub(super) async fn finish(self) {
        if let Some(background) = self.background {
            background.finish().await;
        }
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

    pub fn is_behind(&self) -> bool {
        self.is_behind && self.trees.is_some()
    }

    /// For the log, as `turn` begins.
    pub(super) fn snapshot_event(&self, turn: TurnId) -> Option<Event> {
        let trees = self.trees()?;
        let checkpoint = self.is_saved.then(|| trees.checkpoint.id.clone());
        Some(Event::Snapshot { turn, tree: trees.latest, checkpoint })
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
        if let Some(background) = self.checkpoints.background.take() {
            background.cancel();
        }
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
        let is_in_copy = self.config.original.is_some();
        if is_saved && !is_in_copy {
            self.checkpoints.needs_tidying = true;
            // A shell may be killed, or be still open, when its folder is renamed.
            workspaces::remember(&self.config.paths, &self.config.workspace);
        }
        if !is_in_copy && (!is_saved || trees.is_none()) {
            // Where the store cannot be written, no undo can run either.
            let _ = Store::new(self.config).note_unsaved_turn();
        }
        if let Some(trees) = &trees {
            self.name_what_is_left_out(&trees.store, trees.latest)?;
        }
        Ok(OpenCheckpoint {
            trees,
            is_saved,
            is_of_run: false,
            next_turn: self.recorder.conversation().next_turn(),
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

    /// Names each thing once.
    fn name_what_is_left_out(&mut self, store: &Store, tree: ObjectId) -> Result<()> {
        let mut names = store.notes(tree)?.left_out;
        names.retain(|name| self.checkpoints.left_out.insert(name.clone()));
        if names.is_empty() {
            return Ok(());
        }
        let mut list: Vec<String> =
            names.iter().take(NAMED).map(|name| one_line_name(name)).collect();
        if names.len() > NAMED {
            list.push(format!("and {} more", names.len() - NAMED));
        }
        let warning =
            format!("too large for checkpoints, so not covered by undo: {}", list.join(", "));
        self.recorder.record(Event::warning(warning), self.ui)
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
            let now = trees.store.snapshot_after(&[trees.start()]).await?;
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
        let mut ended = checkpoint.ending_at(latest);
        ended.is_of_checks =
            open.is_of_run && self.recorder.conversation().next_turn() == open.next_turn;
        ended.ended_at = Some(log::now());
        // Undo does not reach into a job's copy.
        let is_saved = open.is_saved && self.config.job.is_none();
        let described = store.in_background(move |store| {
            store.save(&ended)?;
            let effects = if is_saved {
                store.effects(ended.before, latest)?
            } else {
                // With no undo, only the project's own changes are of interest.
                Effects { changes: store.changes(ended.before, latest)?, ..Effects::default() }
            };
            Ok((store.summary(&effects.changes)?, effects.warnings()))
        });
        let (changes, losses) = match self.with_grace(described).await {
            Ok(described) => described,
            Err(error) if error.is_stop() => return Err(error),
            // The work is done, and its checkpoint stays open as that of a killed turn does.
            Err(error) => {
                return self.recorder.record(
                    Event::warning(format!("cannot close the checkpoint: {error}")),
                    self.ui,
                );
            }
        };
        if changes.file_count > 0 {
            let id = is_saved.then(|| checkpoint.id.clone());
            self.recorder
                .record(RunEvent::FilesChanged { checkpoint: id, changes }.into(), self.ui)?;
        }
        for loss in losses {
            self.recorder.record(Event::warning(loss), self.ui)?;
        }
        self.name_what_is_left_out(&store, latest)?;
        if is_saved && let Some(commands) = self.commands.take().filter(RunningCommands::any) {
            let session = checkpoint.session.as_deref();
            let next =
                Checkpoint::new(CheckpointKind::Background, &checkpoint.label, session, latest);
            self.checkpoints.background =
                Some(BackgroundCheckpoint::begin(Store::new(self.config), next, commands)?);
        }
        Ok(())
    }

    /// Keeps the store within its limits. It comes after the work, whose own use of the store would prevent it.
    pub async fn tidy(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.checkpoints.needs_tidying) || self.stop.check().is_err() {
            return Ok(());
        }
        let retention = Retention::of(self.config);
        let store = Store::new(self.config);
        let tidying = store.in_background(move |store| store.tidy(retention));
        match frontend::interruptible(self.ui, tidying).await {
            Ok(Err(error)) => {
                self.ui.show(&Event::warning(format!("cannot prune the checkpoints: {error}")))
            }
            Ok(Ok(_)) | Err(_) => Ok(()),
        }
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
