//! The commands about the set-up itself: config, agents, diagnostics, updates and completions.

use std::sync::Arc;

use clap::{CommandFactory, Subcommand, ValueEnum};
use serde_json::json;

use super::{Cli, Context, TurnArgs};
use crate::agent::interface;
use crate::config::{Listing, trust};
use crate::error::{Code, Error, Result};
use crate::event::SessionKind;
use crate::session::Session;
use crate::{diagnose, term, text, update};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Hand the terminal to the agent's own interface
    Discuss {
        /// A first prompt
        #[arg(value_name = "PROMPT")]
        words: Vec<String>,
        #[command(flatten)]
        turn: TurnArgs,
    },
    /// Check the agents, the sandbox, git and the config, and give remedies
    Doctor,
    /// List your config files, MCP servers, known projects and past Codex sessions
    Inspect {
        /// Also ask the agent for its tools
        #[arg(long)]
        tools: bool,
        /// The agent to ask
        #[arg(long, visible_alias = "agent", value_name = "NAME")]
        provider: Option<String>,
    },
    /// List an agent's models and their reasoning levels
    Models {
        /// The agent to ask [default: the active one]
        #[arg(long, visible_alias = "agent", value_name = "NAME")]
        provider: Option<String>,
    },
    /// Show the config, or trust this project
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
    },
    /// Install a newer Codexa
    Update {
        /// Only say whether there is one
        #[arg(long)]
        check: bool,
    },
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum ConfigAction {
    /// Show each value with the layer that it came from; this is the default
    Show {
        #[command(flatten)]
        turn: Box<TurnArgs>,
    },
    /// Let this project's files choose programs, checks and permissions
    Trust {
        #[arg(default_value = "status")]
        change: Trust,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Trust {
    On,
    Off,
    Status,
}

impl Command {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        let only = |provider| TurnArgs { provider, ..TurnArgs::default() };
        match self {
            Self::Discuss { words, turn } => return discuss(&words, &turn, cx).await,
            Self::Doctor => {
                let report =
                    diagnose::doctor(&Arc::new(cx.config_with_errors(&TurnArgs::default())?)).await;
                cx.console.report(&report, &report)?;
                return Ok(report.failed.into());
            }
            Self::Inspect { tools, provider } => {
                let inventory =
                    diagnose::inspect(&Arc::new(cx.config_with_errors(&only(provider))?), tools)
                        .await?;
                cx.console.report(&inventory, &inventory)?;
            }
            Self::Models { provider } => models(&only(provider), cx).await?,
            Self::Config { action: None } => show_config(&TurnArgs::default(), cx)?,
            Self::Config { action: Some(ConfigAction::Show { turn }) } => show_config(&turn, cx)?,
            Self::Config { action: Some(ConfigAction::Trust { change }) } => {
                // A broken project file must not stand in the way of distrusting it.
                let config = cx.config_with_errors(&TurnArgs::default())?;
                if change != Trust::Status {
                    trust::set(&config.paths, &config.project_root, change == Trust::On)?;
                }
                let (root, trusted) =
                    (&config.project_root, trust::is_trusted(&config.paths, &config.project_root)?);
                cx.console.report(
                    &json!({"project_root": root.to_string_lossy(), "trusted": trusted}),
                    trust::describe(root, trusted),
                )?;
            }
            Self::Update { check } => {
                let config = cx.config()?;
                let report = if check {
                    update::check(&config).await?
                } else {
                    update::install(&config).await?
                };
                cx.console.report(&report, &report)?;
            }
            Self::Completions { shell } => {
                let script = completions(shell);
                cx.console
                    .report(&json!({"shell": shell.to_string(), "script": script}), &script)?;
            }
        }
        Ok(0)
    }
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "codexa", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn show_config(turn: &TurnArgs, cx: &mut Context) -> Result<()> {
    let session = Session::new(cx.shell_config(turn)?, SessionKind::Chat)?;
    let listing = Listing::of(session.config(), session.provider());
    cx.console.report(&listing, &listing)
}

async fn models(turn: &TurnArgs, cx: &mut Context) -> Result<()> {
    let config = cx.turn_config(turn)?;
    let mut session = cx.new_session(config, SessionKind::Chat)?;
    let models = session.models(&mut cx.console).await?;
    let rows: Vec<_> =
        models.iter().map(|model| [text::clean(&model.id), model.describe()]).collect();
    let table = if rows.is_empty() {
        format!("{} lists no models; --model takes any name.", session.provider().name)
    } else {
        text::table(&rows)
    };
    session.close().await;
    cx.console.report(&models, table)
}

async fn discuss(words: &[String], turn: &TurnArgs, cx: &mut Context) -> Result<u8> {
    if !term::stdin::is_terminal() || cx.console.json() {
        return Err(Error::usage(Code::NoTerminal, "an agent's own interface needs a terminal")
            .hint("use `codexa exec` in a script"));
    }
    let config = cx.turn_config(turn)?;
    let setup = cx.new_session(config, SessionKind::Chat)?.setup();
    let mut command = interface::discussion(
        &setup,
        Some(words.join(" ")).filter(|prompt| !prompt.is_empty()).as_deref(),
    )
    .await?;
    cx.console.note(&format!(
        "this is {}'s own interface; Codexa keeps no log or checkpoint of it",
        setup.driver().label
    ));
    Ok(cx.console.run_foreground(&mut command).await?.try_into().unwrap_or(1))
}
