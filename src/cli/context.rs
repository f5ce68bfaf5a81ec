//! What every command starts from: the console, the config, a session and a prompt.

use std::path::Path;
use std::time::Instant;

use super::args::{self, GlobalArgs, ResumeArgs, TurnArgs};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::SessionKind;
use crate::paths::{self, Paths};
use crate::session::{Frontend, Request, Session, attachments};
use crate::store::sessions::Sessions;
use crate::term::{self, Console};

pub struct Context {
    pub console: Console,
    pub global: GlobalArgs,
    pub launched: Instant,
}

/// What the user asked for, from the arguments and stdin.
pub struct Task {
    pub prompt: String,
    /// Stdin, when the arguments held the prompt.
    pub piped: Option<String>,
}

impl Context {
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
        config.errors.first().cloned().map_or(Ok(config), Err)
    }

    /// For a command that must run under a broken config too.
    pub fn config_with_errors(&mut self, turn: &TurnArgs) -> Result<Config> {
        let workspace =
            paths::existing_folder(self.global.cd.as_deref().unwrap_or(Path::new(".")), "--cd")?;
        let paths = Paths::new(&workspace)?;
        let config = Config::load(workspace, paths, args::invocation(&self.global, turn)?);
        self.console.configure(&config);
        Ok(config)
    }

    /// A new session, with the config's warnings shown.
    pub fn new_session(&mut self, config: Config, kind: SessionKind) -> Result<Session> {
        self.announce(Session::new(config, kind)?)
    }

    /// `id` is any unique prefix; `None` is the newest.
    pub fn resume_session(&mut self, config: Config, id: Option<&str>) -> Result<Session> {
        let id = Sessions::new(&config.paths).find(id)?;
        self.announce(Session::resume(config, &id)?)
    }

    pub(super) fn chat(&mut self, config: Config, resume: &ResumeArgs) -> Result<Session> {
        if resume.continue_newest || resume.resume.is_some() {
            self.resume_session(config, resume.resume.as_deref())
        } else {
            self.new_session(config, SessionKind::Chat)
        }
    }

    fn announce(&mut self, session: Session) -> Result<Session> {
        session.opening_notices().iter().try_for_each(|notice| self.console.show(notice))?;
        Ok(session)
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
        let task = match words {
            [dash] if dash == "-" && !turn.no_stdin => {
                Task { prompt: self.console.read_stdin().await?, piped: None }
            }
            [dash] if dash == "-" => Task { prompt: String::new(), piped: None },
            [] => Task { prompt: self.piped(turn).await?.unwrap_or_default(), piped: None },
            _ => Task { prompt: words.join(" "), piped: self.piped(turn).await? },
        };
        if task.prompt.trim().is_empty() {
            return Err(Error::usage(Code::NoPrompt, "there is no prompt")
                .hint("give one as an argument, or pipe it in"));
        }
        Ok(Task { prompt: task.prompt.trim_end().to_owned(), ..task })
    }
}

impl Task {
    /// Hands the piped text to the session, and attaches the images that the prompt mentions.
    pub fn into_request(self, session: &mut Session) -> Result<Request> {
        let images = attachments::mentioned(&self.prompt, session.config())?;
        if let Some(piped) = &self.piped {
            session.add_context("text that the user piped in", piped)?;
        }
        Ok(Request { images, ..Request::new(self.prompt) })
    }
}
