//! The one account of what limits a provider. The banner, `/status`, `/mode`, `/permissions` and `doctor` all show it.

use super::codex::own_sandbox;
use super::{Setup, claude};
use crate::config::Plugin;
use crate::policy::{ApprovalPolicy, Mode, Sandbox, Sandboxing};
use crate::process::sandbox::{self, Blocked, Mechanism};

pub struct Protection<'a> {
    setup: &'a Setup,
    commands: Commands,
}

/// What confines the provider's commands.
#[derive(PartialEq)]
enum Commands {
    /// The agent is offered no way to run one.
    NotRun,
    AgentsSandbox,
    /// The agent's own sandbox does not start, so a command runs only if the user lets it out.
    AgentsSandboxFails,
    OurSandbox(Mechanism),
    Lifted,
    NoSandbox,
}

impl Setup {
    pub fn protection(&self) -> Protection<'_> {
        let sandboxing = self.driver().sandboxing;
        let commands = match self.mechanism() {
            _ if self.policy.is_lifted() => Commands::Lifted,
            _ if sandboxing == Sandboxing::Own && own_sandbox::fails() => {
                Commands::AgentsSandboxFails
            }
            _ if sandboxing == Sandboxing::Own => Commands::AgentsSandbox,
            Some(mechanism) if self.policy.may_write() => Commands::OurSandbox(mechanism),
            None if self.policy.may_write() => Commands::NoSandbox,
            Some(mechanism) if sandboxing == Sandboxing::Direct && mechanism.can_be_read_only() => {
                Commands::OurSandbox(mechanism)
            }
            _ => Commands::NotRun,
        };
        Protection { setup: self, commands }
    }
}

impl Protection<'_> {
    /// Whether nothing limits what a command writes or reaches.
    pub fn is_unconfined(&self) -> bool {
        matches!(self.commands, Commands::Lifted | Commands::NoSandbox)
    }

    /// Whether the settings and hooks that exist are read-only to commands, in the workspace too.
    pub fn protects_settings(&self) -> bool {
        match &self.commands {
            Commands::OurSandbox(mechanism) => mechanism.protects_inside(),
            _ => !self.is_unconfined(),
        }
    }

    /// Whether the mode alone has each command wait for approval.
    pub fn commands_ask(&self) -> bool {
        let policy = &self.setup.policy;
        let is_local = self.setup.driver().sandboxing == Sandboxing::Direct;
        match self.commands {
            Commands::NoSandbox if is_local => true,
            Commands::NoSandbox => policy.mode == Mode::AutoEdit,
            // Codex and the local provider get this as their approval policy, which the user can override.
            Commands::Lifted if is_local || self.setup.driver().sandboxing == Sandboxing::Own => {
                false
            }
            Commands::Lifted => policy.mode == Mode::AutoEdit,
            _ => false,
        }
    }

    /// What the mode means for this provider on this machine.
    pub fn mode(&self) -> String {
        let policy = &self.setup.policy;
        let asks = if policy.approval == ApprovalPolicy::Never { "is denied" } else { "asks" };
        if policy.yolo {
            "--yolo has turned off the sandbox and all approvals".to_owned()
        } else if !policy.may_write() {
            "nothing is written".to_owned()
        } else if policy.approval == ApprovalPolicy::Untrusted {
            "every command and edit asks".to_owned()
        } else if self.commands == Commands::AgentsSandboxFails {
            format!("its sandbox cannot start here; an edit or command outside it {asks}")
        } else if policy.sandbox == Sandbox::ReadOnly {
            format!("the sandbox is read-only, so every write {asks}")
        } else if self.commands_ask() {
            format!("edits run unasked; a command {asks}, since nothing confines it")
        } else if self.is_unconfined() {
            "edits and commands run unasked, and nothing confines commands".to_owned()
        } else {
            format!("edits and commands run unasked inside the sandbox; leaving it {asks}")
        }
    }

    /// What the user must know before a turn. It follows "with PROVIDER,".
    pub fn warning(&self) -> Option<String> {
        match &self.commands {
            Commands::Lifted => Some("commands are not sandboxed".to_owned()),
            Commands::NoSandbox => {
                Some("commands are not sandboxed: nothing on this machine confines them".to_owned())
            }
            Commands::AgentsSandboxFails => Some(format!(
                "commands fail unless you let them out of its sandbox, which cannot start here; {}",
                sandbox::remedy()
            )),
            Commands::OurSandbox(mechanism) if !mechanism.protects_inside() => Some(format!(
                "commands run under {}, which cannot protect git's hooks and config or the agents' \
                 settings inside the workspace",
                mechanism.name()
            )),
            _ => None,
        }
    }

    /// What enforces the policy, in sentences.
    pub fn enforcement(&self) -> Vec<String> {
        let Setup { policy, provider, .. } = self.setup;
        let label = self.setup.driver().label;
        let sandboxing = self.setup.driver().sandboxing;
        let mut lines = vec![match &self.commands {
            Commands::NotRun if sandboxing == Sandboxing::Direct => {
                "Codexa refuses edits and commands.".to_owned()
            }
            Commands::NotRun if sandboxing == Sandboxing::WholeProcess => format!(
                "{label}'s edits and commands are refused, and Codexa's sandbox lets it write only its own state."
            ),
            Commands::NotRun => {
                format!("{label} gets only its reading tools, with MCP servers off.")
            }
            Commands::AgentsSandbox => {
                format!("{label}'s own OS sandbox enforces the write and network limits.")
            }
            Commands::AgentsSandboxFails => format!(
                "{label}'s own sandbox cannot start here, and it cannot use Landlock; {}.",
                sandbox::remedy()
            ),
            Commands::OurSandbox(mechanism) if sandboxing == Sandboxing::WholeProcess => {
                format!(
                    "Codexa's sandbox ({}) confines all of {}.",
                    mechanism.name(),
                    provider.name
                )
            }
            Commands::OurSandbox(mechanism) => {
                format!("Codexa's sandbox ({}) confines each command.", mechanism.name())
            }
            Commands::Lifted if policy.deny_read.is_empty() => {
                "Nothing confines commands: the sandbox is switched off.".to_owned()
            }
            Commands::Lifted => "Nothing confines commands, but for codexa.deny_read.".to_owned(),
            Commands::NoSandbox => {
                format!("Nothing confines commands on this machine; {}.", sandbox::remedy())
            }
        }];
        if provider.plugin == Plugin::Claude
            && policy.may_write()
            && claude::settings::has_own_sandbox(&self.setup.config)
        {
            lines.push(format!(
                "Where {label}'s own sandbox runs a command, as your settings ask, its write and network limits hold instead."
            ));
        }
        let checks_edits = matches!(sandboxing, Sandboxing::Direct | Sandboxing::Wrapper);
        if checks_edits && policy.may_write() && !policy.is_lifted() {
            lines.push("Codexa checks the path of each edit.".to_owned());
        }
        if let Commands::OurSandbox(mechanism) = &self.commands {
            lines.extend(mechanism.gaps());
        }
        if sandboxing == Sandboxing::WholeProcess && policy.approval == ApprovalPolicy::Untrusted {
            lines.push(format!("What {} allows by itself may still run unasked.", provider.name));
        }
        if sandboxing != Sandboxing::Direct {
            let tells_why_it_asks = !matches!(provider.plugin, Plugin::Acp | Plugin::Antigravity);
            lines.push(if policy.yolo || !tells_why_it_asks {
                format!(
                    "Your hooks and deny rules for {} hold; its questions go by the mode.",
                    provider.name
                )
            } else {
                format!("Your rules and hooks for {} hold as well.", provider.name)
            });
        }
        lines
    }

    /// Whether the project's own files take part.
    pub fn trust(&self) -> String {
        let Setup { config, provider, .. } = self.setup;
        if config.trusted {
            "trusted".to_owned()
        } else if (self.setup.driver().trusts_project)(config) {
            format!(
                "trusted in {}, which loads its own settings here, but not in Codexa",
                provider.name
            )
        } else {
            "not trusted; only its instructions and the rules that forbid are used".to_owned()
        }
    }

    /// Says what the sandbox stopped, and how to allow it.
    pub fn explain(&self, blocked: &Blocked) -> String {
        let policy = &self.setup.policy;
        let how = match blocked {
            Blocked::Read(_) => blocked.how_to_allow(),
            _ if !policy.may_write() => "another mode allows more".to_owned(),
            Blocked::Network => blocked.how_to_allow(),
            _ if policy.sandbox == Sandbox::ReadOnly => {
                "it is read-only; `/permissions sandbox` or `--sandbox` changes that".to_owned()
            }
            _ => blocked.how_to_allow(),
        };
        let loopback = match (&self.commands, blocked) {
            (Commands::OurSandbox(mechanism), Blocked::Network) if !mechanism.has_namespaces() => {
                format!(", which under {} includes loopback", mechanism.name())
            }
            _ => String::new(),
        };
        format!("the sandbox stopped {}{loopback}; {how}", blocked.what())
    }
}
