//! The loop of a run: a turn, the checks, and repairs in the same conversation.

use super::guard::Guard;
use super::race::{self, Race};
use super::{Standing, check};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::run::{CheckResult, Concern, ObjectId, Rules, RunEvent, Verification};
use crate::event::{Event, Usage};
use crate::harness::memory::{Lesson, record_lesson};
use crate::harness::review;
use crate::session::{Frontend, Report, Request, Session, snapshot};
use crate::store::checkpoint::{Change, Checkpoint, CheckpointKind, Store};
use crate::text;

/// Sends `request`, then checks and repairs, all as one checkpoint. The caller owes a `finish`.
///
/// A repair gets the request's framing again. The report's text is the last answer.
pub async fn supervise(
    session: &mut Session,
    request: Request,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Report {
    supervise_since(session, request, rules, None, ui).await
}

/// Like `supervise`, with all that has changed `since` an earlier snapshot counted as this agent's work.
pub async fn supervise_since(
    session: &mut Session,
    request: Request,
    rules: &Rules,
    since: Option<ObjectId>,
    ui: &mut dyn Frontend,
) -> Report {
    let task = request.prompt.clone();
    Run { since, ..Run::new(session, rules, task, ui) }.conduct(Opening::Turn(request), None).await
}

/// Like `supervise`, with several agents at once, each in its own copy of the workspace.
pub async fn race(
    session: &mut Session,
    race: Race,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Report {
    let task = race.request.prompt.clone();
    Run::new(session, rules, task, ui).conduct(Opening::Race(race), None).await
}

/// Goes on with a stored run, which still answers for what its agent changed before.
pub async fn resume(
    session: &mut Session,
    earlier: &Standing,
    request: Option<Request>,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Report {
    let task = &earlier.task;
    let request = match request {
        Some(request) if session.conversation.turn_count > 0 => request,
        Some(request) => Request { prompt: format!("{task}\n\n{}", request.prompt), ..request },
        None => {
            let mut prompt = format!(
                "This task ended as {}. See what is done, and finish it:\n\n{task}",
                earlier.summary.outcome
            );
            let failure = earlier.verification.as_ref().and_then(Verification::failure);
            prompt
                .extend(failure.map(|failure| format!("\n\n{}", check::describe_failure(failure))));
            prompt.extend(
                earlier
                    .concerns
                    .iter()
                    .map(|concern| format!("\n\nPut this back as it was: {concern}")),
            );
            Request::new(prompt)
        }
    };
    Run::new(session, rules, task.clone(), ui).conduct(Opening::Turn(request), Some(earlier)).await
}

/// Runs the checks and no turn. The caller owes a `finish`.
pub async fn verify(session: &mut Session, rules: &Rules, ui: &mut dyn Frontend) -> Report {
    recheck(session, rules, false, ui).await
}

/// Like `verify`, with a failure sent back into the conversation.
pub async fn verify_and_repair(
    session: &mut Session,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Report {
    recheck(session, rules, true, ui).await
}

async fn recheck(
    session: &mut Session,
    rules: &Rules,
    repairs: bool,
    ui: &mut dyn Frontend,
) -> Report {
    let earlier = super::standing(session.config(), session.id()).ok();
    let task = earlier.as_ref().map(|earlier| earlier.task.clone()).filter(|task| !task.is_empty());
    let task =
        task.unwrap_or_else(|| format!("Make these checks pass: {}", rules.checks.join("; ")));
    let mut run = Run::new(session, rules, task, ui);
    run.report.text.clone_from(&run.session.conversation.last_answer);
    run.uses_agents = repairs;
    let was_approved =
        earlier.as_ref().is_some_and(|earlier| earlier.summary.outcome == Outcome::Complete);
    run.owes_review = rules.review_with.is_some() && !repairs && !was_approved;
    run.conduct(Opening::Checks, earlier.as_ref()).await
}

enum Opening {
    Turn(Request),
    Race(Race),
    Checks,
}

/// The workspace's snapshots. A run in a workspace that is too large has none.
struct Trees {
    store: Store,
    start: ObjectId,
    latest: ObjectId,
}

struct Run<'a> {
    session: &'a mut Session,
    rules: &'a Rules,
    ui: &'a mut dyn Frontend,
    task: String,
    framing: Option<String>,
    /// Whether a repair or a review may follow the checks.
    uses_agents: bool,
    /// Whether a reviewer has yet to approve, and will not be asked now.
    owes_review: bool,
    since: Option<ObjectId>,
    trees: Option<Trees>,
    concerns: Vec<Concern>,
    repairs: u32,
    /// With the tree that it failed on.
    first_failure: Option<(CheckResult, Option<ObjectId>)>,
    /// Why the outcome is what it is.
    summary: String,
    report: Report,
}

impl<'a> Run<'a> {
    fn new(
        session: &'a mut Session,
        rules: &'a Rules,
        task: String,
        ui: &'a mut dyn Frontend,
    ) -> Self {
        Self {
            session,
            rules,
            ui,
            task,
            framing: None,
            uses_agents: true,
            owes_review: false,
            since: None,
            trees: None,
            concerns: Vec::new(),
            repairs: 0,
            first_failure: None,
            summary: String::new(),
            report: Report {
                outcome: Outcome::Failed,
                text: String::new(),
                usage: Usage::default(),
                error: None,
            },
        }
    }

    fn record(&mut self, event: impl Into<Event>) -> Result<()> {
        self.session.record(event.into(), self.ui)
    }

    fn latest_tree(&self) -> Option<ObjectId> {
        self.trees.as_ref().map(|trees| trees.latest)
    }

    async fn conduct(mut self, opening: Opening, earlier: Option<&Standing>) -> Report {
        self.concerns.extend(earlier.iter().flat_map(|earlier| earlier.concerns.clone()));
        let worked = self.work(opening, earlier).await;
        // After a failure, something may have been written since the latest snapshot.
        let after = self.latest_tree().filter(|_| worked.is_ok());
        match worked {
            Ok(outcome) => self.report.outcome = outcome,
            Err(error) => self.fail(error),
        }
        let closed = snapshot::close(self.session, after, self.ui).await;
        if let Err(error) = closed.and_then(|()| self.keep_evidence()) {
            self.fail(error);
        }
        let finished = RunEvent::RunFinished {
            id: self.session.id().to_owned(),
            outcome: self.report.outcome,
            summary: self.summary.clone(),
            repairs: self.repairs,
            concerns: self.concerns.clone(),
        };
        if let Err(error) = self.record(finished) {
            self.fail(error);
        }
        self.report
    }

    /// A turn's own failure is in the report already.
    fn fail(&mut self, error: Error) {
        self.session.fail(&mut self.report, error, self.ui);
        "the run did not reach its end".clone_into(&mut self.summary);
    }

    async fn work(&mut self, opening: Opening, earlier: Option<&Standing>) -> Result<Outcome> {
        let mut guard = self.begin(&opening, earlier).await?;
        match opening {
            Opening::Turn(request) => {
                self.framing.clone_from(&request.framing);
                self.turn(request, &mut guard).await?;
            }
            Opening::Race(race) => {
                let Trees { store, start, .. } =
                    self.trees.as_ref().ok_or_else(|| needs_snapshots("--race"))?;
                let ending =
                    race::hold(self.session, race, self.rules, store, *start, self.ui).await?;
                (self.report.text, self.report.usage) = (ending.answer, ending.usage);
                if ending.outcome != Outcome::Complete {
                    "no agent gave a clean pass, so nothing is applied"
                        .clone_into(&mut self.summary);
                    return Ok(ending.outcome);
                }
                // The pass was in a copy, with that copy's ignored files. The checks must vouch for this tree.
                self.uses_agents = false;
                self.inspect(&mut guard).await?;
            }
            Opening::Checks => self.concerns = guard.concerns(self.latest_tree())?,
        }
        self.check_and_repair(&mut guard).await
    }

    async fn begin(&mut self, opening: &Opening, earlier: Option<&Standing>) -> Result<Guard> {
        let label = match opening {
            Opening::Turn(request) if earlier.is_some() => format!("resume: {}", request.prompt),
            Opening::Checks => format!("verify: {}", self.rules.checks.join("; ")),
            _ => self.task.clone(),
        };
        let opened = snapshot::open_for_run(self.session, &label, self.ui).await;
        self.trees = opened.clone().ok().flatten().map(|(store, start)| Trees {
            store,
            start,
            latest: start,
        });
        let (task, rules, tree) = (self.task.clone(), self.rules.clone(), self.latest_tree());
        self.record(RunEvent::RunStarted { task, rules, tree, continues: earlier.is_some() })?;
        let opened = opened?;
        if opened.is_none() && !self.rules.protect.is_empty() {
            return Err(needs_snapshots("--protect"));
        }
        if opened.is_none() && self.rules.review_with.is_some() {
            return Err(needs_snapshots("--review-with"));
        }
        if opened.is_none() && !self.rules.checks.is_empty() && !self.rules.allow_test_changes {
            self.record(Event::warning("with no checkpoint, a change to a test file goes unseen"))?;
        }
        // A missing sandbox is found before the agent has spent anything.
        check::command(self.session, ":", self.rules).await?;
        Guard::new(self.session, self.rules, opened, self.since, earlier)
    }

    /// Returns whether it may have changed a file.
    async fn turn(&mut self, request: Request, guard: &mut Guard) -> Result<bool> {
        let mut report = self.session.turn(request, self.ui).await;
        self.report.usage.add(&report.usage);
        report.usage = std::mem::take(&mut self.report.usage);
        self.report = report;
        let changed = self.inspect(guard).await;
        self.report.error.clone().map_or(changed, Err)
    }

    /// Judges what an agent has just done, and returns whether it may have changed a file.
    async fn inspect(&mut self, guard: &mut Guard) -> Result<bool> {
        let had_trees = self.trees.is_some();
        let changes = self.look().await?;
        guard.attribute(changes.iter().flatten());
        if had_trees && changes.is_none() {
            guard.lose_sight();
        }
        self.concerns = guard.concerns(self.latest_tree())?;
        Ok(changes.is_none_or(|changes| !changes.is_empty()))
    }

    /// What has changed since the last look, if that can be seen.
    async fn look(&mut self) -> Result<Option<Vec<Change>>> {
        let Some(trees) = &mut self.trees else { return Ok(None) };
        match trees.store.snapshot_after(trees.start).await {
            Ok(now) => {
                trees.store.changes(std::mem::replace(&mut trees.latest, now), now).map(Some)
            }
            Err(error) if error.code == Code::WorkspaceTooLarge => {
                self.trees = None;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    async fn check_and_repair(&mut self, guard: &mut Guard) -> Result<Outcome> {
        let mut progressed = true;
        // The checks run even after a repair that changed nothing, because it may have changed an ignored file.
        while let Some(complaint) = self.complaint(guard).await? {
            if !progressed {
                self.summary.push_str(", and the last repair changed nothing");
                return Ok(Outcome::ChecksFailed);
            }
            if !self.uses_agents || self.repairs >= self.rules.max_repairs {
                self.add_repairs_to_summary();
                return Ok(Outcome::ChecksFailed);
            }
            self.repairs += 1;
            self.record(RunEvent::RepairStarted {
                round: self.repairs,
                of: self.rules.max_repairs,
            })?;
            let limit = if self.rules.allow_test_changes {
                ""
            } else {
                " Leave the checks and the existing tests as they are."
            };
            let prompt = format!(
                "{complaint}\n\nFind the cause and fix it.{limit} Your work is checked again when you finish."
            );
            progressed = self
                .turn(Request { framing: self.framing.clone(), ..Request::new(prompt) }, guard)
                .await?;
        }
        self.summary = match &self.rules.checks[..] {
            [] => "no check was given".to_owned(),
            [only] => format!("`{}` passes", text::redact(only)),
            all => format!("all {} checks pass", all.len()),
        };
        self.add_repairs_to_summary();
        if !self.concerns.is_empty() {
            self.summary.push_str(", but the agent changed what it is judged by");
            return Ok(Outcome::NeedsReview);
        }
        if self.owes_review {
            self.summary
                .push_str(", but the reviewer has not approved; `codexa resume` asks again");
            return Ok(Outcome::NeedsReview);
        }
        Ok(if self.rules.checks.is_empty() { Outcome::Unverified } else { Outcome::Complete })
    }

    fn add_repairs_to_summary(&mut self) {
        if self.repairs > 0 {
            self.summary += &format!(" after {}", text::count(self.repairs as usize, "repair"));
        }
    }

    /// What the agent must mend: a failing check, or else a reviewer's findings.
    async fn complaint(&mut self, guard: &Guard) -> Result<Option<String>> {
        if let Some(failure) = self.run_checks().await? {
            self.summary = format!("`{}` does not pass", text::redact(&failure.command));
            let (complaint, tree) = (check::describe_failure(&failure), self.latest_tree());
            self.first_failure.get_or_insert((failure, tree));
            return Ok(Some(complaint));
        }
        let Some(name) = self.rules.review_with.as_ref().filter(|_| self.uses_agents) else {
            return Ok(None);
        };
        let reviewer = self.session.config().provider(name)?;
        let Trees { store, start, latest } =
            self.trees.as_ref().ok_or_else(|| needs_snapshots("--review-with"))?;
        let diff = store.patch(&store.changes(guard.base().unwrap_or(*start), *latest)?)?;
        self.record(Event::info(format!("{} reviews the change", reviewer.name)))?;
        let review = review::review_by(self.session, &reviewer, &self.task, &diff, self.ui).await?;
        self.record(Event::info(format!("review by {}. {review}", reviewer.name)))?;
        self.summary = format!("{} rejects the change", reviewer.name);
        Ok((!review.approved).then(|| format!("Another agent reviewed your change.\n\n{review}")))
    }

    /// Returns the check that did not pass.
    async fn run_checks(&mut self) -> Result<Option<CheckResult>> {
        if self.rules.checks.is_empty() {
            return Ok(None);
        }
        let checks = check::run_all(self.session, self.rules, self.ui).await?;
        // The evidence names the tree after the checks, or their own output would make it stale.
        let changes = self.look().await?.unwrap_or_default();
        let edited: Vec<String> =
            changes.iter().filter(|change| change.old.is_some()).map(Change::name).collect();
        if let Some(first) = edited.first() {
            let files = text::count(edited.len(), "file");
            self.record(Event::warning(format!(
                "{files} changed while the checks ran, starting with {first:?}; if you saved it, verify again"
            )))?;
        }
        let mut verification = Verification { passed: false, tree: self.latest_tree(), checks };
        let failure = verification.failure().cloned();
        verification.passed = failure.is_none();
        self.record(RunEvent::Verified(verification)).map(|()| failure)
    }

    /// Keeps the checked tree from being pruned, and a repair that worked from being forgotten.
    fn keep_evidence(&mut self) -> Result<()> {
        let Some(Trees { store, latest, .. }) = &self.trees else { return Ok(()) };
        let (outcome, id) = (self.report.outcome, self.session.id());
        store.save(&Checkpoint::new(
            CheckpointKind::Verified,
            &outcome.to_string(),
            Some(id),
            *latest,
        ))?;
        let Some((failure, Some(failed_on))) =
            self.first_failure.as_ref().filter(|_| outcome == Outcome::Complete)
        else {
            return Ok(());
        };
        let mended: Vec<String> =
            store.changes(*failed_on, *latest)?.iter().map(Change::name).collect();
        let lesson =
            Lesson { run: id, check: &failure.command, failure: &failure.output, mended: &mended };
        record_lesson(self.session.config(), &lesson).map_or(Ok(()), |news| self.record(news))
    }
}

fn needs_snapshots(flag: &str) -> Error {
    Error::usage(
        Code::WorkspaceTooLarge,
        format!("{flag} needs checkpoints, and this folder is too large for them"),
    )
    .hint("start in a project's folder, list more in .gitignore, or raise the checkpoint limits")
}
