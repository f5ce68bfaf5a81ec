//! Where the user is while work runs, and what the loss of their terminal does to it.

use clap::ValueEnum;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Front {
    /// At a command that ends with its terminal.
    #[default]
    Command,
    /// In `--script`, or in an agent's own interface.
    OtherShell,
    /// At the shell's prompt.
    Terminal,
    /// Elsewhere, after `--detach`.
    Detached,
    /// Elsewhere, after `/bg`. That shell says when the job needs them.
    ShellsJob,
}

impl Front {
    pub fn is_shell(self) -> bool {
        matches!(self, Self::Terminal | Self::OtherShell)
    }

    pub fn is_detached(self) -> bool {
        matches!(self, Self::Detached | Self::ShellsJob)
    }

    pub fn is_joinable(self) -> bool {
        self == Self::Terminal || self.is_detached()
    }
}

/// What becomes of a shell's turn when its terminal closes.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OnHangup {
    Continue,
    Stop,
}
