//! Several agents on one task, each in its own copy. The first clean pass is applied.

use std::path::PathBuf;
use std::time::Instant;

use async_trait::async_trait;
use futures_util::future::join_all;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::own_work::as_file_name;
use super::rounds::FollowUp;
use super::supervise::{
    Brief, conduct, needs_snapshots, sees_every_folder, standing_so_far, supervise,
};
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::run::{Entrant, Rules, RunEvent};
use crate::event::tree::{ChangeSummary, ObjectId};
use crate::event::{Event, Level, Usage};
use crate::harness::scratch::{Purpose, Scratch};
use crate::harness::undo;
use crate::session::{Control, Frontend, Request, Stop, Work, frontend, milliseconds_since};
use crate::store::checkpoint::{Change, Store, Transition};
use crate::store::log::Log;
use crate::{files, text};

/// With no winner, the race ends as its entrant that came furthest.
const BEST_FIRST: [Outcome; 7] = [
    Outcome::Complete,
    Outcome::NeedsReview,
    Outcome::ChecksFailed,
    Outcome::TimedOut,
    Outcome::Failed,
    Outcome::RateLimited,
    Outcome::Unavailable,
];

pub struct Race {
    pub providers: Vec<String>,
    pub request: Request,
    /// What each agent gets with the task, by label.
    pub context: Vec<(String, String)>,
    /// Prepares each copy, in place of the ignored files.
    pub setup: Option<String>,
}

impl Race {
    /// The providers' own names, if there are at least two and all differ.
    pub fn entrants(config: &Config, names: &[String]) -> Result<Vec<String>> {
        let found = names
            .iter()
            .map(|name| Ok(config.provider(name.trim())?.name))
            .collect::<Result<Vec<_>>>()?;
        if found.len() < 2 || found.iter().enumerate().any(|(at, name)| found[..at].contains(name))
        {
            return Err(Error::usage(Code::BadRace, "a race needs two or more different agents")
                .hint("as in --race codex,claude"));
        }
        Ok(found)
    }
}

struct Finish {
    entrant: Entrant,
    answer: String,
    /// A winner's copy, before and after its run.
    trees: Option<(ObjectId, ObjectId)>,
}

struct Track<'a> {
    race: &'a Race,
    rules: &'a Rules,
    config: &'a Config,
    store: &'a Store,
    start: ObjectId,
    /// Holds each entrant's log and patch, unless nothing is saved.
    records: Option<PathBuf>,
    /// There is a winner, or the race is stopped.
    is_over: CancellationToken,
    stop: Stop,
}

/// Like `supervise`, with several agents at once.
pub async fn race(
    work: &mut Work<'_>,
    race: Race,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let earlier = standing_so_far(work);
    let brief = Brief { earlier: earlier.as_ref(), ..Brief::new(&race.request.prompt, rules) };
    conduct(work, brief, ui, async |run| {
        let trees = match run.checkpoint.trees() {
            Some(trees) if sees_every_folder(run.checkpoint)? => trees,
            _ => return Err(needs_snapshots("--race")),
        };
        let config = run.work.config().clone();
        let store = trees.store.clone();
        let track = Track {
            race: &race,
            rules,
            config: &config,
            store: &store,
            start: trees.start(),
            records: run.work.session.recorder().folder().map(|folder| folder.join("entrants")),
            is_over: CancellationToken::new(),
            stop: run.work.stop().clone(),
        };
        let finishes = track.hold(run.work, run.ui).await?;
        let Some(winner) = finishes.iter().find(|finish| finish.entrant.won) else {
            run.account.summary = "no agent gave a clean pass, so nothing is applied".to_owned();
            return track.best_outcome(&finishes, run.work, run.ui);
        };
        // What the user has changed meanwhile is not the winner's.
        run.work.refresh(run.checkpoint, run.ui).await?;
        let watch = run.guard.watch(run.checkpoint.trees())?;
        let applied = track.apply(winner, run.work, run.ui).await;
        run.work.refresh(run.checkpoint, run.ui).await?;
        applied.and(run.attribute(watch))?;
        // The pass was in a copy, with that copy's ignored files. The checks must vouch for this tree.
        run.check_and_repair(FollowUp::Nothing).await
    })
    .await
}

impl Track<'_> {
    async fn hold(&self, work: &mut Work<'_>, ui: &mut dyn Frontend) -> Result<Vec<Finish>> {
        let (news, mut progress) = mpsc::unbounded_channel();
        let entries = self.race.providers.iter().map(|name| self.enter(name, news.clone()));
        let mut running = std::pin::pin!(join_all(entries));
        // However it ends, every entrant is waited for, so that its agent stops and its copy is deleted.
        let mut finishes = loop {
            tokio::select! {
                biased;
                Some(event) = progress.recv() => {
                    if let Err(error) = work.record(event, ui) {
                        self.stop.raise(error);
                    }
                }
                finishes = &mut running => break finishes,
                _ = self.stop.raised(), if !self.is_over.is_cancelled() => self.is_over.cancel(),
                control = ui.control() => if control == Control::Interrupt {
                    self.stop.raise(Error::cancelled());
                },
            }
        };
        let mut told = self.stop.check();
        for finish in &mut finishes {
            work.add_usage(&finish.entrant.usage);
            finish.entrant.won &= told.is_ok();
        }
        while let Ok(event) = progress.try_recv() {
            told = told.and(work.record(event, ui));
        }
        let entrants = finishes.iter().map(|finish| finish.entrant.clone()).collect();
        told.and(work.record(RunEvent::RaceFinished { entrants }, ui))?;
        Ok(finishes)
    }

    fn where_records_are(&self) -> Option<String> {
        let folder = self.records.as_ref()?;
        Some(format!("each agent's log and patch are in {}", folder.display()))
    }

    fn best_outcome(
        &self,
        finishes: &[Finish],
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<Outcome> {
        if let Some(kept) = self.where_records_are() {
            work.record(Event::info(kept), ui)?;
        }
        let is_reached =
            |outcome: &Outcome| finishes.iter().any(|one| one.entrant.outcome == *outcome);
        Ok(BEST_FIRST.into_iter().find(is_reached).unwrap_or(Outcome::Failed))
    }

    async fn apply(
        &self,
        winner: &Finish,
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let Finish { entrant, answer, trees } = winner;
        let (before, after) = trees.as_ref().ok_or_else(Error::cancelled)?;
        let now = work.wait_for(ui, self.store.snapshot_after(&[self.start])).await?;
        // What was built in the copy names the copy's paths.
        let is_selected = &|change: &Change| change.is_of_project();
        let plan = self
            .store
            .plan(&Transition { from: *before, to: *after, is_selected, since: None }, now)?;
        if !plan.conflicts.is_empty() {
            let message = format!(
                "{}'s change is not applied, because it clashes with later edits to:{}",
                entrant.provider,
                undo::listed(&Vec::from_iter(plan.conflicts.into_iter().map(|one| one.path)))
            );
            return Err(Error::failed(Code::Conflict, message).hint(
                self.where_records_are().unwrap_or_else(|| "run the race again".to_owned()),
            ));
        }
        self.store.check(now, plan.target)?;
        self.store.apply(now, plan.target)?;
        work.text.clone_from(answer);
        work.record(Event::Message { text: answer.clone() }, ui)
    }

    async fn enter(&self, name: &str, news: mpsc::UnboundedSender<Event>) -> Finish {
        let entrant = Entrant {
            provider: name.to_owned(),
            outcome: Outcome::Failed,
            won: false,
            duration_ms: 0,
            usage: Usage::default(),
            changes: ChangeSummary::default(),
        };
        let mut finish = Finish { entrant, answer: String::new(), trees: None };
        let mut relay = Relay { name, news, log: None, is_over: &self.is_over, has_stopped: false };
        if let Err(error) = self.compete(&mut finish, &mut relay).await {
            let _ = relay.show(&Event::Error(error.clone()));
            if !finish.entrant.won {
                finish.entrant.outcome = error.outcome();
            }
        }
        finish
    }

    async fn compete(&self, finish: &mut Finish, relay: &mut Relay<'_>) -> Result<()> {
        let folder = self.records.as_ref().map(|records| records.join(as_file_name(relay.name)));
        if let Some(folder) = &folder {
            files::create_private_folder(folder)?;
            relay.log = Some(Log::open(folder)?);
        }
        let purpose = Purpose::Work { setup: self.race.setup.as_deref() };
        let scratch = Scratch::new(self.store, self.config, self.start, purpose, relay).await?;
        let started = Instant::now();
        let mut session = scratch.session(Some(relay.name))?;
        session.warm();
        let before = frontend::interruptible(relay, scratch.store.snapshot()).await??;
        for (label, text) in &self.race.context {
            session.add_context(label, text)?;
        }
        let request = self.race.request.clone();
        let finished = session
            .work(relay, async |work, ui| supervise(work, request, self.rules, ui).await)
            .await;
        let entrant = &mut finish.entrant;
        entrant.usage = finished.usage;
        entrant.duration_ms = milliseconds_since(started);
        let after = self.stop.with_grace(scratch.store.snapshot_after(&[before])).await?;
        entrant.outcome = finished.outcome;
        entrant.won = finished.outcome == Outcome::Complete && !self.is_over.is_cancelled();
        if entrant.won {
            self.is_over.cancel();
        }
        finish.answer = finished.text;
        if finish.entrant.won {
            let returned = self.store.bring_back(before, after, scratch.path())?;
            finish.trees = Some((before, returned.tree));
        }
        session.close().await;
        let described = self.store.in_background(move |store| {
            let changes = store.changes(before, after)?;
            if let Some(folder) = folder {
                files::write_atomic(&folder.join("changes.patch"), &store.exact_patch(&changes)?)?;
            }
            store.summary(&changes)
        });
        finish.entrant.changes = self.stop.with_grace(described).await?;
        Ok(())
    }
}

/// An entrant's front end: everything goes to its own log, and the main steps to the race's.
struct Relay<'a> {
    name: &'a str,
    news: mpsc::UnboundedSender<Event>,
    log: Option<Log>,
    is_over: &'a CancellationToken,
    /// An entrant gets one interrupt, because a second one kills it.
    has_stopped: bool,
}

#[async_trait(?Send)]
impl Frontend for Relay<'_> {
    fn show(&mut self, event: &Event) -> Result<()> {
        let step = match event {
            Event::TurnStarted { .. } => Some("is working".to_owned()),
            Event::Run(RunEvent::CheckFinished(check)) => {
                Some(format!("`{}` {}", text::redact(&check.command), check.ending()))
            }
            Event::Run(RunEvent::RunFinished {
                outcome: Outcome::NeedsReview, concerns, ..
            }) => concerns.first().map(|concern| format!("passed, but needs review: {concern}")),
            Event::Notice { level: Level::Warning, text } => Some(text.clone()),
            Event::Error(error) if error.outcome() != Outcome::Cancelled => Some(error.to_string()),
            _ => None,
        };
        if let Some(step) = step {
            let _ = self.news.send(Event::info(format!("[{}] {step}", self.name)));
        }
        match &mut self.log {
            Some(log) if !event.is_fragment() => log.append(event),
            _ => Ok(()),
        }
    }

    async fn control(&mut self) -> Control {
        if self.has_stopped {
            std::future::pending::<()>().await;
        }
        self.is_over.cancelled().await;
        self.has_stopped = true;
        Control::Interrupt
    }
}
