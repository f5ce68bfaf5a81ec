//! Undo and redo, and the steps that a rewind shares with them.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;

use serde::Serialize;

use super::diff::principal;
use super::paths::PathFilter;
use super::proposal::Proposal;
use super::report::{self, Restored, listed};
use super::target::{History, Span, Target, writable_store};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::tree::one_line_name;
use crate::event::{Event, TurnId};
use crate::session::{Frontend, Session, frontend, undo_notes};
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store, in_effect, name_of};
use crate::store::log::Log;
use crate::store::sessions::Sessions;
use crate::store::workspaces;
use crate::text;

/// Whether to ask before restoring. With nobody to answer, the restore goes ahead.
#[derive(Clone, Copy, PartialEq)]
pub enum Confirm {
    Ask,
    /// Only if a file would change.
    AskForFiles,
    Skip,
}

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

/// One undo, redo or rewind. While it lives, no other runs.
pub struct Restorer<'a> {
    pub(super) config: &'a Config,
    pub(super) store: Store,
    pub(super) confirm: Confirm,
    pub(super) ui: &'a mut dyn Frontend,
    /// The shell's session, whose log only it can write.
    shell: Option<&'a mut Session>,
    _locks: [File; 2],
}

/// What to take back.
pub(super) struct Job {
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

impl Job {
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
}

impl<'a> Restorer<'a> {
    pub fn new(
        config: &'a Config,
        confirm: Confirm,
        ui: &'a mut dyn Frontend,
        shell: Option<&'a mut Session>,
    ) -> Result<Self> {
        let store = writable_store(config)?;
        let Some(restoring) = store.begin_restoring()? else {
            return Err(Error::failed(
                Code::WorkspaceBusy,
                "another undo is under way in this folder",
            )
            .hint("wait for it, then look at what is left to undo"));
        };
        let (writing, false) = store.join_writers()? else { return Err(busy()) };
        Ok(Self { config, store, confirm, ui, shell, _locks: [restoring, writing] })
    }

    pub async fn undo(mut self, target: Target, paths: PathFilter) -> Result<Restored> {
        let store = self.store.clone();
        let history = History::of(&store)?;
        if let Some(job) = unfinished(&history, CheckpointKind::Undo, &paths) {
            return self.run(job, &history).await;
        }
        let target = match &self.shell {
            Some(shell) => target.in_session(shell.id()),
            None => target,
        };
        let mut spans =
            frontend::interruptible(self.ui, target.find(self.config, &history)).await??;
        let Some(named) = principal(&spans).map(|span| span.checkpoint.clone()) else {
            return Err(self.nothing(Code::NothingToUndo, "there is nothing to undo"));
        };
        if paths.only.is_empty() {
            let in_effect = history.ids_in_effect();
            spans.retain(|span| in_effect.contains(span.checkpoint.id.as_str()));
        }
        if spans.is_empty() {
            return Err(self.nothing(
                Code::NothingToUndo,
                &format!("checkpoint {} is undone already", named.id),
            ));
        }
        if !paths.skips("".as_ref()) {
            spans.iter().try_for_each(Span::refuse_if_unsaved)?;
        }
        let is_partial = self.check_paths(&spans, &paths)?;
        let mut job = Job::new(Direction::Undo, spans, paths);
        if named.kind == CheckpointKind::Named {
            let later = in_effect(&history.all).take_while(|one| one.id != named.id);
            job.reverts =
                later.filter(|one| one.kind.is_work()).map(|one| one.id.clone()).collect();
        }
        if is_partial {
            job.reverts.clear();
        }
        if !(target.is_named() && named.kind == CheckpointKind::Background) {
            self.settle_background(&mut job, &history).await?;
        }
        self.run(job, &history).await
    }

    pub async fn redo(mut self, paths: PathFilter) -> Result<Restored> {
        let store = self.store.clone();
        let history = History::of(&store)?;
        if let Some(job) = unfinished(&history, CheckpointKind::Redo, &paths) {
            return self.run(job, &history).await;
        }
        let is_undo = |one: &&Checkpoint| {
            one.kind == CheckpointKind::Undo && one.after.or(one.restoring).is_some()
        };
        let Some(undo) = in_effect(&history.all).find(is_undo) else {
            return Err(self.nothing(Code::NothingToRedo, "there is nothing to redo"));
        };
        let spans = history.spans([undo]).await?;
        let job = Job {
            turns: undo.turns.clone(),
            steps: undo.turns.len(),
            ..Job::new(Direction::Redo, spans, paths)
        };
        self.run(job, &history).await
    }

    fn nothing(&self, code: Code, message: &str) -> Error {
        let hint = workspaces::elsewhere(&self.config.paths, &self.config.workspace);
        Error::failed(code, message).hint(hint.unwrap_or_else(|| {
            "/checkpoints or `codexa checkpoints` lists the checkpoints".to_owned()
        }))
    }

    /// Refuses a path that the turn did not change, as a slip. Returns whether `--only` leaves a part of the turn for later.
    fn check_paths(&self, spans: &[Span], paths: &PathFilter) -> Result<bool> {
        if paths.is_empty() {
            return Ok(false);
        }
        let mut changed = Vec::new();
        for span in spans {
            changed.extend(self.store.effects(span.checkpoint.before, span.after)?.into_paths());
        }
        if let Some(stray) =
            paths.only.iter().find(|only| !changed.iter().any(|path| path.starts_with(only)))
        {
            let message = format!(
                "{} is not among what would be undone:{}",
                name_of(stray),
                listed(&changed)
            );
            return Err(Error::usage(Code::BadPath, message)
                .hint("for an earlier turn, give its checkpoint's id too"));
        }
        Ok(changed.iter().any(|path| !paths.includes(path) && !paths.skips(path)))
    }

    /// What changed while a server ran may be its work or the user's, so the user decides.
    pub(super) async fn settle_background(
        &mut self,
        job: &mut Job,
        history: &History<'_>,
    ) -> Result<()> {
        let is_doubtful = |span: &Span| span.checkpoint.kind == CheckpointKind::Background;
        let mut doubtful = Vec::new();
        let mut ids = Vec::new();
        let mut has_other_changes = false;
        for span in &job.spans {
            let mut effects = span.effects(&self.store)?;
            effects.retain(|path| job.paths.includes(path));
            if !is_doubtful(span) {
                has_other_changes |= !effects.changes.is_empty();
            } else if !effects.changes.is_empty() {
                doubtful.extend(effects.changes.into_iter().map(|change| change.path));
                ids.push(span.checkpoint.id.clone());
            }
        }
        let Some(id) = ids.first() else { return Ok(()) };
        let notice = "these changed after the turn, while its background command ran. They may be your own edits";
        self.ui.show(&Event::info(format!("{notice}:{}", listed(&doubtful))))?;
        let answer = match self.confirm {
            Confirm::Skip => None,
            _ => frontend::confirm(self.ui, "They can go back too.").await?,
        };
        // A turn that did nothing but start the command has no other work that the user could mean.
        let is_all_it_did =
            || !has_other_changes && ids.len() == 1 && !ran_before_its_turn(history, id);
        if !answer.unwrap_or_else(is_all_it_did) {
            self.ui.show(&Event::info(format!("they stay; `undo {id}` takes them back")))?;
            job.spans.retain(|span| !is_doubtful(span));
            job.reverts.retain(|id| !ids.contains(id));
        }
        Ok(())
    }

    /// Says what will change, asks, and restores it. On a conflict nothing changes, unless the user takes the rest.
    pub(super) async fn run(&mut self, job: Job, history: &History<'_>) -> Result<Restored> {
        let log = self.open_log(&job)?;
        let mut proposal = self.propose(&job).await?;
        refuse_if_futile(&job, &proposal)?;
        let blocking = proposal.blocking();
        if !blocking.is_empty() && (self.confirm == Confirm::Skip || proposal.changes.is_empty()) {
            return Err(conflict(&job, &proposal));
        }
        self.ui.show(&Event::info(report::announcement(&job.heading, &job.spans, &proposal)))?;
        for caveat in report::caveats(&proposal) {
            self.ui.show(&Event::warning(caveat))?;
        }
        let restored = |proposal: &Proposal| {
            Restored::new(job.direction, principal(&job.spans), job.steps, proposal)
        };
        let answer = match self.question(&job, &proposal) {
            Some(question) => frontend::confirm(self.ui, &question).await?,
            None => None,
        };
        match answer {
            Some(false) => return Ok(restored(&proposal)),
            None if !blocking.is_empty() => return Err(conflict(&job, &proposal)),
            None => {}
            Some(true) => {
                if self.store.history()?.len() != history.all.len() {
                    return Err(busy());
                }
                // The user may have saved a file while we waited for the answer.
                proposal = self.propose(&job).await?;
                if proposal.blocking().iter().any(|path| blocking.binary_search(path).is_err()) {
                    return Err(conflict(&job, &proposal));
                }
            }
        }
        let checkpoint = Some(self.carry_out(&job, &proposal, log)?);
        Ok(Restored { checkpoint, ..restored(&proposal) })
    }

    async fn propose(&mut self, job: &Job) -> Result<Proposal> {
        frontend::interruptible(self.ui, Proposal::new(&self.store, &job.spans, &job.paths)).await?
    }

    fn question(&self, job: &Job, proposal: &Proposal) -> Option<String> {
        let blocking = proposal.blocking();
        match self.confirm {
            Confirm::Skip => None,
            _ if !blocking.is_empty() => Some(format!(
                "These have later edits that conflict:{}\nThey can stay as they are, and the rest go back.",
                listed(&blocking)
            )),
            _ if job.direction == Direction::Rewind && proposal.changes.is_empty() => {
                (self.confirm == Confirm::Ask).then(|| "The conversation will go back.".to_owned())
            }
            _ if job.direction == Direction::Rewind => {
                Some("The conversation and the files above will go back.".to_owned())
            }
            _ => (!proposal.changes.is_empty())
                .then(|| "The files above will be restored.".to_owned()),
        }
    }

    /// The log of a session that is not the shell's, if its conversation is to change. It fails while that is open elsewhere.
    fn open_log(&self, job: &Job) -> Result<Option<Log>> {
        let sessions = Sessions::new(&self.config.paths);
        let is_shells = |id: &str| self.shell.as_ref().is_some_and(|shell| shell.id() == id);
        match job.session.as_deref() {
            Some(id) if !job.turns.is_empty() && !is_shells(id) && sessions.has_log(id) => {
                let hint = format!("use /{} in that shell", job.direction);
                let with_hint = |error: Error| {
                    if error.code == Code::SessionInUse { error.hint(hint) } else { error }
                };
                sessions.reopen(id, &self.config.workspace).map(Some).map_err(with_hint)
            }
            _ => Ok(None),
        }
    }

    /// Returns the id of its checkpoint. Each step can be done again, so the next command finishes one that was killed.
    fn carry_out(&mut self, job: &Job, proposal: &Proposal, log: Option<Log>) -> Result<String> {
        let Proposal { now, target, .. } = *proposal;
        self.store.check(now, target)?;
        for Span { checkpoint, after } in &job.spans {
            let is_open = checkpoint.was_cut_short || checkpoint.restoring.is_some();
            if is_open && job.unfinished.is_none() {
                self.store.save(&checkpoint.ending_at(*after))?;
            }
        }
        let made = job.unfinished.clone().unwrap_or_else(|| {
            let kind = if job.direction == Direction::Redo {
                CheckpointKind::Redo
            } else {
                CheckpointKind::Undo
            };
            let mut made = Checkpoint::new(kind, &job.label, job.session.as_deref(), now);
            made.reverts.clone_from(&job.reverts);
            made.turns.clone_from(&job.turns);
            made.restoring = Some(target);
            made
        });
        self.store.save(&made)?;
        self.store.apply(now, target).map_err(|error| {
            let first = error.hint.clone().unwrap_or_else(|| "fix the error above".to_owned());
            error.hint(format!("{first}; the next {} finishes this one", job.direction))
        })?;
        self.tell_sessions(job, proposal, log)?;
        self.store.save(&made.ending_at(made.restoring.unwrap_or(target)))?;
        Ok(made.id)
    }

    fn tell_sessions(&mut self, job: &Job, proposal: &Proposal, log: Option<Log>) -> Result<()> {
        let spans = job.spans.iter().filter_map(|span| span.checkpoint.session.as_deref());
        let mut sessions: BTreeSet<String> =
            spans.chain(self.shell.as_ref().map(|shell| shell.id())).map(str::to_owned).collect();
        let history = self.store.history()?;
        let reverted = history.into_iter().filter(|one| job.reverts.contains(&one.id));
        sessions.extend(reverted.filter_map(|one| one.session));
        if let Some(session) = job.session.as_ref().filter(|_| !job.turns.is_empty()) {
            let turns = job.turns.clone();
            let event = if job.direction == Direction::Redo {
                Event::Redone { turns }
            } else {
                Event::Rewound { turns }
            };
            match (log, &mut self.shell) {
                (Some(mut log), _) => log.append(&event)?,
                (None, Some(shell)) if shell.id() == session => shell.travel(&event)?,
                (None, _) => {}
            }
            // Its conversation and the files agree, so it has nothing to be told.
            sessions.remove(session);
        }
        if proposal.changes.is_empty() {
            return Ok(());
        }
        let what = match job.direction {
            Direction::Redo => "brought back changes that they had undone",
            _ => "undid earlier changes",
        };
        let files: Vec<_> =
            proposal.changes.iter().map(|change| (change.kind(), change.path.as_path())).collect();
        let note = report::note_for_agent(what, &files);
        sessions
            .iter()
            .try_for_each(|session| undo_notes::leave(&self.config.paths, session, &note))
    }
}

/// The rest of a restore of this `kind` that was killed, if nothing has happened since.
pub(super) fn unfinished(
    history: &History,
    kind: CheckpointKind,
    paths: &PathFilter,
) -> Option<Job> {
    let last = history.all.last().filter(|last| last.kind == kind)?;
    // Taking this back leads from where the attempt began to where it was going.
    let mut backwards = last.clone();
    backwards.before = last.restoring?;
    let direction = match kind {
        CheckpointKind::Redo => Direction::Redo,
        _ if last.turns.is_empty() => Direction::Undo,
        _ => Direction::Rewind,
    };
    Some(Job {
        heading: format!("the last {direction} was cut short, and this finishes it"),
        reverts: last.reverts.clone(),
        turns: last.turns.clone(),
        steps: last.turns.len(),
        unfinished: Some(last.clone()),
        ..Job::new(
            direction,
            vec![Span { checkpoint: backwards, after: last.before }],
            paths.clone(),
        )
    })
}

/// Whether a command of the session was running already when the turn before this checkpoint began.
fn ran_before_its_turn(history: &History, background: &str) -> bool {
    let mut earlier = history.all.iter().rev().skip_while(|one| one.id != background);
    let session = earlier.next().map(|one| &one.session);
    let mut own = earlier.filter(|one| Some(&one.session) == session && one.kind.is_work());
    own.nth(1).is_some_and(|one| one.kind == CheckpointKind::Background)
}

/// An undo that would take nothing back must not pass for one that did, nor go on to the turn before.
fn refuse_if_futile(job: &Job, proposal: &Proposal) -> Result<()> {
    let is_stuck = proposal.leaves_anything() || !proposal.moved_heads.is_empty();
    let is_plain_undo =
        job.direction == Direction::Undo && job.paths.skip.is_empty() && job.unfinished.is_none();
    if !is_plain_undo || !is_stuck || !proposal.changes.is_empty() || !proposal.conflicts.is_empty()
    {
        return Ok(());
    }
    let caveats = report::caveats(proposal).join("\n");
    let message = format!("the {} can take nothing back\n{caveats}", job.heading);
    Err(Error::failed(Code::NothingToUndo, message).hint(
        "`undo --skip .` passes over that turn, so that the next undo reaches the one before",
    ))
}

fn conflict(job: &Job, proposal: &Proposal) -> Error {
    let blocking = proposal.blocking();
    let direction = job.direction;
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
    if let Some(id) = principal(&job.spans).map(|span| &span.checkpoint.id) {
        hint += &format!("; `/diff {id}` or `codexa diff {id}` shows the change");
    }
    Error::failed(Code::Conflict, message).hint(hint)
}

fn busy() -> Error {
    Error::failed(Code::WorkspaceBusy, "an agent is changing this folder now")
        .hint("wait for it, or run `codexa cancel` in a terminal to stop it")
}
