//! `/diagnose`.

use super::{DuringTurn, SlashCommand, misuse};
use crate::diagnose;
use crate::error::Result;
use crate::repl::Shell;
use crate::session::frontend::interruptible;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "diagnose",
    aliases: &["doctor"],
    arguments: "[providers | github]",
    about: "Check the set-up, each provider, or publishing to GitHub",
    complete: |typed| typed.first(&["providers", "github"]),
    during_turn: DuringTurn::Waits,
    run: |shell, topic| Box::pin(run_diagnosis(shell, topic)),
};

async fn run_diagnosis(shell: &mut Shell<'_>, topic: &str) -> Result<()> {
    let config = shell.session.config();
    let diagnosis = match topic {
        "" => interruptible(shell.console, diagnose::doctor(config)).await?,
        "providers" => interruptible(shell.console, diagnose::providers(config)).await?,
        "github" => interruptible(shell.console, diagnose::github(config)).await?,
        _ => return Err(misuse("diagnose", topic)),
    };
    shell.console.out.print(&diagnosis.to_string())
}
