//! Several agents on one task, each in its own copy. The first clean pass is applied.

use std::path::PathBuf;
use std::time::Instant;

use async_trait::async_trait;
use futures_util::future::join_all;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::supervise::supervise;
use crate::config::Config;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::run::{ChangeSummary, Entrant, ObjectId, Rules, RunEvent};
use crate::event::{Event, Level, Usage};
use crate::harness::scratch::Scratch;
use crate::harness::undo;
use crate::session::{Control, Frontend, Request, Session};
use crate::store::checkpoint::Store;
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
    /// Text that the user piped in.
    pub piped: Option<String>,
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

pub(super) struct Ending {
    /// `Complete` when a winner's change is in the workspace.
    pub outcome: Outcome,
    pub answer: String,
    pub usage: Usage,
}

struct Finish {
    entrant: Entrant,
    answer: String,
    /// The copy before and after its run.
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
    stop: CancellationToken,
}

pub(super) async fn hold(
    session: &mut Session,
    race: Race,
    rules: &Rules,
    store: &Store,
    start: ObjectId,
    ui: &mut dyn Frontend,
) -> Result<Ending> {
    let (config, records) =
        (session.config().clone(), session.folder().map(|folder| folder.join("entrants")));
    let track = Track {
        race: &race,
        rules,
        config: &config,
        store,
        start,
        records,
        stop: CancellationToken::new(),
    };
    let (news, mut progress) = mpsc::unbounded_channel();
    let mut running =
        std::pin::pin!(join_all(race.providers.iter().map(|name| track.enter(name, news.clone()))));
    let (mut cancelled, mut failure) = (std::pin::pin!(session.cancel_requested()), None);
    // However it ends, every entrant is waited for, so that its agent stops and its copy is deleted.
    let mut finishes = loop {
        let problem = tokio::select! {
            biased;
            Some(event) = progress.recv() => session.record(event, ui).err(),
            finishes = &mut running => break finishes,
            error = &mut cancelled, if failure.is_none() => Some(error),
            control = ui.control(), if failure.is_none() => (control == Control::Interrupt).then(Error::cancelled),
        };
        if let Some(problem) = problem {
            failure.get_or_insert(problem);
            track.stop.cancel();
        }
    };
    while let Ok(event) = progress.try_recv() {
        session.record(event, ui)?;
    }
    let mut usage = Usage::default();
    for finish in &mut finishes {
        usage.add(&finish.entrant.usage);
        finish.entrant.won &= failure.is_none();
    }
    session.add_usage(&usage);
    let entrants = finishes.iter().map(|finish| finish.entrant.clone()).collect();
    session.record(RunEvent::RaceFinished { entrants }.into(), ui)?;
    failure.map_or(Ok(()), Err)?;

    let kept = track
        .records
        .as_ref()
        .map(|folder| format!("each agent's log and patch are in {}", folder.display()));
    let Some((winner, (before, after))) = finishes
        .iter()
        .find_map(|finish| Some(finish).zip(finish.trees).filter(|_| finish.entrant.won))
    else {
        kept.into_iter().try_for_each(|kept| session.record(Event::info(kept), ui))?;
        let outcome = BEST_FIRST
            .into_iter()
            .find(|outcome| finishes.iter().any(|finish| finish.entrant.outcome == *outcome));
        return Ok(Ending {
            outcome: outcome.unwrap_or(Outcome::Failed),
            answer: String::new(),
            usage,
        });
    };
    let plan = store.plan(before, after, store.snapshot_after(start).await?)?;
    if !plan.conflicts.is_empty() {
        let message = format!(
            "{}'s change is not applied, because it clashes with later edits to:{}",
            winner.entrant.provider,
            undo::listed(&plan.conflicts)
        );
        return Err(Error::failed(Code::Conflict, message)
            .hint(kept.unwrap_or_else(|| "run the race again".to_owned())));
    }
    store.apply(&plan)?;
    session.record(Event::Message { text: winner.answer.clone() }, ui)?;
    Ok(Ending { outcome: Outcome::Complete, answer: winner.answer.clone(), usage })
}

impl Track<'_> {
    async fn enter(&self, name: &str, news: mpsc::UnboundedSender<Event>) -> Finish {
        let (outcome, usage, changes) =
            (Outcome::Failed, Usage::default(), ChangeSummary::default());
        let entrant = Entrant {
            provider: name.to_owned(),
            outcome,
            won: false,
            duration_ms: 0,
            usage,
            changes,
        };
        let mut finish = Finish { entrant, answer: String::new(), trees: None };
        let mut relay = Relay { name, news, log: None, stop: &self.stop, has_stopped: false };
        if let Err(error) = self.compete(&mut finish, &mut relay).await {
            let _ = relay.show(&Event::Error(error.clone()));
            if !finish.entrant.won {
                finish.entrant.outcome = error.outcome();
            }
        }
        finish
    }

    async fn compete(&self, finish: &mut Finish, relay: &mut Relay<'_>) -> Result<()> {
        // A named agent's name is the user's own text.
        let folder = self.records.as_ref().map(|records| {
            records.join(relay.name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_"))
        });
        if let Some(folder) = &folder {
            files::create_private_folder(folder)?;
            relay.log = Some(Log::open(folder)?);
        }
        let scratch = Scratch::from_store(
            self.store,
            self.config,
            self.start,
            self.race.setup.as_deref(),
            relay,
        )
        .await?;
        let (started, mut session) = (Instant::now(), scratch.session(Some(relay.name))?);
        session.warm();
        let before = scratch.store.snapshot().await?;
        self.race
            .piped
            .iter()
            .try_for_each(|piped| session.add_context("text that the user piped in", piped))?;
        let report = supervise(&mut session, self.race.request.clone(), self.rules, relay).await;
        let entrant = &mut finish.entrant;
        (entrant.usage, entrant.duration_ms) =
            (report.usage, started.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
        let after = scratch.store.snapshot_after(before).await?;
        (entrant.outcome, entrant.won) =
            (report.outcome, report.outcome == Outcome::Complete && !self.stop.is_cancelled());
        if entrant.won {
            self.stop.cancel();
        }
        (finish.answer, finish.trees) = (report.text, Some((before, after)));
        session.close().await;
        let changes = self.store.changes(before, after)?;
        finish.entrant.changes = self.store.summary(&changes)?;
        folder.map_or(Ok(()), |folder| {
            files::write_atomic(
                &folder.join("changes.patch"),
                self.store.patch(&changes)?.as_bytes(),
            )
        })
    }
}

/// An entrant's front end: everything goes to its own log, and the main steps to the race's.
struct Relay<'a> {
    name: &'a str,
    news: mpsc::UnboundedSender<Event>,
    log: Option<Log>,
    stop: &'a CancellationToken,
    /// An agent gets one interrupt for each step, because a second one kills it.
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
        self.has_stopped &= !matches!(event, Event::TurnStarted { .. } | Event::Run(_));
        self.log.as_mut().filter(|_| !event.is_fragment()).map_or(Ok(()), |log| log.append(event))
    }

    async fn control(&mut self) -> Control {
        if self.has_stopped {
            std::future::pending::<()>().await;
        }
        self.stop.cancelled().await;
        self.has_stopped = true;
        Control::Interrupt
    }
}
