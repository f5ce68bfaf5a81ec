//! `run_shell`: confined where it can be, and asked about where it is not.

use std::time::Duration;

use tokio::sync::mpsc;

use super::super::server::KEY_VARIABLE;
use super::{Arguments, ToolContext, ToolOutcome, declined, explain};
use crate::event::{Approval, ApprovalKind, Event, ToolEnd, ToolStatus};
use crate::policy::{ApprovalPolicy, Policy, Sandbox};
use crate::process::{self, Bounded, Command, sandbox};
use crate::text;

const DEFAULT_SECONDS: usize = 600;
const MAX_SECONDS: usize = 3600;
/// Of the output that is kept, and of what is shown while the command runs.
const MAX_OUTPUT: usize = 1 << 20;

pub async fn run_shell(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let policy = &context.setup.policy;
    let workspace = context.setup.workspace();
    let line = arguments.text("command")?;
    let leaving = arguments
        .switch("outside_sandbox")
        .then(|| arguments.text("reason").unwrap_or("it gave no reason"));
    let wants_sandbox = policy.sandbox != Sandbox::DangerFullAccess && leaving.is_none();
    let mechanism = if wants_sandbox { sandbox::mechanism(workspace).await } else { None };
    let confine = || mechanism.and_then(|found| found.confine(line, workspace, policy));
    let confined = confine();
    if let Some(approval) = approval_for(policy, line, confined.is_some(), leaving)
        && !context.is_allowed(approval).await
    {
        return declined();
    }
    let seconds = arguments.number("timeout_seconds").unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
    let mut command = confined.unwrap_or_else(|| process::shell(line));
    let mut restarts = sandbox::Restarts::default();
    loop {
        command.current_dir(workspace).env_remove(KEY_VARIABLE);
        context.setup.withhold_env(&mut command);
        let end = run(context, &mut command, seconds).await?;
        if restarts.is_due(&command, &end.output)
            && let Some(again) = confine()
        {
            command = again;
        } else {
            return Ok(end);
        }
    }
}

/// `leaving` is the model's reason to run outside the sandbox.
fn approval_for(
    policy: &Policy,
    line: &str,
    confined: bool,
    leaving: Option<&str>,
) -> Option<Approval> {
    let always_asks = policy.approval == ApprovalPolicy::Untrusted;
    let reason = match leaving {
        _ if confined || policy.sandbox == Sandbox::DangerFullAccess => None,
        Some(reason) => Some(format!("the model asks to run it outside the sandbox: {reason}")),
        None => Some("no sandbox here can confine it".to_owned()),
    };
    // "Always" for a confined command must not also let it out.
    let subject = if always_asks && reason.is_some() {
        format!("{line}  # not sandboxed")
    } else {
        line.to_owned()
    };
    (!policy.yolo && (always_asks || reason.is_some())).then(|| Approval {
        kind: ApprovalKind::Command,
        subject,
        changes: Vec::new(),
        reason,
    })
}

async fn run(context: &ToolContext<'_>, command: &mut Command, seconds: usize) -> ToolOutcome {
    let mut kept = Bounded::new(MAX_OUTPUT);
    // Unbounded, but no more than `MAX_OUTPUT` goes in.
    let (live, mut shown) = mpsc::unbounded_channel();
    let running = async {
        // Moved in, so that the channel closes when the command ends.
        let live = live;
        let mut decoder = text::StreamDecoder::default();
        let mut total = 0;
        let sink = |bytes: &[u8]| {
            kept.push(bytes);
            if total < MAX_OUTPUT && !bytes.is_empty() {
                total += bytes.len();
                let _ = live.send(decoder.push(bytes));
            }
        };
        process::timeout(Duration::from_secs(seconds as u64), process::stream(command, sink)).await
    };
    let showing = async {
        while let Some(text) = shown.recv().await {
            context.out.emit(Event::ToolOutput { id: context.id.clone(), text }).await;
        }
    };
    let (ended, ()) = tokio::join!(running, showing);
    let exit_code = ended.ok().transpose().map_err(explain)?;
    let mut output = kept.text();
    if exit_code.is_none() {
        output += &format!(
            "\n[stopped after {}; timeout_seconds allows more]",
            text::count(seconds, "second")
        );
    }
    let status = if exit_code == Some(0) { ToolStatus::Completed } else { ToolStatus::Failed };
    Ok(ToolEnd { status, exit_code, output, ..ToolEnd::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{Mode, RequestedPolicy};

    #[test]
    fn a_command_asks_unless_something_confines_it_or_the_user_lifted_the_limits() {
        let usual = RequestedPolicy::default;
        let full_access =
            || RequestedPolicy { sandbox: Some(Sandbox::DangerFullAccess), ..usual() };
        let untrusted = || RequestedPolicy { approval: Some(ApprovalPolicy::Untrusted), ..usual() };
        for (requested, confined, leaving, subject) in [
            (usual(), true, None, None),
            (usual(), false, None, Some("make")),
            (usual(), false, Some("network"), Some("make")),
            (RequestedPolicy { mode: Mode::Suggest, ..usual() }, false, None, Some("make")),
            (RequestedPolicy { yolo: true, ..usual() }, false, Some("network"), None),
            (full_access(), false, None, None),
            (RequestedPolicy { mode: Mode::AutoEdit, ..full_access() }, false, None, Some("make")),
            (untrusted(), true, None, Some("make")),
            (untrusted(), false, Some("network"), Some("make  # not sandboxed")),
        ] {
            let policy = requested.resolve(true);
            let asked = approval_for(&policy, "make", confined, leaving);
            assert_eq!(
                asked.as_ref().map(|approval| approval.subject.as_str()),
                subject,
                "{policy:?}"
            );
        }
    }
}
