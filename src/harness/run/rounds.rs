//! The loop of a run: a turn, the checks, and repairs in the same conversation.

use std::collections::HashMap;
use std::path::Path;

use super::bytecode;
use super::check::{self, Checker, NotStarted};
use super::guard::{Guard, Objection, Recheck, Watch};
use super::supervise::{Brief, Start, needs_snapshots};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::run::{CheckResult, Concern, RunEvent, TestCounts, Verification};
use crate::event::tree::ObjectId;
use crate::harness::review;
use crate::session::{Frontend, OpenCheckpoint, Request, Work};
use crate::store::checkpoint::Change;
use crate::text;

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
    pub brief: &'a Brief<'a>,
    pub guard: Guard,
    pub checker: Checker,
}

/// What `run_finished` tells, however the run ends.
#[derive(Default)]
pub(super) struct Account {
    /// Whether the log has its `run_started`.
    pub is_announced: bool,
    /// Why the outcome is what it is.
    pub summary: String,
    pub concerns: Vec<Concern>,
    pub began_with_concerns: bool,
    pub original_check: Option<CheckResult>,
    pub repairs: u32,
    /// With the tree that it failed on.
    pub first_failure: Option<(CheckResult, Option<ObjectId>)>,
    /// What the agent was last asked to fix, or would have been.
    pub complaint: Option<String>,
    /// How many have run in one round, by check.
    pub most_tests: HashMap<String, u64>,
    pub framing: Option<String>,
    /// Whether the agent's first turn may have changed a file. `None` if there was no turn.
    pub has_changed_files: Option<bool>,
    /// Whether the last turn changed a file that git ignores.
    pub has_changed_ignored_files: bool,
}

/// How a round of checks, with its review, has ended.
enum Round {
    /// The agent can act on this.
    Complaint(String),
    Doubted(Option<Objection>),
    Passed,
}

impl Run<'_, '_> {
    pub fn record(&mut self, event: impl Into<Event>) -> Result<()> {
        self.work.record(event, self.ui)
    }

    pub async fn solve(&mut self, request: Request) -> Result<Outcome> {
        self.first_turn(request).await?;
        self.check_and_repair(FollowUp::Agents).await
    }

    /// Returns whether it may have changed a file.
    pub async fn first_turn(&mut self, request: Request) -> Result<bool> {
        self.account.framing.clone_from(&request.framing);
        let has_changed_files = self.turn(request).await?;
        Ok(*self.account.has_changed_files.insert(has_changed_files))
    }

    async fn turn(&mut self, request: Request) -> Result<bool> {
        let before = self.checkpoint.latest();
        let watch = self.guard.watch(self.checkpoint.trees())?;
        let answered = self.work.turn_under(Some(self.checkpoint), request, self.ui).await;
        answered.and(self.attribute(watch))?;
        let Some(changes) = self.changes_since(before)? else { return Ok(true) };
        for change in &changes {
            bytecode::forget(&self.work.config().workspace.join(&change.path));
        }
        self.account.has_changed_ignored_files = changes.iter().any(Change::is_ignored);
        Ok(changes.iter().any(Change::is_of_project)
            || !super::supervise::sees_every_folder(self.checkpoint)?)
    }

    pub fn attribute(&mut self, watch: Watch) -> Result<()> {
        if self.checkpoint.is_behind() {
            return Ok(());
        }
        self.guard.attribute(watch, self.checkpoint.trees())
    }

    /// Caches do not count. `None` if they cannot be seen.
    pub fn changes_since(&self, before: Option<ObjectId>) -> Result<Option<Vec<Change>>> {
        let Some((trees, before)) = self.checkpoint.trees().zip(before) else { return Ok(None) };
        let mut changes = trees.store.changes_with_large(before, trees.latest)?;
        changes.retain(|change| !super::file_names::is_cache(&change.path));
        Ok(Some(changes))
    }

    pub async fn check_and_repair(&mut self, follow_up: FollowUp) -> Result<Outcome> {
        let mut progressed = true;
        // The checks run even after a repair that changed nothing, because it may have changed an ignored file.
        loop {
            let complaint = match self.round(follow_up).await? {
                Round::Complaint(complaint) => self.account.complaint.insert(complaint).clone(),
                Round::Doubted(objection) => return Ok(self.needs_review(objection)),
                Round::Passed => return Ok(self.passed(follow_up, progressed)),
            };
            if !progressed {
                self.account.summary.push_str(", and the last repair changed nothing");
                return Ok(Outcome::ChecksFailed);
            }
            if follow_up != FollowUp::Agents || self.account.repairs >= self.brief.rules.max_repairs
            {
                self.account.mention_repairs();
                return Ok(Outcome::ChecksFailed);
            }
            progressed = self.repair(&complaint).await?;
        }
    }

    fn say_that_checks_pass(&mut self) {
        self.account.summary = match &self.brief.rules.checks[..] {
            [] => "no check was given".to_owned(),
            [only] => format!("`{}` passes", text::redact(only)),
            all => format!("all {} checks pass", all.len()),
        };
        self.account.mention_repairs();
    }

    fn needs_review(&mut self, objection: Option<Objection>) -> Outcome {
        self.say_that_checks_pass();
        let why = objection.as_ref().map_or("these changes need review", |one| &one.why);
        self.account.summary += &format!(", but {why}");
        self.account.original_check = objection.and_then(|objection| objection.original_check);
        Outcome::NeedsReview
    }

    fn passed(&mut self, follow_up: FollowUp, last_repair_changed_files: bool) -> Outcome {
        self.say_that_checks_pass();
        let account = &mut *self.account;
        if follow_up == FollowUp::ReviewDue {
            account.summary += ", but the reviewer has not approved; `codexa resume` asks again";
            return Outcome::NeedsReview;
        }
        if self.brief.rules.checks.is_empty() {
            return Outcome::Unverified;
        }
        let is_second_try = !last_repair_changed_files && account.first_failure.is_some();
        let was_green = account.repairs == 0 && account.has_changed_files == Some(false);
        if (is_second_try || was_green) && account.has_changed_ignored_files {
            account.summary += ", but its last turn changed only files that git ignores";
        } else if is_second_try {
            account.summary += ", on a second try with no file changed, so it may be flaky";
        } else if was_green {
            account.summary += ", but no file was changed, so it was green before";
        }
        Outcome::Complete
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
        self.turn(Request { framing: self.account.framing.clone(), ..Request::new(prompt) }).await
    }

    async fn round(&mut self, follow_up: FollowUp) -> Result<Round> {
        let agents_tree = self.checkpoint.latest();
        let checks = self.run_checks().await?;
        let failure = checks.iter().find(|check| !check.has_passed());
        let mut has_fewer_tests = false;
        for check in &checks {
            let ran = check.tests.map_or(0, TestCounts::ran);
            let most = self.account.most_tests.entry(check.command.clone()).or_default();
            has_fewer_tests |= ran < *most;
            *most = ran.max(*most);
        }
        // An exit code of 0 with no tests behind it may be the agent's doing.
        if failure.is_none_or(|failure| failure.false_pass.is_some()) {
            let objection = self.judge(&checks, has_fewer_tests, agents_tree).await?;
            if objection.is_some() || (failure.is_none() && !self.guard.concerns().is_empty()) {
                return Ok(Round::Doubted(objection));
            }
        }
        if let Some(failure) = failure {
            self.refuse_if_it_cannot_start(failure)?;
            self.account.summary = format!("`{}` does not pass", text::redact(&failure.command));
            if let Some(why) = failure.false_pass {
                self.account.summary += &format!(" ({why})");
            }
            self.account.first_failure.get_or_insert((failure.clone(), self.checkpoint.latest()));
            return Ok(Round::Complaint(check::describe_failure(failure)));
        }
        match &self.brief.rules.review_with {
            Some(name) if follow_up == FollowUp::Agents => self.review(name).await,
            _ => Ok(Round::Passed),
        }
    }

    async fn judge(
        &mut self,
        checks: &[CheckResult],
        has_fewer_tests: bool,
        agents_tree: Option<ObjectId>,
    ) -> Result<Option<Objection>> {
        let recheck =
            self.checkpoint.trees().zip(agents_tree).map(|(trees, agents_tree)| Recheck {
                work: self.work,
                ui: self.ui,
                rules: self.brief.rules,
                store: &trees.store,
                start: trees.start(),
                agents_tree,
                in_workspace: &mut self.checker,
            });
        self.guard.judge(checks, has_fewer_tests, recheck).await
    }

    /// No repair can help, unless the agent took the program away or was to write it.
    fn refuse_if_it_cannot_start(&self, failure: &CheckResult) -> Result<()> {
        let Some(NotStarted { message, missing }) = NotStarted::of(failure, self.guard.reach())
        else {
            return Ok(());
        };
        let start = self.checkpoint.trees().map(|trees| trees.start());
        let changes = self.changes_since(start)?.unwrap_or_default();
        let is_agents_part = |missing: &String| {
            let path = Path::new(missing.trim_start_matches("./"));
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_asked_for = missing.contains(['/', '.'])
                && path.is_relative()
                && self.brief.task.contains(&*stem)
                && !self.brief.task.contains(&failure.command);
            let is_changed = |change: &Change| {
                change.is_of_project()
                    && (change.path.ends_with(path) || change.path.starts_with(path))
            };
            is_asked_for || changes.iter().any(is_changed)
        };
        if self.guard.has_edited_definitions() || missing.as_ref().is_some_and(is_agents_part) {
            return Ok(());
        }
        let another = match self.brief.start {
            Start::WithAChange => "/verify on CMD".to_owned(),
            _ => format!("{} --verify CMD", self.verify_command()),
        };
        Err(Error::usage(Code::CannotStart, format!("the check cannot start: {message}"))
            .hint(format!("install what it needs, or give another: `{another}`")))
    }

    /// With no id, other checks would start a new run, which has none of this one's rules.
    pub fn verify_command(&self) -> String {
        match self.work.session.recorder().folder() {
            Some(_) => format!("codexa verify {}", self.work.session.id()),
            None => "codexa verify".to_owned(),
        }
    }

    async fn review(&mut self, name: &str) -> Result<Round> {
        let reviewer = self.work.config().provider(name)?;
        let earlier = self.earlier_spans()?.first().map(|span| span.before);
        let trees = self.checkpoint.trees().ok_or_else(|| needs_snapshots("--review-with"))?;
        let base = self.brief.since.or(earlier).unwrap_or(trees.start());
        let latest = trees.latest;
        let diff = trees.store.in_background(move |store| store.shareable_patch(base, latest));
        let diff = self.work.wait_for(self.ui, diff).await?;
        self.record(Event::info(format!("{} reviews the change", reviewer.name)))?;
        let review =
            review::review_by(self.work, &reviewer, &self.brief.task, &diff, self.ui).await?;
        self.record(Event::info(format!("review by {}. {review}", reviewer.name)))?;
        if review.approved {
            return Ok(Round::Passed);
        }
        self.account.summary = format!("{} rejects the change", reviewer.name);
        Ok(Round::Complaint(format!("Another agent reviewed your change.\n\n{review}")))
    }

    /// Up to the first that does not pass.
    pub async fn run_checks(&mut self) -> Result<Vec<CheckResult>> {
        if self.brief.rules.checks.is_empty() {
            return Ok(Vec::new());
        }
        let before = self.checkpoint.latest();
        let checks = self.checker.run_all(self.work, self.ui).await?;
        // The evidence names the tree after the checks, or their own output would make it stale.
        self.work.refresh(self.checkpoint, self.ui).await?;
        let mut edited = self.changes_since(before)?.unwrap_or_default();
        edited.retain(|change| change.old.is_some() && change.is_of_project());
        if let Some(trees) = self.checkpoint.trees() {
            self.guard.note_rewrites(&trees.store, &edited)?;
        }
        if let Some(first) = edited.first().map(Change::name) {
            let files = text::count(edited.len(), "file");
            self.record(Event::warning(format!(
                "{files} changed while the checks ran, starting with {first:?}; if you saved it, verify again"
            )))?;
        }
        let passed = checks.iter().all(CheckResult::has_passed);
        let tree = self.checkpoint.latest();
        self.record(RunEvent::Verified(Verification { passed, tree, checks: checks.clone() }))?;
        Ok(checks)
    }
}

impl Account {
    fn mention_repairs(&mut self) {
        if self.repairs > 0 {
            self.summary += &format!(" after {}", text::count(self.repairs as usize, "repair"));
        }
    }
}
