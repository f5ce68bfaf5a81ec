//! What one undo, redo or rewind is to take back, and why it may be refused.

use std::fmt;

use serde::Serialize;

use super::paths::PathFilter;
use super::proposal::Proposal;
use super::report::{self, listed};
use super::target::{History, Span, principal};
use crate::error::{Code, Error, Result};
use crate::event::TurnId;
use crate::event::tree::one_line_name;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, name_of};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Undo,
    Redo,
    Rewind,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What to take back.
pub(super) struct Reversal {
    pub direction: Direction,
    pub heading: String,
    /// Newest first.
    pub spans: Vec<Span>,
    pub paths: PathFilter,
    /// The checkpoints that count as taken back afterwards.
    pub reverts: Vec<String>,
    pub label: String,
    pub session: Option<String>,
    /// The turns that leave that session's conversation, or come back to it.
    pub turns: Vec<TurnId>,
    /// How many those are, as the user counts.
    pub steps: usize,
    /// The checkpoint of an attempt that was killed, if this finishes it.
    pub unfinished: Option<Checkpoint>,
}

impl Reversal {
    pub fn new(direction: Direction, spans: Vec<Span>, paths: PathFilter) -> Self {
        let principal = principal(&spans);
        Self {
            direction,
            heading: principal
                .map(|one| report::heading(direction, one, &spans))
                .unwrap_or_default(),
            label: principal.map(|one| one.checkpoint.label.clone()).unwrap_or_default(),
            session: principal.and_then(|one| one.checkpoint.session.clone()),
            reverts: spans.iter().map(|span| span.checkpoint.id.clone()).collect(),
            turns: Vec::new(),
            steps: 0,
            unfinished: None,
            paths,
            spans,
        }
    }

    /// The rest of a restore of this `kind` that was killed, if nothing has happened since.
    pub fn unfinished(
        history: &History,
        kind: CheckpointKind,
        paths: &PathFilter,
    ) -> Option<Reversal> {
        let last = history.all.last().filter(|last| last.kind == kind)?;
        // Taking this back leads from where the attempt began to where it was going.
        let mut backwards = last.clone();
        backwards.before = last.restoring?;
        let direction = match kind {
            CheckpointKind::Redo => Direction::Redo,
            _ if last.turns.is_empty() => Direction::Undo,
            _ => Direction::Rewind,
        };
        Some(Reversal {
            heading: format!("the last {direction} was cut short, and this finishes it"),
            reverts: last.reverts.clone(),
            turns: last.turns.clone(),
            steps: last.turns.len(),
            unfinished: Some(last.clone()),
            ..Reversal::new(direction, vec![Span::new(backwards, last.before)], paths.clone())
        })
    }

    /// An undo that would take nothing back must not pass for one that did, nor go on to the turn before.
    pub fn refuse_if_nothing_goes_back(&self, proposal: &Proposal) -> Result<()> {
        let is_stuck = proposal.leaves_anything() || !proposal.ref_changes.is_empty();
        let is_plain_undo = self.direction == Direction::Undo
            && self.paths.skip.is_empty()
            && self.unfinished.is_none();
        if !is_plain_undo
            || !is_stuck
            || !proposal.changes.is_empty()
            || !proposal.conflicts.is_empty()
        {
            return Ok(());
        }
        let caveats = report::caveats(proposal).join("\n");
        let message = format!("the {} can take nothing back\n{caveats}", self.heading);
        Err(Error::failed(Code::NothingToUndo, message).hint(
            "`undo --skip .` passes over that turn, so that the next undo reaches the one before",
        ))
    }

    pub fn conflict(&self, proposal: &Proposal) -> Error {
        let blocking = proposal.blocking();
        let direction = self.direction;
        if let Some(path) = blocking.iter().find(|path| proposal.only_copies.contains(path)) {
            let name = one_line_name(&name_of(path));
            let message = format!(
                "nothing was changed, because the turn put a file at {name} that may be the only copy of something"
            );
            return Error::failed(Code::Conflict, message)
                .hint("move that file away and try again, or leave it out with --skip");
        }
        let message = format!(
            "nothing was changed, because the {direction} conflicts with later edits to:{}",
            listed(&blocking)
        );
        let first = blocking.first().map(|path| name_of(path)).unwrap_or_default();
        let first = text::escape(&shlex::try_quote(&first).unwrap_or_default());
        let mut hint = format!("`--skip {first}` leaves it as it is, and does the rest");
        if let Some(id) = principal(&self.spans).map(|span| &span.checkpoint.id) {
            hint += &format!("; `/diff {id}` or `codexa diff {id}` shows the change");
        }
        Error::failed(Code::Conflict, message).hint(hint)
    }
}
