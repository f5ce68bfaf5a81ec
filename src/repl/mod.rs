//! The shell: reads an input, and runs it as a prompt, a slash command or a `!` command.

pub mod args;
mod attach;
mod bang;
mod banner;
pub mod commands;
mod complete;
mod during_turn;
mod find_files;
mod first_start;
pub mod follow;
mod job_news;
mod parse;
mod picker;
pub mod rejoin;

use std::collections::HashSet;

pub use self::attach::attach;
use self::commands::TurnChecks;
use self::during_turn::View;
use self::parse::Line;
pub use self::picker::Picker;
use self::rejoin::Opened;
use crate::config::{Config, keys};
use crate::error::{EXIT_BROKEN_PIPE, Outcome, Result};
use crate::harness::commands::{self as users_commands, Catalog};
use crate::harness::plan::Draft;
use crate::harness::run;
use crate::session::{Access, Finished, Frontend, Request, Session, Work, attachments};
use crate::term::style::Role;
use crate::term::{self, Complete, Console, Shortcut, UserInput};
use crate::{text, update};

/// The source that `/config` names for what is set here.
const SET_BY: &str = "the shell";

pub struct Shell<'a> {
    pub session: Session,
    pub console: &'a mut Console,
    pub plan_review: bool,
    /// The plan that awaits a decision.
    pub plan: Option<Draft>,
    pub turn_checks: TurnChecks,
    /// Whether the last turn of a resumed session is on the screen already.
    has_caught_up: bool,
    /// The warnings about command files that have been shown.
    warned: Vec<String>,
    /// The names by which our commands have been called.
    used: HashSet<String>,
    leaving: bool,
    /// The exit code of the first input that failed.
    failure: u8,
}

impl<'a> Shell<'a> {
    pub fn new(Opened { session, has_caught_up }: Opened, console: &'a mut Console) -> Self {
        let plan_review = starts_with_plan_review(&session);
        Self {
            session,
            console,
            plan_review,
            plan: None,
            turn_checks: TurnChecks::AsConfigured,
            has_caught_up,
            warned: Vec::new(),
            used: HashSet::new(),
            leaving: false,
            failure: 0,
        }
    }

    /// Returns the exit code.
    pub async fn run_interactive(mut self, first: Option<String>) -> Result<u8> {
        let config = std::sync::Arc::clone(self.session.config());
        self.console.begin_shell(&config);
        self.sit_down();
        self.session.warm_early();
        let mut update = Some(tokio::spawn(async move { update::notice(&config).await }));
        banner::show(&mut self);
        job_news::recall(&mut self);
        let usable = first_start::ensure_an_agent(&mut self).await;
        self.show_failure(usable);
        let recalled = commands::recall_plan(&mut self);
        self.show_failure(recalled);
        self.has_caught_up = false;
        if let Some(prompt) = first {
            self.attend().await;
            self.console.remember(&prompt);
            let result = self.first_prompt(&prompt).await;
            self.show_failure(result);
        }
        while !self.leaving && !term::signals::has_left() {
            if let Some(check) = update.take_if(|check| check.is_finished())
                && let Ok(Some(notice)) = check.await
            {
                self.console.out.note(&notice);
            }
            let complete = self.attend().await;
            let is_typed_now = !self.console.has_queued_input();
            let input = self.console.read_input(&banner::prompt(&self), complete).await;
            if is_typed_now && term::signals::exit_code().is_none() {
                self.mark_seen();
            }
            match input {
                UserInput::Line(line) if parse::is_farewell(&line) => break,
                UserInput::Line(line) => {
                    self.console.remember(&line);
                    self.handle(&line).await;
                }
                UserInput::Shortcut(Shortcut::OpenEditor) => self.handle("/edit").await,
                UserInput::Shortcut(Shortcut::PickModel) => self.handle("/model").await,
                UserInput::Shortcut(Shortcut::CycleMode) => {
                    self.handle(&format!("/mode {}", commands::next_mode(&self))).await
                }
                UserInput::Interrupted(draft) if draft.trim().is_empty() => {
                    self.console.out.tell(Role::Muted, "Ctrl-D or /exit leaves.")
                }
                UserInput::Interrupted(draft) => {
                    self.console.remember_draft(draft);
                    self.console.out.tell(Role::Muted, "Not sent. Up brings it back.")
                }
                UserInput::End => break,
            }
        }
        self.end().await
    }

    async fn end(mut self) -> Result<u8> {
        let unsent = self.console.end_shell();
        if term::signals::exit_code().is_none() {
            self.mark_seen();
        } else if term::signals::has_left() && !unsent.is_empty() {
            let lines = text::redact(&unsent.join("\n"));
            // They are in the history too.
            let _ = self.session.leave_note(format!("typed ahead, and not sent:\n{lines}"));
        }
        if self.session.recorder().folder().is_some() && !self.console.out.is_quiet() {
            self.console.out.tell(
                Role::Muted,
                &format!("To go on later: codexa --resume {}", self.session.id()),
            );
        }
        self.session.close().await;
        Ok(if self.failure == EXIT_BROKEN_PIPE { EXIT_BROKEN_PIPE } else { 0 })
    }

    /// The user is at this terminal, so a later `--continue` has nothing to show again.
    fn mark_seen(&self) {
        if self.session.config().is_joinable() {
            self.session.recorder().live().mark_seen();
        }
    }

    /// Lets the console answer for the shell during the next input's work. Returns what Tab does.
    async fn attend(&mut self) -> Complete {
        self.sit_down();
        let view = View::of(self).await;
        let complete = complete::completer(view.setup.clone(), view.announced.clone());
        let usage = view.spending.usage.get(&view.provider).cloned().unwrap_or_default();
        self.console.attend(Box::new(view), complete.clone(), usage);
        complete
    }

    /// Lets another terminal take the session over.
    fn sit_down(&mut self) {
        if self.session.config().is_joinable() {
            self.console.sit_at(self.session.recorder().live(), None);
        }
    }

    /// Runs each line of stdin, and returns the exit code of the first that failed.
    pub async fn run_script(mut self, first: Option<String>) -> Result<u8> {
        self.session.warm_early();
        self.load_plan();
        if let Some(prompt) = first {
            let result = self.first_prompt(&prompt).await;
            self.show_failure(result);
        }
        while !self.leaving && term::signals::exit_code().is_none() {
            match self.console.read_script_line() {
                Some(Ok(line)) => self.handle(&line).await,
                Some(Err(error)) => self.show_failure(Err(error)),
                None => break,
            }
            self.console.show_news();
        }
        self.session.close().await;
        Ok(self.failure)
    }

    async fn handle(&mut self, line: &str) {
        let result = match parse::line(line) {
            Ok(Line::Blank) => Ok(()),
            Ok(Line::Prompt(prompt)) => self.prompt(prompt).await,
            Ok(Line::Bang { command, shared }) => bang::run(self, command, shared).await,
            Ok(Line::Command(command, arguments)) => {
                self.name_what_it_hides(commands::split(line.trim()).0.trim_start_matches('/'));
                (command.run)(self, arguments).await
            }
            Ok(Line::Other(typed)) => self.other_command(typed).await,
            Err(error) => Err(error),
        };
        self.show_failure(result);
    }

    /// The user may have meant a command of their own, which has the name of ours. It is said once.
    fn name_what_it_hides(&mut self, name: &str) {
        if !self.console.is_interactive() || !self.used.insert(name.to_owned()) {
            return;
        }
        let theirs = Catalog::load(&self.session.route().setup()).list(&[], "", commands::is_ours);
        for line in commands::hidden_by(name, &theirs) {
            self.console.out.note(&format!("This is Codexa's /{name}. {line}"));
        }
    }

    async fn first_prompt(&mut self, typed: &str) -> Result<()> {
        let request = self.request(typed).await?;
        self.submit(request).await
    }

    /// That of the command which `typed` names, or else of the words themselves.
    async fn request(&mut self, typed: &str) -> Result<Request> {
        match self.users_command(typed).await? {
            Some(request) => Ok(request),
            None => self.with_images(typed),
        }
    }

    fn with_images(&mut self, prompt: &str) -> Result<Request> {
        if !self.console.is_interactive() {
            return Request::with_images(prompt, self.session.config());
        }
        let (images, notices) = attachments::collect_typed(prompt, self.session.config())?;
        for notice in &notices {
            self.console.show(notice)?;
        }
        Ok(Request { images, ..Request::new(prompt) })
    }

    async fn other_command(&mut self, typed: &str) -> Result<()> {
        if let Some(request) = self.users_command(typed).await? {
            return self.submit(request).await;
        }
        let files = self.catalog().list(&[], "", commands::is_ours);
        let names: Vec<String> = files.into_iter().map(|command| command.name).collect();
        match parse::unknown(typed, &names) {
            Some(error) => Err(error),
            None => self.prompt(typed).await,
        }
    }

    /// The user's commands as they are now. A malformed file is named once.
    fn catalog(&mut self) -> Catalog {
        let catalog = Catalog::load(&self.session.route().setup());
        for warning in &catalog.warnings {
            if !self.warned.contains(warning) {
                self.console.out.warn(warning);
                self.warned.push(warning.clone());
            }
        }
        catalog
    }

    /// The request of the user's or the agent's command, if `typed` names one.
    async fn users_command(&mut self, typed: &str) -> Result<Option<Request>> {
        if users_commands::split(typed).is_none() {
            return Ok(None);
        }
        let access = if self.plan_review { Access::ReadOnly } else { Access::AsConfigured };
        self.catalog()
            .request(typed, commands::is_ours, access, &mut self.session, self.console)
            .await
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
        let request = self.with_images(prompt)?;
        self.submit(request).await
    }

    async fn submit(&mut self, request: Request) -> Result<()> {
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

    fn load_plan(&mut self) {
        self.plan = self.session.conversation().plan.as_ref().map(Draft::from);
    }

    /// Switches to another session. The old session's agent is ended in the background.
    fn replace_session(&mut self, next: Session) {
        self.mark_seen();
        std::mem::replace(&mut self.session, next).end_agent();
        self.sit_down();
        self.load_plan();
        self.session.warm_early();
    }
}

fn starts_with_plan_review(session: &Session) -> bool {
    session.config().text(keys::MODE) == Some("plan")
}
