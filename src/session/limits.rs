//! Limits that outlast a change of provider or process: neither a failover nor a resume loosens them.

use serde::{Deserialize, Serialize};

use crate::config::{Config, keys};
use crate::error::Result;
use crate::policy::{
    ApprovalPolicy, Limits, Mode, Network, Policy, RequestedPolicy, Sandbox, deny_also,
};

pub const SET_BY: &str = "the resumed session";

/// The most that a provider gets when the user has not just chosen it, whatever its own options say.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ceiling {
    mode: Mode,
    sandbox: Sandbox,
    everything_asks: bool,
    deny_read: Vec<String>,
}

impl Ceiling {
    fn new(limits: Limits) -> Self {
        let sandbox = limits.sandbox.unwrap_or(Sandbox::WorkspaceWrite);
        Self { mode: limits.mode, sandbox, everything_asks: false, deny_read: Vec::new() }
    }

    /// Codex's own settings can make the policy `in_force` stricter than what was `asked` for.
    pub fn for_failover(asked: Limits, in_force: Policy) -> Self {
        let mut ceiling = Self::new(asked);
        if in_force.may_write() {
            ceiling.sandbox = ceiling.sandbox.min(in_force.sandbox);
        }
        ceiling.everything_asks =
            in_force.approval == ApprovalPolicy::Untrusted && !in_force.is_lifted();
        ceiling.deny_read = in_force.deny_read;
        ceiling
    }

    pub fn lower(&self, requested: &mut RequestedPolicy) {
        if self.everything_asks {
            requested.approval = Some(ApprovalPolicy::Untrusted);
        }
        deny_also(&mut requested.deny_read, self.deny_read.iter().cloned());
        if requested.mode > self.mode {
            requested.mode = self.mode;
            requested.yolo = false;
        }
        if requested.sandbox.unwrap_or(Sandbox::WorkspaceWrite) > self.sandbox {
            requested.sandbox = Some(self.sandbox);
        }
    }
}

/// What the log keeps of the limits in force.
pub fn for_log(config: &Config, requested: &RequestedPolicy) -> Limits {
    Limits {
        mode: requested.mode,
        sandbox: requested.sandbox,
        approval: requested.approval,
        network: config.is_explicit(keys::NETWORK).then_some(requested.network == Network::On),
    }
}

/// Only the command line loosens a limit: by naming it, or by naming a mode.
pub fn tighten(config: &mut Config, earlier: Limits) -> Result<()> {
    if config.invocation.yolo || config.is_given(keys::MODE) {
        return Ok(());
    }
    let mut stricter: Vec<(_, toml::Value)> = Vec::new();
    if earlier.mode < config.mode() {
        stricter.push((keys::MODE, earlier.mode.to_string().into()));
    }
    if let Some(sandbox) = earlier.sandbox
        && sandbox < config.choice(keys::SANDBOX).unwrap_or(Sandbox::WorkspaceWrite)
    {
        stricter.push((keys::SANDBOX, sandbox.to_string().into()));
    }
    if earlier.approval == Some(ApprovalPolicy::Untrusted) {
        stricter.push((keys::APPROVAL, ApprovalPolicy::Untrusted.to_string().into()));
    }
    if earlier.network == Some(false) && config.network() != Network::Off {
        stricter.push((keys::NETWORK, false.into()));
    }
    for (key, value) in stricter {
        if !config.is_given(key) {
            config.set(key, value, SET_BY)?;
        }
    }
    Ok(())
}

/// Holds a resumed provider to the sandbox that it had, which a failover may have made stricter than its own.
pub fn ceiling_on_resume(config: &Config, earlier: Limits) -> Option<Ceiling> {
    let is_loosened = config.invocation.yolo
        || [keys::MODE, keys::SANDBOX, keys::PROVIDER].iter().any(|key| config.is_given(key));
    (!is_loosened && earlier.sandbox.is_some()).then(|| Ceiling::new(earlier))
}
