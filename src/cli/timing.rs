//! `exec --timing`: when each phase of a turn was reached.

use std::time::Instant;

use crate::event::Event;
use crate::term::Console;
use crate::term::style::Role;

pub struct Phases {
    launched: Instant,
    phases: Vec<(&'static str, Instant)>,
}

impl Phases {
    pub fn since(launched: Instant) -> Self {
        Self { launched, phases: vec![("codexa_exec_process_start", launched)] }
    }

    pub fn note(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { .. } => self.mark("turn_started"),
            Event::TextDelta { .. } => self.mark("first_stdout"),
            Event::ToolStarted { .. } => self.mark("first_tool"),
            Event::TurnFinished { .. } => self.mark("final_answer_observed"),
            _ => {}
        }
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
            let elapsed = (*at - self.launched).as_millis();
            let delta = (*at - previous).as_millis();
            console.out.aside(
                Role::Muted,
                &format!(
                    "[codexa exec timing] phase={phase} elapsed_ms={elapsed} delta_ms={delta}"
                ),
            );
            previous = *at;
        }
    }
}
