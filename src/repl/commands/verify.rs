//! `/verify`.

use std::path::Path;

use super::{SlashCommand, misuse, parse_args};
use crate::error::Result;
use crate::harness::run::{self, OnFailure};
use crate::repl::Shell;
use crate::repl::args::{RepairArgs, RuleArgs};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "verify",
    aliases: &[],
    arguments: "[COMMAND | auto | FLAGS]",
    about: "Run a check, and have the agent fix a failure; FLAGS are those of `codexa verify`",
    complete: |typed| typed.first(&["auto"]),
    run: |shell, check| Box::pin(verify(shell, check)),
};

async fn verify(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let args = match typed {
        "" => RuleArgs::default(),
        flags if flags.starts_with("--") => parse_args("verify", flags)?,
        check => RuleArgs::of_check(without_quotes(check)),
    };
    let session = &mut shell.session;
    let stored = run::standing(session.config(), session.id()).ok().and_then(|stored| stored.rules);
    let rules = args.rules(&RepairArgs::default(), stored, session.config())?;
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
