//! The commands, each in a file of its name.

mod apply;
mod attach;
mod bisect;
mod cancel;
mod check;
mod checkpoint;
mod checkpoints;
mod claim;
pub mod completions;
mod config;
mod diff;
mod discard;
mod discuss;
mod doctor;
mod events;
pub mod exec;
mod inspect;
mod jobs;
mod memory;
mod models;
mod plan;
mod redo;
mod resume;
mod review;
mod rewind;
mod run;
mod runs;
mod sessions;
mod setup;
mod skill;
mod status;
mod undo;
mod update;
mod verify;

use super::context::Context;
use super::flags::{Stored, TurnArgs};
use crate::error::Result;
use crate::harness::integration::hook;
use crate::harness::jobs::Order;
use crate::repl::args::{
    ApplyArgs, CheckpointArgs, DiffArgs, JobArgs, JobsArgs, ListArgs, RedoArgs, UndoArgs,
};

// Only the chosen command is built. A doc comment on an `Args` struct would replace its summary.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Subcommand {
    /// Run one turn and exit
    Exec(exec::ExecArgs),
    /// Give an agent a task, and have it fix failures until your checks pass
    Run(run::RunArgs),
    /// Continue a run, on the same agent thread
    Resume(resume::ResumeArgs),
    /// Run a session's checks again, with no agent
    Verify(verify::VerifyArgs),
    /// List this folder's runs and other sessions, newest first
    Runs(sessions::ListingArgs),
    /// Show a run's outcome and evidence
    Status(status::StatusArgs),
    /// Print a run's log, one event a line
    Events(events::EventsArgs),
    /// Watch a run or a job until it ends, and answer its questions; Ctrl-C leaves it running
    Attach(Stored),
    /// Stop a run from another terminal
    Cancel(cancel::CancelArgs),
    /// List this folder's jobs, newest first
    Jobs(JobsArgs),
    /// Merge a job's work into the workspace
    Apply(ApplyArgs),
    /// Stop a job, and delete its work
    Discard(JobArgs),
    #[command(name = Order::SUBCOMMAND, hide = true)]
    JobOfShell,
    /// Save the working tree, to compare with or restore later
    Checkpoint(CheckpointArgs),
    /// List the checkpoints, newest first
    Checkpoints(ListArgs),
    /// Show what the last turn or run changed
    Diff(DiffArgs),
    /// Undo what the last turn or run changed
    Undo(UndoArgs),
    /// Reverse the last undo or rewind
    Redo(RedoArgs),
    /// Take back a session's last turns: their files, and the conversation
    Rewind(rewind::Args),
    /// Find the turn after which a check began to fail
    Bisect(bisect::BisectArgs),
    /// Plan a task without changing anything, as Markdown, JSON or stories
    Plan(plan::PlanArgs),
    /// Review the uncommitted changes, a branch, a commit, or a diff on stdin
    Review {
        #[command(flatten)]
        args: review::ReviewArgs,
        #[command(flatten)]
        turn: TurnArgs,
    },
    /// Keep notes about this folder, which are sent to the agent when they are relevant to a prompt
    Memory(memory::MemoryArgs),
    /// Turn a complete run into a skill, and test it with a replay
    Skill(skill::SkillArgs),
    /// Check the changes, the package or a stored session: pass, fail or unknown
    Check(check::CheckArgs),
    /// Record what a subagent concluded; it never counts as verification
    Claim(claim::ClaimArgs),
    /// Teach Codex or Claude Code to call Codexa from its own chat
    Setup(setup::SetupArgs),
    #[command(name = hook::SUBCOMMAND, hide = true)]
    Hook(setup::HookArgs),
    /// List, read, search, export and delete this folder's sessions
    Sessions(sessions::SessionsArgs),
    /// Open the agent's own interface
    Discuss(discuss::DiscussArgs),
    /// Check the agents, the sandbox, git and the config, and suggest fixes
    Doctor,
    /// List your config files, MCP servers, known projects and past Codex sessions
    Inspect(inspect::InspectArgs),
    /// List a provider's models and their reasoning levels
    Models {
        /// The provider to ask [default: the active one]
        #[arg(long, visible_alias = "agent", value_name = "NAME")]
        provider: Option<String>,
    },
    /// Show the config, or trust this project
    Config {
        #[command(subcommand)]
        action: Option<config::ConfigAction>,
    },
    /// Install a newer Codexa
    Update(update::UpdateArgs),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

impl Subcommand {
    /// Returns the exit code.
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        match self {
            Self::Exec(args) => exec::run(args, cx).await,
            Self::Run(args) => run::run(args, cx).await,
            Self::Resume(args) => resume::run(args, cx).await,
            Self::Verify(args) => verify::run(args, cx).await,
            Self::Runs(args) => runs::run(args, cx),
            Self::Status(args) => status::run(args, cx).await,
            Self::Events(args) => events::run(args, cx).await,
            Self::Attach(args) => attach::run(args, cx).await,
            Self::Cancel(args) => cancel::run(args, cx).await,
            Self::Jobs(args) => jobs::run(args, cx).await,
            Self::Apply(args) => apply::run(args, cx).await,
            Self::Discard(args) => discard::run(args, cx).await,
            Self::JobOfShell => jobs::run_order(cx).await,
            Self::Checkpoint(args) => checkpoint::run(args, cx).await,
            Self::Checkpoints(args) => checkpoints::run(args, cx),
            Self::Diff(args) => diff::run(args, cx).await,
            Self::Undo(args) => undo::run(args, cx).await,
            Self::Redo(args) => redo::run(args, cx).await,
            Self::Rewind(args) => rewind::run(args, cx).await,
            Self::Bisect(args) => bisect::run(args, cx).await,
            Self::Plan(args) => plan::run(args, cx).await,
            Self::Review { args, turn } => review::run(args, turn, cx).await,
            Self::Memory(args) => memory::run(args, cx).await,
            Self::Skill(args) => skill::run(args, cx).await,
            Self::Check(args) => check::run(args, cx).await,
            Self::Claim(args) => claim::run(args, cx).await,
            Self::Setup(args) => setup::run(args, cx),
            Self::Hook(args) => setup::run_hook(args, cx).await,
            Self::Sessions(args) => sessions::run(args, cx).await,
            Self::Discuss(args) => discuss::run(args, cx).await,
            Self::Doctor => doctor::run(cx).await,
            Self::Inspect(args) => inspect::run(args, cx).await,
            Self::Models { provider } => models::run(provider, cx).await,
            Self::Config { action } => config::run(action, cx),
            Self::Update(args) => update::run(args, cx).await,
            Self::Completions { shell } => completions::run(shell, cx),
        }
    }
}
