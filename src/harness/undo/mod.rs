//! Naming, listing, showing and taking back checkpoints.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::event::run::{ChangeSummary, ObjectId, one_line_name};
use crate::session::{Frontend, frontend, snapshot};
use crate::store::checkpoint::{Change, Checkpoint, CheckpointKind, Plan, Store, in_effect};
use crate::text;

const LISTED_FILES: usize = 200;
const NOT_COVERED: &str = "Ignored files and nested repositories are not covered.";

/// A checkpoint as the user sees it.
#[derive(Serialize)]
pub struct ListedCheckpoint {
    pub id: String,
    at: String,
    kind: CheckpointKind,
    label: String,
    session: Option<String>,
    /// How many it changed. `None` for a moment, and for work that has not ended.
    files: Option<usize>,
    undone: bool,
}

impl ListedCheckpoint {
    fn new(checkpoint: &Checkpoint, files: Option<usize>, undone: bool) -> Self {
        let Checkpoint { id, at, kind, label, session, .. } = checkpoint.clone();
        Self { id, at, kind, label, session, files, undone }
    }

    pub fn saved(&self) -> String {
        format!("Saved checkpoint {}. {}", self.id, self.label).trim_end().to_owned()
    }
}

pub fn table(entries: &[ListedCheckpoint]) -> String {
    let row = |entry: &ListedCheckpoint| {
        let (kind, files) = match (entry.kind, entry.files) {
            (CheckpointKind::Named, _) => ("named", String::new()),
            (_, None) => ("turn", "unfinished".to_owned()),
            (CheckpointKind::Undo, Some(files)) => ("undo", text::count(files, "file")),
            (CheckpointKind::Redo, Some(files)) => ("redo", text::count(files, "file")),
            (_, Some(files)) => ("turn", text::count(files, "file")),
        };
        let files = if entry.undone { format!("{files}, undone") } else { files };
        [
            entry.id.clone(),
            text::local_time(&entry.at),
            kind.to_owned(),
            files,
            short(&entry.label).to_owned(),
        ]
    };
    if entries.is_empty() {
        return "There is no checkpoint in this folder yet.".to_owned();
    }
    text::table(&entries.iter().map(row).collect::<Vec<_>>())
}

fn short(label: &str) -> &str {
    &label[..label.floor_char_boundary(60)]
}

fn writable_store(config: &Config) -> Result<Store> {
    if config.invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "with --ephemeral there are no checkpoints")
            .hint("start Codexa without it"));
    }
    Ok(Store::new(config))
}

/// Saves the workspace as it is now.
pub async fn name(config: &Config, label: &str) -> Result<ListedCheckpoint> {
    let store = writable_store(config)?;
    let checkpoint = Checkpoint::new(CheckpointKind::Named, label, None, store.snapshot().await?);
    store.save(&checkpoint).map(|()| ListedCheckpoint::new(&checkpoint, None, false))
}

/// Newest first, without the turns that changed no file.
pub fn list(config: &Config, limit: usize) -> Result<Vec<ListedCheckpoint>> {
    let store = Store::new(config);
    let history = store.history()?;
    let standing: HashSet<&str> =
        in_effect(&history).map(|checkpoint| checkpoint.id.as_str()).collect();
    let entry = |checkpoint: &Checkpoint| {
        let files = checkpoint
            .after
            .and_then(|after| store.changes(checkpoint.before, after).ok())
            .map(|changes| changes.len());
        let is_listed = matches!(
            (checkpoint.kind, files),
            (CheckpointKind::Named | CheckpointKind::Turn, None) | (_, Some(1..))
        );
        is_listed.then(|| {
            ListedCheckpoint::new(checkpoint, files, !standing.contains(checkpoint.id.as_str()))
        })
    };
    Ok(history.iter().rev().filter_map(entry).take(limit).collect())
}

/// Which checkpoint is meant.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// A label, or the start of a checkpoint's or session's id. With none, it is the latest.
    pub name: Option<&'a str>,
    /// The shell's session, whose own turns come first.
    pub session: Option<&'a str>,
}

impl Target<'_> {
    /// Its `after` is filled in from the working tree if it has none. `kind` is what "the latest" means.
    async fn find(
        self,
        kind: CheckpointKind,
        store: &Store,
        history: &[Checkpoint],
    ) -> Result<Option<(Checkpoint, ObjectId)>> {
        let latest = || {
            in_effect(history).filter(move |checkpoint| {
                checkpoint.kind == kind
                    && (kind == CheckpointKind::Turn || checkpoint.after.is_some())
            })
        };
        let Some(name) = self.name else {
            let own = latest().filter(|checkpoint| {
                self.session.is_some() && checkpoint.session.as_deref() == self.session
            });
            let has_own = history.iter().any(|checkpoint| {
                self.session.is_some() && checkpoint.session.as_deref() == self.session
            });
            return if has_own && kind == CheckpointKind::Turn {
                first_that_changed(own, store).await
            } else {
                first_that_changed(latest(), store).await
            };
        };
        let listed = || {
            history.iter().rev().filter(|checkpoint| {
                checkpoint.kind != CheckpointKind::Verified && !name.is_empty()
            })
        };
        let labelled = listed().find(|checkpoint| {
            checkpoint.kind == CheckpointKind::Named && checkpoint.label == name
        });
        let by_id: Vec<&Checkpoint> =
            listed().filter(|checkpoint| checkpoint.id.starts_with(name)).collect();
        let sessions: BTreeSet<&str> = listed()
            .filter_map(|checkpoint| checkpoint.session.as_deref())
            .filter(|id| id.starts_with(name))
            .collect();
        let hint = "`codexa checkpoints` lists them";
        match (labelled, &by_id[..], sessions.len()) {
            (Some(found), ..) | (None, &[found], 0) => {
                Ok(Some((found.clone(), end_of(found, store).await?)))
            }
            (None, [], 1) => {
                first_that_changed(
                    latest().filter(|turn| turn.session.as_deref() == sessions.first().copied()),
                    store,
                )
                .await
            }
            (None, [], 0) => Err(Error::usage(
                Code::UnknownCheckpoint,
                format!("no checkpoint here has the label or id {name:?}"),
            )
            .hint(hint)),
            _ => Err(Error::usage(
                Code::AmbiguousCheckpoint,
                format!("more than one id starts with {name:?}"),
            )
            .hint(hint)),
        }
    }
}

async fn end_of(checkpoint: &Checkpoint, store: &Store) -> Result<ObjectId> {
    match checkpoint.after {
        Some(after) => Ok(after),
        None => store.snapshot_after(checkpoint.before).await,
    }
}

async fn first_that_changed(
    checkpoints: impl Iterator<Item = &Checkpoint>,
    store: &Store,
) -> Result<Option<(Checkpoint, ObjectId)>> {
    for checkpoint in checkpoints {
        let after = end_of(checkpoint, store).await?;
        if !store.changes(checkpoint.before, after)?.is_empty() {
            return Ok(Some((checkpoint.clone(), after)));
        }
    }
    Ok(None)
}

#[derive(Default, Serialize)]
pub struct Diff {
    pub checkpoint: Option<String>,
    pub changes: ChangeSummary,
    pub patch: String,
}

/// What a turn changed, or all that has changed since a named checkpoint.
pub async fn diff(config: &Config, target: Target<'_>) -> Result<Diff> {
    let store = writable_store(config)?;
    let Some((checkpoint, after)) =
        target.find(CheckpointKind::Turn, &store, &store.history()?).await?
    else {
        return Ok(Diff::default());
    };
    let changes = store.changes(checkpoint.before, after)?;
    Ok(Diff {
        checkpoint: Some(checkpoint.id),
        changes: store.summary(&changes)?,
        patch: store.patch(&changes)?,
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Undo,
    Redo,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Serialize)]
pub struct Restored {
    action: Direction,
    /// The checkpoint that was taken back.
    reverted: String,
    /// The one that this made. `None` if the user said no.
    checkpoint: Option<String>,
    changes: ChangeSummary,
}

impl fmt::Display for Restored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = text::count(self.changes.file_count, "file");
        match (&self.checkpoint, self.action) {
            (None, _) => write!(f, "Nothing was changed."),
            (_, Direction::Undo) => {
                write!(f, "Undid {}: {files} restored. `redo` takes this back.", self.reverted)
            }
            (_, Direction::Redo) => {
                write!(f, "Redid what {} undid: {files} restored.", self.reverted)
            }
        }
    }
}

/// Lists the files, asks if `asks` and somebody can answer, and restores them. On a conflict nothing changes.
pub async fn restore(
    config: &Config,
    direction: Direction,
    target: Target<'_>,
    asks: bool,
    ui: &mut dyn Frontend,
) -> Result<Restored> {
    let store = writable_store(config)?;
    drop(sole_writer(&store)?);
    let history = store.history()?;
    let (reverted, after) = choose(direction, target, &store, &history).await?;
    let plan = plan_for(direction, &store, &reverted, after).await?.0;
    let changes = store.summary(&plan.files())?;
    ui.show(&Event::info(announcement(direction, &reverted, &changes)))?;
    let left = store.uncovered(Some(reverted.before), after)?;
    if !left.is_empty() {
        ui.show(&Event::info(format!("These are new since then, and stay:{}", listed(&left))))?;
    }
    let mut restored =
        Restored { action: direction, reverted: reverted.id.clone(), checkpoint: None, changes };
    let asks = asks && restored.changes.file_count > 0;
    if asks && frontend::confirm(ui, "The files above will be restored.").await? == Some(false) {
        return Ok(restored);
    }

    // The user may have saved a file while the question stood.
    let _writing = sole_writer(&store)?;
    let (plan, now) = plan_for(direction, &store, &reverted, after).await?;
    let taken_back: Vec<&Checkpoint> = match reverted.kind {
        CheckpointKind::Named => {
            let later: HashSet<&str> = history
                .iter()
                .rev()
                .map(|later| later.id.as_str())
                .take_while(|id| *id != reverted.id)
                .collect();
            in_effect(&history)
                .filter(|turn| {
                    turn.kind == CheckpointKind::Turn && later.contains(turn.id.as_str())
                })
                .collect()
        }
        _ => vec![&reverted],
    };
    if reverted.kind == CheckpointKind::Turn {
        store.save(&Checkpoint::ending_at(&reverted, after))?;
    }
    let kind =
        if direction == Direction::Undo { CheckpointKind::Undo } else { CheckpointKind::Redo };
    let mut made = Checkpoint::new(kind, &reverted.label, reverted.session.as_deref(), now);
    made.reverts = taken_back.iter().map(|checkpoint| checkpoint.id.clone()).collect();
    // One that was killed halfway is finished, so that a redo takes back all of it.
    let halfway = history
        .last()
        .filter(|last| last.kind == kind && last.after.is_none() && last.reverts == made.reverts);
    let made = halfway.cloned().unwrap_or(made);
    store.save(&made)?;
    store.apply(&plan).map_err(|error| {
        let hint = format!(
            "{}; the next {direction} finishes this one",
            error.hint.as_deref().unwrap_or("mend that")
        );
        error.hint(hint)
    })?;
    store.save(&Checkpoint::ending_at(&made, store.snapshot_after(now).await?))?;

    let sessions = taken_back
        .iter()
        .filter_map(|checkpoint| checkpoint.session.as_deref())
        .chain(target.session);
    let note = note_for_agent(direction, &reverted, &plan.files());
    sessions
        .collect::<BTreeSet<_>>()
        .into_iter()
        .try_for_each(|session| snapshot::leave_note(&config.paths, session, &note))?;
    (restored.checkpoint, restored.changes) = (Some(made.id), store.summary(&plan.files())?);
    Ok(restored)
}

fn sole_writer(store: &Store) -> Result<std::fs::File> {
    match store.join_writers()? {
        (lock, false) => Ok(lock),
        _ => Err(Error::failed(Code::WorkspaceBusy, "an agent is changing this folder now")
            .hint("wait for it, or stop it with `codexa cancel`")),
    }
}

async fn choose(
    direction: Direction,
    target: Target<'_>,
    store: &Store,
    history: &[Checkpoint],
) -> Result<(Checkpoint, ObjectId)> {
    let nothing = |message: String| {
        let code = match direction {
            Direction::Undo => Code::NothingToUndo,
            Direction::Redo => Code::NothingToRedo,
        };
        Error::failed(code, message).hint("`codexa checkpoints` lists what there is")
    };
    let kind =
        if direction == Direction::Undo { CheckpointKind::Turn } else { CheckpointKind::Undo };
    let found = target
        .find(kind, store, history)
        .await?
        .ok_or_else(|| nothing(format!("there is nothing to {direction}")))?;
    if !in_effect(history).any(|checkpoint| checkpoint.id == found.0.id) {
        return Err(nothing(format!("checkpoint {} is undone already", found.0.id)));
    }
    Ok(found)
}

/// Also returns the working tree's snapshot.
async fn plan_for(
    direction: Direction,
    store: &Store,
    checkpoint: &Checkpoint,
    after: ObjectId,
) -> Result<(Plan, ObjectId)> {
    let now = store.snapshot_after(after).await?;
    let plan = store.plan(after, checkpoint.before, now)?;
    if plan.conflicts.is_empty() {
        return Ok((plan, now));
    }
    let message = format!(
        "nothing was changed, because the {direction} clashes with later edits to:{}",
        listed(&plan.conflicts)
    );
    Err(Error::failed(Code::Conflict, message).hint(format!(
        "take those edits back first; `codexa diff {}` shows the change",
        checkpoint.id
    )))
}

/// Each on a line of its own.
pub(super) fn listed(paths: &[PathBuf]) -> String {
    paths
        .iter()
        .take(LISTED_FILES)
        .map(|path| format!("\n  {}", one_line_name(&path.to_string_lossy())))
        .collect()
}

fn announcement(direction: Direction, checkpoint: &Checkpoint, changes: &ChangeSummary) -> String {
    let caveat = match checkpoint.kind {
        CheckpointKind::Named => "This includes your own edits since the checkpoint. ",
        CheckpointKind::Turn if checkpoint.was_cut_short => {
            "That turn was cut short, so this includes your own edits since it began. "
        }
        CheckpointKind::Turn => "What you saved during that turn looks like the agent's work. ",
        _ => "",
    };
    let listing: String =
        changes.listing(LISTED_FILES).lines().map(|line| format!("{line}\n")).collect();
    format!(
        "{direction} of {} ({}): {changes}\n{listing}{caveat}{NOT_COVERED}",
        checkpoint.id,
        short(&checkpoint.label)
    )
}

fn note_for_agent(direction: Direction, checkpoint: &Checkpoint, changes: &[Change]) -> String {
    let what = match (direction, checkpoint.kind) {
        (Direction::Redo, _) => "brought back changes that they had undone",
        (_, CheckpointKind::Named) => "undid all changes since a checkpoint",
        _ => "undid the changes of an earlier turn",
    };
    let files = changes.iter().take(LISTED_FILES).map(|change| {
        format!("\n{} {}", change.kind().past_tense(), one_line_name(&change.name()))
    });
    format!(
        "The user {what}. Read these files again before you rely on them:{}",
        files.collect::<String>()
    )
}
