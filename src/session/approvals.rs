//! An agent's requests for consent and its questions, from the asking to the answer.

use tokio::sync::oneshot;

use super::frontend::{Ask, Frontend, is_yes};
use super::recorder::{Recorder, shorten_diffs};
use crate::agent::Question;
use crate::error::Result;
use crate::event::{Approval, Decision, Event};
use crate::policy::{ApprovalPolicy, Policy};

/// What the user has been asked, and where the answer goes.
pub enum Pending {
    Approval(Approval, oneshot::Sender<bool>),
    Question(Question, oneshot::Sender<Option<String>>),
}

/// Decides by the policy where it can. Otherwise it asks, and returns what awaits an answer.
pub fn approve(
    approval: Approval,
    reply: oneshot::Sender<bool>,
    policy: &Policy,
    recorder: &mut Recorder,
    ui: &mut dyn Frontend,
) -> Result<Option<Pending>> {
    let decision = if policy.yolo {
        Decision::Allowed
    } else if policy.approval == ApprovalPolicy::Never {
        Decision::Forbidden
    } else if recorder.conversation().grants.contains(&(approval.kind, approval.subject.clone())) {
        Decision::AllowedForSession
    } else if ui.pose(Ask::Approval(&approval)) {
        let mut logged = approval.clone();
        shorten_diffs(&mut logged.changes);
        recorder.store(&Event::ApprovalRequested(logged))?;
        return Ok(Some(Pending::Approval(approval, reply)));
    } else {
        Decision::Unattended
    };
    decide(approval, decision, reply, recorder, ui)?;
    Ok(None)
}

/// Returns what awaits an answer, unless there is nobody to ask.
pub fn ask(
    question: Question,
    reply: oneshot::Sender<Option<String>>,
    recorder: &mut Recorder,
    ui: &mut dyn Frontend,
) -> Result<Option<Pending>> {
    if ui.pose(Ask::Question(&question)) {
        let Question { text, options, .. } = question.clone();
        recorder.store(&Event::QuestionAsked { text, options })?;
        return Ok(Some(Pending::Question(question, reply)));
    }
    let warning = format!("nobody is here to answer the agent's question: {}", question.text);
    recorder.record(Event::warning(warning), ui)?;
    Ok(None)
}

impl Pending {
    pub fn answer(self, typed: &str, recorder: &mut Recorder, ui: &mut dyn Frontend) -> Result<()> {
        let typed = typed.trim();
        match self {
            Self::Approval(approval, reply) => {
                let decision = if matches!(typed.to_lowercase().as_str(), "a" | "always") {
                    Decision::AllowedForSession
                } else if is_yes(typed) {
                    Decision::Allowed
                } else {
                    Decision::Denied
                };
                decide(approval, decision, reply, recorder, ui)
            }
            Self::Question(..) if typed.is_empty() => recorder.store(&Event::QuestionWithdrawn),
            Self::Question(question, reply) => {
                let number = typed.parse::<usize>().ok();
                let option = number.and_then(|number| question.options.get(number.checked_sub(1)?));
                let answer = option.map_or(typed, String::as_str);
                let text = format!("(asked: {}) {answer}", question.text);
                recorder.store(&Event::Steered { text })?;
                let _ = reply.send(Some(answer.to_owned()));
                Ok(())
            }
        }
    }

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

fn decide(
    approval: Approval,
    decision: Decision,
    reply: oneshot::Sender<bool>,
    recorder: &mut Recorder,
    ui: &mut dyn Frontend,
) -> Result<()> {
    let Approval { kind, subject, .. } = approval;
    recorder.record(Event::Approval { kind, subject, decision }, ui)?;
    let _ = reply.send(decision.allows());
    Ok(())
}
