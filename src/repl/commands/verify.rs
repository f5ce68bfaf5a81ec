//! `/verify`.

use std::path::Path;

use super::{DuringTurn, SlashCommand, misuse, parse_args, split};
use crate::config::keys;
use crate::error::Result;
use crate::event::run::Rules;
use crate::harness::run::{self, OnFailure};
use crate::repl::Shell;
use crate::repl::args::{RepairArgs, RuleArgs, VerifyArgs};
use crate::text;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "verify",
    aliases: &[],
    arguments: "[on | off | status] [COMMAND | auto | FLAGS]",
    about: "Run a check and have failures fixed; with `on`, after each change",
    complete: |typed| typed.first(&["on", "off", "status", "auto", "--accept"]),
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(verify(shell, typed)),
};

/// Whether the checks follow each turn that changes files.
#[derive(Clone)]
pub enum TurnChecks {
    /// The config has not been asked yet.
    AsConfigured,
    On(Rules),
    Off,
}

#[derive(clap::Args, Default)]
struct OnArgs {
    #[command(flatten)]
    checks: RuleArgs,
    #[command(flatten)]
    repairs: RepairArgs,
}

async fn verify(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let rules = match split(typed) {
        ("on", rest) => {
            let rules = rules_for_on(shell, rest)?;
            shell.turn_checks = TurnChecks::On(rules.clone());
            Some(rules)
        }
        ("off", "") => {
            shell.turn_checks = TurnChecks::Off;
            None
        }
        ("status", "") => rules_for_turn(shell),
        ("off", _) => return Err(misuse("verify", typed)),
        _ => return verify_now(shell, typed).await,
    };
    shell.console.out.print(&match rules {
        Some(rules) => format!("After each turn that changes files: {}", describe(&rules)),
        None => "Turns are not checked.".to_owned(),
    })
}

pub(super) fn describe(rules: &Rules) -> String {
    let checks = rules.checks.iter().map(|check| format!("`{}`", text::redact(check)));
    checks.collect::<Vec<_>>().join(", ")
}

/// With no check named, stored or configured, it takes the project's usual one.
fn rules_for_on(shell: &Shell, typed: &str) -> Result<Rules> {
    let args = match typed {
        "" => OnArgs::default(),
        flags if flags.starts_with("--") => parse_args("verify", flags)?,
        check => OnArgs { checks: RuleArgs::of_check(without_quotes(check)), ..OnArgs::default() },
    };
    let config = shell.session.config();
    let rules = args.checks.rules(&args.repairs, lasting_rules(shell), config)?;
    if rules.checks.is_empty() {
        return run::validate_rules(Rules { checks: vec!["auto".to_owned()], ..rules }, config);
    }
    Ok(rules)
}

/// The rules of the session's checks, without what was granted to one run.
pub(super) fn lasting_rules(shell: &Shell) -> Option<Rules> {
    if let TurnChecks::On(rules) = &shell.turn_checks {
        return Some(rules.clone());
    }
    stored_rules(shell).map(Rules::without_grants)
}

fn stored_rules(shell: &Shell) -> Option<Rules> {
    run::standing(shell.session.config(), shell.session.id()).ok()?.rules
}

/// `None` if the next turn is not to be checked.
pub fn rules_for_turn(shell: &mut Shell) -> Option<Rules> {
    if matches!(shell.turn_checks, TurnChecks::AsConfigured)
        && shell.session.config().switch(keys::VERIFY_TURNS)
    {
        shell.turn_checks = rules_for_on(shell, "").map_or_else(
            |error| {
                let next = "`/verify on COMMAND` names a check";
                shell
                    .console
                    .out
                    .warn(&format!("turns are not checked: {}; {next}", error.message));
                TurnChecks::Off
            },
            TurnChecks::On,
        );
    }
    match &shell.turn_checks {
        TurnChecks::On(rules) if shell.session.route().setup().policy.may_write() => {
            Some(rules.clone())
        }
        _ => None,
    }
}

async fn verify_now(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args = match typed {
        "" => VerifyArgs::default(),
        flags if flags.starts_with("--") => parse_args("verify", flags)?,
        check => VerifyArgs::of_check(without_quotes(check)),
    };
    let stored = match &shell.turn_checks {
        TurnChecks::On(rules) => Some(rules.clone()),
        _ => stored_rules(shell),
    };
    let session = &shell.session;
    let rules = args.rules(stored, session.config())?;
    if rules.checks.is_empty() {
        return Err(misuse("verify", typed));
    }
    // An agent that has been asked nothing, or that awaits a plan's approval, must not start editing.
    let may_repair = session.conversation().turn_count > 0
        && session.route().setup().policy.may_write()
        && !shell.plan_review;
    let on_failure = if may_repair { OnFailure::Repair } else { OnFailure::Stop };
    shell.work(async |work, ui| run::verify(work, &rules, on_failure, ui).await).await;
    Ok(())
}

/// A check may be in quotes, as on the command line. A quoted path to a program keeps them.
pub(super) fn without_quotes(check: &str) -> String {
    match shlex::split(check).as_deref() {
        Some([only]) if check.starts_with(['"', '\'']) && !Path::new(only).is_absolute() => {
            only.clone()
        }
        _ => check.to_owned(),
    }
}
