//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice};

use super::context::Context;
use super::place::Needs;
use crate::config::{Config, Front, Invocation, keys};
use crate::error::{Error, Result};
use crate::policy::{Mode, Sandbox};
use crate::store::sessions::Sessions;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Everywhere")]
pub struct GlobalArgs {
    /// Load a config profile
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
    /// Set a config key for this command; repeatable
    #[arg(short, long, global = true, value_name = "KEY=VALUE")]
    pub config: Vec<String>,
    /// Work in this folder
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub cd: Option<PathBuf>,
    /// Write no escape sequences, as with TERM=dumb
    #[arg(long, global = true)]
    pub plain: bool,
    /// Print only the answer and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Print JSON: one event a line for a turn, and otherwise one value
    #[arg(long, global = true)]
    pub json: bool,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, global = true, action = clap::ArgAction::Version)]
    version: (),
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Turns")]
pub struct TurnArgs {
    /// The provider: codex, claude, vibe, antigravity, local, opencode, gemini-cli, qwen, copilot, kimi, or a name from [[agents]]
    #[arg(long, visible_alias = "agent", value_name = "NAME")]
    pub provider: Option<String>,
    /// The model, by the agent's name for it
    #[arg(short, long)]
    pub model: Option<String>,
    /// The reasoning level, such as low, medium, high or xhigh
    #[arg(long, value_name = "LEVEL")]
    pub reasoning: Option<String>,
    /// What the agent may do without asking [default: full-auto]
    #[arg(long, ignore_case = true, value_parser = mode_name())]
    pub mode: Option<String>,
    /// What commands may write; an agent with no sandbox is refused
    #[arg(long)]
    pub sandbox: Option<Sandbox>,
    /// Another writable folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub add_dir: Vec<PathBuf>,
    /// Turn off the sandbox and all approvals
    #[arg(long, conflicts_with = "sandbox")]
    pub yolo: bool,
    /// Providers that take over after a rate limit or an outage
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub fallback: Vec<String>,
    /// End a turn after this long; 0 is no limit
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Do not read piped stdin
    #[arg(long)]
    pub no_stdin: bool,
    /// Add this to the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub instructions: Option<String>,
    /// Save nothing: no session, history or checkpoint
    #[arg(long)]
    pub ephemeral: bool,
}

/// Keeps the name as typed, since `plan` also turns on plan review.
fn mode_name() -> clap::builder::PossibleValuesParser {
    <Mode as clap::ValueEnum>::value_variants()
        .iter()
        .filter_map(clap::ValueEnum::to_possible_value)
        .collect::<Vec<_>>()
        .into()
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

// Which stored session to continue.
#[derive(Args, Clone, Default)]
pub struct ContinueArgs {
    /// Continue the newest session in this folder; the shell takes the newest that a shell had
    #[arg(long = "continue", conflicts_with = "resume")]
    pub continue_newest: bool,
    /// Continue the session whose id starts with this, also one of Codex or Claude Code; with no id, pick one
    #[arg(long, value_name = "ID")]
    pub resume: Option<Option<String>>,
}

#[derive(Args)]
pub struct Stored {
    /// The session's id, or a unique prefix [default: the newest in this folder]
    pub id: Option<String>,
}

impl ContinueArgs {
    pub fn id(&self) -> Option<&str> {
        self.resume.as_ref()?.as_deref()
    }
}

impl Stored {
    /// With the config of the session's own folder.
    pub fn find(&self, cx: &mut Context) -> Result<(Config, Sessions, String)> {
        cx.go_to_session(self.id.as_deref(), Needs::Log)?;
        let config = cx.config()?;
        let sessions = Sessions::new(&config.paths);
        sessions.find(self.id.as_deref()).map(|id| (config, sessions, id))
    }
}

pub fn invocation(global: &GlobalArgs, turn: &TurnArgs) -> Result<Invocation> {
    let texts = [
        ("--provider", keys::PROVIDER, turn.provider.clone()),
        ("--model", keys::MODEL, turn.model.clone()),
        ("--reasoning", keys::REASONING, turn.reasoning.clone()),
        ("--mode", keys::MODE, turn.mode.clone()),
        ("--sandbox", keys::SANDBOX, turn.sandbox.map(|sandbox| sandbox.to_string())),
    ];
    let mut flags: Vec<_> = texts
        .into_iter()
        .filter_map(|(flag, key, value)| Some((flag, key, value?.into())))
        .collect();
    if !turn.fallback.is_empty() {
        flags.push(("--fallback", keys::FALLBACK, turn.fallback.clone().into()));
    }
    Ok(Invocation {
        profile: global.profile.clone(),
        overrides: global.config.clone(),
        flags,
        add_dirs: turn
            .add_dir
            .iter()
            .map(|folder| crate::paths::existing_folder(folder, "--add-dir"))
            .collect::<std::result::Result<_, Error>>()?,
        yolo: turn.yolo,
        ephemeral: turn.ephemeral,
        front: Front::Command,
        instructions: turn.instructions.clone(),
        timeout: turn.timeout.filter(|limit| !limit.is_zero()),
    })
}
