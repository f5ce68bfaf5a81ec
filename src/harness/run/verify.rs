//! Runs a session's checks with no turn before them.

use super::rounds::FollowUp;
use super::standing::{Standing, standing};
use super::supervise::{Brief, Start, conduct};
use crate::error::{Outcome, Result};
use crate::event::run::Rules;
use crate::session::{Frontend, Work};

#[derive(Clone, Copy, PartialEq)]
pub enum OnFailure {
    Stop,
    /// The failure goes back into the conversation.
    Repair,
}

pub async fn verify(
    work: &mut Work<'_>,
    rules: &Rules,
    on_failure: OnFailure,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let earlier = standing(work.config(), work.session.id()).ok();
    let checks = rules.checks.join("; ");
    let task = match &earlier {
        Some(Standing { task, .. }) if !task.is_empty() => task.clone(),
        _ => format!("Make these checks pass: {checks}"),
    };
    let was_approved =
        earlier.as_ref().is_some_and(|earlier| earlier.summary.outcome == Outcome::Complete);
    let follow_up = match on_failure {
        OnFailure::Repair => FollowUp::Agents,
        OnFailure::Stop if rules.review_with.is_some() && !was_approved => FollowUp::ReviewDue,
        OnFailure::Stop => FollowUp::Nothing,
    };
    work.text = work.session.conversation().last_answer.clone();
    let label = format!("verify: {checks}");
    let brief = Brief {
        label,
        earlier: earlier.as_ref(),
        start: Start::FromEarlier,
        ..Brief::new(&task, rules)
    };
    conduct(work, brief, ui, async |run| run.check_and_repair(follow_up).await).await
}
