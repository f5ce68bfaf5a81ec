//! Where a stored session stands, derived from its log.

use std::collections::HashSet;
use std::mem::{replace, take};

use serde::Serialize;

use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::run::{CheckResult, Concern, Rules, RunEvent, Verification};
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::event::{Event, SessionKind, Usage};
use crate::policy::Mode;
use crate::store::checkpoint::{Checkpoint, CheckpointKind, Store};
use crate::store::sessions::{Sessions, Summary};

/// How many of the newest sessions a search reads.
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
    /// Whether it only reviewed or planned: each turn was read-only although the mode was not.
    #[serde(skip)]
    only_advised: bool,
    /// When the work last passed cleanly, or was accepted.
    #[serde(skip)]
    settled_at: Option<jiff::Timestamp>,
    #[serde(skip)]
    passed_at: Option<jiff::Timestamp>,
    /// The first and last tree of each run whose verdict named all that was wrong with it.
    #[serde(skip)]
    pub judged: Vec<(ObjectId, ObjectId)>,
    /// The first tree of the latest run, and the latest that its checks saw.
    #[serde(skip)]
    latest_run: (Option<ObjectId>, Option<ObjectId>),
    /// The checkpoints that its log names. In a fork, some are the original's.
    #[serde(skip)]
    checkpoints: HashSet<String>,
    /// Whether the prompt that held the task was refused or rewound, so that no agent may be sent it.
    pub is_task_withdrawn: bool,
    /// The workspace as the run found it.
    pub start: Option<ObjectId>,
    /// The latest round of checks.
    pub verification: Option<Verification>,
    pub concerns: Vec<Concern>,
    /// The check that did not pass with the tests as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_check: Option<Box<CheckResult>>,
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
        only_advised: false,
        settled_at: None,
        passed_at: None,
        judged: Vec::new(),
        latest_run: (None, None),
        checkpoints: HashSet::new(),
        is_task_withdrawn: false,
        start: None,
        verification: None,
        concerns: Vec::new(),
        original_check: None,
        repairs: 0,
        changes: ChangeSummary::default(),
        usage: Usage::default(),
        answer: String::new(),
        error: None,
    };
    // A result's usage takes in a reviewer's and a race's, so it replaces what came piece by piece.
    let mut unreported = Usage::default();
    let mut in_run = false;
    let mut chosen_mode = Mode::default();
    let mut has_worked = false;
    let mut latest_prompt = String::new();
    let mut rewound = Vec::new();
    for record in sessions.records(id)? {
        if record.event.begins_work() {
            standing.error = None;
        }
        match record.event {
            Event::Run(event) => {
                in_run |= event.begins_work();
                standing.apply(event, &record.at);
            }
            Event::Limits(limits) => chosen_mode = limits.mode,
            Event::TurnStarted { prompt, mode, .. } => {
                if !in_run {
                    has_worked |= mode != Mode::Suggest || chosen_mode == Mode::Suggest;
                    standing.only_advised = !has_worked;
                    standing.task.clone_from(&prompt);
                    standing.rules = standing.rules.take().map(Rules::without_grants);
                }
                standing.is_task_withdrawn = false;
                latest_prompt = prompt;
                rewound.clear();
            }
            Event::Snapshot { checkpoint, .. } => standing.checkpoints.extend(checkpoint),
            // No agent may be told of these again.
            Event::Rewound { .. } => {
                let was_withdrawn = replace(&mut standing.is_task_withdrawn, true);
                rewound.push((take(&mut standing.task), take(&mut standing.answer), was_withdrawn));
            }
            Event::Redone { .. } => {
                if let Some(earlier) = rewound.pop() {
                    (standing.task, standing.answer, standing.is_task_withdrawn) = earlier;
                }
            }
            Event::PromptWithdrawn => {
                standing.is_task_withdrawn = latest_prompt.contains(&standing.task);
            }
            Event::Message { text } => standing.answer = text,
            Event::Error(error) => standing.error = Some(error),
            Event::Usage(used) => unreported.add(&used),
            Event::Result { usage, .. } => {
                standing.usage.add(&usage);
                unreported = Usage::default();
                in_run = false;
            }
            _ => {}
        }
    }
    standing.usage.add(&unreported);
    Ok(standing)
}

fn newest(config: &Config, is_wanted: impl Fn(&Standing) -> bool) -> Result<Option<Standing>> {
    let sessions = Sessions::new(&config.paths);
    for id in sessions.ids(None, SEARCHED).into_iter().filter(|id| !sessions.is_apart(id)) {
        let found = standing(config, &id)?;
        if is_wanted(&found) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// The newest session in which checks have run.
pub fn latest_verified(config: &Config) -> Result<Option<Standing>> {
    newest(config, |found| found.verification.is_some())
}

/// The newest session that is more than a review or a plan.
pub fn newest_to_verify(config: &Config) -> Result<Option<Standing>> {
    newest(config, |found| found.rules.is_some() || !found.only_advised)
}

/// The newest run, or with none, the newest session that is more than a review or a plan.
pub fn newest_to_resume(config: &Config) -> Result<Standing> {
    let is_run = |found: &Standing| found.summary.kind == SessionKind::Run || found.rules.is_some();
    if let Some(run) = newest(config, is_run)? {
        return Ok(run);
    }
    newest_to_verify(config)?.ok_or_else(|| {
        Error::usage(Code::NoSessions, "there is no run in this folder yet")
            .hint("start one with `codexa run`, or name the folder with --cd")
    })
}

impl Standing {
    fn apply(&mut self, event: RunEvent, at: &str) {
        match event {
            RunEvent::RunStarted { task, rules, tree, continues } => {
                if !continues {
                    self.start = tree;
                    self.repairs = 0;
                    self.verification = None;
                    self.changes = ChangeSummary::default();
                }
                self.judged_by.retain(|check| !rules.checks.contains(check));
                self.judged_by.extend_from_slice(&rules.checks);
                self.task = task;
                self.rules = Some(rules);
                self.latest_run = (tree, None);
            }
            RunEvent::FilesChanged { changes, .. } => self.changes = changes,
            RunEvent::Verified(verification) => {
                self.latest_run.1 = verification.tree;
                self.verification = Some(verification);
            }
            RunEvent::RepairStarted { .. } => self.repairs += 1,
            RunEvent::ConcernsAccepted { .. } => self.settled_at = at.parse().ok(),
            RunEvent::RunFinished { outcome, concerns, original_check, .. } => {
                let (first, last) = self.latest_run;
                match outcome {
                    Outcome::Complete => {
                        self.judged_by.clear();
                        self.passed_at = at.parse().ok();
                        self.settled_at = self.passed_at;
                    }
                    Outcome::ChecksFailed | Outcome::NeedsReview => {
                        self.judged.extend(first.zip(last))
                    }
                    _ => {}
                }
                self.concerns = concerns;
                self.original_check = original_check;
            }
            _ => {}
        }
    }

    /// The checkpoints of its turns since the work last passed or was accepted, oldest first.
    pub fn unsettled_turns(&self, store: &Store) -> Result<Vec<Checkpoint>> {
        self.turns_since(self.settled_at, store)
    }

    /// Like `unsettled_turns`, with those whose changes to tests were accepted.
    pub fn unpassed_turns(&self, store: &Store) -> Result<Vec<Checkpoint>> {
        self.turns_since(self.passed_at, store)
    }

    fn turns_since(&self, time: Option<jiff::Timestamp>, store: &Store) -> Result<Vec<Checkpoint>> {
        let mut turns = store.history()?;
        turns.retain(|turn| self.has_turn(turn) && turn.time() >= time);
        Ok(turns)
    }

    fn has_turn(&self, checkpoint: &Checkpoint) -> bool {
        let is_own = checkpoint.is_of(&self.summary.id);
        checkpoint.kind == CheckpointKind::Turn
            && (is_own || self.checkpoints.contains(&checkpoint.id))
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
            self.has_turn(turn) && turn.after.is_some_and(|after| after != turn.before)
        });
        let Some((first, after)) = turns.first().zip(turns.last().and_then(|last| last.after))
        else {
            return Ok(String::new());
        };
        store.shareable_patch(first.before, after)
    }
}
