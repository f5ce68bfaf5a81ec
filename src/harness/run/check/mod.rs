//! Runs the user's checks, and keeps a bounded part of their output with secrets redacted.

mod counts;
mod startup;

use std::time::{Duration, Instant};

use self::counts::Summaries;
pub use self::startup::NotStarted;
use super::confinement::CheckConfinement;
use super::reach::Reach;
use crate::config::Config;
use crate::error::Result;
use crate::event::Event;
use crate::event::run::{CheckResult, CheckStatus, FalsePass, Rules, RunEvent};
use crate::harness::scratch::{self, Scratch};
use crate::policy::ApprovalPolicy;
use crate::process::sandbox::{Blocked, Restarts};
use crate::process::{self, Bounded, Command, Daemons};
use crate::session::{Frontend, Work, frontend, milliseconds_since};
use crate::store::checkpoint::Content;
use crate::text;

/// How much output goes into the log and a repair prompt. A side file keeps up to `MAX_KEPT`.
const MAX_INLINE: usize = 12 << 10;
const MAX_KEPT: usize = 1_000_000;
/// A shell's code for a command that was ended by SIGPIPE.
const PIPE_CLOSED: i32 = 141;

/// Runs checks in one folder. The daemons that they start end when this is dropped.
pub struct Checker {
    config: Config,
    rules: Rules,
    /// Whether the folder's packages are links to another's.
    has_linked_packages: bool,
    daemons: Vec<Daemons>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pipelines {
    FailWithAnyPart,
    EndAsTheirLastPart,
}

impl Checker {
    pub fn new(config: &Config, rules: &Rules) -> Self {
        Self {
            config: config.clone(),
            rules: rules.clone(),
            has_linked_packages: false,
            daemons: Vec::new(),
        }
    }

    /// Runs the checks in order, and stops at the first that does not pass.
    pub async fn run_all(
        &mut self,
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<CheckResult>> {
        let mut results = Vec::new();
        for line in &self.rules.checks.clone() {
            work.record(RunEvent::CheckStarted { command: line.clone() }, ui)?;
            let result = self.run_one(work, line, ui).await?;
            work.record(RunEvent::CheckFinished(result.clone()), ui)?;
            let has_passed = result.has_passed();
            results.push(result);
            if !has_passed {
                break;
            }
        }
        Ok(results)
    }

    /// Runs them in a copy, unannounced, for as long as `goes_on`.
    pub async fn run_in(
        copy: &Scratch,
        rules: &Rules,
        goes_on: fn(&CheckResult) -> bool,
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<CheckResult>> {
        let mut checker = Self { has_linked_packages: true, ..Self::new(copy.config(), rules) };
        let mut results = Vec::new();
        for line in &rules.checks {
            let result = checker.run_one(work, line, ui).await?;
            let is_last = !goes_on(&result);
            results.push(result);
            if is_last {
                break;
            }
        }
        Ok(results)
    }

    pub fn end_daemons(&mut self) {
        self.daemons.clear();
    }

    async fn run_one(
        &mut self,
        work: &mut Work<'_>,
        line: &str,
        ui: &mut dyn Frontend,
    ) -> Result<CheckResult> {
        let mut result = self.run_confined(work, line, ui).await?;
        if self.config.workspace != work.config().workspace {
            result.output = scratch::repointed(
                &result.output,
                &self.config.workspace,
                &work.config().workspace,
            );
        }
        if result.output.len() > MAX_INLINE {
            result.output_file = work.session.recorder().save_output(&result.output);
            result.output = text::abridge(&result.output, MAX_INLINE);
        }
        Ok(result)
    }

    /// Says what the sandbox stopped, and offers to run the check again outside it.
    async fn run_confined(
        &mut self,
        work: &mut Work<'_>,
        line: &str,
        ui: &mut dyn Frontend,
    ) -> Result<CheckResult> {
        let confinement =
            CheckConfinement::of(work.session, &self.config, &self.rules).await?.with_daemons();
        let running = self.run_under(&confinement, line);
        let mut result = confinement.wait_for(work, ui, running).await?;
        let CheckConfinement::Confined(sandbox) = &confinement else { return Ok(result) };
        let Some(blocked) = Blocked::after(
            result.exit_code,
            &result.output,
            &self.config.workspace,
            &sandbox.rules,
        ) else {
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
        let may_leave = !self.rules.sandbox_checks
            && sandbox.policy.approval != ApprovalPolicy::Never
            && blocked.can_be_lifted(sandbox.mechanism, &sandbox.rules);
        let question = "The check can run again outside the sandbox, with the agent's code and your permissions.";
        if may_leave && work.stop().guard(frontend::confirm(ui, question)).await? == Some(true) {
            return work.wait_for(ui, self.run_under(&confinement.lifted(), line)).await;
        }
        result.output += &format!("[Codexa's sandbox stopped {what}.]\n");
        Ok(result)
    }

    async fn run_under(
        &mut self,
        confinement: &CheckConfinement,
        line: &str,
    ) -> Result<CheckResult> {
        let mut restarts = Restarts::default();
        let mut pipelines = if line.replace("||", "").contains('|') {
            Pipelines::FailWithAnyPart
        } else {
            Pipelines::EndAsTheirLastPart
        };
        loop {
            let mut command = confinement.apply(self.command(line, pipelines));
            let mut result = self.run(line, &mut command).await?;
            if restarts.is_due(&command, &result.output) {
                continue;
            }
            let was_cut_off = result.exit_code == Some(PIPE_CLOSED);
            let may_be_inverted = result.exit_code == Some(0) && may_invert(line);
            if pipelines != Pipelines::FailWithAnyPart || !(was_cut_off || may_be_inverted) {
                return Ok(result);
            }
            if was_cut_off && self.pipes_tests(line) {
                result.output += "[The tests did not end, because their reader closed the pipe.]\n";
                return Ok(result);
            }
            // The reader in `yes | make` may stop when it likes, and `! pytest | grep FAILED` must pass in `sh` too.
            pipelines = Pipelines::EndAsTheirLastPart;
        }
    }

    fn pipes_tests(&self, line: &str) -> bool {
        let folder = &self.config.workspace;
        let read = |path: &std::path::Path| {
            Some(Content::through_links(&folder.join(path)).text()?.into())
        };
        Reach::of([&line.to_owned()], folder, &read).pipes_tests
    }

    fn command(&self, line: &str, pipelines: Pipelines) -> Command {
        let folder = &self.config.workspace;
        let original = self.config.original.as_ref().map(|original| &original.workspace);
        let here = |text: &str| match original {
            Some(original) => scratch::repointed(text, original, folder),
            None => text.to_owned(),
        };
        let mut command = match pipelines {
            Pipelines::FailWithAnyPart => process::shell_with_pipefail(&here(line), folder),
            Pipelines::EndAsTheirLastPart => process::shell(&here(line)),
        };
        // Watch modes end, and snapshots are not written.
        command.current_dir(folder).env("CI", "true");
        if original.is_some() {
            for (name, value) in std::env::vars_os() {
                if let Some(value) = value.to_str().filter(|value| here(value) != *value) {
                    command.env(name, here(value));
                }
            }
        }
        if self.has_linked_packages {
            // uv would install the project again, through the links.
            command.env("UV_NO_SYNC", "1");
        }
        command
    }

    async fn run(&mut self, line: &str, command: &mut Command) -> Result<CheckResult> {
        let started = Instant::now();
        let mut kept = Bounded::new(MAX_KEPT);
        let limit = match self.rules.check_timeout {
            0 => Duration::MAX,
            seconds => Duration::from_secs(seconds),
        };
        let running = process::stream_with_daemons(command, |bytes| kept.push(bytes));
        let ended = process::timeout(limit, running).await.ok().transpose()?;
        let duration_ms = milliseconds_since(started);
        let (exit_code, daemons) = ended.unzip();
        self.daemons.extend(daemons);
        let output = text::clean(&kept.text());
        let summaries = Summaries::read(&output);
        let false_pass = match summaries.objection() {
            _ if exit_code != Some(0) => None,
            Some(FalsePass::FailedTests) if expects_failure(line) => None,
            objection => objection,
        };
        Ok(CheckResult {
            command: line.to_owned(),
            status: match exit_code {
                Some(0) if false_pass.is_none() => CheckStatus::Passed,
                Some(_) => CheckStatus::Failed,
                None => CheckStatus::TimedOut,
            },
            exit_code,
            duration_ms,
            output: text::redact(&output),
            output_file: None,
            tests: summaries.total(),
            false_pass,
        })
    }
}

/// As in `! pytest`, for a task that is to write a failing test.
fn expects_failure(line: &str) -> bool {
    line.split_whitespace().any(|word| word == "!")
        || ["$?", "|| true", "|| exit 0"].iter().any(|sign| line.contains(sign))
}

/// Whether a pipeline's failure could be what makes the line pass.
fn may_invert(line: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || ";(){}".contains(c));
    line.contains("$?")
        || words.any(|word| ["!", "if", "while", "until", "exit", "false"].contains(&word))
}

/// What the agent is told about a check that did not pass.
pub fn describe_failure(failure: &CheckResult) -> String {
    let output = match failure.output.trim_end() {
        "" => "It printed nothing.".to_owned(),
        output => format!("Its output:\n<output>\n{output}\n</output>"),
    };
    format!("This check {}:\n{}\n{output}", failure.ending(), text::redact(&failure.command))
}
