//! One story's run: on which agent, and what happens when that agent is rate limited.

use std::time::Duration;

use super::brief;
use super::prd::Story;
use super::progress::Progress;
use super::ralph::LoopSettings;
use crate::config::{Config, Provider};
use crate::error::{Code, Outcome, Result};
use crate::event::Event;
use crate::event::run::{Rules, RunEvent};
use crate::harness::run;
use crate::session::{Frontend, Sieve, Work};

/// If a provider asks for a longer wait than this, the loop backs off and fails over instead.
const LONGEST_STATED_WAIT: Duration = Duration::from_secs(3600);

pub struct Worker<'a> {
    rules: &'a Rules,
    settings: &'a LoopSettings,
    /// The provider of the first story.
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
        work: &mut Work<'_>,
        ui: &mut dyn Frontend,
    ) -> Result<Outcome> {
        work.text.clear();
        self.start_afresh(work, ui).await?;
        let mut waits_left = self.settings.waits;
        let mut wait = self.settings.first_wait;
        work.more_fallbacks.clear();
        loop {
            if waits_left == 0 {
                // The turn engine makes the switch, with its handoff and with no limit loosened.
                work.more_fallbacks = self.fallbacks(work.config())?;
            }
            let label = "the list that this story is from, and notes on the work so far";
            work.session.add_context(label, context)?;
            match supervise(story, self.rules, progress, work, ui).await {
                Err(error)
                    if error.code == Code::OutOfCredit
                        && waits_left > 0
                        && !self.settings.fallbacks.is_empty() =>
                {
                    waits_left = 0
                }
                Err(error) if error.code == Code::RateLimited && waits_left > 0 => {
                    let stated =
                        work.time_to_reset().filter(|stated| *stated <= LONGEST_STATED_WAIT);
                    work.wait_out_limit(stated.unwrap_or(wait), ui).await?;
                    waits_left -= 1;
                    wait = wait.saturating_mul(3);
                }
                ended => return ended,
            }
        }
    }

    fn fallbacks(&self, config: &Config) -> Result<Vec<Provider>> {
        self.settings.fallbacks.iter().map(|name| config.provider(name)).collect()
    }

    async fn start_afresh(&mut self, work: &mut Work<'_>, ui: &mut dyn Frontend) -> Result<()> {
        let stop = work.stop().clone();
        let Some(primary) = &self.primary else {
            stop.guard(work.session.ready(ui)).await?;
            self.primary = Some(work.session.provider().clone());
            return Ok(());
        };
        work.session.end_agent();
        if self.settings.recover_primary && work.session.provider().name != primary.name {
            match stop.guard(work.session.switch(primary.clone(), ui)).await {
                Err(error) if error.is_stop() => return Err(error),
                Err(error) => {
                    let warning =
                        format!("cannot switch back to {}: {}", primary.name, error.message);
                    work.record(Event::warning(warning), ui)?;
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
    work: &mut Work<'_>,
    ui: &mut dyn Frontend,
) -> Result<Outcome> {
    let first_span = progress.work.as_ref().and_then(|work| work.spans.first());
    let since = first_span.map(|span| span.before).or(progress.since);
    let mut watching = Sieve::new(ui, |event| {
        if let (Event::Run(RunEvent::RunStarted { tree, .. }), None) = (event, progress.since) {
            progress.since = *tree;
            // Saved now in case the process is killed. If this fails, the save after the run reports the error.
            let _ = progress.save();
        }
        true
    });
    run::supervise_since(work, brief::request(story), rules, since, &mut watching).await
}
