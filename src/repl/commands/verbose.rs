//! `/verbose`.

use super::{DuringTurn, SlashCommand, misuse};
use crate::config::keys;
use crate::error::Result;
use crate::repl::SET_BY;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "verbose",
    aliases: &["debug"],
    arguments: "[off | minimal | moderate | full]",
    about: "Choose how much tool activity is shown; with no argument, toggle full",
    complete: |typed| typed.first(&LEVELS),
    during_turn: DuringTurn::Waits,
    run: |shell, level| Box::pin(async move { verbose(shell, level) }),
};

const LEVELS: [&str; 4] = ["off", "minimal", "moderate", "full"];

fn verbose(shell: &mut Shell, typed: &str) -> Result<()> {
    let config = shell.session.config();
    let level = match typed {
        "" if config.text(keys::TRACING) == Some("full") => "moderate",
        "" | "on" => "full",
        level => level,
    };
    shell.change_config(|config| {
        config.set(keys::TRACING, level, SET_BY).map_err(|_| misuse("verbose", typed))
    })?;
    shell.console.out.print(&format!("verbose: {}", level.to_lowercase()))
}
