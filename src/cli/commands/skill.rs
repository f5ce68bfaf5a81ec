//! `codexa skill`.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use crate::cli::context::{Context, lines_or};
use crate::cli::flags::TurnArgs;
use crate::error::{Code, Outcome, Result};
use crate::event::Event;
use crate::harness::shelf::{Scope, SkillHost};
use crate::harness::skills::{self, Skill, SkillState};
use crate::session::Frontend;
use crate::session::Sieve;
use crate::term::{Console, one_line};
use crate::text;

#[derive(Args)]
pub struct SkillArgs {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Have an agent draft a skill from a complete run
    Propose {
        /// Any unique start of the run's id [default: the newest]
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
    /// Retire a skill, and withdraw its exported copies
    Deprecate {
        id: String,
        /// Why; it is kept with the skill
        #[arg(value_name = "REASON")]
        words: Vec<String>,
        /// The reason, as a flag
        #[arg(long, value_name = "TEXT", conflicts_with = "words")]
        reason: Option<String>,
    },
}

const GATE_SHUT: Outcome = Outcome::ChecksFailed;

pub async fn run(args: SkillArgs, cx: &mut Context) -> Result<u8> {
    match args.action.unwrap_or(Action::List).run(cx).await {
        Err(error) if error.code == Code::SkillBlocked => {
            cx.console.error(&error);
            Ok(GATE_SHUT.exit_code())
        }
        result => result,
    }
}

impl Action {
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
                tell(console, &skill, "Proposed")?;
            }
            Self::List => {
                let (found, unread) = skills::list(config);
                unread.iter().for_each(|error| console.out.warn(&error.to_string()));
                let row = |skill: &Skill| {
                    [
                        skill.id.clone(),
                        skill.status().to_string(),
                        one_line(&skill.description(), 70),
                    ]
                };
                let table = text::table(&found.iter().map(row).collect::<Vec<_>>());
                let empty =
                    "There is no skill in this folder yet; `codexa skill propose` drafts one.";
                let values: Vec<Value> = found.iter().map(to_json).collect();
                console.out.report(&values, lines_or(table.lines().map(str::to_owned), empty))?;
            }
            Self::Review { id } => review(console, &skills::load(config, &id)?)?,
            Self::Replay { id, setup, .. } => {
                let skill =
                    skills::replay(config, &id, setup.as_deref(), &mut progress(console)).await?;
                let passed =
                    skill.record.replay.iter().all(|last| last.outcome == Outcome::Complete);
                let mut value = to_json(&skill);
                value["passed"] = passed.into();
                console
                    .out
                    .report(&value, format!("{}\n{}", replay_line(&skill), next_step(&skill)))?;
                return Ok(if passed { 0 } else { GATE_SHUT.exit_code() });
            }
            Self::Promote { id } => tell(console, &skills::promote(config, &id)?, "Promoted")?,
            Self::Improve { id, reason, .. } => {
                let skill =
                    skills::improve(config, &id, reason.as_deref(), &mut progress(console)).await?;
                tell(console, &skill, "Rewrote")?;
            }
            Self::Export { id, target, scope, force } => {
                let path = skills::export(config, &id, target, scope, force)?.display().to_string();
                let value = json!({"id": id, "target": target, "path": path});
                console.out.report(&value, format!("Exported {id} to {path}"))?;
            }
            Self::Deprecate { id, words, reason } => {
                let reason = reason.unwrap_or_else(|| words.join(" "));
                let (skill, copies) = skills::deprecate(config, &id, &reason)?;
                let mut value = to_json(&skill);
                value["withdrawn"] = json!(copies);
                let lines = copies.iter().map(|path| format!("Withdrew {}", path.display()));
                console
                    .out
                    .report(&value, lines_or(lines.chain([format!("Deprecated {id}")]), ""))?;
            }
        }
        Ok(0)
    }
}

/// Shows an agent's activity and leaves stdout to the command's own result. An error comes back as that result.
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

fn to_json(skill: &Skill) -> Value {
    let record = &skill.record;
    json!({
        "id": skill.id,
        "status": skill.status(),
        "description": skill.description(),
        "path": skill.path.to_string_lossy(),
        "run": record.origin.run,
        "checks": record.origin.rules.checks.iter().map(|check| text::redact(check)).collect::<Vec<_>>(),
        "created_at": record.created_at,
        "replay": record.replay,
        "blockers": skill.blockers(),
        "exports": record.exports,
        "deprecated": record.deprecated,
    })
}

fn tell(console: &mut Console, skill: &Skill, verb: &str) -> Result<()> {
    let text = format!("{verb} {}\nText: {}\n{}", skill.id, skill.path.display(), next_step(skill));
    console.out.report(&to_json(skill), text)
}

fn next_step(skill: &Skill) -> String {
    let id = &skill.id;
    let current = skill.record.replay.as_ref().filter(|last| last.text_hash == skill.text_hash());
    match (skill.status(), current) {
        (SkillState::Deprecated, _) => {
            format!("Next: codexa skill propose {}", skill.record.origin.run)
        }
        (SkillState::Active, _) => {
            format!("Next: codexa skill export {id} --target codex (or claude)")
        }
        (_, None) => format!("Next: codexa skill replay {id}"),
        (_, Some(last)) if last.outcome == Outcome::Complete => {
            format!("Next: codexa skill promote {id}")
        }
        _ => format!("Next: codexa skill improve {id}, or edit its text; then replay it"),
    }
}

fn replay_line(skill: &Skill) -> String {
    skill.record.replay.as_ref().map_or("Replay: none".to_owned(), |last| {
        let verdict = if last.outcome == Outcome::Complete { "passed" } else { "failed" };
        format!(
            "Replay: {verdict} on {}, {}: {}",
            last.provider,
            text::local_time(&last.at),
            last.summary
        )
    })
}

fn review(console: &mut Console, skill: &Skill) -> Result<()> {
    let record = &skill.record;
    let mut lines = vec![
        skill.text.clone(),
        format!("Status: {} {}", skill.status(), record.deprecated.as_deref().unwrap_or_default())
            .trim_end()
            .to_owned(),
        format!("Text: {}", skill.path.display()),
        format!("From run: {}", record.origin.run),
        replay_line(skill),
    ];
    lines.extend(record.exports.iter().map(|path| format!("Exported: {}", path.display())));
    lines.extend(skill.blockers().iter().map(|blocker| format!("Blocked: {blocker}")));
    lines.push(next_step(skill));
    let mut value = to_json(skill);
    value["text"] = skill.text.as_str().into();
    console.out.report(&value, lines.join("\n"))
}
