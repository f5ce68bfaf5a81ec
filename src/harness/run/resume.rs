//! Goes on with a stored run, which still answers for what its agent changed before.

use super::check;
use super::standing::Standing;
use super::supervise::{Brief, Start, conduct};
use crate::error::{Outcome, Result};
use crate::event::run::{Rules, Verification};
use crate::session::{Frontend, Request, Work};

/// With no `request`, the agent is told to finish the task.
pub async fn resume(
    work: &mut Work<'_>,
    earlier: &Standing,
    request: Option<Request>,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let mut task = earlier.task.clone();
    let request = match request {
        Some(request) if earlier.is_task_withdrawn => {
            task.clone_from(&request.prompt);
            request
        }
        Some(request) if work.session.conversation().turn_count > 0 => request,
        Some(request) => {
            Request { prompt: format!("{task}\n\n{}", request.prompt), command: None, ..request }
        }
        None => Request::new(finishing_prompt(earlier)),
    };
    let label = format!("resume: {}", request.prompt);
    let brief = Brief {
        label,
        earlier: Some(earlier),
        start: Start::FromEarlier,
        ..Brief::new(&task, rules)
    };
    conduct(work, brief, ui, async |run| run.solve(request).await).await
}

fn finishing_prompt(earlier: &Standing) -> String {
    let outcome = earlier.summary.outcome;
    let mut prompt = format!(
        "This task ended as {outcome}. See what is done, and finish it:\n\n{}",
        earlier.task
    );
    if let Some(failure) = earlier.verification.as_ref().and_then(Verification::failure) {
        prompt += &format!("\n\n{}", check::describe_failure(failure));
    }
    if let Some(original) = &earlier.original_check {
        prompt +=
            &format!("\n\nWith the tests as they were: {}", check::describe_failure(original));
    }
    for concern in &earlier.concerns {
        prompt += &format!("\n\nPut this back as it was: {concern}");
    }
    prompt
}
