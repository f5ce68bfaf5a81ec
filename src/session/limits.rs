//! Limits that outlast a change of provider or process: neither a failover nor a resume loosens them.

use crate::config::{Config, keys};
use crate::error::Result;
use crate::policy::{ApprovalPolicy, Limits, Mode, Network, RequestedPolicy, Sandbox};

pub const SET_BY: &str = "the resumed session";

/// The most that a provider gets when the user has not just chosen it, whatever its own options say.
#[derive(Clone, Copy)]
pub struct Ceiling {
    mode: Mode,
    sandbox: Sandbox,
}

impl Ceiling {
    pub fn new(mode: Mode, sandbox: Option<Sandbox>) -> Self {
        Self { mode, sandbox: sandbox.unwrap_or(Sandbox::WorkspaceWrite) }
    }

    pub fn lower(self, requested: &mut RequestedPolicy) {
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
    (!is_loosened && earlier.sandbox.is_some()).then(|| Ceiling::new(earlier.mode, earlier.sandbox))
}
