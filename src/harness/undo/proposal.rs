//! What taking some checkpoints back would do to the working tree as it is now.

use std::collections::HashSet;
use std::path::PathBuf;

use super::paths::PathFilter;
use super::target::Span;
use crate::error::Result;
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::git::{RefChange, RefChangeKind};
use crate::store::checkpoint::{Change, Store, Transition};

pub(super) struct Proposal {
    pub now: ObjectId,
    pub target: ObjectId,
    pub changes: Vec<Change>,
    pub summary: ChangeSummary,
    /// These stay as they are, because of later edits.
    pub conflicts: Vec<Change>,
    /// What the turns destroyed, with no copy in their checkpoints.
    pub lost: Vec<Change>,
    /// New, and too large to have been saved.
    pub unsaved: Vec<PathBuf>,
    pub only_copies: Vec<PathBuf>,
    pub ref_changes: Vec<RefChange>,
}

impl Proposal {
    /// `spans` are newest first.
    pub async fn new(store: &Store, spans: &[Span], paths: &PathFilter) -> Result<Self> {
        let mut spans = spans.to_vec();
        spans.retain(|span| span.checkpoint.before != span.after);
        // With nothing to compare, no snapshot is taken: checkpoints may be off.
        if spans.is_empty() {
            return Ok(Self::at(ObjectId::NONE));
        }
        let now =
            store.snapshot_after(&Vec::from_iter(spans.iter().map(|span| span.after))).await?;
        let paths = paths.clone();
        store.in_background(move |store| Self::work_out(store, &spans, &paths, now)).await
    }

    fn at(now: ObjectId) -> Self {
        Self {
            now,
            target: now,
            changes: Vec::new(),
            summary: ChangeSummary::default(),
            conflicts: Vec::new(),
            lost: Vec::new(),
            unsaved: Vec::new(),
            only_copies: Vec::new(),
            ref_changes: Vec::new(),
        }
    }

    fn work_out(store: &Store, spans: &[Span], paths: &PathFilter, now: ObjectId) -> Result<Self> {
        let mut proposal = Self::at(now);
        let mut of_turns = Vec::new();
        for Span { checkpoint, after, left_alone } in spans {
            let is_restore = checkpoint.kind.is_restore();
            // An apply writes from the store, so it cannot have moved a file's only copy.
            let is_from_store = is_restore || checkpoint.job.is_some();
            let transition = Transition {
                from: *after,
                to: checkpoint.before,
                is_selected: &|change| paths.selects(change) && !left_alone.contains(&change.path),
                since: if is_from_store { None } else { checkpoint.time() },
            };
            let plan = store.plan(&transition, proposal.target)?;
            proposal.target = plan.target;
            proposal.conflicts.extend(plan.conflicts);
            proposal.only_copies.extend(plan.only_copies);
            if !is_restore {
                let mut effects = store.effects(checkpoint.before, *after)?;
                effects.retain(|path| paths.includes(path));
                proposal.lost.extend(effects.lost);
                proposal.unsaved.extend(effects.unsaved.into_iter().chain(plan.repositories));
                of_turns.extend(effects.ref_changes);
            }
        }
        proposal.conflicts.sort_by(|one, other| one.path.cmp(&other.path));
        proposal.conflicts.dedup_by(|one, other| one.path == other.path);
        proposal.changes = store.effects(now, proposal.target)?.changes;
        // The user has moved a new `.git` away, so the old one can come back after all.
        let restored: HashSet<&PathBuf> =
            proposal.changes.iter().map(|change| &change.path).collect();
        proposal.lost.retain(|one| !restored.contains(&one.path));
        proposal.summary = store.summary(&proposal.changes)?;
        let is_of_work = spans.iter().all(|span| !span.checkpoint.kind.is_restore());
        let has_new_repository = proposal.lost.iter().any(|change| change.path.ends_with(".git"));
        if is_of_work
            && !has_new_repository
            && !(of_turns.is_empty() && proposal.changes.is_empty())
        {
            proposal.ref_changes = ref_changes(store, spans, &of_turns)?;
        }
        Ok(proposal)
    }

    /// The conflicts that stop a restore. An ignored file, such as a server's log, stops none that has other work to do.
    pub fn blocking(&self) -> Vec<PathBuf> {
        let blocks = |change: &&Change| self.changes.is_empty() || !change.is_ignored();
        self.conflicts.iter().filter(blocks).map(|change| change.path.clone()).collect()
    }

    /// Whether something that the turns did stays done.
    pub fn leaves_anything(&self) -> bool {
        !(self.lost.is_empty() && self.unsaved.is_empty() && self.only_copies.is_empty())
    }
}

/// A command that moved HEAD back over a commit of the user's would drop that, so none is given then.
fn ref_changes(store: &Store, spans: &[Span], of_turns: &[RefChange]) -> Result<Vec<RefChange>> {
    let Some((newest, oldest)) = spans.first().zip(spans.last()) else { return Ok(Vec::new()) };
    let mut by_user = store.standing_ref_changes(newest.after, &[])?;
    for (later, earlier) in spans.iter().zip(&spans[1..]) {
        by_user.extend(store.ref_changes(earlier.after, later.checkpoint.before)?);
    }
    let mut changes = store.standing_ref_changes(oldest.checkpoint.before, of_turns)?;
    if by_user.iter().any(|change| change.kind == RefChangeKind::Head) {
        for change in changes.iter_mut().filter(|change| change.kind == RefChangeKind::Head) {
            change.way_back = None;
        }
    }
    Ok(changes)
}
