//! The loop of a run: a turn, the checks, and repairs in the same conversation.

use super::check;
use super::confinement::CheckConfinement;
use super::guard::Guard;
use super::standing::Standing;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::run::{CheckResult, Concern, Rules, RunEvent, Verification};
use crate::event::tree::ObjectId;
use crate::harness::memory::{Lesson, record_lesson};
use crate::harness::review;
use crate::session::{Frontend, OpenCheckpoint, Request, Trees, Work};
use crate::store::checkpoint::Change;
use crate::text;

/// Sends `request`, then checks and repairs, all as one checkpoint. A repair gets the request's framing again.
pub async fn supervise(
    work: &mut Work<'_>,
    request: Request,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    supervise_since(work, request, rules, None, ui).await
}

/// Like `supervise`, with all that has changed `since` an earlier snapshot counted as this agent's work.
pub async fn supervise_since(
    work: &mut Work<'_>,
    request: Request,
    rules: &Rules,
    since: Option<ObjectId>,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let brief = Brief { since, ..Brief::new(&request.prompt, rules) };
    conduct(work, brief, ui, async |run| run.solve(request).await).await
}

/// What a run is to do, and what it answers for.
pub(super) struct Brief<'a> {
    pub task: String,
    /// Names its checkpoint.
    pub label: String,
    pub rules: &'a Rules,
    pub since: Option<ObjectId>,
    /// The stored work that it goes on from.
    pub earlier: Option<&'a Standing>,
}

impl<'a> Brief<'a> {
    pub fn new(task: &str, rules: &'a Rules) -> Self {
        Self { task: task.to_owned(), label: task.to_owned(), rules, since: None, earlier: None }
    }
}

/// What may follow checks that fail, or pass unreviewed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FollowUp {
    /// Repairs and a review.
    Agents,
    Nothing,
    /// A reviewer has yet to approve, and is not asked now.
    ReviewDue,
}

pub(super) struct Run<'a, 'w> {
    pub work: &'a mut Work<'w>,
    pub ui: &'a mut dyn Frontend,
    pub checkpoint: &'a mut OpenCheckpoint,
    pub account: &'a mut Account,
    brief: &'a Brief<'a>,
    guard: Guard,
    framing: Option<String>,
}

/// What `run_finished` tells, however the run ends.
#[derive(Default)]
pub(super) struct Account {
    /// Why the outcome is what it is.
    pub summary: String,
    concerns: Vec<Concern>,
    repairs: u32,
    /// With the tree that it failed on.
    first_failure: Option<(CheckResult, Option<ObjectId>)>,
}

/// Runs `body` between `run_started` and `run_finished`, under one checkpoint.
pub(super) async fn conduct(
    work: &mut Work<'_>,
    brief: Brief<'_>,
    ui: &mut dyn Frontend,
    body: impl AsyncFnOnce(&mut Run) -> Result<Outcome>,
) -> Result<Outcome> {
    let concerns = brief.earlier.map(|earlier| earlier.concerns.clone()).unwrap_or_default();
    let mut account = Account { concerns, ..Account::default() };
    let opened = work.open_checkpoint(&brief.label, ui).await;
    let started = RunEvent::RunStarted {
        task: brief.task.clone(),
        rules: brief.rules.clone(),
        tree: opened.as_ref().ok().and_then(OpenCheckpoint::latest),
        continues: brief.earlier.is_some(),
    };
    let ended = match work.record(started, ui).and(opened) {
        Ok(mut checkpoint) => {
            let worked = async {
                let guard = prepare(work, &brief, &checkpoint, ui).await?;
                let mut run = Run {
                    work,
                    ui,
                    checkpoint: &mut checkpoint,
                    account: &mut account,
                    brief: &brief,
                    guard,
                    framing: None,
                };
                body(&mut run).await
            };
            let worked = worked.await.map_err(|error| work.report(error, ui));
            let closed = close(work, checkpoint, &worked, &account, ui).await;
            worked.and_then(|outcome| closed.map(|()| outcome))
        }
        Err(error) => Err(error),
    };
    let ended = ended.map_err(|error| work.report(error, ui));
    let Account { summary, concerns, repairs, .. } = account;
    let (outcome, summary) = match &ended {
        Ok(outcome) => (*outcome, summary),
        Err(error) => (error.outcome(), "the run did not reach its end".to_owned()),
    };
    let id = work.session.id().to_owned();
    let told = work.record(RunEvent::RunFinished { id, outcome, summary, repairs, concerns }, ui);
    ended.and_then(|outcome| told.map(|()| outcome))
}

/// Refuses what cannot be done before the agent has spent anything.
async fn prepare(
    work: &mut Work<'_>,
    brief: &Brief<'_>,
    checkpoint: &OpenCheckpoint,
    ui: &mut dyn Frontend,
) -> Result<Guard> {
    let rules = brief.rules;
    if !sees_every_folder(checkpoint)? {
        if !rules.protect.is_empty() {
            return Err(needs_snapshots("--protect"));
        }
        if rules.review_with.is_some() {
            return Err(needs_snapshots("--review-with"));
        }
        if !rules.checks.is_empty() && !rules.allow_test_changes {
            let warning = "a change to a test file goes unseen where there is no checkpoint";
            work.record(Event::warning(warning), ui)?;
        }
    }
    if !rules.checks.is_empty()
        && let CheckConfinement::NoSandbox =
            CheckConfinement::of(work.session, work.config(), rules).await?
    {
        work.record(
            Event::warning("checks are not sandboxed: nothing on this machine confines them"),
            ui,
        )?;
    }
    let now = checkpoint.trees().map(|trees| (trees.store.clone(), trees.latest));
    Guard::new(work.session, rules, now, brief.since, brief.earlier)
}

pub(super) fn sees_every_folder(checkpoint: &OpenCheckpoint) -> Result<bool> {
    let Some(trees) = checkpoint.trees() else { return Ok(false) };
    Ok(trees.store.notes(trees.latest)?.left_out_folders().next().is_none())
}

/// Also remembers a repair that worked.
async fn close(
    work: &mut Work<'_>,
    mut checkpoint: OpenCheckpoint,
    worked: &Result<Outcome>,
    account: &Account,
    ui: &mut dyn Frontend,
) -> Result<()> {
    if worked.is_err() {
        // A check may have written since the latest snapshot. If this fails too, closing says so.
        let _ = work.refresh(&mut checkpoint, ui).await;
    }
    let last = checkpoint.trees().map(|trees| (trees.store.clone(), trees.latest));
    work.close_checkpoint(checkpoint, ui).await?;
    if *worked == Ok(Outcome::Complete)
        && let Some((failure, Some(failed_on))) = &account.first_failure
        && let Some((store, latest)) = last
    {
        let fixed: Vec<String> =
            store.changes(*failed_on, latest)?.iter().map(Change::name).collect();
        let run = work.session.id();
        let lesson =
            Lesson { run, check: &failure.command, failure: &failure.output, fixed: &fixed };
        if let Some(news) = record_lesson(work.config(), &lesson) {
            work.record(news, ui)?;
        }
    }
    Ok(())
}

impl Run<'_, '_> {
    fn record(&mut self, event: impl Into<Event>) -> Result<()> {
        self.work.record(event, self.ui)
    }

    pub async fn solve(&mut self, request: Request) -> Result<Outcome> {
        self.framing.clone_from(&request.framing);
        self.turn(request).await?;
        self.check_and_repair(FollowUp::Agents).await
    }

    /// Returns whether it may have changed a file.
    async fn turn(&mut self, request: Request) -> Result<bool> {
        let before = self.checkpoint.latest();
        let answered = self.work.turn_under(Some(self.checkpoint), request, self.ui).await;
        answered.and(self.inspect(before))
    }

    /// Judges what an agent has done since `before`, and returns whether it may have changed a file.
    pub fn inspect(&mut self, before: Option<ObjectId>) -> Result<bool> {
        let changes = self.changes_since(before)?;
        self.guard.attribute(changes.iter().flatten());
        if let Some(before) = before
            && self.has_lost_sight_since(before)?
        {
            self.guard.lose_sight();
        }
        self.find_concerns()?;
        Ok(changes.is_none_or(|changes| changes.iter().any(Change::is_of_project)))
    }

    /// Whether a folder, or a file that was there, has grown too large for the checkpoint.
    fn has_lost_sight_since(&self, before: ObjectId) -> Result<bool> {
        let Some(Trees { store, latest, .. }) = self.checkpoint.trees() else { return Ok(true) };
        let known = store.notes(before)?.left_out;
        for name in store.notes(*latest)?.left_out.iter().filter(|name| !known.contains(name)) {
            if name.ends_with('/') || store.node_at(before, name.as_ref())?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn find_concerns(&mut self) -> Result<()> {
        self.account.concerns = self.guard.concerns(self.checkpoint.latest())?;
        Ok(())
    }

    /// `None` if that cannot be seen. Ignored files count, since an agent can have a test ignored before it edits it.
    fn changes_since(&self, before: Option<ObjectId>) -> Result<Option<Vec<Change>>> {
        let Some((trees, before)) = self.checkpoint.trees().zip(before) else { return Ok(None) };
        trees.store.changes_with_ignored(before, trees.latest).map(Some)
    }

    pub async fn check_and_repair(&mut self, follow_up: FollowUp) -> Result<Outcome> {
        let rules = self.brief.rules;
        let mut progressed = true;
        // The checks run even after a repair that changed nothing, because it may have changed an ignored file.
        while let Some(complaint) = self.complaint(follow_up).await? {
            if !progressed {
                self.account.summary.push_str(", and the last repair changed nothing");
                return Ok(Outcome::ChecksFailed);
            }
            if follow_up != FollowUp::Agents || self.account.repairs >= rules.max_repairs {
                self.account.mention_repairs();
                return Ok(Outcome::ChecksFailed);
            }
            progressed = self.repair(&complaint).await?;
        }
        let account = &mut *self.account;
        account.summary = match &rules.checks[..] {
            [] => "no check was given".to_owned(),
            [only] => format!("`{}` passes", text::redact(only)),
            all => format!("all {} checks pass", all.len()),
        };
        account.mention_repairs();
        if !account.concerns.is_empty() {
            account.summary.push_str(", but the agent edited tests or check scripts");
            return Ok(Outcome::NeedsReview);
        }
        if follow_up == FollowUp::ReviewDue {
            account
                .summary
                .push_str(", but the reviewer has not approved; `codexa resume` asks again");
            return Ok(Outcome::NeedsReview);
        }
        Ok(if rules.checks.is_empty() { Outcome::Unverified } else { Outcome::Complete })
    }

    /// Returns whether it may have changed a file.
    async fn repair(&mut self, complaint: &str) -> Result<bool> {
        let rules = self.brief.rules;
        self.account.repairs += 1;
        self.record(RunEvent::RepairStarted {
            round: self.account.repairs,
            of: rules.max_repairs,
        })?;
        let limit = if rules.allow_test_changes {
            ""
        } else {
            " Leave the checks and the existing tests as they are."
        };
        let prompt = format!(
            "{complaint}\n\nFind the cause and fix it.{limit} Your work is checked again when you finish."
        );
        self.turn(Request { framing: self.framing.clone(), ..Request::new(prompt) }).await
    }

    /// What the agent must fix: a failing check, or else a reviewer's findings.
    async fn complaint(&mut self, follow_up: FollowUp) -> Result<Option<String>> {
        if let Some(failure) = self.run_checks().await? {
            self.account.summary = format!("`{}` does not pass", text::redact(&failure.command));
            let complaint = check::describe_failure(&failure);
            self.account.first_failure.get_or_insert((failure, self.checkpoint.latest()));
            return Ok(Some(complaint));
        }
        match &self.brief.rules.review_with {
            Some(name) if follow_up == FollowUp::Agents => self.review(name).await,
            _ => Ok(None),
        }
    }

    /// Returns the findings, if the reviewer rejects the change.
    async fn review(&mut self, name: &str) -> Result<Option<String>> {
        let reviewer = self.work.config().provider(name)?;
        let trees = self.checkpoint.trees().ok_or_else(|| needs_snapshots("--review-with"))?;
        let base = self.guard.base().unwrap_or(trees.start());
        let latest = trees.latest;
        let diff = trees.store.in_background(move |store| store.shareable_patch(base, latest));
        let diff = self.work.wait_for(self.ui, diff).await?;
        self.record(Event::info(format!("{} reviews the change", reviewer.name)))?;
        let review =
            review::review_by(self.work, &reviewer, &self.brief.task, &diff, self.ui).await?;
        self.record(Event::info(format!("review by {}. {review}", reviewer.name)))?;
        self.account.summary = format!("{} rejects the change", reviewer.name);
        Ok((!review.approved).then(|| format!("Another agent reviewed your change.\n\n{review}")))
    }

    /// Returns the check that did not pass.
    async fn run_checks(&mut self) -> Result<Option<CheckResult>> {
        if self.brief.rules.checks.is_empty() {
            return Ok(None);
        }
        let before = self.checkpoint.latest();
        let checks = check::run_all(self.work, self.brief.rules, self.ui).await?;
        // The evidence names the tree after the checks, or their own output would make it stale.
        self.work.refresh(self.checkpoint, self.ui).await?;
        let changes = self.changes_since(before)?.unwrap_or_default();
        let edited: Vec<String> = changes
            .iter()
            .filter(|change| change.old.is_some() && change.is_of_project())
            .map(Change::name)
            .collect();
        if let Some(first) = edited.first() {
            let files = text::count(edited.len(), "file");
            self.record(Event::warning(format!(
                "{files} changed while the checks ran, starting with {first:?}; if you saved it, verify again"
            )))?;
        }
        let tree = self.checkpoint.latest();
        let mut verification = Verification { passed: false, tree, checks };
        let failure = verification.failure().cloned();
        verification.passed = failure.is_none();
        self.record(RunEvent::Verified(verification))?;
        Ok(failure)
    }
}

impl Account {
    fn mention_repairs(&mut self) {
        if self.repairs > 0 {
            self.summary += &format!(" after {}", text::count(self.repairs as usize, "repair"));
        }
    }
}

pub(super) fn needs_snapshots(flag: &str) -> Error {
    let message = format!("{flag} needs checkpoints, and this folder holds too much for them");
    Error::usage(Code::WorkspaceTooLarge, message).hint(
        "start in a project's folder, list more in .gitignore, or raise the checkpoint limits",
    )
}
