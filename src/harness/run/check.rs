//! Runs the user's checks, and keeps a bounded part of their output with secrets redacted.

use std::path::Path;
use std::time::{Duration, Instant};

use super::confinement::CheckConfinement;
use crate::error::Result;
use crate::event::Event;
use crate::event::run::{CheckResult, CheckStatus, Rules, RunEvent};
use crate::policy::ApprovalPolicy;
use crate::process::sandbox::{Blocked, Restarts};
use crate::process::{self, Bounded, Command};
use crate::session::{Frontend, Work, frontend, milliseconds_since};
use crate::text;

/// How much output goes into the log and a repair prompt. A side file keeps up to `MAX_KEPT`.
const MAX_INLINE: usize = 12 << 10;
const MAX_KEPT: usize = 1_000_000;

/// Runs the checks in order, and stops at the first that does not pass.
pub async fn run_all(
    work: &mut Work<'_>,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<Vec<CheckResult>> {
    let mut results = Vec::new();
    for line in &rules.checks {
        work.record(RunEvent::CheckStarted { command: line.clone() }, ui)?;
        let mut result = run_one(work, line, rules, ui).await?;
        if result.output.len() > MAX_INLINE {
            result.output_file = work.session.recorder().save_output(&result.output);
            result.output = text::abridge(&result.output, MAX_INLINE);
        }
        work.record(RunEvent::CheckFinished(result.clone()), ui)?;
        let passed = result.status == CheckStatus::Passed;
        results.push(result);
        if !passed {
            break;
        }
    }
    Ok(results)
}

/// Says what the sandbox stopped, and offers to run the check again outside it.
async fn run_one(
    work: &mut Work<'_>,
    line: &str,
    rules: &Rules,
    ui: &mut dyn Frontend,
) -> Result<CheckResult> {
    let config = work.config().clone();
    let confinement = CheckConfinement::of(work.session, &config, rules).await?;
    let running = run_under(&confinement, line, &config.workspace, rules);
    let mut result = confinement.wait_for(work, ui, running).await?;
    let CheckConfinement::Confined(sandbox) = &confinement else { return Ok(result) };
    let Some(blocked) =
        Blocked::after(result.exit_code, &result.output, &config.workspace, &sandbox.rules)
    else {
        return Ok(result);
    };
    let how = match blocked.root_needed() {
        Some(root) => format!("`--add-dir {}` or `--no-sandbox-checks`", root.display()),
        None => "`--no-sandbox-checks`".to_owned(),
    };
    let what = blocked.what();
    work.record(
        Event::warning(format!("the sandbox stopped {what} in the check; {how} allows it")),
        ui,
    )?;
    if result.status != CheckStatus::Failed {
        return Ok(result);
    }
    let may_leave = !rules.sandbox_checks
        && sandbox.policy.approval != ApprovalPolicy::Never
        && blocked.can_be_lifted(sandbox.mechanism, &sandbox.rules);
    let question =
        "The check can run again outside the sandbox, with the agent's code and your permissions.";
    if may_leave && work.stop().guard(frontend::confirm(ui, question)).await? == Some(true) {
        return work
            .wait_for(ui, run_under(&confinement.lifted(), line, &config.workspace, rules))
            .await;
    }
    result.output += &format!("[Codexa's sandbox stopped {what}.]\n");
    Ok(result)
}

async fn run_under(
    confinement: &CheckConfinement,
    line: &str,
    folder: &Path,
    rules: &Rules,
) -> Result<CheckResult> {
    let mut restarts = Restarts::default();
    loop {
        let mut command = process::shell(line);
        command.current_dir(folder);
        let mut command = confinement.apply(command);
        let result = run(line, &mut command, rules.check_timeout).await?;
        if !restarts.is_due(&command, &result.output) {
            return Ok(result);
        }
    }
}

/// `seconds` is 0 for no limit.
async fn run(line: &str, command: &mut Command, seconds: u64) -> Result<CheckResult> {
    let started = Instant::now();
    let mut kept = Bounded::new(MAX_KEPT);
    let limit = if seconds == 0 { Duration::MAX } else { Duration::from_secs(seconds) };
    let ended = process::timeout(limit, process::stream(command, |bytes| kept.push(bytes))).await;
    let exit_code = ended.ok().transpose()?;
    Ok(CheckResult {
        command: line.to_owned(),
        status: match exit_code {
            Some(0) => CheckStatus::Passed,
            Some(_) => CheckStatus::Failed,
            None => CheckStatus::TimedOut,
        },
        exit_code,
        duration_ms: milliseconds_since(started),
        output: text::redact(&text::clean(&kept.text())),
        output_file: None,
    })
}

/// What the agent is told about a check that did not pass.
pub fn describe_failure(failure: &CheckResult) -> String {
    let output = match failure.output.trim_end() {
        "" => "It printed nothing.".to_owned(),
        output => format!("Its output:\n<output>\n{output}\n</output>"),
    };
    format!("This check {}:\n{}\n{output}", failure.ending(), text::redact(&failure.command))
}
