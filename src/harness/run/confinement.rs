//! The sandbox for checks and commit hooks. They run code that the agent wrote.

use crate::agent;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::event::run::Rules;
use crate::policy::{Network, Policy, Sandbox};
use crate::process::Command;
use crate::process::sandbox::{self, Mechanism, SandboxRules};
use crate::session::Session;

pub struct CheckSandbox {
    pub mechanism: &'static Mechanism,
    pub rules: SandboxRules,
    pub policy: Policy,
}

pub enum Confinement {
    Confined(Box<CheckSandbox>),
    /// The user has switched the sandbox off.
    Lifted,
    NoSandbox,
}

impl Confinement {
    /// For commands that run in the workspace of `config`. It fails if a limit that was asked for cannot be kept.
    pub async fn of(session: &Session, config: &Config, rules: &Rules) -> Result<Self> {
        let agents = session.route().setup().policy;
        let is_off = rules.no_sandbox_checks || !config.switch(keys::SANDBOX_CHECKS);
        let hides_files = !agents.deny_read.is_empty();
        if !rules.sandbox_checks && (is_off || (agents.is_lifted() && !hides_files)) {
            return Ok(Self::Lifted);
        }
        let mut policy = agents;
        if rules.sandbox_checks || !policy.is_lifted() {
            policy.network =
                policy.network || !(rules.sandbox_checks || config.network() == Network::Off);
            policy.sandbox = Sandbox::WorkspaceWrite;
        }
        let refuse = |why: String| {
            let hint = format!("{}, or give --no-sandbox-checks", sandbox::remedy());
            Error::unavailable(Code::NoSandbox, why).hint(hint)
        };
        let Some(mechanism) = sandbox::mechanism(&config.workspace).await else {
            if rules.sandbox_checks || hides_files || !policy.network {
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

    pub fn apply(&self, command: Command) -> Command {
        match self {
            Self::Confined(sandbox) => sandbox.mechanism.confine(&command, &sandbox.rules),
            Self::Lifted | Self::NoSandbox => command,
        }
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
