//! A session: its conversation, and the provider that serves it.

use std::sync::Arc;

use super::checkpoints::{Checkpoints, Snapshotter};
use super::conversation::{Conversation, Thread};
use super::frontend::Frontend;
use super::handoff::Handoff;
use super::limits::Ceiling;
use super::notify::Notifier;
use super::recorder::{Grants, Recorder};
use super::request::Access;
use super::route::{Route, Switch};
use super::settings_guard::SettingsGuard;
use super::stop::{Stop, Watcher};
use super::{limits, undo_notes};
use crate::agent::{Agent, Setup};
use crate::config::{Config, Model, Plugin, Provider, keys};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::{Event, ProposedPlan, SessionKind};
use crate::process::sandbox::SettingsWatch;
use crate::store;
use crate::store::about::About;
use crate::store::checkpoint::Store;
use crate::store::jobs::Job;
use crate::store::log::Log;
use crate::store::resumable::Found;
use crate::store::sessions::{self, Sessions};
use crate::text;

pub struct Session {
    pub(super) recorder: Recorder,
    pub(super) route: Route,
    pub(super) checkpoints: Checkpoints,
    pub(super) guard: SettingsGuard,
    /// Whether a switch has already told the user what the next handoff carries.
    handoff_announced: bool,
    /// What the user has yet to be told of the agents' own transcripts.
    pub(super) notices: Vec<Event>,
    /// The result of work that nobody was watching, for `codexa.notify`.
    pub(super) unwatched_result: Option<Event>,
}

impl Session {
    /// Starts nothing and writes nothing.
    pub fn new(config: Config, kind: SessionKind) -> Result<Self> {
        Self::with_id(config, kind, store::id::generate())
    }

    /// A new session whose id another process has chosen.
    pub fn with_id(config: Config, kind: SessionKind, id: String) -> Result<Self> {
        let recorder = Recorder::new(&config, id, kind);
        Ok(Self::of(recorder, Route::new(config, None)?))
    }

    /// Like `with_id`, for a run that gets no more than the session which it came from.
    pub fn under(config: Config, id: String, ceiling: Option<Ceiling>) -> Result<Self> {
        let recorder = Recorder::new(&config, id, SessionKind::Run);
        Ok(Self::of(recorder, Route::new(config, ceiling)?))
    }

    /// A new session in a scratch copy, whose snapshots go to `store`.
    pub fn in_copy(config: Config, store: Store) -> Result<Self> {
        let session = Self::new(config, SessionKind::Run)?;
        Ok(Self { checkpoints: Checkpoints::in_store(store), ..session })
    }

    /// On its last provider, unless a flag names another, and under limits no looser than it had.
    pub fn resume(config: Config, found: Found) -> Result<Self> {
        Self::take_over(config, found, Grants::Dropped)
    }

    /// Like `resume`, after a shell that the user did not close.
    pub fn rejoin(config: Config, id: &str, grants: Grants) -> Result<Self> {
        Self::take_over(config, Found::Ours(id.to_owned()), grants)
    }

    /// A session that another process has open, to look at.
    pub fn as_stored(config: Config, id: &str) -> Result<Self> {
        let recorder = Recorder::read(&config, id)?;
        Self::going_on(config, recorder)
    }

    fn take_over(config: Config, found: Found, grants: Grants) -> Result<Self> {
        let sessions = Sessions::new(&config.paths);
        let mut last_used = None;
        let mut recorder = match found {
            Found::Ours(id) => {
                if let Some(job) = Job::of(&config.paths.workspace_data, &id)?
                    && job.is_apart()
                    && config.job.is_none()
                {
                    return Err(job.refusal());
                }
                last_used = Some(sessions.summary(&id)?);
                Recorder::reopen(&config, &id, grants)?
            }
            Found::Foreign { id, records, .. } if config.invocation.ephemeral => {
                Recorder::in_memory(&config, id, &records)
            }
            Found::Foreign { id, title, records } => {
                sessions.import(&id, &title, records)?;
                Recorder::reopen(&config, &id, Grants::Dropped)?
            }
        };
        follow_rename(&config, &mut recorder)?;
        let mut session = Self::going_on(config, recorder)?;
        if let Some(last) = last_used {
            let cut_off = (last.outcome == Outcome::Crashed)
                .then(|| session.conversation().last_prompt.clone());
            session.catch_up(&last.updated_at, cut_off.as_deref())?;
        }
        Ok(session)
    }

    fn going_on(mut config: Config, recorder: Recorder) -> Result<Self> {
        let conversation = recorder.conversation();
        if let Some(last) = &conversation.active_provider
            && !config.is_explicit(keys::PROVIDER)
            && config.provider(last).is_ok()
        {
            config.set(keys::PROVIDER, last.as_str(), limits::SET_BY)?;
        }
        let mut ceiling = None;
        if let Some(earlier) = conversation.limits {
            ceiling = limits::ceiling_on_resume(&config, earlier);
            limits::tighten(&mut config, earlier)?;
        }
        Ok(Self::of(recorder, Route::new(config, ceiling)?))
    }

    pub fn take_notices(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.notices)
    }

    /// Returns the title as listings will show it.
    pub fn rename(&mut self, title: &str) -> Result<String> {
        self.recorder.open()?;
        let Some(folder) = self.recorder.folder() else {
            return Err(Error::usage(Code::Ephemeral, "--ephemeral stores no session to rename")
                .hint("start Codexa without it"));
        };
        let title = sessions::one_line_title(title);
        About::set_title(&folder, &title).map(|()| title)
    }

    /// A new conversation on this one's provider, under the same limits.
    pub fn successor(&self) -> Self {
        let recorder = Recorder::new(self.config(), store::id::generate(), SessionKind::Chat);
        Self::of(recorder, self.route.successor())
    }

    /// A stored copy of this session, which takes over its agent. The agent goes on in a branch of its thread.
    pub fn fork(&mut self) -> Result<Self> {
        if self.recorder.folder().is_none() {
            let why = if self.config().invocation.ephemeral {
                "--ephemeral stores no session"
            } else {
                "this session has no turn yet"
            };
            return Err(Error::failed(
                Code::NothingYet,
                format!("there is nothing to fork: {why}"),
            )
            .hint("/clear starts a new session"));
        }
        undo_notes::deliver(self.route.config(), &mut self.recorder)?;
        self.store_switch()?;
        let config = self.config();
        let copy = Sessions::new(&config.paths).copy(self.id(), &config.workspace)?;
        let mut fork =
            Self::of(Recorder::reopen(config, &copy, Grants::Dropped)?, self.route.successor());
        // The branch is made from the agent's transcript, which is whole once its process has gone.
        fork.route.slot = std::mem::take(&mut self.route.slot);
        fork.end_agent();
        Ok(fork)
    }

    /// Applies a rewind or a redo. The agent is ended, since its thread no longer matches the conversation.
    pub fn travel(&mut self, event: &Event) -> Result<()> {
        self.end_agent();
        self.recorder.store_and_replay(event)
    }

    fn of(recorder: Recorder, route: Route) -> Self {
        Self {
            recorder,
            route,
            checkpoints: Checkpoints::default(),
            guard: SettingsGuard::default(),
            handoff_announced: false,
            notices: Vec::new(),
            unwatched_result: None,
        }
    }

    pub fn id(&self) -> &str {
        self.recorder.id()
    }

    pub fn conversation(&self) -> &Conversation {
        self.recorder.conversation()
    }

    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    /// The store that holds its runs' snapshots. `None` if they are not taken.
    pub fn checkpoint_store(&self) -> Option<Store> {
        self.checkpoints.store(self.config())
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    pub fn provider(&self) -> &Provider {
        self.route.provider()
    }

    pub fn config(&self) -> &Arc<Config> {
        self.route.config()
    }

    /// Runs the next turn under another config.
    pub fn follow(&mut self, config: Config) -> Result<()> {
        self.route.follow(config);
        // Logged now, so that a resume holds new limits even if no turn comes first.
        if self.recorder.folder().is_some() { self.store_limits() } else { Ok(()) }
    }

    pub(super) fn store_limits(&mut self) -> Result<()> {
        let limits = self.route.limits();
        if self.conversation().limits == Some(limits) {
            return Ok(());
        }
        self.recorder.store(&Event::Limits(limits))
    }

    /// Gives the agent `text` with the next prompt.
    pub fn add_context(&mut self, label: &str, text: &str) -> Result<()> {
        self.recorder.store(&Event::Context { label: label.to_owned(), text: text.to_owned() })
    }

    /// Logs a note for whoever opens the session next.
    pub fn leave_note(&mut self, note: String) -> Result<()> {
        self.recorder.store(&Event::info(note))
    }

    /// Logs which plan awaits the user's decision, so that a resume finds it.
    pub fn note_plan(&mut self, plan: Option<ProposedPlan>) -> Result<()> {
        self.recorder.store(&plan.map_or(Event::PlanClosed, Event::PlanProposed))
    }

    /// What was said, and what waits for the next prompt, for an agent outside the session.
    pub fn conversation_so_far(&self) -> String {
        let said = Handoff::of_all(self.conversation()).map(|handoff| handoff.text);
        said.unwrap_or_default() + &self.conversation().context()
    }

    /// Starts the agent in the background, unless it has been.
    pub fn warm(&mut self) {
        self.route.warm(Access::AsConfigured, self.recorder.conversation());
    }

    /// Like `warm`, for a shell, where the first turn may be long in coming.
    pub fn warm_early(&mut self) {
        self.warm();
        self.route.slot.is_early = true;
    }

    /// Ends the agent in the background. The next turn starts a new one, which reads its sign-in and config again.
    pub fn end_agent(&mut self) {
        self.route.slot.retire();
    }

    /// Waits until the agent can take a turn.
    pub async fn ready(&mut self, ui: &mut dyn Frontend) -> Result<&mut dyn Agent> {
        self.route.ready(Access::AsConfigured, &mut self.recorder, ui).await?;
        self.route.slot.running()
    }

    /// What the user must know about the sandbox. The caller shows it.
    pub fn sandbox_warning(&mut self) -> Option<String> {
        self.route.tell_sandbox_warning()
    }

    /// Makes the account of what limits the provider exact.
    pub async fn survey(&mut self, ui: &mut dyn Frontend) -> Result<()> {
        self.route.survey(Access::AsConfigured, self.recorder.conversation(), ui).await
    }

    /// What a read-only turn would run under.
    pub async fn reading_setup(&mut self, ui: &mut dyn Frontend) -> Result<Setup> {
        self.route.survey(Access::ReadOnly, self.recorder.conversation(), ui).await?;
        Ok(self.route.setup_with(Access::ReadOnly))
    }

    /// Readies the agent for an exchange, warns once of what the sandbox lacks, and watches the settings that it leaves open.
    pub(super) async fn prepare_exchange(
        &mut self,
        access: Access,
        ui: &mut dyn Frontend,
    ) -> Result<Setup> {
        self.report_new_settings(ui)?;
        let setup = self.route.ready(access, &mut self.recorder, ui).await?;
        if setup.policy.is_lifted() || !setup.policy.may_write() {
            return Ok(setup);
        }
        if let Some(warning) = self.route.new_sandbox_warning() {
            let warning = Event::warning(format!("with {}, {warning}", setup.provider.name));
            self.recorder.record(warning, ui)?;
        }
        let protects_inside = setup.protection().protects_settings();
        self.watch_settings(setup.site().watch(setup.sandbox_rules()?, protects_inside));
        Ok(setup)
    }

    pub(super) fn watch_settings(&mut self, watch: SettingsWatch) {
        self.guard = SettingsGuard::new(&self.config().workspace, watch);
    }

    /// Ends the watch, with a warning of any settings that have appeared, before an agent loads them.
    pub(super) fn report_new_settings(&mut self, ui: &mut dyn Frontend) -> Result<()> {
        match std::mem::take(&mut self.guard).into_news() {
            Some(warning) => self.recorder.record(warning, ui),
            None => Ok(()),
        }
    }

    pub async fn models(&mut self, ui: &mut dyn Frontend) -> Result<Vec<Model>> {
        self.route.models(&mut self.recorder, ui).await
    }

    /// Makes `provider` the active one. If it cannot start, nothing changes. Returns the handoff that it will get.
    pub async fn switch(
        &mut self,
        provider: Provider,
        ui: &mut dyn Frontend,
    ) -> Result<Option<Event>> {
        self.report_new_settings(ui)?;
        self.route.switch(provider, Switch::ByUser, &mut self.recorder, ui).await?;
        self.store_switch()?;
        self.handoff_announced = true;
        Ok(self.missed("").map(|handoff| handoff.event(&self.provider().name)))
    }

    /// Before the first turn there is nothing to log: that turn names its provider.
    pub(super) fn store_switch(&mut self) -> Result<()> {
        let provider = self.provider().name.clone();
        match &self.conversation().active_provider {
            Some(logged) if *logged != provider => {
                self.recorder.store(&Event::Switched { provider })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn missed(&self, input: &str) -> Option<Handoff> {
        Handoff::missed_by(self.route.agent()?, &self.route.setup(), self.conversation(), input)
    }

    /// Logs a handoff, and returns the text that goes ahead of `input`. It is empty if the agent has missed nothing.
    pub(super) fn hand_off(&mut self, input: &str, ui: &mut dyn Frontend) -> Result<String> {
        let is_announced = std::mem::take(&mut self.handoff_announced);
        let Some(handoff) = self.missed(input) else { return Ok(String::new()) };
        let name = self.provider().name.clone();
        if self.has_lost_its_thread() {
            let warning = format!(
                "{name} could not reopen its own transcript, so the context is rebuilt from Codexa's log"
            );
            self.recorder.record(Event::warning(warning), ui)?;
        }
        if is_announced {
            self.recorder.store(&handoff.event(&name))?;
        } else {
            self.recorder.record(handoff.event(&name), ui)?;
        }
        Ok(handoff.text)
    }

    fn has_lost_its_thread(&self) -> bool {
        let setup = self.route.setup();
        let known = self.conversation().threads.get(&setup.provider.name);
        let is_lost =
            |(known, agent): (&Thread, _)| known.resume().is_some() && !known.is_known_to(agent);
        let differs = known.zip(self.route.agent()).is_some_and(is_lost);
        differs && setup.driver().keeps_threads && !setup.ephemeral
    }

    /// Raises `stop` at the time limit of one turn, if there is one.
    pub(super) fn start_timer(&self, stop: &Stop) -> Option<Watcher> {
        let limit = self.config().invocation.timeout.or(self.provider().timeout)?;
        Some(stop.after(limit))
    }

    pub(super) fn snapshotter<'a>(
        &'a mut self,
        stop: &'a Stop,
        ui: &'a mut dyn Frontend,
    ) -> Snapshotter<'a> {
        let Self { recorder, route, checkpoints, .. } = self;
        let commands = route.agent().and_then(Agent::running_commands);
        Snapshotter { checkpoints, recorder, config: route.config(), commands, stop, ui }
    }

    /// Logs and shows a failure, and returns it as it was told.
    pub(super) fn report(&mut self, mut error: Error, ui: &mut dyn Frontend) -> Error {
        error.message = text::redact(&error.message);
        // If the log or the screen is what failed, the other still gets it.
        let _ = self.recorder.record(Event::Error(error.clone()), ui);
        error
    }

    /// Ends the agent gently. Dropping the session kills it instead. Returns a warning that the caller shows.
    pub async fn close(mut self) -> Option<String> {
        self.route.slot.close().await;
        self.checkpoints.finish().await;
        let notifier = Notifier::of(self.route.config(), self.recorder.id());
        let folder = self.recorder.folder();
        // First, since the command may well resume the session, or apply its work.
        drop(self.recorder);
        let warning = notifier?.tell_of_result(&self.unwatched_result?).await.err()?.to_string();
        if let Some(mut log) = folder.and_then(|folder| Log::open(&folder).ok()) {
            let _ = log.append(&Event::warning(&warning));
        }
        Some(warning)
    }
}

/// An ACP agent keeps a session in the folder where it began, so after a rename it needs a new one.
fn follow_rename(config: &Config, recorder: &mut Recorder) -> Result<()> {
    let workspace = config.workspace.display().to_string();
    let conversation = recorder.conversation();
    if conversation.workspace == workspace || conversation.workspace.is_empty() {
        return Ok(());
    }
    let text =
        format!("The project's folder was {}, and is now {workspace}.", conversation.workspace);
    let follows = |name: &String| {
        config.provider(name).is_ok_and(|one| matches!(one.plugin, Plugin::Codex | Plugin::Claude))
    };
    let stranded: Vec<String> =
        conversation.threads.keys().filter(|name| !follows(name)).cloned().collect();
    for provider in stranded {
        recorder.store(&Event::ThreadEnded { provider })?;
    }
    recorder.store(&Event::Context { label: "a rename".to_owned(), text })?;
    recorder.store(&Event::Moved { workspace })
}
