//! Which checkpoints a name means.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::timeline;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Effects, ObjectId, Store, in_effect};
use crate::store::jobs::Job;
use crate::store::sessions::Sessions;

const LIST_HINT: &str = "/checkpoints or `codexa checkpoints` lists them";
/// An id may be all digits, but nobody means one by a number this short.
const LONGEST_COUNT: usize = 3;

/// Which checkpoint is meant.
#[derive(Default)]
pub struct Target {
    /// A label, or a prefix of a checkpoint's or session's id. `None` means the latest.
    name: Option<String>,
    is_whole_session: bool,
    /// The shell's session, whose own turns come first.
    pub(super) session: Option<String>,
}

/// A checkpoint, and the tree that it ends at. That is the working tree if it is still open.
#[derive(Clone)]
pub(super) struct Span {
    pub checkpoint: Checkpoint,
    pub after: ObjectId,
    /// Paths that it changed, and that are not to go back.
    pub left_alone: BTreeSet<PathBuf>,
}

/// The journal, for one command.
pub(super) struct History<'a> {
    pub store: &'a Store,
    pub all: Vec<Checkpoint>,
}

impl Target {
    pub fn named(words: &[String]) -> Self {
        Self { name: (!words.is_empty()).then(|| words.join(" ")), ..Self::default() }
    }

    /// The shell's session, or else the newest that has a checkpoint.
    pub fn whole_session() -> Self {
        Self { is_whole_session: true, ..Self::default() }
    }

    #[must_use]
    pub fn in_session(self, id: &str) -> Self {
        Self { session: Some(id.to_owned()), ..self }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub(super) fn is_named(&self) -> bool {
        self.name.is_some()
    }

    /// The job that is meant, for a name that has led to no checkpoint.
    pub(super) fn job(&self, config: &Config) -> Result<Option<Job>> {
        let sessions = Sessions::new(&config.paths);
        match self.name.as_deref().and_then(|name| sessions.find(Some(name)).ok()) {
            Some(id) => Job::of(&config.paths.workspace_data, &id),
            None => Ok(None),
        }
    }

    /// The work that is meant, newest first. It is empty if there is none.
    pub(super) async fn find(&self, config: &Config, history: &History<'_>) -> Result<Vec<Span>> {
        if self.is_whole_session {
            let newest = || history.all.iter().rev().find_map(|one| one.session.as_deref());
            return match self.session.as_deref().or_else(newest) {
                Some(session) => history.of_session(config, session).await,
                None => Ok(Vec::new()),
            };
        }
        let Some(name) = self.name.as_deref() else {
            return history.latest_turn(self.session.as_deref()).await;
        };
        let listed = || {
            let is_listed =
                |one: &&Checkpoint| one.kind != CheckpointKind::Kept && !name.is_empty();
            history.all.iter().rev().filter(is_listed)
        };
        if let Some(found) =
            listed().find(|one| one.kind == CheckpointKind::Named && one.label == name)
        {
            return history.spans([found]).await;
        }
        if name.len() <= LONGEST_COUNT && name.parse::<usize>().is_ok() {
            return Err(Error::usage(
                Code::UnknownCheckpoint,
                format!("no checkpoint has the label {name}"),
            )
            .hint(format!("`/rewind {name}` or `codexa rewind {name}` goes back by turns; for an id, type more of it")));
        }
        let by_id: Vec<&Checkpoint> = listed().filter(|one| one.id.starts_with(name)).collect();
        let mut sessions: BTreeSet<String> = listed()
            .flat_map(Checkpoint::owners)
            .filter(|id| id.starts_with(name))
            .cloned()
            .collect();
        if by_id.is_empty() && sessions.is_empty() {
            // A fork has no checkpoint of its own at first.
            sessions.extend(Sessions::new(&config.paths).find(Some(name)).ok());
        }
        match (&by_id[..], &Vec::from_iter(sessions)[..]) {
            ([found], []) => history.spans(history.with_sequels(&[&found.id])).await,
            ([], [session]) => history.of_session(config, session).await,
            ([], []) => {
                let message = format!("no checkpoint here has the label or id {name:?}");
                Err(Error::usage(Code::UnknownCheckpoint, message).hint(LIST_HINT))
            }
            _ => {
                let message = format!("more than one id starts with {name:?}");
                Err(Error::usage(Code::AmbiguousCheckpoint, message).hint(LIST_HINT))
            }
        }
    }
}

impl<'a> History<'a> {
    pub fn of(store: &'a Store) -> Result<Self> {
        Ok(Self { store, all: store.history()? })
    }

    pub fn ids_in_effect(&self) -> HashSet<&str> {
        in_effect(&self.all).map(|one| one.id.as_str()).collect()
    }

    /// The checkpoints with these ids, and those that go on from them, newest first.
    pub fn with_sequels(&self, ids: &[&String]) -> Vec<&Checkpoint> {
        let ids: HashSet<&String> = ids.iter().copied().collect();
        let mut continued: HashSet<&Option<String>> = HashSet::new();
        let mut found = Vec::new();
        for one in &self.all {
            if ids.contains(&one.id)
                || (one.kind.follows_a_turn() && continued.contains(&one.session))
            {
                found.push(one);
            }
            if one.kind == CheckpointKind::Turn && ids.contains(&one.id) {
                continued.insert(&one.session);
            } else if one.kind == CheckpointKind::Turn {
                continued.remove(&one.session);
            }
        }
        found.reverse();
        found
    }

    pub async fn spans<'c>(
        &self,
        all: impl IntoIterator<Item = &'c Checkpoint>,
    ) -> Result<Vec<Span>> {
        let mut spans = Vec::new();
        for checkpoint in all {
            let after = match checkpoint.after.or(checkpoint.restoring) {
                Some(after) => after,
                None => self.store.snapshot_after(&[checkpoint.before]).await?,
            };
            spans.push(Span::new(checkpoint.clone(), after));
        }
        Ok(spans)
    }

    /// Its work that has not been undone.
    async fn of_session(&self, config: &Config, session: &str) -> Result<Vec<Span>> {
        // The log also names what a fork has from its original.
        let has_log = Sessions::new(&config.paths).has_log(session);
        let steps = if has_log { timeline::steps(config, session)? } else { Vec::new() };
        let own = self.all.iter().filter(|one| one.kind.is_work() && one.is_of(session));
        let ids = own.map(|one| &one.id).chain(steps.iter().flat_map(|step| &step.checkpoints));
        let in_effect = self.ids_in_effect();
        let mut found = self.with_sequels(&ids.collect::<Vec<_>>());
        found.retain(|one| in_effect.contains(one.id.as_str()));
        self.spans(found).await
    }

    /// The latest turn that had any effect, whether undo can take that back or not.
    async fn latest_turn(&self, session: Option<&str>) -> Result<Vec<Span>> {
        let is_own = |one: &Checkpoint| session.is_some() && one.session.as_deref() == session;
        let has_own = self.all.iter().any(is_own);
        let mut sequels: Vec<Span> = Vec::new();
        let in_effect = self.ids_in_effect();
        for one in self.all.iter().rev().filter(|one| one.kind.is_work()) {
            if has_own && !is_own(one) && one.kind != CheckpointKind::Unsaved {
                continue;
            }
            if !in_effect.contains(one.id.as_str()) {
                // What the user chose to keep when its turn was undone is reached only by its id.
                sequels.retain(|span| {
                    one.kind.follows_a_turn() || span.checkpoint.session != one.session
                });
                continue;
            }
            sequels.extend(self.spans([one]).await?);
            if one.kind.follows_a_turn() {
                continue;
            }
            let turn: Vec<Span> =
                sequels.extract_if(.., |span| span.checkpoint.session == one.session).collect();
            for span in &turn {
                if !span.effects(self.store)?.is_empty() {
                    return Ok(turn);
                }
            }
        }
        Ok(Vec::new())
    }
}

impl Span {
    pub fn new(checkpoint: Checkpoint, after: ObjectId) -> Self {
        Self { checkpoint, after, left_alone: BTreeSet::new() }
    }

    /// Without what the user has reversed in git, and without what checks leave in ignored files.
    pub fn effects(&self, store: &Store) -> Result<Effects> {
        let mut effects = store.effects(self.checkpoint.before, self.after)?;
        if !effects.ref_changes.is_empty() {
            effects.ref_changes =
                store.standing_ref_changes(self.checkpoint.before, &effects.ref_changes)?;
        }
        if self.checkpoint.is_of_checks && effects.changes.iter().all(|change| change.is_ignored())
        {
            return Ok(Effects::default());
        }
        Ok(effects)
    }

    /// Whether its changes may be the user's own.
    pub fn is_doubtful(&self) -> bool {
        self.checkpoint.kind == CheckpointKind::Background
    }

    pub fn refuse_if_unsaved(&self) -> Result<()> {
        if self.checkpoint.kind != CheckpointKind::Unsaved {
            return Ok(());
        }
        let message =
            "a turn ran with checkpoints off, and files have changed since the last checkpoint";
        Err(Error::failed(Code::NotSaved, message).hint(
            "`undo --skip .` passes over that turn; an earlier one can also be named, from /checkpoints or `codexa checkpoints`",
        ))
    }
}

/// The one that stands for all of `spans` in a message: the newest that is no sequel.
pub(super) fn principal(spans: &[Span]) -> Option<&Span> {
    spans.iter().find(|span| !span.checkpoint.kind.follows_a_turn()).or(spans.first())
}

/// The trees before and after each piece of a session's work that stands, oldest first.
pub async fn session_trees(
    config: &Config,
    store: &Store,
    session: &str,
) -> Result<Vec<(ObjectId, ObjectId)>> {
    let spans = History::of(store)?.of_session(config, session).await?;
    spans.iter().try_for_each(Span::refuse_if_unsaved)?;
    let own = spans.iter().rev().filter(|span| !span.is_doubtful());
    Ok(own.map(|span| (span.checkpoint.before, span.after)).collect())
}

pub fn writable_store(config: &Config) -> Result<Store> {
    if config.invocation.ephemeral {
        return Err(Error::usage(Code::Ephemeral, "with --ephemeral there are no checkpoints")
            .hint("start Codexa without it"));
    }
    Ok(Store::new(config))
}
