//! Lends the conversation to the agent's own interface, and takes back what was said there.

use super::frontend::{self, Frontend};
use super::request::{Request, TypedCommand};
use super::state::Session;
use super::stop::Stop;
use crate::agent::interface;
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::process::Command;
use crate::store::log;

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
            self.send(
                Request {
                    command: Some(TypedCommand { typed: "/discuss".to_owned(), native: None }),
                    ..Request::new(GET_READY)
                },
                ui,
            )
            .await;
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
            self.catch_up(lent_at, None)?;
        } else {
            let mark = self
                .conversation()
                .threads
                .get(&provider.name)
                .and_then(|known| known.mark.clone());
            let agent = self.ready(ui).await?;
            let mut turns = frontend::interruptible(ui, agent.past_turns()).await??;
            // Once it has played a session back, Vibe sends each later update twice.
            self.end_agent();
            match turns.iter().rposition(|turn| mark.is_some() && turn.mark == mark) {
                Some(last_known) => self.add_past_turns(&provider.name, thread, turns.split_off(last_known + 1))?,
                None => self.notices.push(Event::warning(format!(
                    "{} keeps what was said there, but Codexa cannot read it, so no other agent gets it",
                    provider.name
                ))),
            }
        }
        self.take_notices().iter().try_for_each(|event| ui.show(event))
    }
}
