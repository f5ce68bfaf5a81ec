//! The sandbox for checks and commit hooks. They run code that the agent wrote.

use crate::agent;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::event::run::Rules;
use crate::policy::{Network, Policy, Sandbox};
use crate::process::Command;
use crate::process::sandbox::{self, Mechanism, SandboxRules};
use crate::session::{Frontend, Session, Work};

pub struct CheckSandbox {
    pub mechanism: &'static Mechanism,
    pub rules: SandboxRules,
    pub policy: Policy,
}

pub enum CheckConfinement {
    Confined(Box<CheckSandbox>),
    /// The user has switched the sandbox off.
    Lifted,
    NoSandbox,
}

/// When the user wants checks confined.
#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Never,
    AsTheAgent,
    Always,
}

impl Wish {
    fn of(config: &Config, rules: &Rules) -> Self {
        if rules.sandbox_checks {
            Self::Always
        } else if rules.no_sandbox_checks || !config.switch(keys::SANDBOX_CHECKS) {
            Self::Never
        } else {
            Self::AsTheAgent
        }
    }
}

impl CheckConfinement {
    /// For commands that run in the workspace of `config`. It fails if a limit that was asked for cannot be kept.
    pub async fn of(session: &Session, config: &Config, rules: &Rules) -> Result<Self> {
        let mut policy = session.route().setup().policy;
        let hides_files = !policy.deny_read.is_empty();
        let wish = Wish::of(config, rules);
        match wish {
            Wish::Never => return Ok(Self::Lifted),
            Wish::AsTheAgent if policy.is_lifted() && !hides_files => return Ok(Self::Lifted),
            Wish::AsTheAgent if policy.is_lifted() => {}
            Wish::AsTheAgent => {
                policy.sandbox = Sandbox::WorkspaceWrite;
                policy.network = config.network() != Network::Off;
            }
            Wish::Always => policy.sandbox = Sandbox::WorkspaceWrite,
        }
        let refuse = |why: String| {
            let hint = format!("{}, or give --no-sandbox-checks", sandbox::remedy());
            Error::unavailable(Code::NoSandbox, why).hint(hint)
        };
        let Some(mechanism) = sandbox::mechanism(&config.workspace).await else {
            if wish == Wish::Always || hides_files || !policy.network {
                return Err(refuse("no sandbox on this machine can confine the checks".to_owned()));
            }
            return Ok(Self::NoSandbox);
        };
        let rules = agent::site(config, &policy).rules()?;
        if let Some(shortfall) = mechanism.shortfall(&rules) {
            return Err(refuse(format!(
                "the checks cannot run here: {}",
                mechanism.explain(&shortfall)
            )));
        }
        Ok(Self::Confined(Box::new(CheckSandbox { mechanism, rules, policy })))
    }

    /// Lets a build daemon outlive the command that starts it.
    #[must_use]
    pub fn with_daemons(mut self) -> Self {
        if let Self::Confined(sandbox) = &mut self {
            sandbox.rules.shares_processes = true;
        }
        self
    }

    pub fn apply(&self, command: Command) -> Command {
        match self {
            Self::Confined(sandbox) => sandbox.mechanism.confine(&command, &sandbox.rules),
            Self::Lifted | Self::NoSandbox => command,
        }
    }

    /// Waits for `step`, which runs confined commands, and sets aside the settings that they plant.
    pub async fn wait_for<T>(
        &self,
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
        step: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let Self::Confined(sandbox) = self else { return work.wait_for(ui, step).await };
        let site = agent::site(work.config(), &sandbox.policy);
        let watch = site.watch(&sandbox.rules, sandbox.mechanism.protects_inside());
        work.wait_for_confined(watch, ui, step).await
    }

    /// For one check that the user lets out. Denied paths stay denied.
    pub fn lifted(&self) -> Self {
        let Self::Confined(sandbox) = self else { return Self::Lifted };
        match sandbox.rules.lifted() {
            Some(rules) => Self::Confined(Box::new(CheckSandbox {
                rules,
                policy: sandbox.policy.clone(),
                ..**sandbox
            })),
            None => Self::Lifted,
        }
    }
}
