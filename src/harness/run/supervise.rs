//! A run from its start to its end: one checkpoint, with a guard, around turns and checks.

use super::check::Checker;
use super::commit;
use super::confinement::CheckConfinement;
use super::guard::Guard;
use super::own_work::Span;
use super::rounds::{Account, FollowUp, Run};
use super::standing::{Standing, standing};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::run::{Acceptance, Rules, RunEvent};
use crate::event::tree::ObjectId;
use crate::harness::memory::{Lesson, record_lesson};
use crate::session::{Frontend, OpenCheckpoint, Request, Work};
use crate::store::checkpoint::Change;

/// Sends `request`, then checks and repairs, all as one checkpoint. A repair gets the request's framing again.
pub async fn supervise(
    work: &mut Work<'_>,
    request: Request,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let earlier = standing_so_far(work);
    let brief = Brief { earlier: earlier.as_ref(), ..Brief::new(&request.prompt, rules) };
    conduct(work, brief, ui, async |run| run.solve(request).await).await
}

/// Like `supervise`, in a fresh conversation. A reviewer sees all that has changed `since` an earlier snapshot.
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

/// A turn that becomes a run if it changes a file.
pub async fn checked_turn(
    work: &mut Work<'_>,
    request: Request,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let earlier = standing_so_far(work);
    let brief = Brief {
        earlier: earlier.as_ref(),
        start: Start::WithAChange,
        ..Brief::new(&request.prompt, rules)
    };
    conduct(work, brief, ui, async |run| {
        if !run.first_turn(request).await? {
            return Ok(Outcome::Complete);
        }
        run.announce().await?;
        run.check_and_repair(FollowUp::Agents).await
    })
    .await
}

/// `None` if the session has no turn, or is not stored.
pub(super) fn standing_so_far(work: &Work) -> Option<Standing> {
    if work.session.conversation().turn_count == 0 {
        return None;
    }
    standing(work.config(), work.session.id()).ok()
}

/// What a run is to do, and what it answers for.
pub(super) struct Brief<'a> {
    pub task: String,
    /// Names its checkpoint.
    pub label: String,
    pub rules: &'a Rules,
    pub since: Option<ObjectId>,
    /// The session's stored work. What no check has passed counts as this run's.
    pub earlier: Option<&'a Standing>,
    pub start: Start,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Afresh,
    /// It resumes or checks the earlier work.
    FromEarlier,
    /// The log shows no run unless the turn changes a file.
    WithAChange,
}

impl<'a> Brief<'a> {
    pub fn new(task: &str, rules: &'a Rules) -> Self {
        Self {
            task: task.to_owned(),
            label: task.to_owned(),
            rules,
            since: None,
            earlier: None,
            start: Start::Afresh,
        }
    }

    pub fn started(&self, tree: Option<ObjectId>) -> RunEvent {
        RunEvent::RunStarted {
            task: self.task.clone(),
            rules: self.rules.clone(),
            tree,
            continues: self.start == Start::FromEarlier && self.earlier.is_some(),
        }
    }
}

/// Runs `body` between `run_started` and `run_finished`, under one checkpoint.
pub(super) async fn conduct(
    work: &mut Work<'_>,
    brief: Brief<'_>,
    ui: &mut dyn Frontend,
    body: impl AsyncFnOnce(&mut Run) -> Result<Outcome>,
) -> Result<Outcome> {
    let mut account = Account {
        concerns: brief.earlier.map(|earlier| earlier.concerns.clone()).unwrap_or_default(),
        is_announced: brief.start != Start::WithAChange,
        ..Account::default()
    };
    let mut opened = work.open_checkpoint(&brief.label, ui).await;
    if account.is_announced {
        let tree = opened.as_ref().ok().and_then(OpenCheckpoint::latest);
        opened = work.record(brief.started(tree), ui).and(opened);
    }
    let ended = match opened {
        Ok(mut checkpoint) => {
            let worked = async {
                let guard = prepare(work, &brief, &checkpoint, ui).await?;
                account.began_with_concerns = !guard.concerns().is_empty();
                let checker = Checker::new(work.config(), brief.rules);
                let checkpoint = &mut checkpoint;
                let account = &mut account;
                let mut run = Run { work, ui, checkpoint, account, brief: &brief, guard, checker };
                let worked = body(&mut run).await;
                run.conclude(worked).await
            };
            let worked = worked.await.map_err(|error| work.report(error, ui));
            let closed = close(work, checkpoint, &worked, &account, ui).await;
            worked.and_then(|outcome| closed.map(|()| outcome))
        }
        Err(error) => Err(error),
    };
    let ended = ended.map_err(|error| work.report(error, ui));
    if !account.is_announced {
        return ended;
    }
    let (outcome, summary) = match &ended {
        Ok(outcome) => (*outcome, account.summary),
        Err(error) => (error.outcome(), "the run did not reach its end".to_owned()),
    };
    let finished = RunEvent::RunFinished {
        id: work.session.id().to_owned(),
        outcome,
        summary,
        repairs: account.repairs,
        concerns: account.concerns,
        original_check: account.original_check.map(Box::new),
    };
    let mut told = work.record(finished, ui);
    if work.config().job.is_some() {
        let id = work.session.id();
        let next = format!(
            "the work is in a copy: `codexa diff {id}` shows it, `apply {id}` merges it, `discard {id}` frees it"
        );
        told = told.and(work.record(Event::info(next), ui));
    }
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
        let needs = [
            ("--protect", !rules.protect.is_empty()),
            ("--review-with", rules.review_with.is_some()),
            ("--commit", rules.commit),
        ];
        if let Some((flag, _)) = needs.into_iter().find(|(_, is_given)| *is_given) {
            return Err(needs_snapshots(flag));
        }
    }
    if rules.commit {
        commit::refuse_if_unable_to_commit(work.config())?;
    }
    if brief.start != Start::WithAChange {
        warn_of_unconfined_checks(work, rules, ui).await?;
    }
    let config = work.config().clone();
    if config.job.is_some() && work.session.conversation().turn_count == 0 {
        name_the_copy(work, &brief.task)?;
    }
    let mut guard = work.wait_for(ui, Guard::new(&config, rules, brief.earlier)).await?;
    if work.session.conversation().oversight.has_unseen_work {
        guard.doubt("turns ran with no checkpoint, so what they did to the tests cannot be seen");
    }
    if let Some(acceptance) = rules.acceptance {
        let paths = guard.accept(acceptance)?;
        if acceptance == Acceptance::Everything || !paths.is_empty() {
            work.record(RunEvent::ConcernsAccepted { paths }, ui)?;
        }
    }
    Ok(guard)
}

/// A full path in the task or its context would lead a job's agent out of its copy.
fn name_the_copy(work: &mut Work<'_>, task: &str) -> Result<()> {
    let original = work.config().original_workspace().display().to_string();
    if !task.contains(&original) && !work.session.conversation_so_far().contains(&original) {
        return Ok(());
    }
    let copy = work.config().workspace.display().to_string();
    let text = format!("You work in {copy}, a copy of {original}. Leave the original as it is.");
    work.session.add_context("your folder", &text)
}

async fn warn_of_unconfined_checks(
    work: &mut Work<'_>,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<()> {
    if !rules.checks.is_empty()
        && let CheckConfinement::NoSandbox =
            CheckConfinement::of(work.session, work.config(), rules).await?
    {
        let warning = "checks are not sandboxed: nothing on this machine confines them";
        work.record(Event::warning(warning), ui)?;
    }
    Ok(())
}

pub(super) fn sees_every_folder(checkpoint: &OpenCheckpoint) -> Result<bool> {
    let Some(trees) = checkpoint.trees() else { return Ok(false) };
    Ok(trees.store.notes(trees.latest)?.left_out_folders().next().is_none())
}

impl Run<'_, '_> {
    async fn announce(&mut self) -> Result<()> {
        self.account.is_announced = true;
        self.record(self.brief.started(self.checkpoint.trees().map(|trees| trees.start())))?;
        warn_of_unconfined_checks(self.work, self.brief.rules, self.ui).await
    }

    async fn conclude(&mut self, worked: Result<Outcome>) -> Result<Outcome> {
        self.checker.end_daemons();
        self.account.concerns = self.guard.concerns();
        if let Some(error) = self.guard.save_failure.take()
            && !self.account.concerns.is_empty()
        {
            let warning = format!("the next run will not know of these concerns: {error}");
            self.record(Event::warning(warning))?;
        }
        let outcome = worked?;
        if !self.account.is_announced {
            return Ok(outcome);
        }
        if outcome == Outcome::Complete {
            self.guard.settle()?;
        }
        let is_in_copy = self.work.config().original.is_some();
        let has_succeeded = matches!(outcome, Outcome::Complete | Outcome::Unverified);
        if self.brief.rules.commit && has_succeeded && !is_in_copy {
            return self.commit(outcome).await;
        }
        Ok(outcome)
    }

    /// The session's work before this run that has not passed.
    pub(super) fn earlier_spans(&self) -> Result<Vec<Span>> {
        let Some((earlier, trees)) = self.brief.earlier.zip(self.checkpoint.trees()) else {
            return Ok(Vec::new());
        };
        let turns = earlier.unpassed_turns(&trees.store)?.into_iter();
        Ok(turns
            .filter_map(|turn| Some(Span { before: turn.before, after: turn.after? }))
            .collect())
    }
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

pub fn needs_snapshots(flag: &str) -> Error {
    let message = format!("{flag} needs checkpoints, and this folder holds too much for them");
    Error::usage(Code::WorkspaceTooLarge, message).hint(
        "start in a project's folder, list more in .gitignore, or raise the checkpoint limits",
    )
}
