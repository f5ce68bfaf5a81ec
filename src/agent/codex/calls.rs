//! Tool calls that the model made and no item has reported.
//!
//! A command that the sandbox stops at once often gets no item. Neither does one that a rule forbids, or one
//! that is interrupted as it starts.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::agent::json::or_default;
use crate::event::{Denial, Denier, Event, ToolEnd, ToolKind, ToolStatus};

/// What the model wrote or was sent, in the form of the Responses API.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ModelItem {
    #[serde(alias = "custom_tool_call")]
    FunctionCall {
        call_id: String,
        name: String,
        #[serde(default)]
        arguments: String,
    },
    #[serde(alias = "custom_tool_call_output")]
    FunctionCallOutput {
        #[serde(default)]
        call_id: String,
        #[serde(default, deserialize_with = "or_default")]
        output: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct CommandArguments {
    cmd: String,
}

#[derive(Default)]
pub struct UnreportedCalls {
    /// By call id, with the command line if the call is a command.
    open: HashMap<String, Option<String>>,
    /// A call that is read from the transcript can come after its item.
    reported: HashSet<String>,
    is_interrupted: bool,
}

impl UnreportedCalls {
    pub fn mark_reported(&mut self, id: &str) {
        self.open.remove(id);
        self.reported.insert(id.to_owned());
    }

    /// From here on, an output only says that its call was aborted, and not that its command has ended.
    pub fn mark_interrupted(&mut self) {
        self.is_interrupted = true;
    }

    pub fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// The commands that may have started with no item to show them.
    pub fn unshown_commands(&self) -> Vec<Event> {
        let started = |(id, command): (&String, &Option<String>)| {
            let title = command.clone()?;
            Some(Event::ToolStarted {
                id: id.clone(),
                kind: ToolKind::Command,
                title,
                parent: None,
            })
        };
        self.open.iter().filter_map(started).collect()
    }

    pub fn decode(&mut self, item: ModelItem, parent: Option<&str>) -> Vec<Event> {
        match item {
            ModelItem::FunctionCall { call_id, name, arguments }
                if !self.reported.contains(&call_id) =>
            {
                let command = match serde_json::from_str(&arguments) {
                    Ok(CommandArguments { cmd }) if name == "exec_command" => Some(cmd),
                    _ => None,
                };
                self.open.insert(call_id, command);
            }
            ModelItem::FunctionCallOutput { call_id: id, output } if !self.is_interrupted => {
                if let Some(Some(title)) = self.open.remove(&id)
                    && let Some(end) = failed_command(&id, &output)
                {
                    let parent = parent.map(str::to_owned);
                    let started = Event::ToolStarted { id, kind: ToolKind::Command, title, parent };
                    return vec![started, Event::ToolFinished(end)];
                }
            }
            _ => {}
        }
        Vec::new()
    }
}

fn failed_command(id: &str, output: &str) -> Option<ToolEnd> {
    let (exit_code, output) = match output.split_once("\nOutput:\n") {
        Some((header, output)) => {
            let code = header
                .lines()
                .find_map(|line| line.strip_prefix("Process exited with code ")?.parse().ok());
            (Some(code.filter(|code| *code != 0)?), output)
        }
        None if output.is_empty() => return None,
        // It never ran, and the text says why.
        None => (None, output),
    };
    let denial = if exit_code.is_none() { denial(output) } else { None };
    Some(ToolEnd {
        id: id.to_owned(),
        status: if denial.is_some() { ToolStatus::Declined } else { ToolStatus::Failed },
        exit_code,
        output: output.to_owned(),
        denial,
        ..ToolEnd::default()
    })
}

/// Only what the model is told says that a hook or a rule stopped a command.
fn denial(told: &str) -> Option<Denial> {
    if let Some((_, reason)) = told.split_once("blocked by PreToolUse hook: ") {
        return Some(Denial::new(
            Denier::Hook,
            reason.split(". Command: ").next().unwrap_or(reason).trim(),
        ));
    }
    // A Rust error, printed for debugging.
    let (_, rejection) = told.split_once("Rejected(")?;
    let rejection = rejection.trim_matches(['\\', '"', ')', ' ', '}']);
    Some(match rejection.rsplit_once("` rejected: ") {
        Some((_, reason)) if reason != "blocked by policy" => Denial::new(Denier::Rule, reason),
        _ if rejection.contains("AskForApproval") => {
            Denial::new(Denier::Rule, "it needs approval, which the approval policy rules out")
        }
        _ => Denial::new(Denier::Agent, rejection),
    })
}
