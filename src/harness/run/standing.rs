//! Where a stored session stands, derived from its log.

use serde::Serialize;

use crate::config::Config;
use crate::error::{Error, Outcome, Result};
use crate::event::run::{ChangeSummary, Concern, ObjectId, Rules, RunEvent, Verification};
use crate::event::{Event, Usage};
use crate::store::checkpoint::{CheckpointKind, Store};
use crate::store::sessions::{Sessions, Summary};

/// How many of the newest sessions `latest_verified` reads.
const SEARCHED: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    #[serde(flatten)]
    pub summary: Summary,
    /// A run's task, or a conversation's latest prompt.
    pub task: String,
    /// `None` if no run has started in the session.
    pub rules: Option<Rules>,
    /// Every check since the last clean pass. Naming another does not free the agent from these.
    #[serde(skip)]
    pub judged_by: Vec<String>,
    /// The workspace as the run found it.
    pub start: Option<ObjectId>,
    /// The latest round of checks.
    pub verification: Option<Verification>,
    pub concerns: Vec<Concern>,
    pub repairs: u32,
    /// Of the latest turn or run that changed anything.
    pub changes: ChangeSummary,
    pub usage: Usage,
    pub answer: String,
    pub error: Option<Error>,
}

/// Whether the latest checks are about the workspace as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// No check has run.
    Missing,
    Fresh,
    Stale,
    /// The workspace is too large, or cannot be read.
    Unknown,
}

pub fn standing(config: &Config, id: &str) -> Result<Standing> {
    let sessions = Sessions::new(&config.paths);
    let mut standing = Standing {
        summary: sessions.summary(id)?,
        task: String::new(),
        rules: None,
        judged_by: Vec::new(),
        start: None,
        verification: None,
        concerns: Vec::new(),
        repairs: 0,
        changes: ChangeSummary::default(),
        usage: Usage::default(),
        answer: String::new(),
        error: None,
    };
    // A result's usage takes in a reviewer's and a race's, so it replaces what came piece by piece.
    let (mut unreported, mut in_run) = (Usage::default(), false);
    for record in sessions.records(id)? {
        standing.error.take_if(|_| record.event.begins_work());
        match record.event {
            Event::Run(event) => {
                in_run |= event.begins_work();
                standing.apply(event);
            }
            Event::TurnStarted { prompt, .. } if !in_run => standing.task = prompt,
            Event::Message { text } => standing.answer = text,
            Event::Error(error) => standing.error = Some(error),
            Event::Usage(used) => unreported.add(&used),
            Event::Result { usage, .. } => {
                standing.usage.add(&usage);
                (unreported, in_run) = (Usage::default(), false);
            }
            _ => {}
        }
    }
    standing.usage.add(&unreported);
    Ok(standing)
}

/// The newest session in which checks have run.
pub fn latest_verified(config: &Config) -> Result<Option<Standing>> {
    let ids = Sessions::new(&config.paths).ids(None, SEARCHED);
    let mut stored = ids.iter().map(|id| standing(config, id));
    stored.find(|found| !found.as_ref().is_ok_and(|found| found.verification.is_none())).transpose()
}

impl Standing {
    fn apply(&mut self, event: RunEvent) {
        match event {
            RunEvent::RunStarted { task, rules, tree, continues } => {
                if !continues {
                    (self.start, self.repairs, self.verification) = (tree, 0, None);
                    self.changes = ChangeSummary::default();
                }
                self.judged_by.retain(|check| !rules.checks.contains(check));
                self.judged_by.extend_from_slice(&rules.checks);
                (self.task, self.rules) = (task, Some(rules));
            }
            RunEvent::FilesChanged { changes, .. } => self.changes = changes,
            RunEvent::Verified(verification) => self.verification = Some(verification),
            RunEvent::RepairStarted { .. } => self.repairs += 1,
            RunEvent::RunFinished { outcome, concerns, .. } => {
                self.judged_by.retain(|_| outcome != Outcome::Complete);
                self.concerns = concerns;
            }
            _ => {}
        }
    }

    /// Writes nothing.
    pub async fn freshness(&self, config: &Config) -> Freshness {
        let Some(verification) = &self.verification else { return Freshness::Missing };
        let Some(checked) = verification.tree else { return Freshness::Unknown };
        let store = Store::new(config).read_only();
        match store.snapshot().await {
            Ok(now)
                if now == checked
                    || store.changes(checked, now).is_ok_and(|changes| changes.is_empty()) =>
            {
                Freshness::Fresh
            }
            Ok(_) => Freshness::Stale,
            Err(_) => Freshness::Unknown,
        }
    }

    /// From before the session's first turn that changed a file to after its last.
    pub fn patch(&self, config: &Config) -> Result<String> {
        let store = Store::new(config);
        let mut turns = store.history()?;
        turns.retain(|turn| {
            turn.kind == CheckpointKind::Turn
                && turn.session.as_ref() == Some(&self.summary.id)
                && turn.after.is_some_and(|after| after != turn.before)
        });
        let Some((first, after)) = turns.first().zip(turns.last().and_then(|last| last.after))
        else {
            return Ok(String::new());
        };
        store.patch(&store.changes(first.before, after)?)
    }
}
