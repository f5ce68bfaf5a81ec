//! Undo and redo.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::list::short;
use super::target::{Target, writable_store};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::event::tree::{ChangeSummary, ObjectId, one_line_name};
use crate::session::{Frontend, frontend, undo_notes};
use crate::store::checkpoint::{Change, Checkpoint, CheckpointKind, Plan, Store, in_effect};
use crate::text;

const LISTED_FILES: usize = 200;
const NOT_COVERED: &str = "Ignored files and nested repositories are not covered.";

/// Whether to ask before restoring. With nobody to answer, the restore goes ahead.
#[derive(Clone, Copy, PartialEq)]
pub enum Confirm {
    Ask,
    Skip,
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
    /// The checkpoint that was reverted.
    reverted: String,
    /// The checkpoint of this undo or redo. `None` if the user said no.
    checkpoint: Option<String>,
    changes: ChangeSummary,
}

impl fmt::Display for Restored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = text::count(self.changes.file_count, "file");
        match (&self.checkpoint, self.action) {
            (None, _) => write!(f, "Nothing was changed."),
            (_, Direction::Undo) => {
                let hint = "/redo or `codexa redo` reverses this";
                write!(f, "Undid {}: {files} restored. {hint}.", self.reverted)
            }
            (_, Direction::Redo) => {
                write!(f, "Redid what {} undid: {files} restored.", self.reverted)
            }
        }
    }
}

/// Lists the files, and restores them. On a conflict nothing changes.
pub async fn restore(
    config: &Config,
    direction: Direction,
    target: &Target,
    confirm: Confirm,
    ui: &mut dyn Frontend,
) -> Result<Restored> {
    let store = writable_store(config)?;
    drop(sole_writer(&store)?);
    let history = store.history()?;
    let preview = async {
        let (reverted, after) = choose(direction, target, &store, &history).await?;
        let files = plan_for(direction, &store, &reverted, after).await?.0.files();
        let changes = store.in_background(move |store| store.summary(&files)).await?;
        Ok((reverted, after, changes))
    };
    let (reverted, after, changes) = frontend::interruptible(ui, preview).await??;
    ui.show(&Event::info(announcement(direction, &reverted, &changes)))?;
    let left = store.uncovered(Some(reverted.before), after)?;
    if !left.is_empty() {
        ui.show(&Event::info(format!("These are new since then, and stay:{}", listed(&left))))?;
    }
    let mut restored =
        Restored { action: direction, reverted: reverted.id.clone(), checkpoint: None, changes };
    let asks = confirm == Confirm::Ask && restored.changes.file_count > 0;
    if asks && frontend::confirm(ui, "The files above will be restored.").await? == Some(false) {
        return Ok(restored);
    }

    // The user may have saved a file while we waited for the answer.
    let _writing = sole_writer(&store)?;
    let (plan, now) = plan_for(direction, &store, &reverted, after).await?;
    let to_revert: Vec<&Checkpoint> = match reverted.kind {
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
    made.reverts = to_revert.iter().map(|checkpoint| checkpoint.id.clone()).collect();
    // If the last attempt was killed halfway, finish its checkpoint, so that a redo reverses all of it.
    let halfway = history
        .last()
        .filter(|last| last.kind == kind && last.after.is_none() && last.reverts == made.reverts);
    let made = halfway.cloned().unwrap_or(made);
    store.save(&made)?;
    store.apply(&plan).map_err(|error| {
        let hint = format!(
            "{}; the next {direction} finishes this one",
            error.hint.as_deref().unwrap_or("fix the error above")
        );
        error.hint(hint)
    })?;
    store.save(&Checkpoint::ending_at(&made, store.snapshot_after(now).await?))?;

    let sessions = to_revert
        .iter()
        .filter_map(|checkpoint| checkpoint.session.as_deref())
        .chain(target.session.as_deref());
    let note = note_for_agent(direction, &reverted, &plan.files());
    for session in sessions.collect::<BTreeSet<_>>() {
        undo_notes::leave(&config.paths, session, &note)?;
    }
    restored.checkpoint = Some(made.id);
    restored.changes = store.summary(&plan.files())?;
    Ok(restored)
}

fn sole_writer(store: &Store) -> Result<std::fs::File> {
    match store.join_writers()? {
        (lock, false) => Ok(lock),
        _ => Err(Error::failed(Code::WorkspaceBusy, "an agent is changing this folder now")
            .hint("wait for it, or run `codexa cancel` in a terminal to stop it")),
    }
}

async fn choose(
    direction: Direction,
    target: &Target,
    store: &Store,
    history: &[Checkpoint],
) -> Result<(Checkpoint, ObjectId)> {
    let nothing = |message: String| {
        let code = match direction {
            Direction::Undo => Code::NothingToUndo,
            Direction::Redo => Code::NothingToRedo,
        };
        Error::failed(code, message)
            .hint("/checkpoints or `codexa checkpoints` lists the checkpoints")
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
        "nothing was changed, because the {direction} conflicts with later edits to:{}",
        listed(&plan.conflicts)
    );
    let id = &checkpoint.id;
    let hint =
        format!("revert those edits first; `/diff {id}` or `codexa diff {id}` shows the change");
    Err(Error::failed(Code::Conflict, message).hint(hint))
}

/// The paths, each on its own indented line.
pub fn listed(paths: &[PathBuf]) -> String {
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
        CheckpointKind::Turn => "Edits that you made during that turn are undone too. ",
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
