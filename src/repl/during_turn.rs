//! The inputs that act while a turn has the session, and what they know of it.

use super::commands::{DuringTurn, SlashCommand, TurnChecks};
use super::{Shell, parse};
use crate::agent::Setup;
use crate::event::{Event, Spending, ToolKind};
use crate::policy::Mode;
use crate::session::{Announced, Session};
use crate::term::{Onlooker, Urgent};
use crate::text;

const MAX_OUTPUT: usize = 1 << 20;

/// The session as it was at the last prompt, kept up to date by the events since.
#[derive(Clone)]
pub struct View {
    pub setup: Setup,
    pub announced: Announced,
    pub session_id: String,
    pub turn_count: usize,
    pub provider: String,
    pub model: Option<String>,
    pub mode: Mode,
    pub turn_checks: TurnChecks,
    pub spending: Spending,
    /// The latest command, until it ends and so is in the log.
    pub running: Option<Running>,
}

#[derive(Clone)]
pub struct Running {
    id: String,
    pub command: String,
    pub output: String,
}

impl View {
    pub async fn of(shell: &mut Shell<'_>) -> Self {
        let announced = shell.session.announced().await;
        Self::new(&shell.session, announced, shell.turn_checks.clone())
    }

    pub fn new(session: &Session, announced: Announced, turn_checks: TurnChecks) -> Self {
        let setup = session.route().setup();
        Self {
            announced,
            session_id: session.id().to_owned(),
            turn_count: session.conversation().turn_count,
            provider: setup.provider.name.clone(),
            model: session.route().model(),
            mode: setup.policy.mode,
            turn_checks,
            spending: session.conversation().spending.clone(),
            running: None,
            setup,
        }
    }
}

impl Onlooker for View {
    fn note(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { provider, model, mode, .. } => {
                self.turn_count += 1;
                if self.provider != *provider || model.is_some() {
                    self.model.clone_from(model);
                }
                self.provider.clone_from(provider);
                self.mode = *mode;
            }
            Event::Failover { to, .. } => {
                self.provider.clone_from(to);
                self.model = None;
            }
            Event::ToolStarted { id, kind: ToolKind::Command, title, .. } => {
                self.running =
                    Some(Running { id: id.clone(), command: title.clone(), output: String::new() });
            }
            Event::ToolOutput { id, text } => {
                if let Some(Running { output, .. }) =
                    self.running.as_mut().filter(|one| one.id == *id)
                {
                    output.push_str(text);
                    if output.len() > 2 * MAX_OUTPUT {
                        *output = text::tail(output, MAX_OUTPUT).to_owned();
                    }
                }
            }
            Event::ToolFinished(end) => drop(self.running.take_if(|one| one.id == end.id)),
            _ => self.spending.apply(&self.provider, event),
        }
    }

    fn urgency(&self, line: &str) -> Option<Urgent> {
        let Ok(parse::Line::Command(command, arguments)) = parse::line(line) else { return None };
        match command.during_turn {
            DuringTurn::Shows(show) => Some(Urgent::Show(show(self.clone(), arguments.to_owned()))),
            _ => control_of(command, arguments),
        }
    }
}

/// What a command does to the turn itself.
pub fn control_of(command: &SlashCommand, arguments: &str) -> Option<Urgent> {
    match command.during_turn {
        DuringTurn::Steers if !arguments.is_empty() => Some(Urgent::Steer(arguments.to_owned())),
        DuringTurn::Interrupts => Some(Urgent::Interrupt),
        DuringTurn::Steers | DuringTurn::Waits | DuringTurn::Shows(_) => None,
    }
}
