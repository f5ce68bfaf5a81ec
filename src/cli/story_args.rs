//! `codexa run --prd`: its flags, and the config that it runs under.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::event::{Event, OnError};
use crate::harness::stories::{Stories, apply_ralph_config};
use crate::store::sessions::Sessions;

#[derive(Args, Default)]
#[command(next_help_heading = "Stories")]
pub struct StoryArgs {
    /// Work through the stories of this prd.json, in place of a prompt
    #[arg(long, value_name = "FILE")]
    pub prd: Option<PathBuf>,
    /// Stop after this many iterations, each one try at a story; 0 is no limit [default: 10]
    #[arg(long, value_name = "N", requires = "prd")]
    iterations: Option<u64>,
    /// Wait this long between iterations [default: 1000]
    #[arg(long, value_name = "MS", requires = "prd")]
    delay: Option<u64>,
    /// What to do when a story fails [default: skip]
    #[arg(long, value_name = "STRATEGY", requires = "prd")]
    on_error: Option<OnError>,
    /// From a stored run.
    #[arg(skip)]
    has_committed: bool,
    /// Do not commit, even if Ralph's autoCommit is set
    #[arg(long, requires = "prd", overrides_with = "commit")]
    no_commit: bool,
    /// Accepted for Ralph's users; a loop always goes on where it stopped
    #[arg(long, hide = true, requires = "prd")]
    resume: bool,
    /// Accepted for Ralph's users; there is no other interface
    #[arg(long, hide = true, requires = "prd")]
    headless: bool,
}

impl StoryArgs {
    /// The flags that a stored run had, if it was a story loop.
    pub fn of_run(sessions: &Sessions, id: &str) -> Result<Option<Self>> {
        let opening = sessions.records(id)?.find(|record| record.event.begins_work());
        let Some(Event::StoriesStarted { file, options, .. }) = opening.map(|record| record.event)
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            prd: Some(file.into()),
            iterations: Some(options.iterations),
            delay: Some(options.delay_ms),
            on_error: Some(options.on_error),
            has_committed: options.commit,
            no_commit: !options.commit,
            ..Self::default()
        }))
    }

    /// The config of a run, and its stories if `--prd` was given.
    pub fn load(
        &self,
        cx: &mut Context,
        turn: &TurnArgs,
        commit: bool,
    ) -> Result<(Config, Option<Stories>)> {
        let Some(file) = &self.prd else { return Ok((cx.turn_config(turn)?, None)) };
        let mut config = cx.config_with_errors(turn)?;
        // Ralph's files may define the agent that a flag names.
        config.errors.retain(|error| error.code != Code::UnknownProvider);
        if let Some(error) = config.errors.first() {
            return Err(error.clone());
        }
        let mut settings = apply_ralph_config(&mut config)?;
        config.fallbacks()?;
        cx.console.configure(&config);
        let options = &mut settings.options;
        options.iterations = self.iterations.unwrap_or(options.iterations);
        options.delay_ms = self.delay.unwrap_or(options.delay_ms);
        options.on_error = self.on_error.unwrap_or(options.on_error);
        options.commit = commit || self.has_committed || (options.commit && !self.no_commit);
        let stories = Stories::load(&config, config.workspace.join(file), settings)?;
        Ok((config, Some(stories)))
    }
}
