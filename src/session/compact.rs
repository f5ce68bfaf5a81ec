//! Frees context: in the agent's own way, or by a summary that starts a new thread.

use super::exchange::{Assignment, Ending, Exchange};
use super::failover::Retries;
use super::frontend::Frontend;
use super::request::Access;
use super::state::Session;
use super::stop::Stop;
use super::stream::Stream;
use crate::agent::{Input, Setup};
use crate::error::{Code, Error, Result};
use crate::event::Event;

const SUMMARISE: &str = "Summarise our conversation for an agent that will continue it with nothing else: the goal, \
                         decisions, files changed, what is verified and what is left. Use no tool.";

impl Session {
    /// `focus` says what the summary must keep. An agent's own way takes no such words.
    pub async fn compact(&mut self, focus: &str, ui: &mut dyn Frontend) -> Result<()> {
        if self.conversation().turn_count == 0 {
            return ui.show(&Event::info("there is nothing to compact yet"));
        }
        self.store_switch()?;
        let stop = Stop::default();
        let _timer = self.start_timer(&stop);
        if !self.route.setup().policy.may_write() {
            return self.shorten(focus, &stop, ui).await;
        }
        // The agent may write meanwhile: Claude Code first runs a turn that it was holding back.
        let mut open = self.snapshotter(&stop, ui).open_for_turn("/compact").await?;
        let shortened = self.shorten(focus, &stop, ui).await;
        let mut snapshotter = self.snapshotter(&stop, ui);
        let refreshed = snapshotter.refresh(&mut open).await;
        let closed = snapshotter.close(open).await;
        shortened?;
        refreshed?;
        closed
    }

    async fn shorten(&mut self, focus: &str, stop: &Stop, ui: &mut dyn Frontend) -> Result<()> {
        let setup = self.prepare_exchange(Access::AsConfigured, ui).await?;
        let provider = self.provider().name.clone();
        if focus.is_empty()
            && self.missed("").is_none()
            && matches!(
                self.exchange(Assignment::Compact, &setup, stop, ui).await?,
                (Ending::Done, _)
            )
        {
            return self.recorder.record(Event::Compacted { provider, summary: None }, ui);
        }
        let access =
            if setup.guarantees_suggest() { Access::ReadOnly } else { Access::AsConfigured };
        let setup = self.prepare_exchange(access, ui).await?;
        let prompt = match focus {
            "" => SUMMARISE.to_owned(),
            focus => format!("{SUMMARISE} The user adds: {focus}"),
        };
        let input = Input { text: self.hand_off(&prompt, ui)? + &prompt, ..Input::default() };
        ui.show(&Event::info(format!("asking {provider} for a summary")))?;
        let (_, summary) = self.exchange(Assignment::Summary(input), &setup, stop, ui).await?;
        if summary.is_empty() {
            let message = format!("{provider} gave no summary, so nothing was compacted");
            return Err(Error::failed(Code::EmptyAnswer, message).hint("try again"));
        }
        self.end_agent();
        self.recorder.record(Event::Compacted { provider, summary: Some(summary) }, ui)
    }

    /// Also returns the agent's last message.
    async fn exchange(
        &mut self,
        assignment: Assignment,
        setup: &Setup,
        stop: &Stop,
        ui: &mut dyn Frontend,
    ) -> Result<(Ending, String)> {
        let mut stream = Stream::default();
        let exchange = Exchange {
            recorder: &mut self.recorder,
            setup,
            stream: &mut stream,
            guard: &mut self.guard,
            stop,
            retries: Retries::default(),
            ui,
        };
        let ending = exchange.run(assignment, &mut self.route.slot).await?;
        Ok((ending, stream.answer))
    }
}
