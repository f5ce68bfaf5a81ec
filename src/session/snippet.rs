//! Runs the shell command in a user's slash command, under the limits that the agent's own commands have.

use std::time::Duration;

use super::frontend::{self, Frontend};
use super::request::Access;
use super::state::Session;
use crate::agent::{self, BashRule, Setup};
use crate::error::{Code, Error, Result};
use crate::event::{Approval, ApprovalKind, Event};
use crate::guidance::template::Snippet;
use crate::policy::{ApprovalPolicy, Mode, Network, Policy};
use crate::process::sandbox::{self, Mechanism};
use crate::process::{self, Command};
use crate::text;

const MAX_OUTPUT: usize = 128 << 10;
/// As in Claude Code.
const TIME_LIMIT: Duration = Duration::from_secs(120);

impl Session {
    /// Returns what it printed.
    pub async fn run_snippet(
        &mut self,
        snippet: Snippet,
        access: Access,
        ui: &mut dyn Frontend,
    ) -> Result<String> {
        self.route.survey(access, self.recorder.conversation(), ui).await?;
        let setup = self.route.setup_with(access).for_sending();
        let config = &setup.config;
        // Such commands often call `gh`. Codex's default of no network is meant for what its model runs.
        let policy = Policy { network: config.network() != Network::Off, ..setup.policy.clone() };
        let site = agent::site(config, &policy);
        let rules = if policy.is_lifted() && policy.deny_read.is_empty() {
            None
        } else {
            Some(site.rules()?)
        };
        let mechanism = sandbox::mechanism(&config.workspace).await;
        let enforces =
            |one: &&Mechanism| rules.as_ref().is_some_and(|rules| one.shortfall(rules).is_none());
        let sandbox = mechanism.filter(enforces).zip(rules.as_ref());
        let shown = text::redact(&snippet.shown);
        if let Some(reason) = reason_to_ask(&setup, &policy, &snippet, sandbox.is_some())? {
            let approval = Approval::new(ApprovalKind::Command, snippet.shown.clone());
            let approval = Approval { reason: Some(reason.clone()), ..approval };
            if policy.approval == ApprovalPolicy::Never
                || !frontend::approves(ui, &approval).await?
            {
                return Err(refused(&shown, &reason));
            }
        }

        if let Some((mechanism, rules)) = sandbox {
            self.report_new_settings(ui)?;
            self.watch_settings(site.watch(rules, mechanism.protects_inside()));
        }
        ui.show(&Event::info(format!("running {shown}")))?;
        let running = sandbox::run_to_end(MAX_OUTPUT, || {
            let command = shell(&snippet, &setup);
            match sandbox {
                Some((mechanism, rules)) => mechanism.confine(&command, rules),
                None => command,
            }
        });
        let Ok(ended) = frontend::interruptible(ui, process::timeout(TIME_LIMIT, running)).await?
        else {
            let message = format!("`{shown}` did not end within {}", text::duration(TIME_LIMIT));
            return Err(Error::failed(Code::TimedOut, message).hint("change the command's file"));
        };
        let (code, output) = ended?;
        let mut output = text::redact(output.trim_end());
        if code != 0 {
            let end = text::tail(&output, 300);
            ui.show(&Event::warning(
                format!("`{shown}` exited with status {code}. {end}").trim_end(),
            ))?;
            output += &format!("\n(exit {code})");
        }
        Ok(output)
    }
}

fn refused(shown: &str, reason: &str) -> Error {
    Error::failed(Code::Refused, format!("`{shown}` was not run, so nothing was sent: {reason}"))
        .hint("change the command's file, or the limit that stops it")
}

/// It fails where no answer would let the command run.
fn reason_to_ask(
    setup: &Setup,
    policy: &Policy,
    snippet: &Snippet,
    is_confined: bool,
) -> Result<Option<String>> {
    let refuse = |reason: &str| Err(refused(&text::redact(&snippet.shown), reason));
    let is_limited = !policy.may_write()
        || !policy.network
        || policy.demands_sandbox
        || !policy.deny_read.is_empty();
    Ok(match agent::bash_rule_for(&setup.config, &snippet.shown) {
        Some(BashRule::Deny(rule)) => return refuse(&format!("the deny rule {rule} matches")),
        _ if policy.yolo => None,
        _ if is_limited && !is_confined && !(policy.is_lifted() && policy.deny_read.is_empty()) => {
            return refuse("no sandbox here can hold it to your limits");
        }
        Some(BashRule::Ask(rule)) => Some(format!("the ask rule {rule} matches")),
        None if policy.approval == ApprovalPolicy::Untrusted => {
            Some("the approval policy is untrusted".to_owned())
        }
        None if !is_confined && policy.mode == Mode::AutoEdit => {
            Some("no sandbox confines it".to_owned())
        }
        None => None,
    })
}

/// The command was written for Claude Code, which runs it in bash.
fn shell(snippet: &Snippet, setup: &Setup) -> Command {
    let workspace = setup.workspace();
    let bash = which::which_in("bash", Some(process::search_path(Some(workspace))), workspace);
    let mut command = Command::new(bash.unwrap_or_else(|_| "sh".into()));
    command.args(["-c", &snippet.script]).envs(snippet.variables.clone()).current_dir(workspace);
    setup.withhold_env(&mut command);
    command
}
