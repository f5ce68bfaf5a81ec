//! One story's run: on which agent, and what happens when that agent is rate limited.

use std::time::Duration;

use super::prd::Story;
use super::progress::Progress;
use super::{LoopSettings, brief};
use crate::config::{Provider, keys};
use crate::error::{Outcome, Result};
use crate::event::run::{Rules, RunEvent};
use crate::event::{Event, Usage};
use crate::harness::run;
use crate::session::{Frontend, Report, Session, Sieve};

/// A longer stated wait is no use to a loop, which backs off and fails over instead.
const LONGEST_STATED_WAIT: Duration = Duration::from_secs(3600);

pub struct Worker<'a> {
    rules: &'a Rules,
    settings: &'a LoopSettings,
    /// The agent of the first story.
    primary: Option<Provider>,
}

impl<'a> Worker<'a> {
    pub fn new(rules: &'a Rules, settings: &'a LoopSettings) -> Self {
        Self { rules, settings, primary: None }
    }

    pub async fn take(
        &mut self,
        story: &Story,
        context: &str,
        progress: &mut Progress,
        session: &mut Session,
        ui: &mut dyn Frontend,
    ) -> Report {
        let mut report = Report {
            outcome: Outcome::Failed,
            text: String::new(),
            usage: Usage::default(),
            error: None,
        };
        match self.run_past_limits(story, context, progress, session, ui).await {
            Ok(ended) => report = ended,
            Err(error) => session.fail(&mut report, error, ui),
        }
        report
    }

    async fn run_past_limits(
        &mut self,
        story: &Story,
        context: &str,
        progress: &mut Progress,
        session: &mut Session,
        ui: &mut dyn Frontend,
    ) -> Result<Report> {
        self.start_afresh(session, ui).await?;
        let (mut waits_left, mut wait) = (self.settings.waits, self.settings.first_wait);
        session.config_mut().unset(keys::FALLBACK);
        loop {
            if waits_left == 0 && !self.settings.fallbacks.is_empty() {
                // The turn engine makes the switch, with its handoff and with no limit loosened.
                let all = [session.config().list(keys::FALLBACK), self.settings.fallbacks.clone()];
                session.config_mut().set(keys::FALLBACK, all.concat(), "fallbackAgents")?;
            }
            session.add_context(
                "the list that this story is from, and notes on the work so far",
                context,
            )?;
            let report = supervise(story, self.rules, progress, session, ui).await;
            if report.outcome != Outcome::RateLimited || waits_left == 0 {
                return Ok(report);
            }
            let stated = session.time_to_reset().filter(|stated| *stated <= LONGEST_STATED_WAIT);
            session.wait_out_limit(stated.unwrap_or(wait), ui).await?;
            (waits_left, wait) = (waits_left - 1, wait.saturating_mul(3));
        }
    }

    async fn start_afresh(&mut self, session: &mut Session, ui: &mut dyn Frontend) -> Result<()> {
        let Some(primary) = &self.primary else {
            session.ready(ui).await?;
            self.primary = Some(session.provider().clone());
            return Ok(());
        };
        session.restart_agent();
        if self.settings.recover_primary && session.provider().name != primary.name {
            match session.switch(primary.clone(), ui).await {
                Err(error) if error.outcome() == Outcome::Cancelled => return Err(error),
                Err(error) => {
                    let warning = format!("{} is not back: {}", primary.name, error.message);
                    session.record(Event::warning(warning), ui)?;
                }
                Ok(_) => {}
            }
        }
        Ok(())
    }
}

async fn supervise(
    story: &Story,
    rules: &Rules,
    progress: &mut Progress,
    session: &mut Session,
    ui: &mut dyn Frontend,
) -> Report {
    let since = progress.since;
    let mut watching = Sieve::new(ui, |event| {
        if let (Event::Run(RunEvent::RunStarted { tree, .. }), None) = (event, since) {
            progress.since = *tree;
            // Saved now, for the loop that follows a kill. The save after the run reports a failure.
            let _ = progress.save();
        }
        true
    });
    run::supervise_since(session, brief::request(story), rules, since, &mut watching).await
}
