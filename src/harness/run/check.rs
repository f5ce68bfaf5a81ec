//! Runs the user's checks, and keeps a bounded part of their output with secrets redacted.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::{Code, Error, Result};
use crate::event::run::{CheckResult, CheckStatus, Rules, RunEvent};
use crate::policy::{Policy, Sandbox};
use crate::process::{self, Bounded, Command, sandbox};
use crate::session::{Frontend, Session, Work, milliseconds_since};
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
        let mut result = work.wait_for(ui, run_by_rules(work.session, line, rules)).await?;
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

async fn run_by_rules(session: &Session, line: &str, rules: &Rules) -> Result<CheckResult> {
    let mut restarts = sandbox::Restarts::default();
    loop {
        let mut command = command(session, line, rules).await?;
        let result = run(line, &mut command, rules.check_timeout).await?;
        if !restarts.is_due(&command, &result.output) {
            return Ok(result);
        }
    }
}

/// Fails if the rules ask for a sandbox that this machine lacks.
pub async fn command(session: &Session, line: &str, rules: &Rules) -> Result<Command> {
    let workspace = &session.config().workspace;
    if !rules.sandbox_checks {
        return Ok(unconfined(line, workspace));
    }
    let policy = Policy { sandbox: Sandbox::WorkspaceWrite, ..session.route().setup().policy };
    let confined = sandbox::mechanism(workspace)
        .await
        .and_then(|found| found.confine(line, workspace, &policy));
    confined.ok_or_else(|| {
        let hint = "leave out --sandbox-checks; /diagnose or `codexa doctor` says what is missing";
        Error::unavailable(Code::NoSandbox, "no sandbox on this machine can confine the checks")
            .hint(hint)
    })
}

fn unconfined(line: &str, folder: &Path) -> Command {
    let mut command = process::shell(line);
    command.current_dir(folder);
    command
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
