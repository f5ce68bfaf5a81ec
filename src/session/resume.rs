//! Going on with a stored session, under limits no looser than it had.

use super::{Conversation, Session};
use crate::config::{Config, keys};
use crate::error::Result;
use crate::event::Event;
use crate::policy::{ApprovalPolicy, Limits, Sandbox};
use crate::store::sessions::Sessions;

const SET_BY: &str = "the resumed session";

impl Session {
    /// On its last provider, unless a flag names another.
    pub fn resume(mut config: Config, id: &str) -> Result<Self> {
        let store = Sessions::new(&config.paths);
        let kind = store.summary(id)?.kind;
        let log = if config.invocation.ephemeral {
            None
        } else {
            Some(store.reopen(id, &config.workspace)?)
        };
        let mut conversation = Conversation::default();
        store.records(id)?.for_each(|record| conversation.apply(&record.event));
        if config.invocation.ephemeral {
            // Resuming an agent's own thread would add to its transcript.
            conversation.threads.clear();
        }
        let last = conversation.provider.as_deref();
        if let Some(last) =
            last.filter(|last| !config.is_explicit(keys::PROVIDER) && config.provider(last).is_ok())
        {
            config.set(keys::PROVIDER, last, SET_BY)?;
        }
        if let Some(limits) = conversation.limits.filter(|_| !config.invocation.yolo) {
            tighten(&mut config, limits)?;
        }
        Ok(Self { id: id.to_owned(), conversation, log, ..Self::new(config, kind)? })
    }

    /// Logs a change of the limits that no turn has logged yet.
    pub fn remember_limits(&mut self) -> Result<()> {
        if self.log.is_some() { self.store_limits() } else { Ok(()) }
    }

    pub(super) fn store_limits(&mut self) -> Result<()> {
        let requested = self.config.requested_policy(&self.provider);
        let network = self.config.is_explicit(keys::NETWORK).then_some(requested.network);
        let limits = Limits {
            mode: requested.mode,
            sandbox: requested.sandbox,
            approval: requested.approval,
            network,
        };
        if self.conversation.limits == Some(limits) {
            Ok(())
        } else {
            self.store(&Event::Limits(limits))
        }
    }
}

/// Only the command line loosens a limit: by naming it, or by naming a mode.
fn tighten(config: &mut Config, earlier: Limits) -> Result<()> {
    if config.is_given(keys::MODE) {
        return Ok(());
    }
    let sandbox = earlier
        .sandbox
        .filter(|then| *then < config.choice(keys::SANDBOX).unwrap_or(Sandbox::WorkspaceWrite));
    let asks_for_all = earlier.approval == Some(ApprovalPolicy::Untrusted);
    let stricter: [(_, Option<toml::Value>); 4] = [
        (keys::MODE, (earlier.mode < config.mode()).then(|| earlier.mode.to_string().into())),
        (keys::SANDBOX, sandbox.map(|sandbox| sandbox.to_string().into())),
        (keys::APPROVAL, asks_for_all.then(|| ApprovalPolicy::Untrusted.to_string().into())),
        (
            keys::NETWORK,
            (earlier.network == Some(false) && config.switch(keys::NETWORK)).then(|| false.into()),
        ),
    ];
    for (key, value) in stricter {
        if let Some(value) = value.filter(|_| !config.is_given(key)) {
            config.set(key, value, SET_BY)?;
        }
    }
    Ok(())
}
