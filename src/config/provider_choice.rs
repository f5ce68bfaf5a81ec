//! Which provider a new session gets, and how to tell the user why.

use std::fmt;

use super::{Config, LayerState, Plugin, Provider, keys};
use crate::error::Result;
use crate::files;

#[derive(PartialEq)]
pub enum ProviderSource {
    /// A flag, a config file or a resumed session, by its label.
    Key(String),
    /// `/provider NAME`, or the choice of a model.
    Saved,
    /// `/provider default NAME`.
    FolderDefault,
}

impl fmt::Display for ProviderSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(label) => f.write_str(label),
            Self::Saved => f.write_str(
                "the choice saved for this folder; `/provider inherit` in the shell clears it",
            ),
            Self::FolderDefault => f.write_str(
                "this folder's saved default; `/provider default inherit` in the shell clears it",
            ),
        }
    }
}

impl Config {
    /// Each provider that something names, the one that wins first.
    fn named_providers(&self) -> Vec<(&str, ProviderSource)> {
        let saved = [
            (self.routes.active_id(), ProviderSource::Saved),
            (self.routes.default_id(), ProviderSource::FolderDefault),
        ];
        let mut all: Vec<_> =
            saved.into_iter().filter_map(|(name, source)| Some((name?, source))).collect();
        // A saved name can outlive its [[agents]] table.
        all.retain(|(name, _)| self.provider(name).is_ok());
        if let Some((name, entry)) = self.text(keys::PROVIDER).zip(self.winner(keys::PROVIDER)) {
            let place = if self.is_explicit(keys::PROVIDER) { 0 } else { all.len() };
            all.insert(place, (name, ProviderSource::Key(entry.source.label.clone())));
        }
        all
    }

    /// `None` leaves the choice to whichever is ready.
    pub fn chosen_provider_name(&self) -> Option<&str> {
        self.named_providers().first().map(|(name, _)| *name)
    }

    pub fn means(&self, name: &str, provider: &Provider) -> bool {
        self.provider(name).is_ok_and(|named| named.name == provider.name)
    }

    /// `None` if nothing names it: it was the first that is ready, or a fallback.
    pub fn source_of(&self, provider: &Provider) -> Option<ProviderSource> {
        self.naming_of(provider).map(|(_, source)| source)
    }

    /// The name that `provider` is saved under, if that is why it is used.
    pub(super) fn saved_choice_of(&self, provider: &Provider) -> Option<(&str, ProviderSource)> {
        self.naming_of(provider).filter(|(_, source)| !matches!(source, ProviderSource::Key(_)))
    }

    fn naming_of(&self, provider: &Provider) -> Option<(&str, ProviderSource)> {
        self.named_providers().into_iter().find(|(name, _)| self.means(name, provider))
    }

    /// What the user should hear about the config before the first turn on `provider`.
    pub fn notices(&self, provider: &Provider) -> Vec<String> {
        let mut notices = self.warnings.clone();
        for layer in self.layers.iter().filter(|layer| layer.state == LayerState::Blocked) {
            let path = files::relative(&self.workspace, &layer.path);
            notices.push(format!(
                "{path} is blocked because this project is not trusted; `codexa config trust on` trusts it"
            ));
        }
        let named = self.named_providers();
        if let Some((name, _)) = named.first() {
            notices.extend(self.legacy_route_notice(name).map(str::to_owned));
        }
        if let [
            (_, source @ (ProviderSource::Saved | ProviderSource::FolderDefault)),
            ..,
            (configured, ProviderSource::Key(label)),
        ] = &named[..]
            && !self.means(configured, provider)
        {
            notices.push(format!(
                "{label} names {configured}, but {} is used, from {source}",
                provider.name
            ));
        }
        notices
    }

    pub fn legacy_route_notice(&self, name: &str) -> Option<&'static str> {
        let legacy = Plugin::named(name) == Some(Plugin::Gemini)
            && self.agents.iter().all(|agent| agent.name != name);
        legacy.then_some("the Gemini route is retired, so Codex is used; the provider gemini-cli runs Gemini CLI")
    }

    pub fn save_provider(&mut self, provider: &Provider) -> Result<()> {
        if self.invocation.ephemeral { Ok(()) } else { self.routes.save(provider, None) }
    }

    /// Undoes `save_provider`. The provider's model and reasoning level stay saved.
    pub fn forget_provider(&mut self) -> Result<()> {
        let saved = self.routes.active_id().and_then(|name| self.provider(name).ok());
        match saved {
            Some(provider) if !self.invocation.ephemeral => {
                self.routes.save(&provider, None)?;
                self.routes.forget_active()
            }
            _ => Ok(()),
        }
    }
}
