//! Holds the one warm agent: started in the background, and replaced when it dies or no longer fits.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::agent::{self, Agent, AgentCommand, Resume, Setup, locate};
use crate::config::{Config, Plugin, Provider, model_cache};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::paths::env_text;

/// How long the prompt may wait to learn of an agent's commands.
const COMMANDS_PATIENCE: Duration = Duration::from_millis(150);

/// A setup to try, and the thread to resume under it.
pub struct Candidate {
    pub setup: Setup,
    pub thread: Option<Resume>,
}

pub type Started = (Provider, Box<dyn Agent>);

/// An agent's commands, which arrive while the user types. `None` until they do.
#[derive(Clone, Default)]
pub struct Announced(Arc<Mutex<Option<Vec<AgentCommand>>>>);

impl From<Vec<AgentCommand>> for Announced {
    fn from(commands: Vec<AgentCommand>) -> Self {
        Self(Arc::new(Mutex::new(Some(commands))))
    }
}

impl Announced {
    pub fn get(&self) -> Option<Vec<AgentCommand>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn set(&self, commands: Vec<AgentCommand>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(commands);
    }
}

#[derive(Default)]
pub struct Slot {
    pub announced: Announced,
    pub agent: Option<Box<dyn Agent>>,
    starting: Option<(JoinHandle<Result<Started>>, CancellationToken)>,
    closing: Option<JoinHandle<()>>,
    /// The start runs while the user types.
    pub is_early: bool,
}

impl Slot {
    pub fn is_empty(&self) -> bool {
        self.agent.is_none() && self.starting.is_none()
    }

    /// Starts the first candidate that is ready. If nobody is waiting by then, it is asked for its models and commands.
    pub fn start(&mut self, candidates: Vec<Candidate>) {
        self.retire();
        // The old process holds its thread until it has gone.
        let closing =
            self.closing.take_if(|_| candidates.iter().any(|candidate| candidate.thread.is_some()));
        let wanted = CancellationToken::new();
        let hurry = wanted.clone();
        let announced = self.announced.clone();
        let task = tokio::spawn(async move {
            if let Some(closing) = closing {
                let _ = closing.await;
            }
            let (setup, mut agent) = first_ready(candidates).await?;
            if !setup.ephemeral
                && let Some(Ok(models)) = hurry.run_until_cancelled(agent.models()).await
            {
                // A cache that cannot be saved only means that the agent is asked again.
                let _ = model_cache::save(&setup.config.paths, &setup.provider, &models);
            }
            if let Some(Ok(commands)) = hurry.run_until_cancelled(agent.commands()).await {
                announced.set(commands);
            }
            Ok((setup.provider, agent))
        });
        self.starting = Some((task, wanted));
        self.is_early = false;
    }

    /// Waits for a start in progress, and returns whose it was. Safe to cancel.
    pub async fn started(&mut self) -> Result<Option<Provider>> {
        let Some((task, wanted)) = &mut self.starting else { return Ok(None) };
        wanted.cancel();
        let result = task.await.unwrap_or_else(|_| Err(Error::cancelled()));
        self.starting = None;
        let (provider, agent) = result?;
        self.agent = Some(agent);
        Ok(Some(provider))
    }

    /// The agent of a start that has ended.
    pub fn running(&mut self) -> Result<&mut dyn Agent> {
        Ok(self.agent.as_mut().ok_or_else(Error::cancelled)?.as_mut())
    }

    /// For an agent whose start was in too much of a hurry to ask.
    pub async fn learn_commands(&mut self) {
        if let Some(agent) = self.agent.as_mut().filter(|_| self.announced.get().is_none())
            && let Ok(commands) = tokio::time::timeout(COMMANDS_PATIENCE, agent.commands()).await
        {
            self.announced.set(commands.unwrap_or_default());
        }
    }

    /// Whether a start has ended while the user typed.
    pub fn has_unclaimed_start(&self) -> bool {
        self.is_early && self.starting.as_ref().is_some_and(|(task, _)| task.is_finished())
    }

    /// Closes the agent in the background.
    pub fn retire(&mut self) {
        self.announced = Announced::default();
        let agent = self.agent.take();
        let starting = self.starting.take();
        let earlier = self.closing.take();
        if agent.is_none() && starting.is_none() {
            self.closing = earlier;
            return;
        }
        self.closing = Some(tokio::spawn(async move {
            let mut agent = agent;
            if let Some((task, _)) = starting {
                task.abort();
                agent = task.await.ok().and_then(Result::ok).map(|(_, agent)| agent);
            }
            if let Some(agent) = agent {
                agent.close().await;
            }
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
        }));
    }

    pub async fn close(&mut self) {
        self.retire();
        self.finish_closing().await;
    }

    pub async fn finish_closing(&mut self) {
        if let Some(closing) = self.closing.take() {
            let _ = closing.await;
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some((task, _)) = &self.starting {
            task.abort();
        }
    }
}

async fn first_ready(candidates: Vec<Candidate>) -> Result<(Setup, Box<dyn Agent>)> {
    let mut reasons = Vec::new();
    let only_one = candidates.len() == 1;
    for Candidate { setup, thread } in candidates {
        match agent::start(setup.clone(), thread).await {
            Ok(agent) => return Ok((setup, agent)),
            // An agent that is there but broken must be fixed, not passed over in silence.
            Err(error)
                if only_one
                    || error.kind != ErrorKind::Unavailable
                    || error.code == Code::AgentStartFailed =>
            {
                return Err(error);
            }
            Err(error)
                if setup.provider.plugin == Plugin::Codex && is_overridden(&setup, &error) =>
            {
                return Err(error);
            }
            Err(error) => reasons.push((setup, error)),
        }
    }
    Err(no_agent(&reasons))
}

fn is_overridden(setup: &Setup, error: &Error) -> bool {
    error.code == Code::AgentMissing && locate::is_overridden(&setup.config, &setup.provider)
}

fn no_agent(reasons: &[(Setup, Error)]) -> Error {
    let codex = agent::driver(Plugin::Codex);
    let installed = reasons.iter().any(|(setup, error)| {
        setup.provider.plugin == Plugin::Codex && error.code != Code::AgentMissing
    });
    let lines: String = reasons
        .iter()
        .map(|(setup, error)| format!("\n  {}: {}", setup.provider.name, error.message))
        .collect();
    let install = if installed {
        String::new()
    } else {
        format!("install Codex with `{}`, then ", codex.install)
    };
    Error::unavailable(Code::NoAgent, format!("no agent is ready. Codexa looked for:{lines}"))
        .hint(format!("{install}sign in with `{}`", codex.login))
}

/// The provider that will most likely be the first ready, judged without running anything.
pub fn likely_provider(config: &Arc<Config>) -> Option<Provider> {
    config.providers().into_iter().take(Plugin::BUILT_IN.len()).find(|provider| {
        match provider.plugin {
            Plugin::Codex => {
                locate::seems_installed(config, provider) && agent::codex::may_be_signed_in(config)
            }
            Plugin::Local => {
                let entry = config.routes.entry(provider);
                let disabled = entry.and_then(|entry| crate::config::loose(entry, "enabled"))
                    == Some(&false.into());
                !disabled && (entry.is_some() || env_text("CODEXA_LOCAL_BASE_URL").is_some())
            }
            _ => locate::seems_installed(config, provider),
        }
    })
}
