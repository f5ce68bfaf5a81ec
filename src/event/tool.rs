//! Tool calls, the file changes that they make and the approvals that they need.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    /// The title is the command line.
    Command,
    /// The title is the path or paths.
    Edit,
    Read,
    Search,
    Web,
    Subagent,
    Other,
}

impl ToolKind {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Command => "run",
            Self::Edit => "edit",
            Self::Read => "read",
            Self::Search => "search",
            Self::Web => "web",
            Self::Subagent => "agent",
            Self::Other => "tool",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    #[default]
    Completed,
    Failed,
    Declined,
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolEnd {
    pub id: String,
    pub status: ToolStatus,
    pub exit_code: Option<i32>,
    /// The session measures it when the agent does not.
    pub duration_ms: Option<u64>,
    /// All of it. The session cuts a long one, and names its side file in `output_file`.
    pub output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_file: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FileChange>,
    /// For a call that was declined, where known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denial: Option<Denial>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denial {
    pub by: Denier,
    /// Empty if none was given.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Denier {
    User,
    Codexa,
    /// One of the user's or the project's rules for the agent.
    Rule,
    Hook,
    /// The agent's own mode or safety check.
    Agent,
}

impl Denial {
    pub fn new(by: Denier, reason: impl Into<String>) -> Self {
        Self { by, reason: reason.into() }
    }
}

/// Completes "denied".
impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.by {
            Denier::User => "by you",
            Denier::Codexa => "by Codexa",
            Denier::Rule => "by a rule",
            Denier::Hook => "by a hook",
            Denier::Agent => "by the agent's own checks",
        })?;
        if self.reason.is_empty() { Ok(()) } else { write!(f, ": {}", self.reason) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Add,
    Update,
    Delete,
}

impl ChangeKind {
    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Add => "added",
            Self::Update => "changed",
            Self::Delete => "deleted",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative when inside the workspace.
    pub path: String,
    pub kind: ChangeKind,
    /// Unified hunks, with no file header.
    pub diff: String,
}

impl FileChange {
    /// `None` stands for a file that does not exist.
    pub fn between(path: String, old: Option<&str>, new: Option<&str>) -> Self {
        let kind = match (old, new) {
            (None, _) => ChangeKind::Add,
            (_, None) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_millis(500))
            .diff_lines(old.unwrap_or_default(), new.unwrap_or_default())
            .unified_diff()
            .missing_newline_hint(false)
            .to_string();
        Self { path, kind, diff }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalKind {
    Command,
    Edit,
    Tool,
}

/// Something that an agent may do only with the user's consent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub kind: ApprovalKind,
    /// The whole command, the paths, or the tool with its arguments. "Always" remembers exactly this.
    pub subject: String,
    pub changes: Vec<FileChange>,
    pub reason: Option<String>,
    /// Who asks. The session fills it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
}

impl Approval {
    pub fn new(kind: ApprovalKind, subject: String) -> Self {
        Self { kind, subject, changes: Vec::new(), reason: None, provider: None }
    }

    /// "Always" for a confined command must not also let it out, so the subject differs.
    pub fn to_leave_sandbox(command: &str, reason: String) -> Self {
        let subject = format!("{command}  # not sandboxed");
        Self { reason: Some(reason), ..Self::new(ApprovalKind::Command, subject) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allowed,
    AllowedForSession,
    #[default]
    Denied,
    /// Denied because there was no terminal to ask on.
    Unattended,
    /// Denied by `suggest` or by `approval_policy = "never"`.
    Forbidden,
}

impl Decision {
    pub fn allows(self) -> bool {
        matches!(self, Self::Allowed | Self::AllowedForSession)
    }

    pub fn denial(self) -> Option<Denial> {
        match self {
            Self::Allowed | Self::AllowedForSession => None,
            Self::Denied => Some(Denial::new(Denier::User, "")),
            Self::Unattended => {
                Some(Denial::new(Denier::Codexa, "it needs approval and there is nobody to ask"))
            }
            Self::Forbidden => {
                Some(Denial::new(Denier::Codexa, "the mode or approval policy does not allow it"))
            }
        }
    }
}
