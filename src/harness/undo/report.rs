//! What the user and the agent are told of an undo, a redo or a rewind.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::list::short;
use super::proposal::Proposal;
use super::reversal::Direction;
use super::target::Span;
use crate::event::ChangeKind;
use crate::event::tree::{ChangeSummary, one_line_name};
use crate::store::checkpoint::{Change, CheckpointKind, describe_losses, name_of};
use crate::text;

const LISTED_FILES: usize = 200;

#[derive(Serialize)]
pub struct Restored {
    pub(super) action: Direction,
    /// The checkpoint that was reverted, or the newest of them.
    pub(super) reverted: Option<String>,
    /// The checkpoint of this undo or redo. `None` if the user said no.
    pub(super) checkpoint: Option<String>,
    pub(super) changes: ChangeSummary,
    /// How many turns left the conversation, or came back to it.
    pub(super) turns: usize,
    /// What cannot be brought back.
    pub(super) lost: Vec<String>,
    /// What stays as it is, though the turn changed it.
    pub(super) left: Vec<String>,
    /// The command lines that put HEAD, branches and stashes back.
    pub(super) git_commands: Vec<String>,
    #[serde(skip)]
    pub(super) removed: usize,
}

impl Restored {
    pub(super) fn new(
        action: Direction,
        reverted: Option<&Span>,
        turns: usize,
        proposal: &Proposal,
    ) -> Self {
        let conflicts = proposal.conflicts.iter().map(|change| &change.path);
        let left = conflicts.chain(&proposal.only_copies).chain(&proposal.unsaved);
        Self {
            action,
            reverted: reverted.map(|span| span.checkpoint.id.clone()),
            checkpoint: None,
            changes: proposal.summary.clone(),
            turns,
            lost: proposal.lost.iter().map(Change::shown_name).collect(),
            left: left.map(|path| name_of(path)).collect(),
            git_commands: proposal
                .ref_changes
                .iter()
                .filter_map(|change| change.way_back.clone())
                .collect(),
            removed: proposal.changes.iter().filter(|change| change.new.is_none()).count(),
        }
    }

    /// `false` if the user said no.
    pub fn is_done(&self) -> bool {
        self.checkpoint.is_some()
    }

    pub fn has_changed_conversation(&self) -> bool {
        self.is_done() && self.turns > 0
    }

    fn files(&self) -> String {
        match (self.changes.file_count - self.removed, self.removed) {
            (0, 0) => "no file changed".to_owned(),
            (restored, 0) => format!("{} restored", text::count(restored, "file")),
            (0, removed) => format!("{} removed", text::count(removed, "file")),
            (restored, removed) => {
                format!("{} restored, {removed} removed", text::count(restored, "file"))
            }
        }
    }
}

impl fmt::Display for Restored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_done() {
            return write!(f, "Nothing was changed.");
        }
        let mut files = self.files();
        if !self.lost.is_empty() {
            files += &format!(", {} lost", self.lost.len());
        }
        let reverted = self.reverted.as_deref().unwrap_or_default();
        let turns = text::count(self.turns, "turn");
        let hint = "/redo or `codexa redo` reverses this";
        match self.action {
            Direction::Undo if self.changes.file_count == 0 => {
                write!(f, "Passed over {reverted}: {files}.")
            }
            Direction::Undo => write!(f, "Undid {reverted}: {files}. {hint}."),
            Direction::Rewind => write!(f, "Rewound {turns}: {files}. {hint}."),
            Direction::Redo if self.turns > 0 => write!(f, "Brought back {turns}: {files}."),
            Direction::Redo => write!(f, "Reversed the last undo: {files}."),
        }
    }
}

/// The paths, each on its own indented line.
pub fn listed(paths: &[PathBuf]) -> String {
    let line = |path: &PathBuf| format!("\n  {}", one_line_name(&name_of(path)));
    let mut lines: String = paths.iter().take(LISTED_FILES).map(line).collect();
    if paths.len() > LISTED_FILES {
        lines += &format!("\n  and {} more", paths.len() - LISTED_FILES);
    }
    lines
}

/// A heading for work that is named by its checkpoints.
pub(super) fn heading(direction: Direction, principal: &Span, spans: &[Span]) -> String {
    let checkpoint = &principal.checkpoint;
    let turns = spans.iter().filter(|span| span.checkpoint.kind == CheckpointKind::Turn).count();
    let earlier = match turns {
        0 | 1 => String::new(),
        _ => format!(" and {}", text::count(turns - 1, "earlier turn")),
    };
    format!("{direction} of {} ({}){earlier}", checkpoint.id, short(&checkpoint.label))
}

/// What will change.
pub(super) fn announcement(heading: &str, spans: &[Span], proposal: &Proposal) -> String {
    let mut lines = vec![format!("{heading}: {}", proposal.summary)];
    if proposal.changes.is_empty() {
        return lines.join("\n");
    }
    lines.push(proposal.summary.listing(LISTED_FILES));
    let has = |kind| spans.iter().any(|span| span.checkpoint.kind == kind);
    let is_open =
        |span: &Span| span.checkpoint.kind == CheckpointKind::Turn && span.checkpoint.was_cut_short;
    let caveat = if has(CheckpointKind::Named) {
        "This includes your own edits since the checkpoint."
    } else if spans.iter().any(is_open) {
        "That turn was cut short, so this includes your own edits since it began."
    } else if has(CheckpointKind::Sequel) || has(CheckpointKind::Background) {
        "Edits that you made during that turn, or while its commands ran, are undone too."
    } else if has(CheckpointKind::Turn) && spans.iter().any(|span| span.checkpoint.job.is_none()) {
        "Edits that you made during that turn are undone too."
    } else {
        return lines.join("\n");
    };
    lines.push(caveat.to_owned());
    lines.join("\n")
}

/// What will not go back, each kind as one message.
pub(super) fn caveats(proposal: &Proposal) -> Vec<String> {
    let mut all = Vec::from_iter(describe_losses(&proposal.lost));
    let blocking = proposal.blocking();
    let mut changed_since: Vec<PathBuf> =
        proposal.conflicts.iter().map(|one| one.path.clone()).collect();
    changed_since.retain(|path| blocking.binary_search(path).is_err());
    let log_of_database =
        |change: &Change| Some(change.path.to_str()?.strip_suffix("-wal")?.into());
    let databases: Vec<PathBuf> = proposal.changes.iter().filter_map(log_of_database).collect();
    for (what, paths) in [
        (
            "these stay, since each may be the only copy of something that was there before",
            &proposal.only_copies,
        ),
        ("these are new, and stay", &proposal.unsaved),
        (
            "these databases seem to be open; restart what uses them, or it will not see them go back",
            &databases,
        ),
        ("these ignored files have changed since, and stay as they are", &changed_since),
    ] {
        if !paths.is_empty() {
            all.push(format!("{what}:{}", listed(paths)));
        }
    }
    all.extend(proposal.ref_changes.iter().map(ToString::to_string));
    all
}

pub(super) fn note_for_agent(what: &str, files: &[(ChangeKind, &Path)]) -> String {
    let line = |(kind, path): &(ChangeKind, &Path)| {
        format!("\n{} {}", kind.past_tense(), one_line_name(&name_of(path)))
    };
    let files: String = files.iter().take(LISTED_FILES).map(line).collect();
    format!("The user {what}. Read these files again before you rely on them:{files}")
}
