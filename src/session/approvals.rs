//! An agent's requests for consent and its questions, from the asking to the answer.

use tokio::sync::oneshot;

use super::frontend::{Ask, Frontend, Reply};
use super::recorder::{Recorder, shorten_diffs};
use super::settings_guard::SettingsGuard;
use super::stream::Stream;
use crate::agent::{Question, Setup};
use crate::error::Result;
use crate::event::{Approval, Decision, Event};
use crate::policy::ApprovalPolicy;

/// What the user has been asked, and where the answer goes.
pub enum Pending {
    Approval(Approval, oneshot::Sender<Decision>),
    Question(Question, oneshot::Sender<Option<Vec<String>>>),
}

/// Everything that learns of a decision.
pub struct Desk<'a> {
    pub setup: &'a Setup,
    pub recorder: &'a mut Recorder,
    pub stream: &'a mut Stream,
    pub guard: &'a mut SettingsGuard,
    pub ui: &'a mut dyn Frontend,
}

/// Whose idea an approval is.
#[derive(PartialEq)]
pub enum Origin {
    Agent,
    /// We offer it. Where nobody can be asked, nothing has been denied.
    Offer,
}

impl Desk<'_> {
    /// Decides by the policy where it can. Otherwise it asks, and returns what awaits an answer.
    pub fn approve(
        &mut self,
        mut approval: Approval,
        origin: Origin,
        reply: oneshot::Sender<Decision>,
    ) -> Result<Option<Pending>> {
        approval.provider = Some(self.setup.provider.name.clone());
        let policy = &self.setup.policy;
        let grants = &self.recorder.conversation().grants;
        let decision = if policy.yolo {
            Decision::Allowed
        } else if policy.approval == ApprovalPolicy::Never {
            Decision::Forbidden
        } else if grants.contains(&(approval.kind, approval.subject.clone())) {
            Decision::AllowedForSession
        } else if self.ui.pose(Ask::Approval(&approval)) {
            let mut logged = approval.clone();
            shorten_diffs(&mut logged.changes);
            self.recorder.store(&Event::ApprovalRequested(logged))?;
            return Ok(Some(Pending::Approval(approval, reply)));
        } else {
            Decision::Unattended
        };
        if origin == Origin::Agent || decision.allows() {
            self.decide(approval, decision, reply)?;
        }
        Ok(None)
    }

    /// `typed` is trimmed.
    pub fn answer(&mut self, pending: Pending, typed: &str) -> Result<()> {
        match pending {
            Pending::Approval(approval, reply) => {
                let decision = match Reply::read(typed) {
                    Some(Reply::Yes) => Decision::Allowed,
                    Some(Reply::Always) => Decision::AllowedForSession,
                    _ => Decision::Denied,
                };
                self.decide(approval, decision, reply)?;
            }
            Pending::Question(question, reply) => {
                let answer = question.read(typed);
                self.recorder.store(&if answer.is_empty() {
                    Event::QuestionWithdrawn
                } else {
                    Event::Steered {
                        text: format!("(asked: {}) {}", question.text, answer.join(", ")),
                    }
                })?;
                let _ = reply.send(Some(answer));
            }
        }
        Ok(())
    }

    /// For a question that has waited in vain.
    pub fn give_up(&mut self, pending: Pending) -> Result<()> {
        let note = "nobody came to answer within codexa.approval_wait";
        self.recorder.record(Event::info(note), self.ui)?;
        match pending {
            Pending::Approval(approval, reply) => {
                self.decide(approval, Decision::Unattended, reply)
            }
            Pending::Question(question, _) => {
                self.recorder.store(&Event::QuestionWithdrawn)?;
                self.recorder.record(unanswered(&question), self.ui)
            }
        }
    }

    fn decide(
        &mut self,
        approval: Approval,
        decision: Decision,
        reply: oneshot::Sender<Decision>,
    ) -> Result<()> {
        self.stream.denial = decision.denial();
        if decision.allows() {
            self.guard.note_approved(&approval);
            // The agent has found its own way to ask.
            self.stream.blocked = None;
        }
        let Approval { kind, subject, reason, .. } = approval;
        self.recorder.record(Event::Approval { kind, subject, decision, reason }, self.ui)?;
        let _ = reply.send(decision);
        Ok(())
    }
}

/// Returns what awaits an answer, unless there is nobody to ask.
pub fn ask(
    question: Question,
    reply: oneshot::Sender<Option<Vec<String>>>,
    recorder: &mut Recorder,
    ui: &mut dyn Frontend,
) -> Result<Option<Pending>> {
    if ui.pose(Ask::Question(&question)) {
        let options = question.options.iter().map(|option| option.label.clone()).collect();
        recorder.store(&Event::QuestionAsked { text: question.text.clone(), options })?;
        return Ok(Some(Pending::Question(question, reply)));
    }
    recorder.record(unanswered(&question), ui)?;
    Ok(None)
}

fn unanswered(question: &Question) -> Event {
    Event::warning(format!("nobody is here to answer the agent's question: {}", question.text))
}

impl Pending {
    /// The agent gets no answer, which denies an approval.
    pub fn withdraw(self, recorder: &mut Recorder, ui: &mut dyn Frontend) -> Result<()> {
        ui.withdraw();
        recorder.store(&Event::QuestionWithdrawn)
    }
}

/// Completes when the agent no longer waits for the answer.
pub async fn abandoned(pending: &mut Option<Pending>) {
    match pending {
        Some(Pending::Approval(_, reply)) => reply.closed().await,
        Some(Pending::Question(_, reply)) => reply.closed().await,
        None => std::future::pending().await,
    }
}
