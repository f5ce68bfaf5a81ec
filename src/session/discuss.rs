//! Lends the conversation to the agent's own interface, and takes back what was said there.

use super::frontend::{self, Frontend};
use super::request::Request;
use super::state::Session;
use super::stop::Stop;
use crate::agent::interface;
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::event::{Event, PastTurn};
use crate::process::Command;
use crate::store::log;
use crate::store::transcripts::{self, Transcripts};
use crate::text;

const GET_READY: &str =
    "We will go on in your own interface. Use no tool now, and answer only: Ready.";

impl Session {
    /// `run` gives the terminal to a command. Returns that command's exit code.
    pub async fn discuss<Ui: Frontend>(
        &mut self,
        prompt: Option<&str>,
        ui: &mut Ui,
        run: impl AsyncFnOnce(&mut Ui, &mut Command) -> Result<i32>,
    ) -> Result<i32> {
        let setup = self.route.setup();
        if setup.ephemeral {
            return Err(Error::usage(
                Code::Ephemeral,
                "under --ephemeral the agent has no conversation to open",
            )
            .hint("leave --ephemeral out"));
        }
        // Any refusal comes before a turn is spent on the handoff.
        interface::discussion(&setup, Some(""), None).await?;
        let thread = self.thread_with_everything(ui).await?;
        let mut command = interface::discussion(&self.route.setup(), Some(&thread), prompt).await?;
        // Only one process can hold a thread.
        self.route.slot.close().await;

        let stop = Stop::default();
        let mut checkpoint = None;
        if setup.policy.may_write() {
            checkpoint = Some(self.snapshotter(&stop, ui).open_for_turn("discuss").await?);
        }
        let lent_at = log::now();
        let ended = run(ui, &mut command).await;
        let taken_back = self.take_back(&thread, &lent_at, ui).await;
        if let Some(mut open) = checkpoint {
            let mut snapshotter = self.snapshotter(&stop, ui);
            let refreshed = snapshotter.refresh(&mut open).await;
            snapshotter.close(open).await.and(refreshed)?;
        }
        taken_back?;
        ended
    }

    /// An interface takes no handoff, so an agent that has missed something gets it in a turn of its own.
    async fn thread_with_everything(&mut self, ui: &mut dyn Frontend) -> Result<String> {
        let current = |session: &Self| {
            let conversation = session.conversation();
            let thread = conversation.threads.get(&session.provider().name)?;
            let is_whole = thread.seen == conversation.turn_count && !thread.needs_branch;
            (is_whole && conversation.context().is_empty()).then(|| thread.id.clone())
        };
        super::undo_notes::deliver(self.route.config(), &mut self.recorder)?;
        if current(self).is_none() {
            let name = &self.provider().name;
            ui.show(&Event::info(format!("{name} first gets the conversation, in a short turn")))?;
            self.send(Request::new(GET_READY), ui).await;
        }
        current(self).ok_or_else(|| {
            let message = format!("{} did not take the conversation", self.provider().name);
            Error::failed(Code::ThreadNotResumed, message)
                .hint("fix the error above, and try again")
        })
    }

    async fn take_back(
        &mut self,
        thread: &str,
        lent_at: &str,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let provider = self.provider().clone();
        if matches!(provider.plugin, Plugin::Codex | Plugin::Claude) {
            self.catch_up(lent_at)?;
        } else {
            let mark = self
                .conversation()
                .threads
                .get(&provider.name)
                .and_then(|known| known.mark.clone());
            let agent = self.ready(ui).await?;
            let mut turns = frontend::interruptible(ui, agent.past_turns()).await??;
            match turns.iter().rposition(|turn| mark.is_some() && turn.mark == mark) {
                Some(last_known) => self.add_past_turns(&provider.name, thread, turns.split_off(last_known + 1))?,
                None => self.news.push(Event::warning(format!(
                    "{} keeps what was said there, but Codexa cannot read it, so no other agent gets it",
                    provider.name
                ))),
            }
        }
        self.take_news().iter().try_for_each(|event| ui.show(event))
    }

    /// Adds the turns that began after `since` in the own interface of Codex or Claude Code.
    pub(super) fn catch_up(&mut self, since: &str) -> Result<()> {
        let mut transcripts = Transcripts::new(self.config());
        let mut found = Vec::new();
        for (name, thread) in &self.conversation().threads {
            // A thread that needs a branch holds turns which are not this conversation's.
            if !thread.needs_branch
                && let Ok(provider) = self.config().provider(name)
                && let Some(transcript) = transcripts.of_thread(provider.plugin, &thread.id)
            {
                let turns = transcripts.turns_since(&transcript, since);
                found.push((name.clone(), thread.id.clone(), turns));
            }
        }
        self.news.extend(transcripts.warnings.iter().map(Event::warning));
        found.sort_by_cached_key(|(.., turns)| turns.first().map(|turn| turn.at.clone()));
        for (provider, thread, turns) in found {
            self.add_past_turns(&provider, &thread, turns)?;
        }
        Ok(())
    }

    fn add_past_turns(&mut self, provider: &str, thread: &str, turns: Vec<PastTurn>) -> Result<()> {
        if turns.is_empty() {
            return Ok(());
        }
        let count = text::count(turns.len(), "turn");
        self.news.push(Event::info(format!("{count} came back from {provider}'s own interface")));
        let conversation = self.conversation();
        // One that had missed turns has still missed them.
        let known = conversation
            .threads
            .get(provider)
            .filter(|known| known.seen == conversation.turn_count);
        let origin = transcripts::Origin {
            session: self.id().to_owned(),
            provider: provider.to_owned(),
            thread: known.map(|known| (thread.to_owned(), known.briefing.clone())),
            first_turn: conversation.next_turn(),
        };
        origin.records(turns).iter().try_for_each(|record| self.recorder.store(&record.event))
    }
}
