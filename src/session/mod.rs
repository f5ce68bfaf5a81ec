//! One conversation, with whichever agents take part. Every front end runs its turns through here.

pub mod attachments;
mod compact;
mod conversation;
mod exchange;
pub mod frontend;
mod handoff;
mod recall;
mod resume;
mod route;
mod slot;
pub mod snapshot;
mod stream;
mod turn;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use self::conversation::Conversation;
pub use self::frontend::{Ask, Control, Frontend, Sieve};
use self::slot::Slot;
pub use self::turn::{MAX_PROMPT, Report, Request};
use crate::agent::Setup;
use crate::config::{Config, LayerState, Plugin, Provider, keys};
use crate::error::{Error, Outcome, Result};
use crate::event::{ApprovalKind, Event, SessionKind, ToolEnd, Usage};
use crate::policy::Mode;
use crate::store::log::Log;
use crate::store::sessions::{self, Sessions};
use crate::text;

/// A longer tool output goes to a side file.
const MAX_INLINE_OUTPUT: usize = 16 << 10;
const MAX_INLINE_DIFF: usize = 256 << 10;
const CANCEL_POLL: Duration = Duration::from_millis(200);

pub struct Session {
    pub conversation: Conversation,
    pub snapshots: snapshot::State,
    id: String,
    kind: SessionKind,
    config: Arc<Config>,
    provider: Provider,
    /// Until this is true, `provider` is a guess at which one is ready.
    settled: bool,
    slot: Slot,
    /// Opened at the first record, so that a session with no turn leaves nothing behind.
    log: Option<Log>,
    always_allowed: HashSet<(ApprovalKind, String)>,
    /// Whether a switch has already told the user what the next handoff carries.
    handoff_announced: bool,
    /// What was used since the last result.
    unreported: Usage,
}

impl Session {
    /// Starts nothing and writes nothing.
    pub fn new(config: Config, kind: SessionKind) -> Result<Self> {
        let config = Arc::new(config);
        let chosen = config.chosen_provider_name().map(|name| config.provider(name)).transpose()?;
        let mut session = Self {
            conversation: Conversation::default(),
            snapshots: snapshot::State::default(),
            id: sessions::new_id(),
            kind,
            provider: Plugin::Codex.into(),
            settled: false,
            config,
            slot: Slot::default(),
            log: None,
            always_allowed: HashSet::new(),
            handoff_announced: false,
            unreported: Usage::default(),
        };
        match chosen {
            Some(provider) => session.settle(provider),
            None => {
                session.provider =
                    slot::likely_provider(&session.config).unwrap_or(session.provider)
            }
        }
        Ok(session)
    }

    /// For a new session whose id another process has chosen.
    #[must_use]
    pub fn with_id(self, id: String) -> Self {
        Self { id, ..self }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// A change takes effect at the next turn.
    pub fn config_mut(&mut self) -> &mut Config {
        Arc::make_mut(&mut self.config)
    }

    /// A config for another session that goes on with this one's provider and settings.
    pub fn config_for_successor(&self) -> Result<Config> {
        let mut config = Config::clone(&self.config);
        if self.settled {
            config.set(keys::PROVIDER, self.provider.name.as_str(), "the shell")?;
        }
        Ok(config)
    }

    /// What the next turn runs under.
    pub fn setup(&self) -> Setup {
        self.setup_for(&self.provider, false)
    }

    fn setup_for(&self, provider: &Provider, read_only: bool) -> Setup {
        let mut requested = self.config.requested_policy(provider);
        if read_only {
            requested.mode = Mode::Suggest;
        }
        Setup::with_policy(&self.config, provider, requested)
    }

    /// Where the session is stored. `None` while nothing has been, as when ephemeral.
    pub fn folder(&self) -> Option<PathBuf> {
        self.log.as_ref().map(|_| Sessions::new(&self.config.paths).folder(&self.id))
    }

    /// The conversation as Markdown. With no log, only the latest turns are known.
    pub fn export(&self) -> Result<String> {
        if self.log.is_none() {
            return Ok(self
                .conversation
                .digests
                .iter()
                .map(|digest| format!("{}{}\n", digest.asked, digest.done))
                .collect());
        }
        Ok(crate::store::export::markdown(Sessions::new(&self.config.paths).records(&self.id)?)
            .collect())
    }

    /// What the user should hear about the config before the first turn.
    pub fn opening_notices(&self) -> Vec<Event> {
        let config = &self.config;
        let blocked = config.layers.iter().filter(|layer| layer.state == LayerState::Blocked).map(|layer| {
            let path = crate::files::relative(&config.workspace, &layer.path);
            format!("{path} is blocked because this project is not trusted; `codexa config trust on` trusts it")
        });
        let legacy = config
            .chosen_provider_name()
            .and_then(|name| config.legacy_route_notice(name))
            .map(str::to_owned);
        config.warnings.iter().cloned().chain(blocked).chain(legacy).map(Event::warning).collect()
    }

    /// Writes an event to the log, and shows it.
    pub fn record(&mut self, mut event: Event, ui: &mut dyn Frontend) -> Result<()> {
        if let Event::ToolFinished(end) = &mut event {
            self.shorten(end);
        }
        let stored = if event.is_fragment() { Ok(()) } else { self.store(&event) };
        ui.show(&event).and(stored)
    }

    /// Writes an event to the log without showing it.
    pub fn store(&mut self, event: &Event) -> Result<()> {
        self.conversation.apply(event);
        if self.config.invocation.ephemeral {
            return Ok(());
        }
        let log = match self.log.take() {
            Some(log) => log,
            None => Sessions::new(&self.config.paths)
                .create(&self.id, self.kind, &self.config.workspace)
                .map_err(|error| {
                    let hint = format!(
                        "{}; CODEXA_DATA_DIR moves the data folder, and --ephemeral saves nothing",
                        error.hint.as_deref().unwrap_or("try again")
                    );
                    error.hint(hint)
                })?,
        };
        self.log.insert(log).append(event)
    }

    /// Saves a long output, capped, beside the log. Returns its path relative to `folder`, if it could be saved.
    pub fn save_output(&self, output: &str) -> Option<String> {
        self.log.as_ref()?.save_output(output).ok()
    }

    fn shorten(&self, end: &mut ToolEnd) {
        if end.output.len() > MAX_INLINE_OUTPUT {
            end.output_file = self.save_output(&end.output);
            end.output = text::abridge(&end.output, MAX_INLINE_OUTPUT);
        }
        for change in end.changes.iter_mut().filter(|change| change.diff.len() > MAX_INLINE_DIFF) {
            change.diff = text::abridge(&change.diff, MAX_INLINE_DIFF);
        }
    }

    /// Gives the agent `text` with the next prompt.
    pub fn add_context(&mut self, label: &str, text: &str) -> Result<()> {
        self.store(&Event::Context { label: label.to_owned(), text: text.to_owned() })
    }

    /// Ends a piece of work, one turn or many, with its `result`.
    pub fn finish(&mut self, outcome: Outcome, text: &str, ui: &mut dyn Frontend) -> Result<()> {
        self.finish_as(self.provider.name.clone(), outcome, text, ui)
    }

    /// Like `finish`, for work that the active agent may have had no part in.
    pub fn finish_as(
        &mut self,
        provider: String,
        outcome: Outcome,
        text: &str,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let usage = std::mem::take(&mut self.unreported);
        self.record(
            Event::Result { id: self.id.clone(), outcome, provider, text: text.to_owned(), usage },
            ui,
        )
    }

    /// Counts another session's usage, such as a reviewer's, in this one's next result.
    pub fn add_usage(&mut self, usage: &Usage) {
        self.unreported.add(usage);
    }

    /// Completes when `codexa cancel` is run on this session.
    pub fn cancel_requested(&self) -> impl Future<Output = Error> + use<> {
        let (store, id) = (Sessions::new(&self.config.paths), self.id.clone());
        async move {
            let reason = loop {
                tokio::time::sleep(CANCEL_POLL).await;
                if let Some(reason) = store.take_cancel_request(&id) {
                    break reason;
                }
            };
            let why = if reason.is_empty() { String::new() } else { format!(": {reason}") };
            Error { message: format!("cancelled from another terminal{why}"), ..Error::cancelled() }
        }
    }

    /// Gives the log up at once, and lets the agent end by itself.
    pub fn close_in_background(mut self) {
        self.slot.retire();
    }

    /// Ends the agent gently. Dropping the session kills it instead.
    pub async fn close(mut self) {
        self.slot.close().await;
    }
}
