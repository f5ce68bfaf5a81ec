//! Two sessions that wrote to the folder at once. A checkpoint cannot tell whose each change was.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;

use super::list::short;
use super::proposal::Proposal;
use super::report::listed;
use super::reversal::Reversal;
use super::target::History;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, in_effect};
use crate::store::sessions::Sessions;

pub(super) struct Overlap {
    /// Each names the other work.
    others: BTreeSet<String>,
    /// What changed while both were at work, and would go back.
    paths: Vec<PathBuf>,
}

impl Overlap {
    pub fn find(
        config: &Config,
        reversal: &Reversal,
        proposal: &Proposal,
        history: &History,
    ) -> Result<Option<Self>> {
        let sessions = Sessions::new(&config.paths);
        let period = |one: &Checkpoint| Some((one.time()?, end_of(one, &sessions)?));
        let is_undone =
            |one: &Checkpoint| reversal.spans.iter().any(|span| span.checkpoint.id == one.id);
        let theirs = in_effect(&history.all)
            .filter(|one| one.kind == CheckpointKind::Turn && !is_undone(one))
            .filter_map(|one| Some((one, period(one)?)));
        let theirs: Vec<_> = theirs.collect();
        let going_back: BTreeSet<&PathBuf> = proposal.changes.iter().map(|one| &one.path).collect();
        let mut others = BTreeSet::new();
        let mut paths = BTreeSet::new();
        for span in
            reversal.spans.iter().filter(|span| span.checkpoint.kind == CheckpointKind::Turn)
        {
            let own = &span.checkpoint;
            let Some((start, end)) = period(own) else { continue };
            for (other, (their_start, their_end)) in &theirs {
                if other.session == own.session || *their_start >= end || *their_end <= start {
                    continue;
                }
                let from = if *their_start > start { other.before } else { own.before };
                let to = match other.after {
                    Some(after) if *their_end < end && !other.was_cut_short => after,
                    _ => span.after,
                };
                let changes = history.store.changes_with_ignored(from, to)?;
                let changed = changes.into_iter().map(|change| change.path);
                let shared: Vec<_> = changed.filter(|path| going_back.contains(path)).collect();
                if !shared.is_empty() {
                    let session = other.session.as_ref().unwrap_or(&other.id);
                    others.insert(format!("{session} ({})", short(&other.label)));
                    paths.extend(shared);
                }
            }
        }
        Ok((!paths.is_empty()).then(|| Self { others, paths: Vec::from_iter(paths) }))
    }

    pub fn warning(&self) -> String {
        let others = Vec::from_iter(self.others.iter().map(String::as_str)).join(" and ");
        format!(
            "this work overlapped with session {others}, so these may be that session's:{}",
            listed(&self.paths)
        )
    }

    /// For when there is nobody to ask.
    pub fn refusal(&self) -> Error {
        Error::failed(Code::Conflict, format!("nothing was changed, because {}", self.warning())).hint(
            "`--skip FILE` leaves a file as it is, and `--yes` takes all back; `run --isolate` keeps runs apart",
        )
    }
}

/// A turn that was killed wrote until about its log's last record.
fn end_of(checkpoint: &Checkpoint, sessions: &Sessions) -> Option<Timestamp> {
    if !checkpoint.was_cut_short {
        return checkpoint.ended_at.as_ref()?.parse().ok();
    }
    let records = sessions.records(checkpoint.session.as_ref()?).ok()?;
    let start = checkpoint.time()?;
    let since = records.filter_map(|record| Some((record.at.parse().ok()?, record.event)));
    let own = since
        .skip_while(|(at, _): &(Timestamp, _)| *at < start)
        .take_while(|(_, event)| !matches!(event, Event::Resumed { .. } | Event::Result { .. }));
    own.last().map(|(at, _)| at)
}
