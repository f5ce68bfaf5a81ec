//! Checks and undo.

use std::path::Path;

use super::{Command, Typed, misuse, nothing};
use crate::error::Result;
use crate::harness::run::{self, rules_of, standing};
use crate::harness::undo::{self, Direction, Target};
use crate::repl::Shell;

const LISTED: usize = 20;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "verify",
        aliases: &[],
        arguments: "[COMMAND|auto]",
        about: "Run a check, and have the agent repair a failure",
        complete: |typed| typed.first(&["auto"]),
        run: |shell, check| Box::pin(verify(shell, check)),
    },
    Command {
        name: "diff",
        aliases: &[],
        arguments: "[CHECKPOINT] [--stat]",
        about: "Show what the last turn changed",
        complete: checkpoint_ids,
        run: |shell, name| Box::pin(diff(shell, name)),
    },
    Command {
        name: "undo",
        aliases: &[],
        arguments: "[CHECKPOINT] [--yes]",
        about: "Take back what the last turn changed",
        complete: checkpoint_ids,
        run: |shell, name| Box::pin(restore(shell, Direction::Undo, name)),
    },
    Command {
        name: "redo",
        aliases: &[],
        arguments: "[--yes]",
        about: "Take back the last undo",
        complete: nothing,
        run: |shell, extra| Box::pin(restore(shell, Direction::Redo, extra)),
    },
    Command {
        name: "checkpoint",
        aliases: &[],
        arguments: "[LABEL]",
        about: "Save the working tree, to compare with or go back to",
        complete: nothing,
        run: |shell, label| {
            Box::pin(async {
                shell.console.print(&undo::name(shell.session.config(), label).await?.saved())
            })
        },
    },
    Command {
        name: "checkpoints",
        aliases: &[],
        arguments: "",
        about: "List the checkpoints",
        complete: nothing,
        run: |shell, _| {
            Box::pin(async {
                shell.console.print(&undo::table(&undo::list(shell.session.config(), LISTED)?))
            })
        },
    },
];

fn checkpoint_ids(typed: &Typed) -> Vec<String> {
    undo::list(typed.config, LISTED).into_iter().flatten().map(|entry| entry.id).collect()
}

fn target<'a>(name: &'a str, session: &'a str) -> Target<'a> {
    Target { name: Some(name).filter(|name| !name.is_empty()), session: Some(session) }
}

/// The rest of `arguments`, and whether `flag` stood before or after it.
fn without_flag<'a>(arguments: &'a str, flag: &str) -> (&'a str, bool) {
    let rest = arguments.strip_prefix(flag).or_else(|| arguments.strip_suffix(flag));
    (rest.unwrap_or(arguments).trim(), rest.is_some())
}

/// Takes a check as `codexa verify` would have it too: after `--verify`, or in quotes.
fn check_in(arguments: &str) -> String {
    let check = arguments.strip_prefix("--verify ").unwrap_or(arguments).trim();
    match shlex::split(check).as_deref() {
        Some([only]) if check.starts_with(['"', '\'']) && !Path::new(only).is_absolute() => {
            only.clone()
        }
        _ => check.to_owned(),
    }
}

async fn verify(shell: &mut Shell<'_>, check: &str) -> Result<()> {
    let (session, console) = (&mut shell.session, &mut *shell.console);
    let stored = standing(session.config(), session.id()).ok().and_then(|stored| stored.rules);
    let mut rules = stored.unwrap_or_else(|| rules_of(session.config()));
    if !check.is_empty() {
        rules.checks = vec![check_in(check)];
    } else if rules.checks.is_empty() {
        return Err(misuse("verify", check));
    }
    let rules = run::validate_rules(rules, session.config())?;
    // An agent that has been asked nothing, or that awaits a plan's approval, must not start editing.
    let repairs = session.conversation.turn_count > 0
        && session.setup().policy.may_write()
        && !shell.plan_review;
    let report = if repairs {
        run::verify_and_repair(session, &rules, console).await
    } else {
        run::verify(session, &rules, console).await
    };
    session.finish(report.outcome, &report.text, console)?;
    shell.note_exit_code(report.exit_code());
    Ok(())
}

async fn diff(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    let (name, stat) = without_flag(name, "--stat");
    let diff = undo::diff(shell.session.config(), target(name, shell.session.id())).await?;
    shell.console.print_changes(&diff.changes, &diff.patch, stat)
}

async fn restore(shell: &mut Shell<'_>, direction: Direction, name: &str) -> Result<()> {
    let (name, yes) = without_flag(name, "--yes");
    if direction == Direction::Redo && !name.is_empty() {
        return Err(misuse("redo", name));
    }
    let restored = undo::restore(
        shell.session.config(),
        direction,
        target(name, shell.session.id()),
        !yes,
        shell.console,
    )
    .await?;
    shell.console.print(&restored.to_string())
}
