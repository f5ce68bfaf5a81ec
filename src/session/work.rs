//! A piece of work: one turn, a plan, a review or a whole run. This is the one place where it ends.

use std::sync::Arc;
use std::time::Duration;

use super::attempts;
use super::attendance::Attendance;
use super::checkpoints::OpenCheckpoint;
use super::failover::{self, FailoverBudget};
use super::frontend::{self, Frontend};
use super::request::Request;
use super::state::Session;
use super::stop::Stop;
use super::turn::Turn;
use crate::config::{Config, Provider};
use crate::error::{Error, Outcome, Result};
use crate::event::{Event, Usage};
use crate::process::sandbox::{Blocked, SettingsWatch};
use crate::store::sessions::Sessions;

/// Only `Session::work` makes one, and only this runs turns, so every turn is followed by a `result`.
pub struct Work<'a> {
    pub session: &'a mut Session,
    /// The result's text. Each turn sets it to its last whole message.
    pub text: String,
    /// Tried after those of the config.
    pub more_fallbacks: Vec<Provider>,
    /// Whether the work is a review that has rejected the change.
    pub rejected: bool,
    usage: Usage,
    blocked: Option<Blocked>,
    stop: Stop,
    /// The latest failure that has been logged and shown.
    reported: Option<Error>,
    has_asked: bool,
}

pub struct Finished {
    pub outcome: Outcome,
    pub text: String,
    pub usage: Usage,
    /// What the sandbox stopped in the last turn, if the user has had no chance to allow it.
    pub blocked: Option<Blocked>,
    /// It has been logged and shown.
    pub error: Option<Error>,
}

impl Finished {
    pub fn exit_code(&self) -> u8 {
        self.error.as_ref().map_or(self.outcome.exit_code(), Error::exit_code)
    }
}

impl Session {
    /// Runs `body`, and then logs and shows its result, however it ended.
    pub async fn work(
        &mut self,
        ui: &mut dyn Frontend,
        body: impl AsyncFnOnce(&mut Work, &mut dyn Frontend) -> Result<Outcome>,
    ) -> Finished {
        let stop = Stop::default();
        let _watcher = stop.on_cancel(Sessions::new(&self.config().paths), self.id().to_owned());
        let mut attendance;
        let ui = if self.config().is_joinable() {
            attendance = Attendance::new(ui, self.recorder.live(), self.config(), self.id());
            &mut attendance
        } else {
            ui
        };
        ui.begin_work(&stop);
        let mut work = Work::new(self, stop);
        let ended = body(&mut work, ui).await;
        // It fails only if the output is gone, which the result then finds too.
        let _ = work.session.snapshotter(&work.stop, ui).tidy().await;
        work.finish(ended, ui)
    }

    /// One turn that is a whole piece of work.
    pub async fn send(&mut self, request: Request, ui: &mut dyn Frontend) -> Finished {
        self.work(ui, async |work, ui| work.turn(request, ui).await.map(|()| Outcome::Complete))
            .await
    }
}

impl<'a> Work<'a> {
    fn new(session: &'a mut Session, stop: Stop) -> Self {
        Self {
            session,
            text: String::new(),
            more_fallbacks: Vec::new(),
            rejected: false,
            usage: Usage::default(),
            blocked: None,
            stop,
            reported: None,
            has_asked: false,
        }
    }

    fn finish(mut self, ended: Result<Outcome>, ui: &mut dyn Frontend) -> Finished {
        let (mut outcome, mut error) = match ended {
            Ok(outcome) => (outcome, None),
            Err(error) => (error.outcome(), Some(self.report(error, ui))),
        };
        let provider = if self.has_asked {
            self.session.provider().name.clone()
        } else {
            // A race's winner, or the provider whose work was checked.
            self.session.conversation().provider.clone().unwrap_or_default()
        };
        let id = self.session.id().to_owned();
        let result = Event::Result {
            id,
            outcome,
            provider,
            text: self.text.clone(),
            usage: self.usage.clone(),
            session_outcome: self.session.conversation().oversight.session_outcome(outcome),
            rejected: self.rejected,
        };
        let told = self.record(result.clone(), ui);
        ui.end_work();
        self.session.unwatched_result = self.is_unwatched(ui).then_some(result);
        if let Err(failure) = told
            && error.is_none()
        {
            outcome = failure.outcome();
            error = Some(self.report(failure, ui));
        }
        Finished { outcome, text: self.text, usage: self.usage, blocked: self.blocked, error }
    }

    fn is_unwatched(&self, ui: &dyn Frontend) -> bool {
        let config = self.config();
        let is_alone = || ui.has_left() && !self.session.recorder.live().has_guest();
        let is_in_background = config.job.is_some() || config.invocation.front.is_detached();
        !config.invocation.ephemeral && (is_in_background || is_alone())
    }

    pub fn config(&self) -> &Arc<Config> {
        self.session.config()
    }

    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    /// Writes an event to the log, and shows it.
    pub fn record(&mut self, event: impl Into<Event>, ui: &mut dyn Frontend) -> Result<()> {
        self.session.recorder.record(event.into(), ui)
    }

    /// Logs and shows a failure, unless that has been done.
    pub fn report(&mut self, error: Error, ui: &mut dyn Frontend) -> Error {
        if self.reported.as_ref() == Some(&error) {
            return error;
        }
        self.reported.insert(self.session.report(error, ui)).clone()
    }

    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    /// Counts what was used outside this session's turns, such as by a race's entrants.
    pub fn add_usage(&mut self, usage: &Usage) {
        self.usage.add(usage);
    }

    /// One turn, with a checkpoint of its own if it may write.
    pub async fn turn(&mut self, request: Request, ui: &mut dyn Frontend) -> Result<()> {
        self.turn_under(None, request, ui).await
    }

    /// One turn, under the checkpoint of a `run` if there is one.
    pub async fn turn_under(
        &mut self,
        run: Option<&mut OpenCheckpoint>,
        request: Request,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        self.has_asked = true;
        self.text.clear();
        self.reported = None;
        let budget = FailoverBudget::new(self.config(), &self.more_fallbacks)?;
        let turn = Turn { session: self.session, request: &request, stop: &self.stop, ui };
        let end = turn.run(budget, run).await?;
        self.text = end.answer;
        self.blocked = end.blocked;
        self.usage.add(&end.usage);
        if let Some(error) = end.error {
            return Err(self.reported.insert(error).clone());
        }
        // The limit may have passed just as the turn ended.
        self.stop.forget_timeout();
        Ok(())
    }

    /// Runs `body` in an unsaved session, such as a reviewer's, as a part of this work.
    pub async fn consult<T>(
        &mut self,
        mut other: Session,
        body: impl AsyncFnOnce(&mut Work) -> Result<T>,
    ) -> Result<T> {
        let mut part = Work::new(&mut other, self.stop.clone());
        let result = body(&mut part).await;
        self.usage.add(&part.usage);
        other.close().await;
        result
    }

    /// Runs `step` until it ends or the work is stopped.
    pub async fn wait_for<T>(
        &self,
        ui: &mut dyn Frontend,
        step: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        frontend::stoppable(&self.stop, ui, step).await
    }

    /// Like `wait_for`, for a step that runs the agent's code. Settings that it plants are set aside.
    pub async fn wait_for_confined<T>(
        &mut self,
        watch: SettingsWatch,
        ui: &mut dyn Frontend,
        step: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.session.report_new_settings(ui)?;
        self.session.watch_settings(watch);
        let done = self.wait_for(ui, step).await;
        let Session { guard, recorder, .. } = &mut *self.session;
        guard.look(recorder, ui)?;
        let done = done?;
        self.stop.guard(guard.offer_to_keep(recorder, ui)).await?;
        Ok(done)
    }

    pub async fn pause(&self, wait: Duration, ui: &mut dyn Frontend) -> Result<()> {
        frontend::pause(&self.stop, ui, wait).await
    }

    /// How long the provider has said that its rate limit lasts.
    pub fn time_to_reset(&self) -> Option<Duration> {
        failover::time_to_reset(self.session.conversation(), &self.session.provider().name)
    }

    pub async fn wait_out_limit(&mut self, wait: Duration, ui: &mut dyn Frontend) -> Result<()> {
        attempts::wait_out_limit(self.session, wait, &self.stop, ui).await
    }

    /// Opens one checkpoint for all the turns of a run. The time limit of a turn holds for this too.
    pub async fn open_checkpoint(
        &mut self,
        label: &str,
        ui: &mut dyn Frontend,
    ) -> Result<OpenCheckpoint> {
        // So that `codexa cancel` finds the run during a long snapshot.
        self.session.recorder.open()?;
        let _timer = self.session.start_timer(&self.stop);
        self.session.snapshotter(&self.stop, ui).open_for_run(label).await
    }

    /// Takes a new snapshot, after something other than a turn has written.
    pub async fn refresh(
        &mut self,
        open: &mut OpenCheckpoint,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        self.session.snapshotter(&self.stop, ui).refresh(open).await
    }

    pub async fn close_checkpoint(
        &mut self,
        open: OpenCheckpoint,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        self.session.snapshotter(&self.stop, ui).close(open).await
    }
}
