//! The items of a turn, and how those that are tool calls are shown.

use std::path::Path;

use serde::Deserialize;

use crate::event::{ChangeKind, FileChange, ToolEnd, ToolKind, ToolStatus};
use crate::files;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadItem {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub status: ItemStatus,
    pub duration_ms: Option<u64>,
    #[serde(flatten)]
    pub kind: ItemKind,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemStatus {
    Failed,
    Declined,
    #[default]
    #[serde(other)]
    Completed,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ItemKind {
    UserMessage {},
    #[serde(alias = "plan")]
    AgentMessage {
        #[serde(default)]
        text: String,
    },
    CommandExecution {
        command: String,
        aggregated_output: Option<String>,
        exit_code: Option<i32>,
    },
    FileChange {
        changes: Vec<Patch>,
    },
    McpToolCall {
        server: String,
        tool: String,
        result: Option<McpResult>,
        error: Option<McpError>,
    },
    DynamicToolCall {
        tool: String,
    },
    CollabAgentToolCall {
        tool: String,
        prompt: Option<String>,
        #[serde(default)]
        receiver_thread_ids: Vec<String>,
    },
    SubAgentActivity {
        kind: SubagentActivity,
        agent_thread_id: String,
        agent_path: Option<String>,
    },
    WebSearch {
        #[serde(default)]
        query: String,
    },
    ImageView {
        path: String,
    },
    ImageGeneration {},
    ContextCompaction {},
    #[serde(other)]
    Unknown,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SubagentActivity {
    Started,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct McpResult {
    #[serde(default)]
    content: Vec<McpContent>,
}

#[derive(Deserialize)]
struct McpContent {
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
pub struct McpError {
    message: String,
}

#[derive(Deserialize)]
pub struct Patch {
    path: String,
    kind: PatchKind,
    /// For an added or deleted file, its content.
    #[serde(default)]
    diff: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum PatchKind {
    Add,
    Delete,
    Update {
        move_path: Option<String>,
    },
    #[serde(other)]
    Other,
}

impl ThreadItem {
    /// The kind and title of the call. `None` if the item is not a tool call.
    pub fn describe(&self, workspace: &Path) -> Option<(ToolKind, String)> {
        Some(match &self.kind {
            ItemKind::CommandExecution { command, .. } => {
                (ToolKind::Command, command_line(command))
            }
            ItemKind::FileChange { changes } => {
                let paths: Vec<String> = changes.iter().map(|one| one.name(workspace)).collect();
                (ToolKind::Edit, paths.join(", "))
            }
            ItemKind::McpToolCall { server, tool, .. } => {
                (ToolKind::Other, format!("{server}.{tool}"))
            }
            ItemKind::DynamicToolCall { tool } => (ToolKind::Other, tool.clone()),
            ItemKind::CollabAgentToolCall { tool, prompt: Some(prompt), .. } => {
                (ToolKind::Subagent, format!("{tool} {prompt}"))
            }
            ItemKind::CollabAgentToolCall { tool, .. } => (ToolKind::Subagent, tool.clone()),
            ItemKind::WebSearch { query } => (ToolKind::Web, query.clone()),
            ItemKind::ImageView { path } => (ToolKind::Read, files::relative(workspace, path)),
            ItemKind::ImageGeneration {} => (ToolKind::Other, "generate an image".to_owned()),
            _ => return None,
        })
    }

    pub fn changes(&self, workspace: &Path) -> Vec<FileChange> {
        match &self.kind {
            ItemKind::FileChange { changes } => {
                changes.iter().map(|patch| patch.change(workspace)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn into_end(self, workspace: &Path) -> ToolEnd {
        let mut end = ToolEnd {
            changes: self.changes(workspace),
            id: self.id,
            status: match self.status {
                ItemStatus::Failed => ToolStatus::Failed,
                ItemStatus::Declined => ToolStatus::Declined,
                ItemStatus::Completed => ToolStatus::Completed,
            },
            duration_ms: self.duration_ms.filter(|duration| *duration > 0),
            ..ToolEnd::default()
        };
        match self.kind {
            ItemKind::CommandExecution { aggregated_output, exit_code, .. } => {
                end.output = aggregated_output.unwrap_or_default();
                end.exit_code = exit_code;
            }
            ItemKind::McpToolCall { error: Some(error), .. } => end.output = error.message,
            ItemKind::McpToolCall { result: Some(result), .. } => {
                let parts: Vec<String> = result.content.into_iter().map(|part| part.text).collect();
                end.output = parts.join("\n");
            }
            _ => {}
        }
        end
    }
}

impl Patch {
    fn name(&self, workspace: &Path) -> String {
        let path = files::relative(workspace, &self.path);
        match &self.kind {
            PatchKind::Update { move_path: Some(moved) } => {
                format!("{path} -> {}", files::relative(workspace, moved))
            }
            _ => path,
        }
    }

    fn change(&self, workspace: &Path) -> FileChange {
        let path = self.name(workspace);
        match self.kind {
            PatchKind::Add => FileChange::between(path, None, Some(&self.diff)),
            PatchKind::Delete => FileChange::between(path, Some(&self.diff), None),
            _ => FileChange { path, kind: ChangeKind::Update, diff: self.diff.clone() },
        }
    }
}

/// What the model wrote, without the system shell that Codex wraps it in.
pub fn command_line(command: &str) -> String {
    let is_system_shell = |program: &str| {
        let (folder, name) = program.rsplit_once('/').unwrap_or(("/bin", program));
        ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"].contains(&folder)
            && ["sh", "bash", "zsh"].contains(&name)
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script])
            if is_system_shell(shell) && (flag == "-lc" || flag == "-c") =>
        {
            script.clone()
        }
        _ => command.to_owned(),
    }
}
