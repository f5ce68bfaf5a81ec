//! One turn, from `turn_started` to `turn_finished`, with its snapshots.

use std::time::Instant;

use super::attempts::Attempts;
use super::checkpoints::OpenCheckpoint;
use super::failover::Recourse;
use super::frontend::Frontend;
use super::request::{self, MAX_PROMPT, Request};
use super::state::Session;
use super::stop::Stop;
use super::stream::{Stream, milliseconds_since};
use super::{recall, undo_notes};
use crate::error::{Error, ErrorKind, Outcome, Result};
use crate::event::tree::ObjectId;
use crate::event::{Event, TurnId, Usage};

pub struct Turn<'a> {
    pub session: &'a mut Session,
    pub request: &'a Request,
    pub stop: &'a Stop,
    pub ui: &'a mut dyn Frontend,
}

pub struct TurnEnd {
    /// The last whole message.
    pub answer: String,
    pub usage: Usage,
    /// It has been logged and shown.
    pub error: Option<Error>,
}

impl Turn<'_> {
    /// An `Err` means that no turn started. With a `run`, the turn goes under that run's checkpoint.
    pub async fn run(
        mut self,
        recourse: Recourse,
        run: Option<&mut OpenCheckpoint>,
    ) -> Result<TurnEnd> {
        let started = Instant::now();
        self.stop.check()?;
        if self.request.prompt.len() + self.session.conversation().context().len() > MAX_PROMPT {
            return Err(request::too_large(&format!("the limit of {} MiB", MAX_PROMPT >> 20)));
        }
        let _timer = self.session.start_timer(self.stop);
        let provider_found = self.find_provider().await;
        self.gather_context()?;

        // From here, nothing returns before `turn_finished` is logged.
        let id = self.session.conversation().next_turn();
        let mut stream = Stream::default();
        let mut tree = None;
        let result = match self.start(id).and(provider_found) {
            Ok(()) => self.work(id, recourse, run, &mut stream, &mut tree).await,
            Err(error) => Err(error),
        };
        let mut error = result.err().map(|error| self.session.report(error, self.ui));
        if let Err(failure) = self.finish(id, error.as_ref(), &stream.usage, tree, started) {
            error.get_or_insert_with(|| self.session.report(failure, self.ui));
        }
        Ok(TurnEnd { answer: stream.answer, usage: stream.usage, error })
    }

    /// The log names the provider, so an open choice is made first.
    async fn find_provider(&mut self) -> Result<()> {
        let Session { route, recorder, .. } = &mut *self.session;
        route.warm(self.request.access(), recorder.conversation());
        if !route.is_chosen() {
            self.stop.guard(route.ready(self.request.access(), recorder, self.ui)).await?;
        }
        Ok(())
    }

    fn gather_context(&mut self) -> Result<()> {
        self.session.store_limits()?;
        let Session { route, recorder, .. } = &mut *self.session;
        undo_notes::deliver(route.config(), recorder)?;
        recall::before_turn(route.config(), recorder, &self.request.prompt, self.ui)
    }

    fn start(&mut self, id: TurnId) -> Result<()> {
        let route = &self.session.route;
        let event = Event::TurnStarted {
            turn: Some(id),
            provider: route.provider().name.clone(),
            model: route.model(),
            mode: route.setup_with(self.request.access()).policy.mode,
            prompt: self.request.prompt.clone(),
        };
        self.session.recorder.record(event, self.ui)
    }

    /// Sets `tree` to the workspace as the turn leaves it. The agent starts while the first snapshot is taken.
    async fn work(
        &mut self,
        id: TurnId,
        recourse: Recourse,
        run: Option<&mut OpenCheckpoint>,
        stream: &mut Stream,
        tree: &mut Option<ObjectId>,
    ) -> Result<()> {
        if let Some(open) = run {
            let answered = self.answer(id, open.latest(), recourse, stream).await;
            let refreshed = self.session.surroundings(self.stop, self.ui).refresh(open).await;
            if refreshed.is_ok() {
                *tree = open.latest();
            }
            return answered.and(refreshed);
        }
        if !self.session.route.setup_with(self.request.access()).policy.may_write() {
            return self.answer(id, None, recourse, stream).await;
        }
        let label = self.session.conversation().last_prompt.clone();
        let mut open = self.session.surroundings(self.stop, self.ui).open_for_turn(&label).await?;
        let answered = self.answer(id, open.latest(), recourse, stream).await;
        let mut surroundings = self.session.surroundings(self.stop, self.ui);
        let refreshed = match surroundings.refresh(&mut open).await {
            Ok(()) => {
                *tree = open.latest();
                Ok(())
            }
            Err(error) if error.is_stop() => Err(error),
            // The agent's work is done all the same.
            Err(error) => {
                let warning = Event::warning(format!("the checkpoint is not closed: {error}"));
                surroundings.recorder.record(warning, surroundings.ui)
            }
        };
        answered.and(refreshed).and(surroundings.close(open).await)
    }

    async fn answer(
        &mut self,
        turn: TurnId,
        before: Option<ObjectId>,
        recourse: Recourse,
        stream: &mut Stream,
    ) -> Result<()> {
        if let Some(tree) = before {
            self.session.recorder.store(&Event::Snapshot { turn, tree })?;
        }
        let Self { session, request, stop, ui } = self;
        let attempts = Attempts { session, request, recourse, stream, stop, ui: *ui };
        attempts.until_answered().await.inspect_err(|error| {
            // An interrupt while the agent started, or a closed output, ends the rest of the work too.
            if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::BrokenPipe) {
                stop.raise(error.clone());
            }
        })
    }

    fn finish(
        &mut self,
        id: TurnId,
        error: Option<&Error>,
        usage: &Usage,
        tree: Option<ObjectId>,
        started: Instant,
    ) -> Result<()> {
        let route = &self.session.route;
        let event = Event::TurnFinished {
            turn: Some(id),
            provider: route.provider().name.clone(),
            model: route.agent().and_then(|agent| agent.model()).or_else(|| route.model()),
            outcome: error.map_or(Outcome::Complete, Error::outcome),
            usage: usage.clone(),
            duration_ms: milliseconds_since(started),
            tree,
        };
        self.session.recorder.record(event, self.ui)
    }
}
