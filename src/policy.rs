//! What an agent may do: the mode, and the explicit settings that refine it.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// These can name commands that git, an agent or Codexa runs, so writing to one amounts to running a command.
pub const PROTECTED: [&str; 8] =
    [".git", ".codex", ".codexa", ".claude", ".mcp.json", ".vibe", ".gemini", ".ralph-tui"];

/// Ordered from the strictest to the loosest, as is `Sandbox`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// No write of any kind
    #[value(alias = "ask")]
    Suggest,
    /// Edits need no approval; commands do, unless an OS sandbox confines them
    #[value(alias = "auto", alias = "add")]
    AutoEdit,
    /// Edits and commands need approval only outside the sandbox or workspace
    #[default]
    #[value(alias = "default", alias = "plan")]
    FullAuto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ApprovalPolicy {
    /// Every command and edit needs approval.
    Untrusted,
    #[value(alias = "on-failure")]
    OnRequest,
    /// Whatever would need approval is denied.
    Never,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_serialized!(Mode, Sandbox, ApprovalPolicy);

/// The permissions of one turn, with every layer already resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub mode: Mode,
    pub sandbox: Sandbox,
    pub approval: ApprovalPolicy,
    pub network: bool,
    /// Writable in addition to the workspace.
    pub writable_roots: Vec<PathBuf>,
    /// No sandbox and no approvals.
    pub yolo: bool,
    /// A sandbox or network limit came from a flag or `/permissions`, so an agent with no sandbox is refused.
    pub demands_sandbox: bool,
}

/// The settings that a `Policy` is resolved from. `None` leaves the choice to the mode.
#[derive(Clone, Debug, Default)]
pub struct RequestedPolicy {
    pub mode: Mode,
    pub sandbox: Option<Sandbox>,
    pub approval: Option<ApprovalPolicy>,
    pub network: bool,
    pub writable_roots: Vec<PathBuf>,
    pub yolo: bool,
    pub demands_sandbox: bool,
}

/// The part of the requested policy that is logged, so that a resumed session has no looser permissions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub mode: Mode,
    pub sandbox: Option<Sandbox>,
    pub approval: Option<ApprovalPolicy>,
    /// Set only where the user chose it.
    pub network: Option<bool>,
}

impl RequestedPolicy {
    pub fn resolve(self, agent_has_sandbox: bool) -> Policy {
        let read_only_without_sandbox =
            !agent_has_sandbox && !self.yolo && self.sandbox == Some(Sandbox::ReadOnly);
        let unlimited = Policy {
            mode: Mode::FullAuto,
            sandbox: Sandbox::DangerFullAccess,
            approval: ApprovalPolicy::Never,
            network: true,
            writable_roots: Vec::new(),
            yolo: true,
            demands_sandbox: false,
        };
        if self.mode == Mode::Suggest || read_only_without_sandbox {
            // An approved command could write, so approval is never requested.
            return Policy {
                mode: Mode::Suggest,
                sandbox: Sandbox::ReadOnly,
                network: false,
                yolo: false,
                ..unlimited
            };
        }
        if self.yolo {
            return unlimited;
        }
        let sandbox = self.sandbox.unwrap_or(Sandbox::WorkspaceWrite);
        let unconfined_commands_ask = agent_has_sandbox
            && self.mode == Mode::AutoEdit
            && sandbox == Sandbox::DangerFullAccess;
        let usual = if unconfined_commands_ask {
            ApprovalPolicy::Untrusted
        } else {
            ApprovalPolicy::OnRequest
        };
        Policy {
            mode: self.mode,
            sandbox,
            approval: self.approval.unwrap_or(usual),
            network: self.network || sandbox == Sandbox::DangerFullAccess,
            writable_roots: self.writable_roots,
            yolo: false,
            demands_sandbox: self.demands_sandbox,
        }
    }
}

impl Policy {
    pub fn may_write(&self) -> bool {
        self.mode != Mode::Suggest
    }

    /// Whether `path` lies in the workspace or a writable root, with symlinks resolved. It need not exist.
    pub fn covers(&self, workspace: &Path, path: &Path) -> bool {
        let Some(path) = resolve_links(&workspace.join(path)) else { return false };
        let roots = self.writable_roots.iter().map(PathBuf::as_path);
        std::iter::once(workspace)
            .chain(roots)
            .filter_map(resolve_links)
            .any(|root| path.starts_with(root))
    }
}

/// Where a write to the absolute `path` would land. `None` when a dangling link or `..` below a missing folder hides that.
pub fn resolve_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let mut resolved = existing.canonicalize().ok()?;
    for part in rest.components() {
        match part {
            Component::Normal(name) => resolved.push(name),
            _ => return None,
        }
    }
    Some(resolved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_lifts_suggest() {
        let requested = RequestedPolicy {
            mode: Mode::Suggest,
            sandbox: Some(Sandbox::DangerFullAccess),
            approval: Some(ApprovalPolicy::OnRequest),
            yolo: true,
            ..RequestedPolicy::default()
        };
        let policy = requested.resolve(true);
        assert_eq!(
            (policy.sandbox, policy.approval, policy.yolo),
            (Sandbox::ReadOnly, ApprovalPolicy::Never, false)
        );
    }

    #[test]
    fn read_only_means_suggest_where_no_sandbox_exists() {
        let requested =
            RequestedPolicy { sandbox: Some(Sandbox::ReadOnly), ..RequestedPolicy::default() };
        assert_eq!(requested.clone().resolve(false).mode, Mode::Suggest);
        assert_eq!(requested.resolve(true).approval, ApprovalPolicy::OnRequest);
    }

    #[test]
    fn auto_edit_asks_for_unconfined_commands() {
        let requested = RequestedPolicy {
            mode: Mode::AutoEdit,
            sandbox: Some(Sandbox::DangerFullAccess),
            ..RequestedPolicy::default()
        };
        assert_eq!(requested.resolve(true).approval, ApprovalPolicy::Untrusted);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_dots_cannot_leave_the_workspace() {
        let top = tempfile::tempdir().unwrap();
        let workspace = top.path().join("work");
        std::fs::create_dir(&workspace).unwrap();
        std::os::unix::fs::symlink(top.path(), workspace.join("up")).unwrap();
        std::os::unix::fs::symlink(top.path().join("absent"), workspace.join("dangling")).unwrap();
        let policy = RequestedPolicy::default().resolve(true);
        for (path, inside) in [
            ("new/file", true),
            ("up/work/a", true),
            ("up/a", false),
            ("../a", false),
            ("new/../../a", false),
            ("dangling", false),
        ] {
            assert_eq!(policy.covers(&workspace, Path::new(path)), inside, "{path}");
        }
    }
}
