//! `/bisect`.

use super::verify::without_quotes;
use super::{DuringTurn, SlashCommand, misuse};
use crate::error::Result;
use crate::harness::bisect;
use crate::repl::Shell;
use crate::repl::args::{RepairArgs, RuleArgs};

pub const COMMAND: SlashCommand = SlashCommand {
    name: "bisect",
    aliases: &[],
    arguments: "COMMAND | auto",
    about: "Find the turn after which a check began to fail",
    complete: |typed| typed.first(&["auto"]),
    during_turn: DuringTurn::Waits,
    run: |shell, check| Box::pin(bisect(shell, check)),
};

async fn bisect(shell: &mut Shell<'_>, check: &str) -> Result<()> {
    if check.is_empty() {
        return Err(misuse("bisect", check));
    }
    let config = shell.session.config();
    let rules =
        RuleArgs::of_check(without_quotes(check)).rules(&RepairArgs::default(), None, config)?;
    let finding = bisect::bisect(config, &rules, shell.console).await?;
    shell.note_exit_code(finding.exit_code());
    shell.console.out.print(&finding.to_string())
}
