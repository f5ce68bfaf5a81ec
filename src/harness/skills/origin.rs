//! The run that a skill comes from: its task, its starting tree and its rules.

use serde::{Deserialize, Serialize};

use crate::config::{Config, keys};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::event::run::{Rules, RunEvent};
use crate::event::tree::ObjectId;
use crate::harness::run::Standing;
use crate::store::sessions::Sessions;

#[derive(Serialize, Deserialize)]
pub struct SourceRun {
    pub run: String,
    pub provider: String,
    pub task: String,
    pub start: ObjectId,
    pub rules: Rules,
}

impl SourceRun {
    pub(super) fn of(config: &Config, run: &Standing) -> Result<Self> {
        let id = &run.summary.id;
        let refuse = |why: String| {
            Error::usage(Code::NotACompleteRun, format!("no skill can come from {id}: {why}")).hint(
                "name a `codexa run --verify CMD` that ended as complete; `codexa runs` lists them",
            )
        };
        // A later `verify` may name other checks, and a later chat turn has an outcome of its own.
        let mut current = None;
        let mut worked_under = None;
        let mut verdict = run.summary.outcome;
        for record in Sessions::new(&config.paths).records(id)? {
            match record.event {
                Event::Run(RunEvent::RunStarted { task, rules, .. }) => {
                    current = Some((task, rules))
                }
                Event::TurnStarted { .. } | Event::Run(RunEvent::RaceFinished { .. }) => {
                    worked_under = current.take().or(worked_under);
                }
                Event::Run(RunEvent::RunFinished { outcome, .. }) => {
                    current = None;
                    verdict = outcome;
                }
                _ => {}
            }
        }
        if let Some(outcome) =
            [run.summary.outcome, verdict].iter().find(|found| **found != Outcome::Complete)
        {
            return Err(refuse(format!("its outcome is {outcome}")));
        }
        let (task, rules) = worked_under
            .filter(|(_, rules)| !rules.checks.is_empty())
            .ok_or_else(|| refuse("none of its turns had a check".to_owned()))?;
        let start = run.start.ok_or_else(|| refuse("it has no starting checkpoint".to_owned()))?;
        let provider = run.summary.provider.clone();
        Ok(Self { run: id.clone(), provider, task, start, rules })
    }

    /// A config that saves nothing and sends no memory. It uses the run's provider, unless a flag names another.
    pub(super) fn config_for_agent(&self, config: &Config) -> Result<Config> {
        let mut config = config.clone();
        let by = "the skill's run";
        config.invocation.ephemeral = true;
        config.set(keys::MEMORY, false, by)?;
        if !config.is_explicit(keys::PROVIDER) && config.provider(&self.provider).is_ok() {
            config.set(keys::PROVIDER, self.provider.as_str(), by)?;
        }
        Ok(config)
    }

    /// The labels and texts that came with the task, such as piped input.
    pub(super) fn context(&self, config: &Config) -> Result<Vec<(String, String)>> {
        let records = Sessions::new(&config.paths).records(&self.run)?;
        let before_work =
            records.map(|record| record.event).take_while(|event| !event.begins_work());
        let given = before_work.filter_map(|event| match event {
            Event::Context { label, text } => Some((label, text)),
            _ => None,
        });
        Ok(given.collect())
    }
}
