//! Carries an undo, a redo or a rewind out: it says what will change, asks, writes the files and tells the sessions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::overlap::Overlap;
use super::proposal::Proposal;
use super::report::{self, Restored, listed};
use super::reversal::{Direction, Reversal};
use super::target::{History, Span, principal, writable_store};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::git;
use crate::session::{Frontend, Session, frontend, undo_notes};
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Lock, Store};
use crate::store::log::Log;
use crate::store::sessions::Sessions;

/// Whether to ask before restoring. With nobody to answer, the restore goes ahead.
#[derive(Clone, Copy, PartialEq)]
pub enum Confirm {
    Ask,
    /// Only if a file would change.
    AskForFiles,
    Skip,
}

/// One undo, redo or rewind. While it lives, no other runs.
pub struct Restorer<'a> {
    pub(super) config: &'a Config,
    pub(super) store: Store,
    pub(super) confirm: Confirm,
    pub(super) ui: &'a mut dyn Frontend,
    /// The shell's session, whose log only it can write.
    pub(super) shell: Option<&'a mut Session>,
    _locks: [Lock; 2],
}

impl<'a> Restorer<'a> {
    pub fn new(
        config: &'a Config,
        confirm: Confirm,
        ui: &'a mut dyn Frontend,
        shell: Option<&'a mut Session>,
    ) -> Result<Self> {
        let store = writable_store(config)?;
        let Some(locks) = lock_workspace(&store)? else {
            return Err(Error::failed(
                Code::WorkspaceBusy,
                "another undo or apply is under way in this folder",
            )
            .hint("wait for it, then look at what is left to undo"));
        };
        Ok(Self { config, store, confirm, ui, shell, _locks: locks })
    }

    /// Says what will change, asks, and restores it. On a conflict nothing changes, unless the user takes the rest.
    pub(super) async fn run(
        &mut self,
        reversal: Reversal,
        history: &History<'_>,
    ) -> Result<Restored> {
        let log = self.open_log(&reversal)?;
        let mut proposal = self.propose(&reversal).await?;
        reversal.refuse_if_nothing_goes_back(&proposal)?;
        let blocking = proposal.blocking();
        if !blocking.is_empty() && (self.confirm == Confirm::Skip || proposal.changes.is_empty()) {
            return Err(reversal.conflict(&proposal));
        }
        let mut overlap = Overlap::find(self.config, &reversal, &proposal, history)?;
        self.ui.show(&Event::info(report::announcement(
            &reversal.heading,
            &reversal.spans,
            &proposal,
        )))?;
        for caveat in report::caveats(&proposal) {
            self.ui.show(&Event::warning(caveat))?;
        }
        let has_chosen = self.confirm == Confirm::Skip || !reversal.paths.is_empty();
        if has_chosen && let Some(overlap) = overlap.take() {
            self.ui.show(&Event::warning(overlap.warning()))?;
        }
        let restored = |proposal: &Proposal| {
            Restored::new(reversal.direction, principal(&reversal.spans), reversal.steps, proposal)
        };
        let answer = match self.question(&reversal, &proposal) {
            Some(question) => {
                let doubt =
                    overlap.as_ref().map(|overlap| format!("Note that {}\n", overlap.warning()));
                frontend::confirm(self.ui, &(doubt.unwrap_or_default() + &question)).await?
            }
            None => None,
        };
        match answer {
            Some(false) => return Ok(restored(&proposal)),
            None if !blocking.is_empty() => return Err(reversal.conflict(&proposal)),
            None => {
                if let Some(overlap) = overlap {
                    return Err(overlap.refusal());
                }
            }
            Some(true) => {
                if self.store.history()?.len() != history.all.len() {
                    return Err(busy());
                }
                // The user may have saved a file while we waited for the answer.
                proposal = self.propose(&reversal).await?;
                if proposal.blocking().iter().any(|path| blocking.binary_search(path).is_err()) {
                    return Err(reversal.conflict(&proposal));
                }
            }
        }
        let checkpoint = Some(self.carry_out(&reversal, &proposal, log)?);
        self.mention_staged_changes(&proposal).await?;
        Ok(Restored { checkpoint, ..restored(&proposal) })
    }

    /// Undo leaves git's index alone, and the next commit would have what is in it.
    async fn mention_staged_changes(&mut self, proposal: &Proposal) -> Result<()> {
        let config = self.config;
        if proposal.changes.is_empty()
            || !proposal.ref_changes.is_empty()
            || !git::is_repository(&config.project_root)
        {
            return Ok(());
        }
        let staged = git::staged(&config.workspace).await.unwrap_or_default();
        let mut paths: Vec<PathBuf> =
            proposal.changes.iter().map(|change| change.path.clone()).collect();
        paths.retain(|path| staged.contains(path));
        if paths.is_empty() {
            return Ok(());
        }
        let warning =
            "undo leaves what git has staged for these; `git restore --staged FILE` drops it";
        self.ui.show(&Event::warning(format!("{warning}:{}", listed(&paths))))
    }

    async fn propose(&mut self, reversal: &Reversal) -> Result<Proposal> {
        frontend::interruptible(
            self.ui,
            Proposal::new(&self.store, &reversal.spans, &reversal.paths),
        )
        .await?
    }

    fn question(&self, reversal: &Reversal, proposal: &Proposal) -> Option<String> {
        let blocking = proposal.blocking();
        match self.confirm {
            Confirm::Skip => None,
            _ if !blocking.is_empty() => Some(format!(
                "These have later edits that conflict:{}\nThey can stay as they are, and the rest go back.",
                listed(&blocking)
            )),
            _ if reversal.direction == Direction::Rewind && proposal.changes.is_empty() => {
                (self.confirm == Confirm::Ask).then(|| "The conversation will go back.".to_owned())
            }
            _ if reversal.direction == Direction::Rewind => {
                Some("The conversation and the files above will go back.".to_owned())
            }
            _ => (!proposal.changes.is_empty()).then(|| "The files above will go back.".to_owned()),
        }
    }

    /// The log of a session that is not the shell's, if its conversation is to change. It fails while that is open elsewhere.
    fn open_log(&self, reversal: &Reversal) -> Result<Option<Log>> {
        let sessions = Sessions::new(&self.config.paths);
        let is_shells = |id: &str| self.shell.as_ref().is_some_and(|shell| shell.id() == id);
        match reversal.session.as_deref() {
            Some(id) if !reversal.turns.is_empty() && !is_shells(id) && sessions.has_log(id) => {
                let hint = format!("use /{} in that shell", reversal.direction);
                let with_hint = |error: Error| {
                    if error.code == Code::SessionInUse { error.hint(hint) } else { error }
                };
                sessions.reopen(id, &self.config.workspace).map(Some).map_err(with_hint)
            }
            _ => Ok(None),
        }
    }

    /// Returns the id of its checkpoint. Each step can be done again, so the next command finishes one that was killed.
    fn carry_out(
        &mut self,
        reversal: &Reversal,
        proposal: &Proposal,
        log: Option<Log>,
    ) -> Result<String> {
        let Proposal { now, target, .. } = *proposal;
        self.store.check(now, target)?;
        for Span { checkpoint, after, .. } in &reversal.spans {
            let is_open = checkpoint.was_cut_short || checkpoint.restoring.is_some();
            if is_open && reversal.unfinished.is_none() {
                self.store.save(&checkpoint.ending_at(*after))?;
            }
        }
        let made = reversal.unfinished.clone().unwrap_or_else(|| {
            let kind = if reversal.direction == Direction::Redo {
                CheckpointKind::Redo
            } else {
                CheckpointKind::Undo
            };
            let mut made = Checkpoint::new(kind, &reversal.label, reversal.session.as_deref(), now);
            made.reverts.clone_from(&reversal.reverts);
            made.turns.clone_from(&reversal.turns);
            made.restoring = Some(target);
            made
        });
        self.store.save(&made)?;
        self.store.apply(now, target).map_err(|error| {
            error.then_hint(&format!("the next {} finishes this one", reversal.direction))
        })?;
        self.tell_sessions(reversal, proposal, log)?;
        self.store.save(&made.ending_at(made.restoring.unwrap_or(target)))?;
        Ok(made.id)
    }

    fn tell_sessions(
        &mut self,
        reversal: &Reversal,
        proposal: &Proposal,
        log: Option<Log>,
    ) -> Result<()> {
        let spans = reversal.spans.iter().filter_map(|span| span.checkpoint.session.as_deref());
        let mut sessions: BTreeSet<String> =
            spans.chain(self.shell.as_ref().map(|shell| shell.id())).map(str::to_owned).collect();
        let history = self.store.history()?;
        let reverted = history.into_iter().filter(|one| reversal.reverts.contains(&one.id));
        sessions.extend(reverted.filter_map(|one| one.session));
        if let Some(session) = reversal.session.as_ref().filter(|_| !reversal.turns.is_empty()) {
            let turns = reversal.turns.clone();
            let event = if reversal.direction == Direction::Redo {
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
        let what = match reversal.direction {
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

/// `None` while another restore is under way. It fails while an agent may write.
pub fn lock_workspace(store: &Store) -> Result<Option<[Lock; 2]>> {
    let Some(restoring) = store.begin_restoring()? else { return Ok(None) };
    let (writing, false) = store.join_writers()? else { return Err(busy()) };
    // They are released in this order, so that the next restore finds no writer.
    Ok(Some([writing, restoring]))
}

fn busy() -> Error {
    Error::failed(Code::WorkspaceBusy, "an agent is changing this folder now")
        .hint("wait for it, or run `codexa cancel` in a terminal to stop it")
}
