//! One exchange with a running agent: its events go out, and approvals, steering and interrupts go in.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::approvals::{self, Desk, Origin, Pending};
use super::failover::Retries;
use super::frontend::{Control, Frontend, Reply};
use super::recorder::Recorder;
use super::settings_guard::SettingsGuard;
use super::slot::Slot;
use super::stop::Stop;
use super::stream::Stream;
use crate::agent::{Agent, Input, Link, Setup, Signal};
use crate::config::keys;
use crate::error::{Code, Error, Result};
use crate::event::{Approval, Event, ToolEnd, ToolStatus};
use crate::policy::Sandboxing;
use crate::process::sandbox::Blocked;
use crate::process::sleep_while_awake;
use crate::text;

/// How long an agent gets to stop by itself before it is killed.
const GRACE: Duration = Duration::from_secs(5);

pub enum Assignment {
    Turn(Input),
    /// A command that cannot carry what the agent has missed, so the next prompt has to.
    BareCommand(Input),
    /// A prompt of our own, which the user cannot steer.
    Summary(Input),
    Compact,
}

pub enum Ending {
    Done,
    /// The agent has no way to do the assignment.
    Unsupported,
    /// It cannot be steered, so it was stopped, and this is its next prompt.
    Redirected(String),
    /// It was retrying after this error, and was stopped so that a fallback can take over.
    Yielded(Error),
}

pub struct Exchange<'a> {
    pub recorder: &'a mut Recorder,
    pub setup: &'a Setup,
    pub stream: &'a mut Stream,
    pub guard: &'a mut SettingsGuard,
    pub stop: &'a Stop,
    pub retries: Retries,
    pub ui: &'a mut dyn Frontend,
}

/// How far the prompt has come. Until it is logged, the next handoff carries what this one did.
#[derive(PartialEq)]
enum Delivery {
    NotTaken,
    Taken,
    Logged,
}

/// What changes while the agent works.
struct ExchangeState {
    /// The agent's events wait while the user is asked.
    pending: Option<Pending>,
    thread: String,
    instructions_digest: Option<String>,
    is_bare_command: bool,
    delivery: Delivery,
    /// `None` if the assignment cannot be steered.
    steering: Option<mpsc::UnboundedSender<String>>,
    steers_at_once: bool,
    cancel: CancellationToken,
    /// Whether advice interrupted the agent, whose refused call has yet to end.
    is_halted_by_advice: bool,
    /// Set once we have asked the agent to stop.
    stopped_as: Option<Result<Ending>>,
}

impl Exchange<'_> {
    pub async fn run(mut self, assignment: Assignment, slot: &mut Slot) -> Result<Ending> {
        // Taken out, so that an agent which has to be killed is dropped.
        let mut agent = slot.agent.take().ok_or_else(Error::cancelled)?;
        let (link, mut signals, steering) = Link::new();
        let mut progress = ExchangeState {
            pending: None,
            thread: agent.thread(),
            instructions_digest: agent.instructions_digest(),
            is_bare_command: matches!(assignment, Assignment::BareCommand(_)),
            delivery: Delivery::NotTaken,
            steering: matches!(assignment, Assignment::Turn(_)).then_some(steering),
            steers_at_once: agent.steers_at_once(),
            cancel: link.cancel.clone(),
            is_halted_by_advice: false,
            stopped_as: None,
        };
        let assignment = perform(agent.as_mut(), assignment, self.setup, link);
        let finished = self.follow(assignment, &mut signals, &mut progress).await;

        let mut logged = self.withdraw_question(&mut progress);
        while let Ok(signal) = signals.try_recv() {
            logged = logged.and(self.report(signal, &mut progress));
        }
        // If the agent exited before replying, leave the turn unseen, so the next handoff includes it.
        let is_alive = match &finished {
            Some(Err(error)) => error.code != Code::AgentExited,
            finished => finished.is_some(),
        };
        let must_log = match progress.delivery {
            Delivery::NotTaken => false,
            Delivery::Taken => true,
            // Some agents name their thread only once it has a prompt.
            Delivery::Logged => {
                agent.thread() != progress.thread
                    || agent.mark().is_some()
                    || agent.instructions_digest() != progress.instructions_digest
            }
        };
        if is_alive && must_log {
            logged = logged.and(self.log_thread(
                agent.thread(),
                agent.mark(),
                agent.instructions_digest(),
            ));
        }
        if finished.is_some() {
            slot.agent = Some(agent);
        }
        let was_stopped = progress.stopped_as.is_some();
        let ending = progress.stopped_as.or(finished).unwrap_or_else(|| Err(Error::cancelled()));
        let failure = match &ending {
            Err(error) | Ok(Ending::Yielded(error)) => Some(error.clone()),
            Ok(_) => was_stopped.then(Error::cancelled),
        };
        for mut event in self.stream.close(failure.as_ref()) {
            mark_refused_call(&mut event, &mut progress.is_halted_by_advice);
            logged = logged.and(self.recorder.record(event, self.ui));
        }
        logged = logged.and(self.guard.look(self.recorder, self.ui));
        let ending = ending?;
        logged?;
        Ok(ending)
    }

    /// Returns how the assignment ended, or `None` if the agent must be killed.
    async fn follow(
        &mut self,
        assignment: impl Future<Output = Result<Ending>>,
        signals: &mut mpsc::Receiver<Signal>,
        progress: &mut ExchangeState,
    ) -> Option<Result<Ending>> {
        let patience = self.setup.config.seconds(keys::STALL_TIMEOUT);
        let cancel = progress.cancel.clone();
        let overdue = async move {
            cancel.cancelled().await;
            sleep_while_awake(GRACE).await;
        };
        tokio::pin!(assignment, overdue);
        loop {
            let is_running = progress.stopped_as.is_none();
            let is_waited_for = progress.pending.is_none() && !self.stream.is_running_a_tool();
            let step = tokio::select! {
                biased;
                control = self.ui.control() => {
                    if control == Control::Interrupt && self.stop.check().is_err() && !is_running {
                        return None;
                    }
                    self.obey(control, progress)
                }
                () = &mut overdue => return None,
                reason = self.stop.raised(), if is_running => Err(reason),
                () = approvals::abandoned(&mut progress.pending) => self.withdraw_question(progress),
                Some(signal) = signals.recv(), if progress.pending.is_none() => {
                    self.receive(signal, progress)
                }
                finished = &mut assignment => return Some(finished),
                cause = self.retries.expired(), if is_running => {
                    self.halt(Ok(Ending::Yielded(cause)), progress);
                    Ok(())
                }
                patience = silence(patience), if is_running && is_waited_for => {
                    Err(stalled(&self.setup.provider.name, patience))
                }
            };
            if let Err(reason) = step {
                self.halt(Err(reason), progress);
            }
        }
    }

    /// Asks the agent to stop. The first reason stands.
    fn halt(&mut self, ending: Result<Ending>, progress: &mut ExchangeState) {
        // A log that fails here fails at the next event too.
        let _ = self.withdraw_question(progress);
        progress.cancel.cancel();
        progress.stopped_as.get_or_insert(ending);
    }

    fn withdraw_question(&mut self, progress: &mut ExchangeState) -> Result<()> {
        self.stream.note_answered();
        match progress.pending.take() {
            Some(pending) => pending.withdraw(self.recorder, self.ui),
            None => Ok(()),
        }
    }

    fn desk(&mut self) -> Desk<'_> {
        let Self { setup, recorder, stream, guard, ui, .. } = self;
        Desk { setup, recorder, stream, guard, ui: *ui }
    }

    fn obey(&mut self, control: Control, progress: &mut ExchangeState) -> Result<()> {
        match control {
            Control::Interrupt => self.stop.raise(Error::cancelled()),
            Control::Answer(typed) => {
                if let Some(pending) = progress.pending.take() {
                    self.answer(pending, typed.trim(), progress)?;
                }
            }
            Control::NoAnswer => {
                if let Some(pending) = progress.pending.take() {
                    self.stream.note_answered();
                    self.desk().give_up(pending)?;
                }
            }
            Control::Steer(text) => self.steer(text, progress)?,
        }
        Ok(())
    }

    fn answer(
        &mut self,
        pending: Pending,
        typed: &str,
        progress: &mut ExchangeState,
    ) -> Result<()> {
        let is_advice =
            matches!(pending, Pending::Approval(..)) && Reply::read(typed) == Some(Reply::Advice);
        if is_advice {
            // It goes ahead of its refusal, so that the model gets both at once.
            self.steer(typed.to_owned(), progress)?;
            progress.is_halted_by_advice = progress.stopped_as.is_some();
        }
        self.stream.note_answered();
        self.desk().answer(pending, typed)
    }

    fn steer(&mut self, text: String, progress: &mut ExchangeState) -> Result<()> {
        let (Some(steering), None) = (&progress.steering, &progress.stopped_as) else {
            self.ui.postpone(text);
            return Ok(());
        };
        self.recorder.record(Event::Steered { text: text.clone() }, self.ui)?;
        let is_heard_soon = self.setup.driver().steers
            && (progress.steers_at_once || self.stream.is_running_a_tool());
        if !is_heard_soon || steering.send(text.clone()).is_err() {
            self.halt(Ok(Ending::Redirected(text)), progress);
        }
        Ok(())
    }

    fn receive(&mut self, signal: Signal, progress: &mut ExchangeState) -> Result<()> {
        if progress.delivery == Delivery::Taken {
            progress.delivery = Delivery::Logged;
            self.log_thread(progress.thread.clone(), None, progress.instructions_digest.clone())?;
        }
        if progress.stopped_as.is_some() {
            return self.report(signal, progress);
        }
        match signal {
            Signal::Approve(approval, reply) => {
                progress.pending = self.desk().approve(approval, Origin::Agent, reply)?;
            }
            Signal::Blocked(blocked, retry, reply) => {
                self.explain(&blocked)?;
                if let Some(command) = retry {
                    let reason = "the sandbox stopped it; this runs it again, outside".to_owned();
                    let approval = Approval::to_leave_sandbox(&command, reason);
                    progress.pending = self.desk().approve(approval, Origin::Offer, reply)?;
                }
            }
            Signal::Ask(question, reply) => {
                progress.pending = approvals::ask(question, reply, self.recorder, self.ui)?;
            }
            Signal::Retrying(cause) => match self.retries.allow(&cause) {
                Some(number) => {
                    let warning = text::redact(&format!("{}; retry {number}", cause.message));
                    self.recorder.record(Event::warning(warning), self.ui)?;
                }
                None if self.retries.yields_to_fallback(&cause) => {
                    self.halt(Ok(Ending::Yielded(cause)), progress);
                }
                None => return Err(cause),
            },
            signal => self.report(signal, progress)?,
        }
        if progress.pending.is_some() {
            self.stream.note_asked();
        }
        Ok(())
    }

    /// Logs and shows what the agent has done. A request is dropped, which denies it.
    fn report(&mut self, signal: Signal, progress: &mut ExchangeState) -> Result<()> {
        let mut event = match signal {
            Signal::Event(event) => event,
            Signal::PromptTaken if progress.is_bare_command => return Ok(()),
            Signal::PromptTaken => {
                progress.delivery = Delivery::Taken;
                return Ok(());
            }
            Signal::SteeringBlocked(reason) => {
                Event::SteeringBlocked { reason: text::redact(&reason) }
            }
            Signal::Approve(..) | Signal::Blocked(..) | Signal::Ask(..) | Signal::Retrying(_) => {
                return Ok(());
            }
        };
        if event.is_fragment() {
            self.retries.note_streaming();
        } else if matches!(event, Event::Message { .. } | Event::ToolStarted { .. }) {
            self.retries.note_progress();
        }
        mark_refused_call(&mut event, &mut progress.is_halted_by_advice);
        let ends_a_tool = matches!(event, Event::ToolFinished(_));
        let blocked = match &event {
            Event::ToolFinished(end) => self.blocked_in(end),
            _ => None,
        };
        for event in self.stream.accept(event)? {
            self.recorder.record(event, self.ui)?;
        }
        if let Some(blocked) = blocked {
            self.explain(&blocked)?;
            self.stream.blocked = Some(blocked);
        }
        if ends_a_tool { self.guard.look(self.recorder, self.ui) } else { Ok(()) }
    }

    /// For a sandbox that we do not start each command in. The others report it themselves.
    fn blocked_in(&self, end: &ToolEnd) -> Option<Blocked> {
        let setup = self.setup;
        let is_unreported =
            matches!(setup.driver().sandboxing, Sandboxing::Own | Sandboxing::WholeProcess);
        // In a process that is confined as a whole, the sandbox stops edits too.
        let is_stopped_edit = setup.driver().sandboxing == Sandboxing::WholeProcess
            && end.status == ToolStatus::Failed;
        if !is_unreported
            || !(self.stream.is_running_command(&end.id) || is_stopped_edit)
            || setup.protection().is_unconfined()
        {
            return None;
        }
        Blocked::after(end.exit_code, &end.output, setup.workspace(), setup.sandbox_rules().ok()?)
    }

    fn explain(&mut self, blocked: &Blocked) -> Result<()> {
        let text = text::redact(&self.setup.protection().explain(blocked));
        self.recorder.record(Event::warning(text), self.ui)
    }

    fn log_thread(
        &mut self,
        id: String,
        mark: Option<String>,
        instructions_digest: Option<String>,
    ) -> Result<()> {
        let provider = self.setup.provider.name.clone();
        self.recorder.store(&Event::Thread { provider, id, mark, instructions_digest })
    }
}

/// Advice stops the agent, which sees only an interrupt. The first call that then ends badly is the refused one.
fn mark_refused_call(event: &mut Event, is_halted_by_advice: &mut bool) {
    if let Event::ToolFinished(end) = event
        && matches!(end.status, ToolStatus::Failed | ToolStatus::Interrupted)
        && std::mem::take(is_halted_by_advice)
    {
        *end = ToolEnd { id: end.id.clone(), status: ToolStatus::Declined, ..ToolEnd::default() };
    }
}

async fn perform(
    agent: &mut dyn Agent,
    assignment: Assignment,
    setup: &Setup,
    link: Link,
) -> Result<Ending> {
    match assignment {
        Assignment::Turn(input) | Assignment::BareCommand(input) | Assignment::Summary(input) => {
            agent.turn(setup, input, link).await.map(|()| Ending::Done)
        }
        Assignment::Compact => {
            Ok(if agent.compact(setup, link).await? { Ending::Done } else { Ending::Unsupported })
        }
    }
}

async fn silence(patience: Option<Duration>) -> Duration {
    let Some(patience) = patience else { return std::future::pending().await };
    sleep_while_awake(patience).await;
    patience
}

fn stalled(provider: &str, patience: Duration) -> Error {
    let message = format!("{provider} has sent nothing for {}", text::duration(patience));
    Error::failed(Code::Stalled, message)
        .hint("send the prompt again, or raise codexa.stall_timeout")
}
