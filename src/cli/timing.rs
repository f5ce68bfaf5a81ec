//! `exec --timing`: when each phase of a turn was reached.

use std::time::Instant;

use async_trait::async_trait;

use crate::error::Result;
use crate::event::Event;
use crate::session::{Ask, Control, Frontend};
use crate::term::Console;
use crate::term::style::Role;

pub struct Timed {
    launched: Instant,
    phases: Vec<(&'static str, Instant)>,
}

/// A console that also notes the phases of a turn.
pub struct Watched<'a> {
    timed: Option<&'a mut Timed>,
    console: &'a mut Console,
}

impl Timed {
    pub fn since(launched: Instant) -> Self {
        Self { launched, phases: vec![("codexa_exec_process_start", launched)] }
    }

    pub fn watch<'a>(timed: Option<&'a mut Self>, console: &'a mut Console) -> Watched<'a> {
        Watched { timed, console }
    }

    /// Only the first time counts.
    pub fn mark(&mut self, phase: &'static str) {
        if self.phases.iter().all(|(earlier, _)| *earlier != phase) {
            self.phases.push((phase, Instant::now()));
        }
    }

    /// Printed at the end, so that no line cuts into the answer.
    pub fn print(&self, console: &mut Console) {
        let mut previous = self.launched;
        for (phase, at) in &self.phases {
            let (elapsed, delta) =
                ((*at - self.launched).as_millis(), (*at - previous).as_millis());
            console.aside(
                Role::Muted,
                &format!(
                    "[codexa exec timing] phase={phase} elapsed_ms={elapsed} delta_ms={delta}"
                ),
            );
            previous = *at;
        }
    }
}

#[async_trait(?Send)]
impl Frontend for Watched<'_> {
    fn show(&mut self, event: &Event) -> Result<()> {
        let phase = match event {
            Event::TurnStarted { .. } => Some("turn_started"),
            Event::TextDelta { .. } => Some("first_stdout"),
            Event::ToolStarted { .. } => Some("first_tool"),
            Event::TurnFinished { .. } => Some("final_answer_observed"),
            _ => None,
        };
        self.timed.as_mut().zip(phase).into_iter().for_each(|(timed, phase)| timed.mark(phase));
        self.console.show(event)
    }

    fn pose(&mut self, ask: Ask) -> bool {
        self.console.pose(ask)
    }

    fn withdraw(&mut self) {
        self.console.withdraw();
    }

    async fn control(&mut self) -> Control {
        self.console.control().await
    }
}
