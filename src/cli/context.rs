//! What every command starts from: the console, the config, a session and a prompt.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::flags::{self, ContinueArgs, GlobalArgs, TurnArgs};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::{Event, SessionKind};
use crate::harness::commands::{self, Catalog};
use crate::paths::Paths;
use crate::repl::{self, Picker};
use crate::session::{Access, Finished, Frontend, Request, Session, Sieve};
use crate::store::resumable::{Entry, Found};
use crate::store::sessions::Sessions;
use crate::store::workspaces::{self, Place};
use crate::term::{self, Console};

/// The label under which an agent gets stdin.
pub const PIPED: &str = "text that the user piped in";

pub struct Context {
    pub console: Console,
    pub global: GlobalArgs,
    pub launched: Instant,
    /// Set once it is known.
    pub place: Option<Place>,
    /// The workspace, once a command that may store something has loaded its config.
    pub used_folder: Option<(Paths, PathBuf)>,
}

/// What the user asked for, from the arguments and stdin.
pub struct Task {
    pub prompt: String,
    /// Stdin, when the arguments held the prompt.
    pub piped: Option<String>,
    /// Stdin is never read as a command.
    pub is_from_stdin: bool,
}

impl Context {
    /// As the user named it.
    pub fn folder(&self) -> &Path {
        self.global.cd.as_deref().unwrap_or(Path::new("."))
    }

    /// For a command that runs no turn.
    pub fn config(&mut self) -> Result<Config> {
        self.turn_config(&TurnArgs::default())
    }

    pub fn turn_config(&mut self, turn: &TurnArgs) -> Result<Config> {
        if turn.mode.as_ref().is_some_and(|mode| mode.eq_ignore_ascii_case("plan")) {
            return Err(Error::usage(
                Code::Usage,
                "--mode plan needs the shell, where you can review the plan",
            )
            .hint("use `codexa plan TASK`"));
        }
        self.shell_config(turn)
    }

    pub fn shell_config(&mut self, turn: &TurnArgs) -> Result<Config> {
        let config = self.config_with_errors(turn)?;
        match config.errors.first() {
            Some(error) => Err(error.clone()),
            None => Ok(config),
        }
    }

    /// For a command that must run under a broken config too.
    pub fn config_with_errors(&mut self, turn: &TurnArgs) -> Result<Config> {
        let Place { workspace, paths } = self.place()?;
        let config = Config::load(workspace, paths, flags::invocation(&self.global, turn)?);
        self.console.configure(&config);
        if !config.invocation.ephemeral {
            self.used_folder = Some((config.paths.clone(), config.workspace.clone()));
        }
        Ok(config)
    }

    /// For a listing. If this folder has nothing stored, it says where there is something.
    pub fn point_elsewhere(&mut self, config: &Config) {
        if let Some(hint) = workspaces::elsewhere(&config.paths, &config.workspace) {
            self.console.out.note(&hint);
        }
    }

    /// A new session, with the config's warnings shown.
    pub fn new_session(&mut self, config: Config, kind: SessionKind) -> Result<Session> {
        self.announce(Session::new(config, kind)?)
    }

    pub fn resume_session(&mut self, config: Config, id: &str) -> Result<Session> {
        self.announce(Session::resume(config, Found::Ours(id.to_owned()))?)
    }

    pub(super) async fn chat(&mut self, config: Config, resume: &ContinueArgs) -> Result<Session> {
        match self.session_to_continue(&config, resume).await? {
            Some(found) => self.announce(Session::resume(config, found)?),
            None => self.new_session(config, SessionKind::Chat),
        }
    }

    pub(super) async fn session_to_continue(
        &mut self,
        config: &Config,
        resume: &ContinueArgs,
    ) -> Result<Option<Found>> {
        let sessions = Sessions::new(&config.paths);
        Ok(Some(match &resume.resume {
            Some(Some(prefix)) => Picker::new(config, |_| true, &mut self.console).find(prefix)?,
            Some(None) => self.pick(config, |_| true).await?,
            None if !resume.continue_newest => return Ok(None),
            None if config.invocation.front.is_shell() => {
                Found::Ours(sessions.newest_of_a_shell()?)
            }
            None => Found::Ours(sessions.newest_in_workspace()?),
        }))
    }

    /// It fails if the user picks none, or cannot be asked.
    pub(super) async fn pick(
        &mut self,
        config: &Config,
        is_listed: fn(&Entry) -> bool,
    ) -> Result<Found> {
        let none =
            Error::usage(Code::NoSessions, "no session was chosen").hint("give a session's id");
        // In a script, stdout is for the answer.
        if self.console.out.json()
            || !(term::stdin::is_terminal() || config.invocation.front.is_shell())
        {
            return Err(none.hint("give a session's id; only a terminal gets the picker"));
        }
        let picked = Picker::new(config, is_listed, &mut self.console).pick("").await?;
        picked.ok_or(if self.console.can_ask() { Error::cancelled() } else { none })
    }

    /// Shows what the user should hear about the config before the first turn.
    pub fn announce(&mut self, mut session: Session) -> Result<Session> {
        for notice in session.config().notices(session.provider()) {
            self.console.show(&Event::warning(notice))?;
        }
        for event in session.take_notices() {
            self.console.show(&event)?;
        }
        Ok(session)
    }

    /// A new session for a command whose JSON is one value, so its warnings always go to stderr.
    pub fn session_for_one_value(&mut self, config: Config) -> Result<Session> {
        let session = Session::new(config, SessionKind::Chat)?;
        for notice in session.config().notices(session.provider()) {
            self.console.out.warn(&notice);
        }
        Ok(session)
    }

    /// The words as one text, or stdin if they are `-`.
    pub async fn text_of(&mut self, words: &[String]) -> Result<String> {
        if words == ["-"] { self.console.read_stdin().await } else { Ok(words.join(" ")) }
    }

    /// Piped stdin, unless it is blank or `--no-stdin` was given.
    pub async fn piped(&mut self, turn: &TurnArgs) -> Result<Option<String>> {
        if turn.no_stdin || term::stdin::is_terminal() {
            return Ok(None);
        }
        Ok(Some(self.console.read_stdin().await?).filter(|text| !text.trim().is_empty()))
    }

    /// The words are the prompt, with stdin as its context. With none, or with `-`, stdin is the prompt.
    pub async fn task(&mut self, words: &[String], turn: &TurnArgs) -> Result<Task> {
        let is_from_stdin = words.is_empty() || words == ["-"];
        let (prompt, piped) = match words {
            [dash] if dash == "-" && !turn.no_stdin => (self.console.read_stdin().await?, None),
            [dash] if dash == "-" => (String::new(), None),
            [] => (self.piped(turn).await?.unwrap_or_default(), None),
            _ => (words.join(" "), self.piped(turn).await?),
        };
        if prompt.trim().is_empty() {
            return Err(Error::usage(Code::NoPrompt, "there is no prompt")
                .hint("give one as an argument, or pipe it in"));
        }
        Ok(Task { prompt: prompt.trim_end().to_owned(), piped, is_from_stdin })
    }
}

impl Task {
    /// What was read from stdin.
    pub fn stdin(&self) -> Option<&str> {
        if self.is_from_stdin { Some(&self.prompt) } else { self.piped.as_deref() }
    }

    /// What the user's or the agent's command asks, if the prompt names one, and otherwise the prompt with its images.
    pub async fn request(
        &self,
        access: Access,
        session: &mut Session,
        ui: &mut dyn Frontend,
    ) -> Result<Request> {
        if !self.is_from_stdin && commands::split(&self.prompt).is_some() {
            let catalog = Catalog::load(&session.route().setup());
            for warning in &catalog.warnings {
                ui.show(&Event::warning(warning))?;
            }
            let named = catalog.request(&self.prompt, repl::commands::is_ours, access, session, ui);
            if let Some(request) = named.await? {
                return Ok(request);
            }
        }
        Request::with_images(&self.prompt, session.config())
    }

    /// Also hands the piped text to the session.
    pub async fn into_request(
        self,
        access: Access,
        session: &mut Session,
        ui: &mut dyn Frontend,
    ) -> Result<Request> {
        let request = self.request(access, session, ui).await?;
        if let Some(piped) = &self.piped {
            session.add_context(PIPED, piped)?;
        }
        Ok(request)
    }
}

/// Ends the agent, and returns the exit code.
pub async fn conclude(session: Session, finished: &Finished, console: &mut Console) -> u8 {
    if let Some(warning) = session.close().await {
        console.out.warn(&warning);
    }
    finished.exit_code()
}

/// For a command that prints one value under `--json`.
pub fn errors_only_in_json(console: &mut Console) -> impl Frontend {
    let json = console.out.json();
    Sieve::new(console, move |event: &Event| !json || matches!(event, Event::Error(_)))
}
