//! Claude Code's tool calls and results, as events.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::agent::json::{items, or_default};
use crate::event::{ChangeKind, FileChange, ToolEnd, ToolKind, ToolStatus};
use crate::files;

pub const COMMANDS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];
pub const EDITS: [&str; 3] = ["Edit", "Write", "NotebookEdit"];
pub const WEB: [&str; 2] = ["WebFetch", "WebSearch"];
/// Shown as a plan or as the answer, and not as calls.
pub const UNSHOWN: [&str; 6] =
    ["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "StructuredOutput"];

/// The arguments of the built-in tools that say what a call does.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolInput {
    command: Option<String>,
    file_path: Option<String>,
    notebook_path: Option<String>,
    pattern: Option<String>,
    url: Option<String>,
    query: Option<String>,
    description: Option<String>,
    pub content: Option<String>,
    pub new_source: Option<String>,
    pub old_string: Option<String>,
    pub new_string: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub replace_all: bool,
}

impl ToolInput {
    /// Empty for arguments of another shape, which only an MCP tool or a malformed call has.
    pub fn read(input: &Value) -> Self {
        Self::deserialize(input).unwrap_or_default()
    }

    pub fn path(&self) -> Option<&str> {
        self.file_path.as_deref().or(self.notebook_path.as_deref())
    }

    /// The kind and title of a call to the tool `name`.
    pub fn describe(&self, workspace: &Path, name: &str) -> (ToolKind, String) {
        let path = || self.path().map(|path| files::relative(workspace, path));
        let (kind, title) = match name {
            _ if COMMANDS.contains(&name) => (ToolKind::Command, self.command.clone()),
            _ if EDITS.contains(&name) => (ToolKind::Edit, path()),
            "Read" => (ToolKind::Read, path()),
            "Glob" | "Grep" => (ToolKind::Search, self.pattern.clone()),
            "WebFetch" => (ToolKind::Web, self.url.clone()),
            "WebSearch" => (ToolKind::Web, self.query.clone()),
            "Agent" | "Task" => (ToolKind::Subagent, self.description.clone()),
            _ => (ToolKind::Other, None),
        };
        match title {
            Some(title) => (kind, title),
            None => (ToolKind::Other, name.to_owned()),
        }
    }
}

/// What the model is sent when a call ends.
#[derive(Deserialize)]
pub struct ToolResult {
    pub tool_use_id: String,
    /// Text, or a list of blocks.
    #[serde(default)]
    content: Value,
    #[serde(default)]
    pub is_error: bool,
}

/// What Claude Code adds to a result for its host.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolDetails {
    pub status: String,
    pub task: Option<CreatedTask>,
    stdout: Option<String>,
    stderr: String,
    background_task_id: Option<String>,
    return_code_interpretation: Option<String>,
    #[serde(rename = "type")]
    edit_kind: String,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
    #[serde(deserialize_with = "or_default")]
    content: Option<String>,
    structured_patch: Vec<PatchHunk>,
}

#[derive(Deserialize)]
pub struct CreatedTask {
    #[serde(default)]
    pub id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PatchHunk {
    old_start: u64,
    old_lines: u64,
    new_start: u64,
    new_lines: u64,
    lines: Vec<String>,
}

/// The end of a call to the tool `name`.
pub fn finished(
    workspace: &Path,
    name: &str,
    result: ToolResult,
    details: &ToolDetails,
) -> ToolEnd {
    let output = match result.content {
        Value::String(text) => text,
        blocks => {
            let texts = items(&blocks).filter_map(|block| block.get("text")?.as_str());
            texts.collect::<Vec<_>>().join("\n")
        }
    };
    let mut end = ToolEnd { id: result.tool_use_id, output, ..ToolEnd::default() };
    if result.is_error {
        end.status = ToolStatus::Failed;
        let (first, rest) = end.output.split_once('\n').unwrap_or((&end.output, ""));
        let code = first.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
        if code.is_some() && COMMANDS.contains(&name) {
            end.exit_code = code;
            end.output = rest.to_owned();
        }
    } else if EDITS.contains(&name) {
        end.changes.extend(details.change(workspace));
        end.output.clear();
    } else if let Some(stdout) = &details.stdout
        && details.background_task_id.is_none()
    {
        // Some failures count as success, such as a grep with no match. Their exit code is not reported.
        if details.return_code_interpretation.is_none() {
            end.exit_code = Some(0);
        }
        end.output = format!("{stdout}\n{}", details.stderr).trim_matches('\n').to_owned();
    }
    end
}

impl ToolDetails {
    fn change(&self, workspace: &Path) -> Option<FileChange> {
        let path = files::relative(workspace, self.file_path.as_ref()?);
        if self.edit_kind == "create" {
            return Some(FileChange::between(path, None, self.content.as_deref()));
        }
        let write = |hunk: &PatchHunk| {
            let PatchHunk { old_start, old_lines, new_start, new_lines, lines } = hunk;
            let lines: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
            format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n{lines}")
        };
        let diff = self.structured_patch.iter().map(write).collect();
        Some(FileChange { path, kind: ChangeKind::Update, diff })
    }
}
