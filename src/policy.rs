//! What an agent may do: the mode, and the explicit settings that refine it.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// These can name commands that git, an agent or Codexa runs, so writing to one amounts to running a command.
pub const PROTECTED: [&str; 14] = [
    ".git",
    ".agents",
    ".claude",
    ".codex",
    ".codexa",
    ".gemini",
    ".kimi-code",
    ".mcp.json",
    ".opencode",
    ".qwen",
    ".ralph-tui",
    ".vibe",
    "opencode.json",
    "opencode.jsonc",
];

/// These are protected too, in a folder that is not.
pub const COPILOT_SETTINGS: [&str; 5] = [
    ".github/copilot",
    ".github/extensions",
    ".github/hooks",
    ".github/lsp.json",
    ".github/mcp.json",
];

/// Claude Code checks out a subagent's copy of the project here.
pub const SUBAGENT_COPIES: &str = ".claude/worktrees";

/// How a provider's commands get into a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sandboxing {
    /// The agent has its own.
    Own,
    /// Codexa runs the commands, in its sandbox.
    Direct,
    /// The agent starts each command through our wrapper. Its hooks and MCP servers stay outside.
    Wrapper,
    /// The agent's whole process is in our sandbox.
    WholeProcess,
}

impl Sandboxing {
    /// Whether `read-only` and the network key mean what they do in Codex. Other agents were not written for them.
    fn follows_codex(self) -> bool {
        matches!(self, Self::Own | Self::Direct)
    }
}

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
    /// Paths and patterns, as the user wrote them.
    pub deny_read: Vec<String>,
    /// No sandbox and no approvals.
    pub yolo: bool,
    /// The user asked Codexa itself for a sandbox or network limit, so a provider that cannot keep it is refused.
    pub demands_sandbox: bool,
}

/// The settings that a `Policy` is resolved from. `None` leaves the choice to the mode.
#[derive(Clone, Debug, Default)]
pub struct RequestedPolicy {
    pub mode: Mode,
    pub sandbox: Option<Sandbox>,
    pub approval: Option<ApprovalPolicy>,
    pub network: Network,
    pub writable_roots: Vec<PathBuf>,
    pub deny_read: Vec<String>,
    pub yolo: bool,
    pub demands_sandbox: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Network {
    On,
    /// Codex's default, or a value in its files. The local provider follows it too.
    #[default]
    OffForCodex,
    Off,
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
    pub fn resolve(self, sandboxing: Sandboxing) -> Policy {
        let follows_codex = sandboxing.follows_codex();
        let means_suggest = !follows_codex && !self.yolo && self.sandbox == Some(Sandbox::ReadOnly);
        let unlimited = Policy {
            mode: Mode::FullAuto,
            sandbox: Sandbox::DangerFullAccess,
            approval: ApprovalPolicy::Never,
            network: true,
            writable_roots: Vec::new(),
            deny_read: Vec::new(),
            yolo: true,
            demands_sandbox: false,
        };
        if self.mode == Mode::Suggest || means_suggest {
            // An approved command could write, so approval is never requested.
            return Policy {
                mode: Mode::Suggest,
                sandbox: Sandbox::ReadOnly,
                network: false,
                deny_read: self.deny_read,
                yolo: false,
                ..unlimited
            };
        }
        if self.yolo {
            return unlimited;
        }
        let sandbox = self.sandbox.unwrap_or(Sandbox::WorkspaceWrite);
        let is_lifted = sandbox == Sandbox::DangerFullAccess;
        let usual = if follows_codex && is_lifted && self.mode == Mode::AutoEdit {
            ApprovalPolicy::Untrusted
        } else {
            ApprovalPolicy::OnRequest
        };
        let network = match self.network {
            Network::On => true,
            Network::OffForCodex => !follows_codex,
            Network::Off => false,
        };
        Policy {
            mode: self.mode,
            sandbox,
            approval: self.approval.unwrap_or(usual),
            network: network || is_lifted,
            writable_roots: self.writable_roots,
            deny_read: self.deny_read,
            yolo: false,
            demands_sandbox: !is_lifted && (self.demands_sandbox || self.network == Network::Off),
        }
    }
}

impl Policy {
    pub fn may_write(&self) -> bool {
        self.mode != Mode::Suggest
    }

    /// Whether the user has switched the sandbox off.
    pub fn is_lifted(&self) -> bool {
        self.sandbox == Sandbox::DangerFullAccess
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

/// Adds to a `deny_read` list the paths that it lacks.
pub fn deny_also(denied: &mut Vec<String>, paths: impl IntoIterator<Item = String>) {
    for path in paths {
        if !denied.contains(&path) {
            denied.push(path);
        }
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
        let policy = requested.resolve(Sandboxing::Own);
        assert_eq!(
            (policy.sandbox, policy.approval, policy.yolo),
            (Sandbox::ReadOnly, ApprovalPolicy::Never, false)
        );
    }

    #[test]
    fn read_only_means_suggest_for_agents_that_were_not_written_for_it() {
        let requested =
            RequestedPolicy { sandbox: Some(Sandbox::ReadOnly), ..RequestedPolicy::default() };
        assert_eq!(requested.clone().resolve(Sandboxing::Wrapper).mode, Mode::Suggest);
        assert_eq!(requested.resolve(Sandboxing::Own).approval, ApprovalPolicy::OnRequest);
    }

    #[test]
    fn auto_edit_asks_for_unconfined_commands() {
        let requested = RequestedPolicy {
            mode: Mode::AutoEdit,
            sandbox: Some(Sandbox::DangerFullAccess),
            ..RequestedPolicy::default()
        };
        assert_eq!(requested.resolve(Sandboxing::Own).approval, ApprovalPolicy::Untrusted);
    }

    #[test]
    fn codexs_network_default_leaves_other_agents_online() {
        let has_network = |network, sandboxing| {
            RequestedPolicy { network, ..RequestedPolicy::default() }.resolve(sandboxing).network
        };
        assert!(!has_network(Network::OffForCodex, Sandboxing::Direct));
        assert!(has_network(Network::OffForCodex, Sandboxing::Wrapper));
        assert!(!has_network(Network::Off, Sandboxing::Wrapper));
    }

    #[cfg(unix)]
    #[test]
    fn links_and_dots_cannot_leave_the_workspace() {
        let top = tempfile::tempdir().unwrap();
        let workspace = top.path().join("work");
        std::fs::create_dir(&workspace).unwrap();
        std::os::unix::fs::symlink(top.path(), workspace.join("up")).unwrap();
        std::os::unix::fs::symlink(top.path().join("absent"), workspace.join("dangling")).unwrap();
        let policy = RequestedPolicy::default().resolve(Sandboxing::Own);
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
