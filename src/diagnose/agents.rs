//! Whether each agent can take a turn, found by starting it. No model is called.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Check, Health};
use crate::agent::{self, Agent, Setup, locate};
use crate::config::{Choice, Config, Plugin, Provider};
use crate::error::Code;
use crate::text;

const MODELS_TIMEOUT: Duration = Duration::from_secs(20);
const MODELS_SHOWN: usize = 8;

/// How much a probe reports.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Readiness,
    /// Also the model, the models on offer and what enforces the mode.
    Settings,
}

pub async fn probe_all(config: &Arc<Config>, depth: Depth) -> Vec<Check> {
    let providers = config.providers();
    join_all(providers.iter().map(|provider| probe(config, provider, depth))).await
}

async fn probe(config: &Arc<Config>, provider: &Provider, depth: Depth) -> Check {
    let started = agent::start(Setup::for_probe(config, provider), None).await;
    let is_chosen = config.chosen_provider_name().is_some_and(|name| config.means(name, provider));
    let mut details: Vec<String> = whereabouts(config, provider).await.into_iter().collect();
    if is_chosen && let Some(source) = config.source_of(provider) {
        details.push(format!("the chosen provider here, from {source}"));
    }
    let check = match started {
        Ok(mut agent) => {
            let summary = format!("ready; {}", agent.account());
            if depth == Depth::Settings {
                details.extend(settings(config, provider, agent.as_mut()).await);
            }
            details.push(limits(config, provider, agent.as_ref(), depth));
            agent.close().await;
            Check::new(&provider.name, Health::Pass, summary)
        }
        Err(error) => {
            let expected = is_chosen || locate::seems_installed(config, provider);
            let missing = matches!(error.code, Code::AgentMissing | Code::Disabled);
            let status = if missing && !expected { Health::Absent } else { Health::Warn };
            Check::of_error(&provider.name, status, &error)
        }
    };
    check.details(details)
}

/// The program's path and version. A named agent's arguments stay out, since they can hold a key.
async fn whereabouts(config: &Config, provider: &Provider) -> Option<String> {
    if provider.plugin == Plugin::Local {
        return None;
    }
    let program = locate::find(config, provider).await.ok()?;
    let version = program.version(config).await.unwrap_or_else(|| "unknown version".to_owned());
    Some(format!("{} ({version})", program.path.display()))
}

async fn settings(config: &Arc<Config>, provider: &Provider, agent: &mut dyn Agent) -> [String; 2] {
    let chosen = config.chosen(provider, Choice::Model);
    let model = match (agent.model(), chosen) {
        (Some(used), Some((model, _))) if used != model => used,
        (_, Some((model, source))) => format!("{model}, from {}", source.label),
        (used, None) => used.unwrap_or_else(|| "the agent's default".to_owned()),
    };
    let offered = match crate::process::timeout(MODELS_TIMEOUT, agent.models()).await {
        Ok(Ok(models)) if models.is_empty() => "it lists no models".to_owned(),
        Ok(Ok(models)) => {
            let shown: Vec<&str> =
                models.iter().take(MODELS_SHOWN).map(|model| &*model.id).collect();
            let more = if models.len() > shown.len() { ", ..." } else { "" };
            format!("{}: {}{more}", text::count(models.len(), "model"), shown.join(", "))
        }
        Ok(Err(error)) => format!("no model list: {}", error.message),
        Err(_) => "no model list: it did not answer in time".to_owned(),
    };
    [format!("model: {model}"), offered]
}

fn limits(config: &Arc<Config>, provider: &Provider, agent: &dyn Agent, depth: Depth) -> String {
    let setup = Setup::new(config, provider);
    let policy = agent.policy(&setup);
    let setup = setup.under(policy);
    if let Err(refusal) = setup.check() {
        return refusal.to_string();
    }
    let protection = setup.protection();
    let mode = format!("{}: {}", setup.policy.mode, protection.mode());
    match depth {
        Depth::Readiness => mode,
        Depth::Settings => format!("{mode}. {}", protection.enforcement().join(" ")),
    }
}
