//! The system prompt.

use std::fmt::Write;

use super::profile::Profile;
use super::tools::{self, Offered};
use crate::agent::{Briefing, OwnReading, Setup};
use crate::event::Event;
use crate::policy::{Policy, Sandbox};
use crate::text;

const TOP_LEVEL_NAMES: usize = 20;

const TEXT_FORM: &str = r#"To use a tool, write this and then stop:
<tool_call>{"name": "read_file", "arguments": {"path": "README.md"}}</tool_call>
Its result comes in the next message, inside <tool_result>. When you need no tool, just answer. The tools:"#;

pub struct SystemPrompt {
    /// Taken once: a system prompt that changes empties the server's prompt cache.
    top_level: String,
    pub briefing: Briefing,
    reported: Vec<Event>,
}

impl SystemPrompt {
    pub fn new(setup: &Setup) -> Self {
        let names: Vec<String> =
            tools::names_in(setup.workspace(), 1).take(TOP_LEVEL_NAMES).collect();
        let briefing = Briefing::new(setup, &OwnReading::default());
        Self { top_level: names.join(", "), briefing, reported: Vec::new() }
    }

    pub fn read_files_again(&mut self, setup: &Setup) {
        self.briefing = Briefing::new(setup, &OwnReading::default());
    }

    /// The prompt, and any new warning about what it lacks.
    pub fn write(
        &mut self,
        setup: &Setup,
        profile: &Profile,
        tools: &Offered,
    ) -> (String, Vec<Event>) {
        let mut prompt = format!(
            "You are a coding agent in {}, on {}. Read before you edit, do what is asked, and answer briefly.\n{}\n",
            setup.workspace().display(),
            std::env::consts::OS,
            limits(&setup.policy),
        );
        if !self.top_level.is_empty() {
            let _ = writeln!(prompt, "The folder holds: {}", self.top_level);
        }
        if !profile.native_tools {
            let _ = writeln!(prompt, "\n{TEXT_FORM}\n{}", tools.as_text());
        }
        let mut problems: Vec<Event> = self.briefing.warnings().chain(tools.warning()).collect();
        let guidance = &self.briefing.guidance;
        let room = profile.request_bytes / 3;
        if guidance.len() > room {
            let text =
                format!("the instructions are cut to {room} bytes to fit the model's context");
            problems.push(Event::warning(text));
        }
        if !guidance.is_empty() {
            let _ = writeln!(prompt, "\n{}", text::abridge(guidance, room));
        }
        if let Some(instructions) = &setup.instructions {
            let _ = writeln!(prompt, "\n{instructions}");
        }
        problems.retain(|problem| !self.reported.contains(problem));
        self.reported.extend_from_slice(&problems);
        (prompt, problems)
    }
}

fn limits(policy: &Policy) -> String {
    if !policy.may_write() {
        return "You cannot change any file. Read, and describe the changes that you would make."
            .to_owned();
    }
    let mut writable = "this folder".to_owned();
    for root in &policy.writable_roots {
        let _ = write!(writable, ", {}", root.display());
    }
    let network = if policy.network { "" } else { " and have no network" };
    match policy.sandbox {
        Sandbox::DangerFullAccess => "Commands run with the user's full access.".to_owned(),
        Sandbox::ReadOnly => format!("Commands cannot write{network}. Edits need approval."),
        Sandbox::WorkspaceWrite => {
            format!("Commands can write only in {writable}{network}.")
        }
    }
}
