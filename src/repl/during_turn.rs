//! The inputs that act while a turn has the session, and what they know of it.

use futures_util::FutureExt;

use super::commands::{self, TurnChecks};
use super::{Shell, parse};
use crate::agent::Setup;
use crate::event::{Event, Spending};
use crate::policy::Mode;
use crate::session::Announced;
use crate::term::{Onlooker, Printer, Printout, Showing, Urgent};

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
}

impl View {
    pub async fn of(shell: &mut Shell<'_>) -> Self {
        let announced = shell.session.announced().await;
        let session = &shell.session;
        let setup = session.route().setup();
        Self {
            announced,
            session_id: session.id().to_owned(),
            turn_count: session.conversation().turn_count,
            provider: setup.provider.name.clone(),
            model: session.route().model(),
            mode: setup.policy.mode,
            turn_checks: shell.turn_checks.clone(),
            spending: session.conversation().spending.clone(),
            setup,
        }
    }

    fn showing(&self, name: &str, arguments: &str) -> Option<Showing> {
        let view = self.clone();
        let arguments = arguments.to_owned();
        let print: Printout = match name {
            "usage" => Box::new(move |out| out.print(&commands::usage_text(&view.spending))),
            "status" => Box::new(move |out| out.print(&commands::status_in_turn(&view))),
            "help" => {
                Box::new(move |out: &mut Printer| commands::print_help(out, &view, &arguments))
            }
            "output" => Box::new(move |out| {
                commands::print_output(out, &view.setup.config, &view.session_id, &arguments)
            }),
            "checkpoints" => Box::new(move |out| {
                commands::print_checkpoints(out, &view.setup.config, &arguments)
            }),
            "diff" => {
                return Some(commands::diff_showing(view.setup.config, view.session_id, arguments));
            }
            _ => return None,
        };
        Some(std::future::ready(Ok(print)).boxed_local())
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
            _ => self.spending.apply(&self.provider, event),
        }
    }

    fn urgency(&self, line: &str) -> Option<Urgent> {
        let Ok(parse::Line::Command(command, arguments)) = parse::line(line) else { return None };
        match command.name {
            "steer" if !arguments.is_empty() => Some(Urgent::Steer(arguments.to_owned())),
            "clear" | "exit" => Some(Urgent::Interrupt),
            name => self.showing(name, arguments).map(Urgent::Show),
        }
    }
}
