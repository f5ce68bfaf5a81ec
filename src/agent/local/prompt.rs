//! The system prompt.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::profile::Profile;
use super::tools;
use crate::agent::Setup;
use crate::config::Config;
use crate::error::{Code, Error};
use crate::policy::{Policy, Sandbox};
use crate::{files, text};

const MAX_INSTRUCTIONS: usize = 32 << 10;
const TOP_LEVEL_NAMES: usize = 20;

const TEXT_FORM: &str = r#"To use a tool, write this and then stop:
<tool_call>{"name": "read_file", "arguments": {"path": "README.md"}}</tool_call>
Its result comes in the next message, inside <tool_result>. When you need no tool, just answer. The tools:"#;

pub struct Briefing {
    /// Taken once: a system prompt that changes empties the server's prompt cache.
    top_level: String,
    reported: Vec<String>,
}

impl Briefing {
    pub fn new(workspace: &Path) -> Self {
        let names: Vec<String> = tools::names_in(workspace, 1).take(TOP_LEVEL_NAMES).collect();
        Self { top_level: names.join(", "), reported: Vec::new() }
    }

    /// The prompt, and any new problem with an instructions file.
    pub fn write(&mut self, setup: &Setup, profile: &Profile) -> (String, Vec<String>) {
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
            let _ = writeln!(prompt, "\n{TEXT_FORM}\n{}", tools::as_text(&setup.policy));
        }
        let (found, mut problems) = project_instructions(setup);
        let room = MAX_INSTRUCTIONS.min(profile.request_bytes / 3);
        if found.len() > room {
            problems.push(format!("AGENTS.md is cut to {room} bytes to fit the model's context"));
        }
        prompt.push_str(&text::abridge(&found, room));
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

/// One file for each folder from the project's root down to the workspace, and what went wrong.
fn project_instructions(setup: &Setup) -> (String, Vec<String>) {
    let config = &setup.config;
    let mut found = String::new();
    let mut problems = Vec::new();
    for folder in config.project_folders() {
        for path in ["AGENTS.md", ".codex/AGENTS.md"].map(|name| folder.join(name)) {
            if setup.denies_reading(&path) {
                continue;
            }
            match read_instructions(config, &path) {
                Ok(text) if text.trim().is_empty() => {}
                Ok(text) => {
                    let name = files::relative(&config.workspace, &path);
                    let text = text.trim().replace("\r\n", "\n");
                    let _ = writeln!(found, "\nProject instructions from {name}:\n{text}");
                    break;
                }
                Err(problem) => problems.push(format!("{problem}; the model does not get it")),
            }
        }
    }
    (found, problems)
}

fn read_instructions(config: &Config, path: &Path) -> Result<String, Error> {
    let Some(real): Option<PathBuf> = path.canonicalize().ok().filter(|real| real.is_file()) else {
        return Ok(String::new());
    };
    if !config.trusted && !config.is_in_project(&real) {
        let message = format!("{} links to a file outside this untrusted project", path.display());
        return Err(Error::failed(Code::Untrusted, message).hint("run `codexa config trust on`"));
    }
    Ok(files::read_text(path)?.unwrap_or_default())
}
