//! `/resume`.

use super::{DuringTurn, SlashCommand, Typed};
use crate::config::{Config, keys};
use crate::error::Result;
use crate::repl::{Picker, Shell, banner, rejoin};
use crate::session::Frontend;
use crate::store::resumable::Resumable;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "resume",
    aliases: &[],
    arguments: "[ID|WORDS]",
    about: "Continue a session, also one begun in Codex or Claude Code",
    complete: ids,
    during_turn: DuringTurn::Waits,
    run: |shell, typed| Box::pin(resume(shell, typed)),
};

fn ids(typed: &Typed) -> Vec<String> {
    Resumable::new(typed.config).newest(20).into_iter().map(|entry| entry.id).collect()
}

async fn resume(shell: &mut Shell<'_>, typed: &str) -> Result<()> {
    let current = shell.session.id();
    let picker = Picker::new(shell.session.config(), |entry| entry.id != current, shell.console);
    let Some(found) = picker.pick(typed).await? else { return Ok(()) };
    if found.id() != current {
        let mut config = Config::clone(shell.session.config());
        config.unset(keys::PROVIDER);
        let opened = rejoin::open(shell.console, config, found).await?;
        shell.replace_session(opened.session);
        shell.has_caught_up = opened.has_caught_up;
    }
    for event in shell.session.take_notices() {
        shell.console.show(&event)?;
    }
    shell.console.out.print(&banner::recap(shell))?;
    shell.warn_if_unconfined();
    let recalled = super::recall_plan(shell);
    shell.has_caught_up = false;
    recalled
}
