//! The shell: reads an input, and runs it as a prompt, a slash command or a `!` command.

pub mod args;
mod bang;
mod banner;
pub mod commands;
mod complete;
mod first_start;
mod parse;

use self::commands::TurnChecks;
use self::parse::Line;
use crate::config::{Config, keys};
use crate::error::{EXIT_BROKEN_PIPE, Outcome, Result};
use crate::harness::plan::Draft;
use crate::harness::run;
use crate::session::{Finished, Frontend, Request, Session, Work, attachments};
use crate::term::style::Role;
use crate::term::{self, Console, Shortcut, UserInput};
use crate::update;

/// The source that `/config` names for what is set here.
const SET_BY: &str = "the shell";

pub struct Shell<'a> {
    pub session: Session,
    pub console: &'a mut Console,
    pub plan_review: bool,
    /// The plan that awaits a decision.
    pub plan: Option<Draft>,
    pub turn_checks: TurnChecks,
    leaving: bool,
    /// The exit code of the first input that failed.
    failure: u8,
}

impl<'a> Shell<'a> {
    pub fn new(session: Session, console: &'a mut Console) -> Self {
        let plan_review = starts_with_plan_review(&session);
        Self {
            session,
            console,
            plan_review,
            plan: None,
            turn_checks: TurnChecks::AsConfigured,
            leaving: false,
            failure: 0,
        }
    }

    /// Returns the exit code.
    pub async fn run_interactive(mut self, first: Option<String>) -> Result<u8> {
        let config = std::sync::Arc::clone(self.session.config());
        let history = (!config.invocation.ephemeral).then(|| config.paths.data.join("history"));
        self.console.begin_shell(history, parse::urgency)?;
        self.session.warm_early();
        let mut update = Some(tokio::spawn(async move { update::notice(&config).await }));
        banner::show(&mut self);
        let usable = first_start::ensure_an_agent(&mut self).await;
        self.show_failure(usable);
        if let Some(prompt) = first {
            self.console.remember(&prompt);
            let result = self.prompt(&prompt).await;
            self.show_failure(result);
        }
        while !self.leaving {
            if let Some(check) = update.take_if(|check| check.is_finished())
                && let Ok(Some(notice)) = check.await
            {
                self.console.out.note(&notice);
            }
            let complete = complete::completer(&self.session);
            match self.console.read_input(&banner::prompt(&self), Some(complete)).await {
                UserInput::Line(line) => {
                    self.console.remember(&line);
                    self.handle(&line).await;
                }
                UserInput::Shortcut(Shortcut::OpenEditor) => self.handle("/edit").await,
                UserInput::Shortcut(Shortcut::PickModel) => self.handle("/model").await,
                UserInput::Shortcut(Shortcut::CycleMode) => {
                    self.handle(&format!("/mode {}", commands::next_mode(&self))).await
                }
                UserInput::Interrupted => {
                    self.console.out.tell(Role::Muted, "Ctrl-D or /exit leaves.")
                }
                UserInput::End => break,
            }
        }
        self.console.end_shell();
        if self.session.recorder().folder().is_some() {
            self.console.out.tell(
                Role::Muted,
                &format!("To go on later: codexa --resume {}", self.session.id()),
            );
        }
        self.session.close().await;
        Ok(if self.failure == EXIT_BROKEN_PIPE { EXIT_BROKEN_PIPE } else { 0 })
    }

    /// Runs each line of stdin, and returns the exit code of the first that failed.
    pub async fn run_script(mut self, first: Option<String>) -> Result<u8> {
        self.console.begin_script();
        self.session.warm_early();
        if let Some(prompt) = first {
            let result = self.prompt(&prompt).await;
            self.show_failure(result);
        }
        while !self.leaving && term::signals::exit_code().is_none() {
            match self.console.read_script_line() {
                Some(Ok(line)) => self.handle(&line).await,
                Some(Err(error)) => self.show_failure(Err(error)),
                None => break,
            }
        }
        self.session.close().await;
        Ok(self.failure)
    }

    async fn handle(&mut self, line: &str) {
        let result = match parse::line(line) {
            Ok(Line::Blank) => Ok(()),
            Ok(Line::Prompt(prompt)) => self.prompt(prompt).await,
            Ok(Line::Bang { command, shared }) => bang::run(self, command, shared).await,
            Ok(Line::Command(command, arguments)) => (command.run)(self, arguments).await,
            Err(error) => Err(error),
        };
        self.show_failure(result);
    }

    fn show_failure(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.console.error(&error);
            self.note_exit_code(error.exit_code());
        }
    }

    /// Counts an input as failed, unless `code` is 0. The caller has already shown the error.
    pub fn note_exit_code(&mut self, code: u8) {
        let reader_has_gone = code == EXIT_BROKEN_PIPE;
        self.leaving |= reader_has_gone;
        if self.failure == 0 || reader_has_gone {
            self.failure = code;
        }
    }

    /// Sends what the user wrote: to plan review if that is on, and otherwise straight to the agent.
    pub async fn prompt(&mut self, prompt: &str) -> Result<()> {
        let request = Request {
            images: attachments::collect(prompt, &[], self.session.config())?,
            ..Request::new(prompt)
        };
        if self.plan_review {
            return commands::plan_prompt(self, request).await;
        }
        match self.send(request).await.blocked {
            Some(blocked) => commands::offer_to_allow(self, &blocked).await,
            None => Ok(()),
        }
    }

    pub async fn send(&mut self, request: Request) -> Finished {
        let finished = match commands::rules_for_turn(self) {
            Some(rules) => {
                let turn = async |work: &mut Work, ui: &mut dyn Frontend| {
                    run::checked_turn(work, request, &rules, ui).await
                };
                self.session.work(self.console, turn).await
            }
            None => self.session.send(request, self.console).await,
        };
        self.note_exit_code(finished.exit_code());
        finished
    }

    pub async fn work(
        &mut self,
        body: impl AsyncFnOnce(&mut Work, &mut dyn Frontend) -> Result<Outcome>,
    ) -> Finished {
        let finished = self.session.work(self.console, body).await;
        self.note_exit_code(finished.exit_code());
        finished
    }

    /// The one place where settings change. The change applies to this session even if saving it fails.
    fn change_config(&mut self, change: impl FnOnce(&mut Config) -> Result<()>) -> Result<()> {
        let mut config = Config::clone(self.session.config());
        let changed = change(&mut config);
        self.console.configure(&config);
        changed.and(self.session.follow(config))
    }

    fn warn_if_unconfined(&mut self) {
        if let Some(warning) = self.session.sandbox_warning() {
            self.console.out.warn(&warning);
        }
    }

    /// Switches to another session. The old session's agent is ended in the background.
    fn replace_session(&mut self, next: Session) {
        std::mem::replace(&mut self.session, next).end_agent();
        self.plan = None;
        self.session.warm_early();
    }
}

fn starts_with_plan_review(session: &Session) -> bool {
    session.config().text(keys::MODE) == Some("plan")
}
