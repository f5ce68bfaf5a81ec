//! One exchange with a running agent: its events go out, and approvals, steering and interrupts go in.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::frontend::is_yes;
use super::stream::Stream;
use super::{Ask, Control, Frontend, Session, turn};
use crate::agent::{Input, Link, Question, Setup, Signal};
use crate::config::keys;
use crate::error::{Code, Error, ErrorKind, Result};
use crate::event::{Approval, Decision, Event};
use crate::policy::ApprovalPolicy;
use crate::text;

/// How long an agent gets to stop by itself before it is killed.
const GRACE: Duration = Duration::from_secs(5);

pub enum Job {
    Turn(Input),
    Compact,
}

#[derive(PartialEq)]
pub enum Ending {
    Done,
    /// The agent has no way to do the job.
    Unsupported,
    /// It cannot be steered, so it was stopped, and this is its next prompt.
    Redirected(String),
}

/// What the user has been asked. The agent's events wait meanwhile.
enum Pending {
    Approval(Approval, oneshot::Sender<bool>),
    Question(Question, oneshot::Sender<Option<String>>),
}

async fn withdrawn(pending: &mut Option<Pending>) {
    match pending {
        Some(Pending::Approval(_, reply)) => reply.closed().await,
        Some(Pending::Question(_, reply)) => reply.closed().await,
        None => std::future::pending().await,
    }
}

async fn reached(moment: Option<Instant>) {
    match moment {
        Some(moment) => tokio::time::sleep_until(moment).await,
        None => std::future::pending().await,
    }
}

impl Session {
    pub(super) async fn exchange(
        &mut self,
        job: Job,
        setup: &Setup,
        deadline: Option<Instant>,
        stream: &mut Stream,
        ui: &mut dyn Frontend,
    ) -> Result<Ending> {
        let mut agent = self.slot.agent.take().ok_or_else(Error::cancelled)?;
        let (link, mut signals, steering) = Link::new();
        let cancel = link.cancel.clone();
        let (mut thread, steers_at_once) = (Some(agent.thread()), agent.steers_at_once());
        let patience = self.config.seconds(keys::STALL_TIMEOUT);
        let (mut pending, mut redirect, mut last_heard) = (None, None, Instant::now());
        // Why we are stopping the agent, and when it is killed if it has not stopped.
        let mut stop: Option<(Error, Instant)> = None;
        let finished = {
            let cancel_requested = self.cancel_requested();
            let work = async {
                match job {
                    Job::Turn(input) => agent.turn(setup, input, link).await.map(|()| Ending::Done),
                    Job::Compact => agent
                        .compact(link)
                        .await
                        .map(|done| if done { Ending::Done } else { Ending::Unsupported }),
                }
            };
            tokio::pin!(work, cancel_requested);
            loop {
                let is_waited_for = pending.is_none() && !stream.is_running_a_tool();
                let stall =
                    patience.filter(|_| is_waited_for).map(|patience| last_heard + patience);
                let alarm = stop
                    .as_ref()
                    .map(|(_, kill_at)| *kill_at)
                    .or([deadline, stall].into_iter().flatten().min());
                let step = tokio::select! {
                    biased;
                    control = ui.control() => match control {
                        Control::Interrupt if stop.is_some() => break None,
                        Control::Interrupt => Err(Error::cancelled()),
                        Control::Answer(answer) => {
                            last_heard = Instant::now();
                            self.answer(pending.take(), &answer, ui)
                        }
                        Control::Steer(text) => self.record(Event::Steered { text: text.clone() }, ui).and_then(|()| {
                            let is_heard_soon = steers_at_once || stream.is_running_a_tool();
                            if setup.driver().steers && is_heard_soon && steering.send(text.clone()).is_ok() {
                                return Ok(());
                            }
                            redirect = Some(text);
                            Err(Error::cancelled())
                        }),
                    },
                    () = reached(alarm) => match (&stop, patience) {
                        (Some(_), _) => break None,
                        (None, Some(patience)) if alarm != deadline => Err(stalled(&self.provider.name, patience)),
                        (None, _) => Err(turn::timed_out()),
                    },
                    error = &mut cancel_requested, if stop.is_none() => Err(error),
                    () = withdrawn(&mut pending) => {
                        pending = None;
                        ui.withdraw();
                        Ok(())
                    }
                    Some(signal) = signals.recv(), if pending.is_none() => {
                        last_heard = Instant::now();
                        let ui: &mut dyn Frontend = ui;
                        self.note_thread(&mut thread).and_then(|()| self.receive(signal, stop.is_none().then_some(setup), stream, ui)).map(|asked| pending = asked)
                    }
                    finished = &mut work => break Some(finished),
                };
                if let (Err(reason), None) = (step, &stop) {
                    pending.take().inspect(|_| ui.withdraw());
                    cancel.cancel();
                    stop = Some((reason, Instant::now() + GRACE));
                }
            }
        };
        pending.inspect(|_| ui.withdraw());
        let mut tidied = Ok(());
        while let Ok(signal) = signals.try_recv() {
            tidied = tidied.and(self.receive(signal, None, stream, ui).map(drop));
        }
        // An agent that died unheard may not have the prompt, so the turn stays owed to it.
        if finished.as_ref().is_some_and(|finished| {
            !finished.as_ref().is_err_and(|error| error.code == Code::AgentExited)
        }) {
            // Some agents name their thread only once it has a prompt.
            let now = agent.thread();
            if self
                .conversation
                .threads
                .get(&self.provider.name)
                .is_none_or(|known| known.id != now)
                || thread.is_some()
            {
                tidied = tidied.and(self.note_thread(&mut Some(now)));
            }
        }
        self.slot.agent = finished.is_some().then_some(agent);
        let result = match stop {
            Some((reason, _)) => Err(reason),
            None => finished.unwrap_or_else(|| Err(Error::cancelled())),
        };
        for event in stream.close(result.as_ref().err()) {
            tidied = tidied.and(self.record(event, ui));
        }
        match redirect {
            Some(text) if self.slot.agent.is_some() => tidied.map(|()| Ending::Redirected(text)),
            _ => result.and_then(|ending| tidied.map(|()| ending)),
        }
    }

    fn note_thread(&mut self, thread: &mut Option<String>) -> Result<()> {
        thread.take().map_or(Ok(()), |id| {
            self.store(&Event::Thread { provider: self.provider.name.clone(), id })
        })
    }

    /// With no `setup` the exchange is ending, and requests are dropped, which denies them.
    fn receive(
        &mut self,
        signal: Signal,
        setup: Option<&Setup>,
        stream: &mut Stream,
        ui: &mut dyn Frontend,
    ) -> Result<Option<Pending>> {
        match (signal, setup) {
            (Signal::Event(event), _) => {
                stream.accept(event)?.into_iter().try_for_each(|event| self.record(event, ui))?
            }
            (_, None) | (Signal::Retrying(_) | Signal::SteeringBlocked(_), _) => {}
            (Signal::Approve(approval, reply), Some(setup)) => {
                let decision = if setup.policy.yolo {
                    Decision::Allowed
                } else if setup.policy.approval == ApprovalPolicy::Never {
                    Decision::Forbidden
                } else if self.always_allowed.contains(&(approval.kind, approval.subject.clone())) {
                    Decision::AllowedForSession
                } else if ui.pose(Ask::Approval(&approval)) {
                    return Ok(Some(Pending::Approval(approval, reply)));
                } else {
                    Decision::Unattended
                };
                self.decide(approval, decision, reply, ui)?;
            }
            (Signal::Ask(question, reply), Some(_)) => {
                if ui.pose(Ask::Question(&question)) {
                    return Ok(Some(Pending::Question(question, reply)));
                }
                self.record(
                    Event::warning(format!(
                        "nobody is here to answer the agent's question: {}",
                        question.text
                    )),
                    ui,
                )?;
            }
        }
        Ok(None)
    }

    fn answer(
        &mut self,
        pending: Option<Pending>,
        answer: &str,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let answer = answer.trim();
        match pending {
            Some(Pending::Approval(approval, reply)) => {
                let decision = if matches!(answer.to_lowercase().as_str(), "a" | "always") {
                    self.always_allowed.insert((approval.kind, approval.subject.clone()));
                    Decision::AllowedForSession
                } else if is_yes(answer) {
                    Decision::Allowed
                } else {
                    Decision::Denied
                };
                self.decide(approval, decision, reply, ui)
            }
            Some(Pending::Question(question, reply)) if !answer.is_empty() => {
                let numbered = answer
                    .parse::<usize>()
                    .ok()
                    .and_then(|number| question.options.get(number.checked_sub(1)?));
                let answer = numbered.map_or(answer, String::as_str);
                self.store(&Event::Steered {
                    text: format!("(asked: {}) {answer}", question.text),
                })?;
                let _ = reply.send(Some(answer.to_owned()));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn decide(
        &mut self,
        approval: Approval,
        decision: Decision,
        reply: oneshot::Sender<bool>,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        self.record(
            Event::Approval { kind: approval.kind, subject: approval.subject, decision },
            ui,
        )?;
        let _ = reply.send(decision.allows());
        Ok(())
    }
}

fn stalled(provider: &str, patience: Duration) -> Error {
    Error::new(
        ErrorKind::Failed,
        Code::Stalled,
        format!("{provider} has sent nothing for {}", text::duration(patience)),
    )
    .hint("send the prompt again; codexa.stall_timeout sets this limit")
}
