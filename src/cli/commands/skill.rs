//! `codexa skill`.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::config::Config;
use crate::error::{Code, Outcome, Result};
use crate::event::Event;
use crate::harness::shelf::{Scope, SkillHost};
use crate::harness::skills::{self, Skill};
use crate::session::{Frontend, Sieve};
use crate::term::{Console, one_line};
use crate::text;

#[derive(Args)]
pub struct SkillArgs {
    #[command(subcommand)]
    action: Option<SkillCommand>,
}

#[derive(Subcommand)]
enum SkillCommand {
    /// Have an agent draft a skill from a complete run
    Propose {
        /// The run's id, or a unique prefix [default: the newest]
        run: Option<String>,
        #[command(flatten)]
        turn: TurnArgs,
    },
    /// List this folder's skills; this is the default
    List,
    /// Print a skill, its replay and what blocks its promotion
    Review { id: String },
    /// Have a fresh agent do the run's task with the skill, in a copy, under the run's checks
    Replay {
        id: String,
        /// Prepare the copy with this command, instead of copying ignored files
        #[arg(long, value_name = "CMD")]
        setup: Option<String>,
        #[command(flatten)]
        turn: TurnArgs,
    },
    /// Make a skill active, if a replay of its current text has passed
    Promote { id: String },
    /// Have an agent rewrite a skill, which then needs a new replay
    Improve {
        id: String,
        /// What should be better
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        turn: TurnArgs,
    },
    /// Put an active skill where an agent finds it
    Export {
        id: String,
        /// The agent
        #[arg(long)]
        target: SkillHost,
        /// Where to put it
        #[arg(long, default_value = "user")]
        scope: Scope,
        /// Overwrite a copy that you edited
        #[arg(long)]
        force: bool,
    },
    /// Retire a skill, and remove its exported copies
    Deprecate {
        id: String,
        /// A reason to keep with the skill
        #[arg(value_name = "REASON")]
        words: Vec<String>,
        /// The reason, as a flag
        #[arg(long, value_name = "TEXT", conflicts_with = "words")]
        reason: Option<String>,
    },
}

pub async fn run(args: SkillArgs, cx: &mut Context) -> Result<u8> {
    match args.action.unwrap_or(SkillCommand::List).run(cx).await {
        Err(error) if error.code == Code::SkillBlocked => {
            cx.console.error(&error);
            Ok(Outcome::ChecksFailed.exit_code())
        }
        result => result,
    }
}

impl SkillCommand {
    async fn run(self, cx: &mut Context) -> Result<u8> {
        let config = &match &self {
            Self::Propose { turn, .. } | Self::Replay { turn, .. } | Self::Improve { turn, .. } => {
                cx.turn_config(turn)?
            }
            _ => cx.config()?,
        };
        let console = &mut cx.console;
        match self {
            Self::Propose { run, .. } => {
                let skill = skills::propose(config, run.as_deref(), &mut progress(console)).await?;
                announce(console, &skill, "Proposed")?;
            }
            Self::List => list(config, console)?,
            Self::Review { id } => {
                let skill = skills::load(config, &id)?;
                let mut value = skill.to_json();
                value["text"] = skill.text.as_str().into();
                console.out.report(&value, skill.page())?;
            }
            Self::Replay { id, setup, .. } => {
                let skill =
                    skills::replay(config, &id, setup.as_deref(), &mut progress(console)).await?;
                let passed = !skill.last_replay_failed();
                let mut value = skill.to_json();
                value["passed"] = passed.into();
                let text = format!("{}\n{}", skill.replay_line(), skill.next_step());
                console.out.report(&value, text)?;
                return Ok(if passed { 0 } else { Outcome::ChecksFailed.exit_code() });
            }
            Self::Promote { id } => announce(console, &skills::promote(config, &id)?, "Promoted")?,
            Self::Improve { id, reason, .. } => {
                let skill =
                    skills::improve(config, &id, reason.as_deref(), &mut progress(console)).await?;
                announce(console, &skill, "Rewrote")?;
            }
            Self::Export { id, target, scope, force } => {
                let path = skills::export(config, &id, target, scope, force)?.display().to_string();
                let value = json!({"id": id, "target": target, "path": path});
                console.out.report(&value, format!("Exported {id} to {path}"))?;
            }
            Self::Deprecate { id, words, reason } => {
                let reason = reason.unwrap_or_else(|| words.join(" "));
                let (skill, copies) = skills::deprecate(config, &id, &reason)?;
                let mut value = skill.to_json();
                value["withdrawn"] = json!(copies);
                let lines = copies.iter().map(|path| format!("Withdrew {}", path.display()));
                console.out.report(
                    &value,
                    text::lines_or(lines.chain([format!("Deprecated {id}")]), ""),
                )?;
            }
        }
        Ok(0)
    }
}

/// Shows the agent's activity, but not its messages or errors: the command prints its own result.
fn progress(console: &mut Console) -> impl Frontend {
    let json = console.out.json();
    Sieve::new(console, move |event: &Event| {
        use Event::{Error, Message, MessageAbandoned, TextDelta};
        !json
            && !matches!(
                event,
                Message { .. } | TextDelta { .. } | MessageAbandoned { .. } | Error(_)
            )
    })
}

fn list(config: &Config, console: &mut Console) -> Result<()> {
    let (found, unreadable) = skills::list(config);
    for error in unreadable {
        console.out.warn(&error.to_string());
    }
    let row = |skill: &Skill| {
        [skill.id.clone(), skill.status().to_string(), one_line(&skill.description(), 70)]
    };
    let table = text::table(&found.iter().map(row).collect::<Vec<_>>());
    let empty = "There is no skill in this folder yet; `codexa skill propose` drafts one.";
    let values: Vec<Value> = found.iter().map(Skill::to_json).collect();
    console.out.report(&values, text::lines_or(table.lines().map(str::to_owned), empty))
}

fn announce(console: &mut Console, skill: &Skill, verb: &str) -> Result<()> {
    let text =
        format!("{verb} {}\nText: {}\n{}", skill.id, skill.path.display(), skill.next_step());
    console.out.report(&skill.to_json(), text)
}
