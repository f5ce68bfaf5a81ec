//! The settings that make up a policy.

use std::path::PathBuf;

use super::keys::{self, Key};
use super::{Config, Provider, Rank};
use crate::policy::{Mode, Network, RequestedPolicy, Sandbox, deny_also};

impl Config {
    /// `--yolo` overrides a mode that a file sets, but not one from `--mode` or `/mode`.
    pub fn mode(&self) -> Mode {
        let lifted = self.invocation.yolo && !self.is_explicit(keys::MODE);
        if lifted { Mode::default() } else { self.choice(keys::MODE).unwrap_or_default() }
    }

    pub fn requested_policy(&self, provider: &Provider) -> RequestedPolicy {
        let configured = self.choice(keys::SANDBOX);
        let sandbox = if self.is_explicit(keys::SANDBOX) {
            configured
        } else {
            provider.sandbox.or(configured)
        };
        let held_back =
            !provider.full_auto && !self.is_explicit(keys::MODE) && !self.invocation.yolo;
        let mode = if held_back { self.mode().min(Mode::AutoEdit) } else { self.mode() };
        let writable_roots = self.list(keys::WRITABLE_ROOTS);
        RequestedPolicy {
            mode,
            sandbox,
            approval: self.choice(keys::APPROVAL),
            network: self.network(),
            writable_roots: writable_roots.into_iter().map(PathBuf::from).collect(),
            deny_read: self.deny_read(),
            yolo: self.invocation.yolo && mode == Mode::FullAuto,
            demands_sandbox: self.is_asked_now(keys::SANDBOX)
                && sandbox == Some(Sandbox::WorkspaceWrite),
        }
    }

    /// Whether a dedicated flag or the shell gave the value that is in force.
    fn is_asked_now(&self, key: &Key) -> bool {
        let has_flag = self.invocation.flags.iter().any(|(_, set, _)| set.name == key.name);
        self.winner(key).is_some_and(|entry| match entry.source.rank {
            Rank::Shell => true,
            Rank::CommandLine => has_flag,
            Rank::File | Rank::Saved | Rank::AskedProfile => false,
        })
    }

    pub fn network(&self) -> Network {
        if self.switch(keys::NETWORK) {
            return Network::On;
        }
        match self.winner(keys::NETWORK) {
            Some(entry) if !entry.is_in_codexs_file => Network::Off,
            _ => Network::OffForCodex,
        }
    }

    /// What all layers deny together, so that none can take back another's entry.
    pub fn deny_read(&self) -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        let lists = self.entries_of(keys::DENY_READ).filter_map(|entry| entry.value.as_array());
        let paths = lists.flatten().filter_map(|path| path.as_str()).map(str::trim);
        deny_also(&mut all, paths.filter(|path| !path.is_empty()).map(str::to_owned));
        all
    }
}
