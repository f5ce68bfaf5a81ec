//! One turn, from `turn_started` to `turn_finished`, with its snapshots.

use std::time::Instant;

use super::attempts::Attempts;
use super::checkpoints::OpenCheckpoint;
use super::failover::FailoverBudget;
use super::frontend::Frontend;
use super::request::{self, MAX_PROMPT, Request};
use super::state::Session;
use super::stop::Stop;
use super::stream::{Stream, milliseconds_since};
use super::{recall, undo_notes};
use crate::error::{Error, ErrorKind, Outcome, Result};
use crate::event::tree::ObjectId;
use crate::event::{Event, TurnId, Usage};
use crate::process::sandbox::Blocked;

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
    pub blocked: Option<Blocked>,
    /// It has been logged and shown.
    pub error: Option<Error>,
}

impl Turn<'_> {
    /// An `Err` means that no turn started. With a `run`, the turn goes under that run's checkpoint.
    pub async fn run(
        mut self,
        budget: FailoverBudget,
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
        Ok(self.start_to_finish(provider_found, budget, run, started).await)
    }

    /// It cannot fail, so every `turn_started` gets its `turn_finished`.
    async fn start_to_finish(
        &mut self,
        provider_found: Result<()>,
        budget: FailoverBudget,
        run: Option<&mut OpenCheckpoint>,
        started: Instant,
    ) -> TurnEnd {
        let id = self.session.conversation().next_turn();
        let mut stream = Stream::default();
        let mut tree = None;
        let worked = async {
            self.start(id)?;
            provider_found?;
            self.work(id, budget, run, &mut stream, &mut tree).await
        };
        let mut error = worked.await.err().map(|error| self.session.report(error, self.ui));
        if let Err(failure) = self.finish(id, error.as_ref(), &stream.usage, tree, started) {
            error.get_or_insert_with(|| self.session.report(failure, self.ui));
        }
        TurnEnd { answer: stream.answer, usage: stream.usage, blocked: stream.blocked, error }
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
            command: self.request.command.as_ref().map(|command| command.typed.clone()),
        };
        self.session.recorder.record(event, self.ui)
    }

    /// Sets `tree` to the workspace as the turn leaves it. The agent starts while the first snapshot is taken.
    async fn work(
        &mut self,
        id: TurnId,
        budget: FailoverBudget,
        run: Option<&mut OpenCheckpoint>,
        stream: &mut Stream,
        tree: &mut Option<ObjectId>,
    ) -> Result<()> {
        if let Some(open) = run {
            let answered = self.answer(open.snapshot_event(id), budget, stream).await;
            let refreshed = self.session.snapshotter(self.stop, self.ui).refresh(open).await;
            if refreshed.is_ok() {
                *tree = open.latest();
            }
            return answered.and(refreshed);
        }
        if !self.session.route.setup_with(self.request.access()).policy.may_write() {
            return self.answer(None, budget, stream).await;
        }
        let label = match &self.request.command {
            Some(command) => command.typed.clone(),
            None => self.session.conversation().last_prompt.clone(),
        };
        let mut open = self.session.snapshotter(self.stop, self.ui).open_for_turn(&label).await?;
        let answered = self.answer(open.snapshot_event(id), budget, stream).await;
        let mut snapshotter = self.session.snapshotter(self.stop, self.ui);
        let refreshed = match snapshotter.refresh(&mut open).await {
            Ok(()) => {
                *tree = open.latest();
                Ok(())
            }
            Err(error) if error.is_stop() => Err(error),
            // The agent's work is done all the same.
            Err(error) => {
                let warning = Event::warning(format!("cannot take the closing snapshot: {error}"));
                snapshotter.recorder.record(warning, snapshotter.ui)
            }
        };
        let closed = snapshotter.close(open).await;
        answered?;
        refreshed?;
        closed
    }

    async fn answer(
        &mut self,
        snapshot: Option<Event>,
        budget: FailoverBudget,
        stream: &mut Stream,
    ) -> Result<()> {
        if let Some(snapshot) = snapshot {
            self.session.recorder.store(&snapshot)?;
        }
        let Self { session, request, stop, ui } = self;
        let attempts = Attempts { session, request, budget, stream, stop, ui: *ui };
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
