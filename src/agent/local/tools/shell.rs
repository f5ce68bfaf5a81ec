//! `run_shell`: confined where it can be, and asked about where it is not.

use std::path::Path;
use std::time::Duration;

use tokio::sync::mpsc;

use super::super::server::KEY_VARIABLE;
use super::{Arguments, ToolContext, ToolOutcome, declined, explain};
use crate::agent::consent;
use crate::event::{Approval, ApprovalKind, Event, ToolEnd, ToolStatus};
use crate::policy::{ApprovalPolicy, Policy};
use crate::process::sandbox::{Blocked, Mechanism, Restarts, SandboxRules};
use crate::process::{self, Bounded, Command};
use crate::text;

const DEFAULT_SECONDS: usize = 600;
const MAX_SECONDS: usize = 3600;
/// Of the output that is kept, and of what is shown while the command runs.
const MAX_OUTPUT: usize = 1 << 20;
/// Nobody is there to type. Each editor leaves its file as it is, and each pager prints.
const UNATTENDED: [(&[&str], &str); 6] = [
    (
        &[
            "EDITOR",
            "VISUAL",
            "GIT_EDITOR",
            "GIT_SEQUENCE_EDITOR",
            "GH_EDITOR",
            "HGEDITOR",
            "JJ_EDITOR",
            "SVN_EDITOR",
        ],
        "true",
    ),
    (&["PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER"], "cat"),
    (&["GIT_TERMINAL_PROMPT"], "0"),
    (&["GCM_INTERACTIVE"], "never"),
    (&["GH_PROMPT_DISABLED"], "1"),
    (&["DEBIAN_FRONTEND"], "noninteractive"),
];

pub async fn run_shell(context: &ToolContext<'_>, arguments: Arguments<'_>) -> ToolOutcome {
    let setup = context.setup;
    let line = arguments.text("command")?;
    let seconds = arguments.number("timeout_seconds").unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
    let leaving = arguments
        .switch("outside_sandbox")
        .then(|| arguments.text("reason").unwrap_or("it gave no reason"));
    let rules = setup.sandbox_rules().map_err(explain)?;
    let mechanism = setup.mechanism();
    let stays_inside = !setup.policy.is_lifted() && leaving.is_none();
    let inside = mechanism.as_ref().filter(|one| stays_inside && one.shortfall(rules).is_none());
    if let Some(approval) = approval_for(&setup.policy, line, inside.is_some(), leaving)
        && !context.is_allowed(approval).await
    {
        return Ok(declined());
    }
    if let Some(mechanism) = inside {
        let mut end = run_under(context, line, Some((mechanism, rules)), seconds).await?;
        let Some(blocked) = Blocked::after(end.exit_code, &end.output, setup.workspace(), rules)
        else {
            return Ok(end);
        };
        let code = end.exit_code.unwrap_or(1);
        end.output += &format!("[{}]\n", blocked.note_for_model(code));
        let can_retry = blocked.has_spoilt(code)
            && setup.policy.may_write()
            && blocked.can_be_lifted(mechanism, rules);
        if !context.out.blocked(blocked, can_retry.then(|| line.to_owned())).await {
            return Ok(end);
        }
    }
    let Some(lifted) = rules.lifted() else { return run_under(context, line, None, seconds).await };
    match mechanism.filter(|one| one.shortfall(&lifted).is_none()) {
        Some(mechanism) => run_under(context, line, Some((&mechanism, &lifted)), seconds).await,
        None => Err("outside the sandbox, nothing here could enforce codexa.deny_read.".to_owned()),
    }
}

/// Models write for bash.
fn shell(line: &str, workspace: &Path) -> Command {
    let mut command =
        match which::which_in("bash", Some(process::search_path(Some(workspace))), workspace) {
            Ok(bash) if cfg!(unix) => {
                let mut command = Command::new(bash);
                // Over SSH, even `bash -c` reads `.bashrc`.
                command.args(["--norc", "-c", line]);
                command
            }
            _ => process::shell(line),
        };
    for (names, value) in UNATTENDED {
        command.envs(names.iter().map(|name| (name, value)));
    }
    command
}

async fn run_under(
    context: &ToolContext<'_>,
    line: &str,
    sandbox: Option<(&Mechanism, &SandboxRules)>,
    seconds: usize,
) -> ToolOutcome {
    let mut restarts = Restarts::default();
    loop {
        let mut command = shell(line, context.setup.workspace());
        command.current_dir(context.setup.workspace()).env_remove(KEY_VARIABLE);
        context.setup.withhold_env(&mut command);
        if let Some((mechanism, rules)) = sandbox {
            command = mechanism.confine(&command, rules);
        }
        let end = run(context, &mut command, seconds).await?;
        if !restarts.is_due(&command, &end.output) {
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
    let asked = |reason: &str| Approval {
        reason: Some(reason.to_owned()),
        ..Approval::new(ApprovalKind::Command, line.to_owned())
    };
    let always_asks = policy.approval == ApprovalPolicy::Untrusted;
    let reason = match leaving {
        _ if policy.yolo => return None,
        _ if confined || policy.is_lifted() => {
            return always_asks.then(|| asked(consent::EVERYTHING_ASKS));
        }
        Some(reason) => format!("the model asks to run it outside the sandbox: {reason}"),
        None => "no sandbox here can confine it".to_owned(),
    };
    Some(if always_asks { Approval::to_leave_sandbox(line, reason) } else { asked(&reason) })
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
    use crate::policy::{Mode, RequestedPolicy, Sandbox, Sandboxing};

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
            let policy = requested.resolve(Sandboxing::Direct);
            let asked = approval_for(&policy, "make", confined, leaving);
            assert_eq!(
                asked.as_ref().map(|approval| approval.subject.as_str()),
                subject,
                "{policy:?}"
            );
        }
    }
}
