//! Claude Code's tool calls and results, as events.

use std::path::Path;

use serde_json::Value;

use crate::agent::hosted::{items, string};
use crate::event::{
    ChangeKind, Event, FileChange, PlanStep, StepStatus, ToolEnd, ToolKind, ToolStatus,
};
use crate::files;

pub const COMMANDS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];
pub const EDITS: [&str; 3] = ["Edit", "Write", "NotebookEdit"];
/// Shown as a plan or as the answer, and not as calls.
pub const UNSHOWN: [&str; 6] =
    ["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "StructuredOutput"];

pub fn path_in(input: &Value) -> Option<&str> {
    input["file_path"].as_str().or(input["notebook_path"].as_str())
}

/// The kind and title of a call.
pub fn describe(workspace: &Path, name: &str, input: &Value) -> (ToolKind, String) {
    let field = |key: &str| input[key].as_str().map(str::to_owned);
    let path = || path_in(input).map(|path| files::relative(workspace, path));
    let (kind, title) = match name {
        _ if COMMANDS.contains(&name) => (ToolKind::Command, field("command")),
        _ if EDITS.contains(&name) => (ToolKind::Edit, path()),
        "Read" => (ToolKind::Read, path()),
        "Glob" | "Grep" => (ToolKind::Search, field("pattern")),
        "WebFetch" | "WebSearch" => (ToolKind::Web, field("url").or_else(|| field("query"))),
        "Agent" | "Task" => (ToolKind::Subagent, field("description")),
        _ => (ToolKind::Other, None),
    };
    title.map_or_else(|| (ToolKind::Other, name.to_owned()), |title| (kind, title))
}

/// `block` is the `tool_result`, and `message` the line that carries it.
pub fn finished(workspace: &Path, name: &str, block: &Value, message: &Value) -> ToolEnd {
    let id = string(&block["tool_use_id"]);
    let output = match &block["content"] {
        Value::String(text) => text.clone(),
        parts => {
            items(parts).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
    };
    let mut end = ToolEnd { id, output, ..ToolEnd::default() };
    let details = &message["tool_use_result"];
    if block["is_error"] == true {
        let refused = items(&message["tool_result_meta"])
            .any(|meta| meta["permission_decision"]["decision"] == "reject");
        end.status = if refused { ToolStatus::Declined } else { ToolStatus::Failed };
        let (first, rest) = end.output.split_once('\n').unwrap_or((&end.output, ""));
        let code = first.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
        if code.is_some() && COMMANDS.contains(&name) {
            (end.exit_code, end.output) = (code, rest.to_owned());
        }
    } else if EDITS.contains(&name) {
        end.changes.extend(change(workspace, details));
        end.output.clear();
    } else if details["stdout"].is_string() && details["backgroundTaskId"].is_null() {
        // It takes some failures for success, such as a grep with no match, and then keeps the code to itself.
        end.exit_code = details["returnCodeInterpretation"].is_null().then_some(0);
        let streams = ["stdout", "stderr"].map(|stream| string(&details[stream]));
        end.output = streams.join("\n").trim_matches('\n').to_owned();
    }
    end
}

fn change(workspace: &Path, details: &Value) -> Option<FileChange> {
    let path = details["filePath"].as_str().or(details["notebook_path"].as_str())?;
    let path = files::relative(workspace, path);
    if details["type"] == "create" {
        return Some(FileChange::between(path, None, details["content"].as_str()));
    }
    let hunk = |hunk: &Value| {
        let [old, old_lines, new, new_lines] =
            ["oldStart", "oldLines", "newStart", "newLines"].map(|key| &hunk[key]);
        let lines: String = items(&hunk["lines"]).map(|line| string(line) + "\n").collect();
        format!("@@ -{old},{old_lines} +{new},{new_lines} @@\n{lines}")
    };
    let diff = items(&details["structuredPatch"]).map(hunk).collect();
    Some(FileChange { path, kind: ChangeKind::Update, diff })
}

/// The plan, which one tool writes whole and others change a task at a time.
#[derive(Default)]
pub struct Tasks(Vec<(String, PlanStep)>);

impl Tasks {
    /// Applies a call that succeeded.
    pub fn apply(&mut self, name: &str, input: &Value, details: &Value) -> Option<Event> {
        let step = |text: &Value, status: &Value| PlanStep {
            text: string(text),
            status: StepStatus::from_wire(&string(status)),
        };
        match name {
            "TodoWrite" => {
                let read = |todo: &Value| (String::new(), step(&todo["content"], &todo["status"]));
                self.0 = items(&input["todos"]).map(read).collect();
            }
            "TaskCreate" => {
                self.0
                    .push((string(&details["task"]["id"]), step(&input["subject"], &Value::Null)));
            }
            "TaskUpdate" => {
                let at = self.0.iter().position(|(id, _)| input["taskId"] == *id)?;
                if let Some(subject) = input["subject"].as_str() {
                    self.0[at].1.text = subject.to_owned();
                }
                match input["status"].as_str() {
                    Some("deleted") => _ = self.0.remove(at),
                    Some(status) => self.0[at].1.status = StepStatus::from_wire(status),
                    None => {}
                }
            }
            _ => return None,
        }
        Some(Event::Plan { steps: self.0.iter().map(|(_, step)| step.clone()).collect() })
    }
}
