//! The arguments that a slash command shares with the command-line command of the same name.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::config::Config;
use crate::error::Result;
use crate::event::run::{Acceptance, Rules};
use crate::harness::run;
use crate::harness::undo::{Confirm, Files, PathFilter, Target};

#[derive(Args)]
pub struct CheckpointArgs {
    /// A name for `diff` and `undo` to find it by
    label: Vec<String>,
}

impl CheckpointArgs {
    pub fn label(&self) -> String {
        self.label.join(" ")
    }
}

#[derive(Args)]
pub struct ListArgs {
    /// How many to list
    #[arg(long, value_name = "N", default_value = "20")]
    pub limit: usize,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The id of a turn, a session or a job; or a label, to show all changes since that checkpoint
    checkpoint: Vec<String>,
    /// Show all that the session changed
    #[arg(long, conflicts_with = "checkpoint")]
    all: bool,
    #[command(flatten)]
    pub paths: PathArgs,
    /// Print a line for each file, and no patch
    #[arg(long)]
    pub stat: bool,
}

impl DiffArgs {
    pub fn target(&self) -> Target {
        if self.all { Target::whole_session() } else { Target::named(&self.checkpoint) }
    }
}

#[derive(Args)]
pub struct PathArgs {
    /// Only this file or folder; repeatable
    #[arg(long, value_name = "PATH")]
    only: Vec<PathBuf>,
    #[command(flatten)]
    skip: SkipArgs,
}

impl PathArgs {
    pub fn filter(&self, config: &Config) -> Result<PathFilter> {
        PathFilter::new(config, &self.only, &self.skip.skip)
    }
}

#[derive(Args)]
pub struct SkipArgs {
    /// Leave this file or folder out; repeatable
    #[arg(long, value_name = "PATH")]
    skip: Vec<PathBuf>,
}

impl SkipArgs {
    pub fn filter(&self, config: &Config) -> Result<PathFilter> {
        PathFilter::new(config, &[], &self.skip)
    }
}

#[derive(Args)]
pub struct JobsArgs {
    /// How many applied or discarded jobs to list; all others always are
    #[arg(long, value_name = "N", default_value = "20")]
    pub limit: usize,
}

#[derive(Args)]
pub struct JobArgs {
    /// The job's id, or a unique prefix
    pub id: String,
}

#[derive(Args)]
pub struct ApplyArgs {
    #[command(flatten)]
    pub job: JobArgs,
    #[command(flatten)]
    pub skip: SkipArgs,
}

#[derive(Args)]
pub struct RedoArgs {
    #[command(flatten)]
    pub skip: SkipArgs,
    #[command(flatten)]
    pub confirm: ConfirmArgs,
}

#[derive(Args)]
pub struct RewindArgs {
    /// How many turns to take back [default: pick from a list]
    #[arg(value_name = "N", value_parser = turn_count)]
    pub count: Option<usize>,
    #[command(flatten)]
    pub files: FilesArgs,
    #[command(flatten)]
    pub confirm: ConfirmArgs,
}

fn turn_count(typed: &str) -> std::result::Result<usize, &'static str> {
    typed.parse().ok().filter(|count| *count > 0).ok_or("it is a number of turns, from 1")
}

#[derive(Args)]
pub struct FilesArgs {
    /// Take back only the conversation
    #[arg(long, conflicts_with = "skip")]
    keep_files: bool,
    #[command(flatten)]
    skip: SkipArgs,
}

impl FilesArgs {
    pub fn choice(&self, config: &Config) -> Result<Files> {
        Ok(if self.keep_files { Files::Keep } else { Files::Restore(self.skip.filter(config)?) })
    }
}

#[derive(Args)]
pub struct UndoArgs {
    /// The id of a turn, a session or an applied job; or a label, to restore that checkpoint
    checkpoint: Vec<String>,
    #[command(flatten)]
    pub paths: PathArgs,
    #[command(flatten)]
    pub confirm: ConfirmArgs,
}

impl UndoArgs {
    pub fn target(&self) -> Target {
        Target::named(&self.checkpoint)
    }
}

#[derive(Args)]
pub struct ConfirmArgs {
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
}

impl ConfirmArgs {
    pub fn choice(&self) -> Confirm {
        if self.yes { Confirm::Skip } else { Confirm::Ask }
    }
}

#[derive(Args)]
pub struct TrustArgs {
    #[arg(default_value = "status", ignore_case = true)]
    change: Trust,
}

#[derive(Clone, Copy, ValueEnum)]
enum Trust {
    On,
    Off,
    Status,
}

impl TrustArgs {
    /// Whether the project is to be trusted. `None` leaves it as it is.
    pub fn wanted(&self) -> Option<bool> {
        match self.change {
            Trust::On => Some(true),
            Trust::Off => Some(false),
            Trust::Status => None,
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Checks")]
pub struct RuleArgs {
    /// A command that must exit with 0; repeatable. `auto` finds the project's usual one
    #[arg(long, value_name = "CMD")]
    verify: Vec<String>,
    /// A path that may not change without review, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Let the agent change tests and the checks' own scripts
    #[arg(long)]
    allow_test_changes: bool,
    /// End a check after this long; 0 is no limit [default: 600]
    #[arg(long, value_name = "SECONDS")]
    check_timeout: Option<u64>,
    /// Never run a check outside the sandbox, and give it no more network than the agent has
    #[arg(long)]
    sandbox_checks: bool,
    /// Run the checks with your own permissions, outside the sandbox
    #[arg(long, conflicts_with = "sandbox_checks")]
    no_sandbox_checks: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Checks")]
pub struct RepairArgs {
    /// The most turns to spend on fixing failed checks [default: 3]
    #[arg(long, value_name = "N")]
    max_repairs: Option<u32>,
    /// Have this provider review the change once the checks pass
    #[arg(long, value_name = "PROVIDER")]
    review_with: Option<String>,
    /// Commit the work once it passes, without your own edits; with --prd, each story
    #[arg(long)]
    pub commit: bool,
}

#[derive(Args, Default)]
pub struct VerifyArgs {
    /// Accept what agents have done to tests and protected paths so far
    #[arg(long, help_heading = "Checks")]
    accept: bool,
    #[command(flatten)]
    checks: RuleArgs,
}

impl VerifyArgs {
    pub fn of_check(check: String) -> Self {
        Self { accept: false, checks: RuleArgs::of_check(check) }
    }

    pub fn rules(&self, stored: Option<Rules>, config: &Config) -> Result<Rules> {
        let mut rules = self.checks.rules(&RepairArgs::default(), stored, config)?;
        if self.accept {
            rules.acceptance = Some(Acceptance::Everything);
        }
        Ok(rules)
    }
}

impl RuleArgs {
    pub fn of_check(check: String) -> Self {
        Self { verify: vec![check], ..Self::default() }
    }

    /// Applies the flags on top of a run's `stored` rules, or else on top of the config's.
    pub fn rules(
        &self,
        repairs: &RepairArgs,
        stored: Option<Rules>,
        config: &Config,
    ) -> Result<Rules> {
        let configured = run::rules_of(config);
        let mut rules = stored.unwrap_or_else(|| configured.clone());
        if !self.verify.is_empty() {
            rules.checks.clone_from(&self.verify);
        } else if rules.checks.is_empty() {
            rules.checks = configured.checks;
        }
        rules.protect.extend(self.protect.iter().cloned());
        rules.allow_test_changes |= self.allow_test_changes;
        rules.acceptance = self.allow_test_changes.then_some(Acceptance::AllButProtectedPaths);
        if self.sandbox_checks || self.no_sandbox_checks {
            rules.sandbox_checks = self.sandbox_checks;
            rules.no_sandbox_checks = self.no_sandbox_checks;
        }
        rules.check_timeout = self.check_timeout.unwrap_or(rules.check_timeout);
        rules.max_repairs = repairs.max_repairs.unwrap_or(rules.max_repairs);
        rules.review_with = repairs.review_with.clone().or(rules.review_with);
        rules.commit |= repairs.commit;
        run::validate_rules(rules, config)
    }
}
