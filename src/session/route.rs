//! Which provider serves the session: starting its agent, keeping it fit, and switching to another.

use std::sync::Arc;
use std::time::Duration;

use super::conversation::Conversation;
use super::frontend::{self, Frontend};
use super::limits::{self, Ceiling};
use super::recorder::Recorder;
use super::request::Access;
use super::slot::{self, Candidate, Slot};
use crate::agent::{Agent, Fit, Setup};
use crate::config::{Choices, Config, Model, Plugin, Provider, keys, model_cache};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::policy::{Limits, Mode, RequestedPolicy, Sandboxing};
use crate::process::{self, sandbox};

const SURVEY_PATIENCE: Duration = Duration::from_secs(5);

pub struct Route {
    config: Arc<Config>,
    provider: Provider,
    /// Until this is true, `provider` is a guess at which one is ready.
    is_chosen: bool,
    ceiling: Option<Ceiling>,
    /// The provider and the warning about its sandbox that the user last got.
    warned: Option<(String, String)>,
    pub(super) slot: Slot,
}

/// Who asks for another provider.
#[derive(Clone, Copy)]
pub(super) enum Switch {
    ByUser,
    Failover(Access),
}

impl Route {
    pub(super) fn new(config: Config, ceiling: Option<Ceiling>) -> Result<Self> {
        let chosen = config.chosen_provider_name().map(|name| config.provider(name)).transpose()?;
        let mut route = Self {
            config: Arc::new(config),
            provider: Plugin::Codex.into(),
            is_chosen: false,
            ceiling,
            warned: None,
            slot: Slot::default(),
        };
        if let Some(provider) = chosen {
            route.choose(provider);
        } else if let Some(likely) = slot::likely_provider(&route.config) {
            route.provider = likely;
        }
        Ok(route)
    }

    pub(super) fn successor(&self) -> Self {
        Self {
            config: Arc::clone(&self.config),
            provider: self.provider.clone(),
            ceiling: self.ceiling.clone(),
            warned: self.warned.clone(),
            slot: Slot::default(),
            ..*self
        }
    }

    pub(super) fn config(&self) -> &Arc<Config> {
        &self.config
    }

    pub(super) fn follow(&mut self, config: Config) {
        let limits_of = |config: &Config| {
            [keys::MODE, keys::SANDBOX, keys::APPROVAL]
                .map(|key| (config.value(key), config.is_explicit(key)))
        };
        if limits_of(&config) != limits_of(&self.config) {
            self.ceiling = None;
        }
        self.config = Arc::new(config);
    }

    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// What another process needs in order to work as this one does, with `ceiling`.
    pub fn choices(&self) -> Result<Choices> {
        let mut config = Config::clone(&self.config);
        if self.is_chosen {
            config.set(keys::PROVIDER, self.provider.name.as_str(), "the shell")?;
        }
        Ok(config.choices())
    }

    pub fn ceiling(&self) -> Option<&Ceiling> {
        self.ceiling.as_ref()
    }

    pub fn is_chosen(&self) -> bool {
        self.is_chosen
    }

    /// Whether some agent looks usable, judged without running anything.
    pub fn seems_ready(&self) -> bool {
        self.is_chosen || slot::likely_provider(&self.config).is_some()
    }

    /// What the next turn runs under.
    pub fn setup(&self) -> Setup {
        self.setup_with(Access::AsConfigured)
    }

    pub(super) fn setup_with(&self, access: Access) -> Setup {
        let setup = self.setup_for(&self.provider, self.ceiling.as_ref(), access);
        match self.agent() {
            Some(agent) => {
                let policy = agent.policy(&setup);
                setup.under(policy)
            }
            None => setup,
        }
    }

    fn setup_for(&self, provider: &Provider, ceiling: Option<&Ceiling>, access: Access) -> Setup {
        let mut requested = self.requested_policy(provider, ceiling);
        if access == Access::ReadOnly {
            requested.mode = Mode::Suggest;
        }
        Setup::with_policy(&self.config, provider, requested)
    }

    fn requested_policy(&self, provider: &Provider, ceiling: Option<&Ceiling>) -> RequestedPolicy {
        let mut requested = self.config.requested_policy(provider);
        if let Some(ceiling) = ceiling {
            ceiling.lower(&mut requested);
        }
        requested
    }

    pub(super) fn limits(&self) -> Limits {
        limits::for_log(&self.config, &self.requested_policy(&self.provider, self.ceiling.as_ref()))
    }

    /// The model in use, as far as is known without waiting.
    pub fn model(&self) -> Option<String> {
        self.setup().model.or_else(|| self.agent()?.model())
    }

    /// What the user must know about the sandbox. The caller shows it.
    pub(super) fn tell_sandbox_warning(&mut self) -> Option<String> {
        let warning = self.setup().protection().warning()?;
        self.warned = Some((self.provider.name.clone(), warning.clone()));
        Some(warning)
    }

    /// The same, unless the user has just had it.
    pub(super) fn new_sandbox_warning(&mut self) -> Option<String> {
        let earlier = self.warned.clone();
        self.tell_sandbox_warning().filter(|_| self.warned != earlier)
    }

    /// Learns what only a probe or a running Codex can tell, so that `setup` is exact.
    pub(super) async fn survey(
        &mut self,
        access: Access,
        conversation: &Conversation,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        sandbox::mechanism(&self.config.workspace).await;
        if self.setup().driver().sandboxing == Sandboxing::Own && self.seems_ready() {
            self.warm(access, conversation);
            // A start that fails or is slow is reported by the next turn.
            if let Ok(Err(error)) = process::timeout(SURVEY_PATIENCE, self.claim(ui)).await
                && error.is_stop()
            {
                return Err(error);
            }
        }
        Ok(())
    }

    pub(super) fn agent(&self) -> Option<&dyn Agent> {
        self.slot.agent.as_deref()
    }

    /// Starts the agent in the background, unless it has been.
    pub(super) fn warm(&mut self, access: Access, conversation: &Conversation) {
        if !self.slot.is_empty() {
            return;
        }
        let providers = if self.is_chosen {
            vec![self.provider.clone()]
        } else {
            self.config.providers()[..Plugin::BUILT_IN.len()].to_vec()
        };
        let setups = providers.iter().map(|one| self.setup_for(one, self.ceiling.as_ref(), access));
        self.slot.start(setups.map(|setup| candidate(setup, conversation)).collect());
    }

    /// Waits until the agent can take a turn. Safe to cancel.
    pub(super) async fn ready(
        &mut self,
        access: Access,
        recorder: &mut Recorder,
        ui: &mut dyn Frontend,
    ) -> Result<Setup> {
        // A start that failed while the user typed is tried again: they may have fixed the cause since.
        if self.slot.has_unclaimed_start() && self.claim(ui).await.is_err() {
            self.slot.retire();
        }
        self.warm(access, recorder.conversation());
        self.claim(ui).await?;
        let setup = self.setup_with(access);
        setup.check()?;
        let provider = self.provider.name.clone();
        match self.slot.agent.as_mut().map(|agent| agent.fit(&setup)) {
            Some(Fit::Live) => return Ok(setup),
            Some(Fit::NewThread) if recorder.conversation().threads.contains_key(&provider) => {
                recorder.store(&Event::ThreadEnded { provider })?;
            }
            Some(Fit::NewThread | Fit::Restart) | None => {}
        }
        self.slot.start(vec![candidate(setup.clone(), recorder.conversation())]);
        self.claim(ui).await?;
        Ok(self.setup_with(access))
    }

    async fn claim(&mut self, ui: &mut dyn Frontend) -> Result<()> {
        let Some(provider) = frontend::interruptible(ui, self.slot.started()).await?? else {
            return Ok(());
        };
        let expected = self.provider.name.clone();
        self.choose(provider);
        if self.provider.name != expected {
            let mut notice = format!("{expected} is not ready, so {} is used", self.provider.name);
            if let Some(warning) = self.tell_sandbox_warning() {
                notice = format!("{notice}; {warning}");
            }
            ui.show(&Event::info(notice))?;
        }
        Ok(())
    }

    fn choose(&mut self, provider: Provider) {
        if !self.is_chosen {
            self.config = with_flags_for(&self.config, &provider);
        }
        self.provider = provider;
        self.is_chosen = true;
    }

    /// Makes `provider` the active one. If it cannot start, nothing changes. Safe to cancel.
    pub(super) async fn switch(
        &mut self,
        provider: Provider,
        by: Switch,
        recorder: &mut Recorder,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let (access, ceiling) = match by {
            Switch::ByUser => (Access::AsConfigured, None),
            Switch::Failover(access) => {
                (access, Some(Ceiling::for_failover(self.limits(), self.setup().policy)))
            }
        };
        if provider.name == self.provider.name && self.is_chosen {
            self.ceiling = ceiling;
            return self.ready(access, recorder, ui).await.map(drop);
        }
        if !self.is_chosen {
            self.config = with_flags_for(&self.config, &self.provider);
        }
        if recorder.conversation().threads.contains_key(&provider.name) {
            self.slot.finish_closing().await;
        }
        let mut next = Slot::default();
        let setup = self.setup_for(&provider, ceiling.as_ref(), access);
        next.start(vec![candidate(setup, recorder.conversation())]);
        frontend::interruptible(ui, next.started()).await??;
        self.slot.retire();
        self.slot.agent = next.agent.take();
        self.ceiling = ceiling;
        self.choose(provider);
        Ok(())
    }

    /// Asks the agent, and refreshes the cache. An agent that cannot answer leaves the cached list.
    pub(super) async fn models(
        &mut self,
        recorder: &mut Recorder,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<Model>> {
        let asked = match self.ready(Access::AsConfigured, recorder, ui).await {
            Ok(_) => {
                let agent = self.slot.agent.as_mut().ok_or_else(Error::cancelled)?;
                frontend::interruptible(ui, agent.models()).await?
            }
            Err(error) => Err(error),
        };
        let paths = &self.config.paths;
        match asked {
            Ok(models) => {
                if !self.config.invocation.ephemeral
                    && let Err(problem) = model_cache::save(paths, &self.provider, &models)
                {
                    ui.show(&Event::warning(format!("the model list is not cached: {problem}")))?;
                }
                Ok(models)
            }
            Err(error) => {
                let cached = model_cache::load(paths, &self.provider);
                if cached.is_empty() {
                    return Err(error);
                }
                let warning = format!("this list is from an earlier time: {}", error.message);
                ui.show(&Event::warning(crate::text::redact(&warning)))?;
                Ok(cached)
            }
        }
    }
}

/// `-m` and `--reasoning` are meant for the first provider, and follow no switch or failover.
fn with_flags_for(config: &Config, first: &Provider) -> Arc<Config> {
    let mut bound = config.clone();
    bound.bind_flags(first);
    Arc::new(bound)
}

/// Resuming an agent's own thread adds to its transcript, so an ephemeral session does not.
fn candidate(mut setup: Setup, conversation: &Conversation) -> Candidate {
    let known = conversation.threads.get(&setup.provider.name);
    setup.instructions_digest = known.and_then(|thread| thread.instructions_digest.clone());
    let thread = match known {
        Some(thread) if setup.driver().keeps_threads && !setup.ephemeral => thread.resume(),
        _ => None,
    };
    Candidate { setup, thread }
}
