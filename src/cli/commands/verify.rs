//! `codexa verify`.

use crate::cli::context::{Context, conclude};
use crate::cli::flags::{Stored, TurnArgs};
use crate::cli::place::Needs;
use crate::cli::story_args::StoryArgs;
use crate::error::{Outcome, Result};
use crate::event::SessionKind;
use crate::event::run::Rules;
use crate::harness::run::{self, OnFailure, Standing};
use crate::harness::{integration, jobs};
use crate::repl::args;
use crate::store::log;
use crate::store::sessions::{Sessions, Summary};

#[derive(clap::Args)]
#[group(skip)]
pub struct VerifyArgs {
    #[command(flatten)]
    stored: Stored,
    /// Save nothing
    #[arg(long)]
    ephemeral: bool,
    #[command(flatten)]
    verify: args::VerifyArgs,
}

pub async fn run(args: VerifyArgs, cx: &mut Context) -> Result<u8> {
    cx.go_to_session(args.stored.id.as_deref(), Needs::Files)?;
    let config = cx.turn_config(&TurnArgs { ephemeral: args.ephemeral, ..TurnArgs::default() })?;
    let sessions = Sessions::new(&config.paths);
    let stored = match &args.stored.id {
        Some(prefix) => Some(run::standing(&config, &sessions.find(Some(prefix))?)?),
        None => run::newest_to_verify(&config)?,
    };
    let stored_rules = stored.as_ref().and_then(|stored| stored.rules.clone());
    let rules = args.verify.rules(stored_rules, &config)?;
    if rules.checks.is_empty() {
        return Err(run::no_checks("verify"));
    }
    if !args.ephemeral {
        integration::require_writable(&config.paths)?;
    }
    let mut session = match stored {
        Some(stored) if args.stored.id.is_some() || may_decide(&rules, &stored, &sessions)? => {
            let id = &stored.summary.id;
            cx.resume_session(jobs::enter(config, id)?, id)?
        }
        _ => cx.new_session(config, SessionKind::Run)?,
    };
    let finished = session
        .work(&mut cx.console, async |work, ui| {
            run::verify(work, &rules, OnFailure::Stop, ui).await
        })
        .await;
    Ok(conclude(session, &finished, &mut cx.console).await)
}

/// Whether these checks may decide the outcome of a session that the user has not named.
fn may_decide(rules: &Rules, newest: &Standing, sessions: &Sessions) -> Result<bool> {
    let Summary { id, outcome, .. } = &newest.summary;
    // The owner may be an open shell, or the run whose agent is calling this command.
    if log::has_owner(&sessions.folder(id)) {
        return Ok(false);
    }
    let has_stories_left = !matches!(outcome, Outcome::Complete | Outcome::Unverified)
        && StoryArgs::of_run(sessions, id)?.is_some();
    let covers_its_checks = newest.judged_by.iter().all(|check| rules.checks.contains(check));
    Ok(!newest.concerns.is_empty() || (covers_its_checks && !has_stories_left))
}
