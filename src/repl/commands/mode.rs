//! `/mode`.

use super::{DuringTurn, SlashCommand, misuse};
use crate::config::keys;
use crate::error::Result;
use crate::policy::Mode;
use crate::repl::SET_BY;
use crate::repl::Shell;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "mode",
    aliases: &[],
    arguments: "[suggest | auto-edit | full-auto | plan]",
    about: "Choose what the agent may do without asking",
    complete: |typed| typed.first(&["suggest", "auto-edit", "full-auto", "plan"]),
    during_turn: DuringTurn::Waits,
    run: |shell, name| Box::pin(mode(shell, name)),
};

/// The mode that Shift-Tab switches to.
pub fn next_mode(shell: &Shell) -> &'static str {
    match shell.session.config().mode() {
        _ if shell.plan_review => "suggest",
        Mode::Suggest => "auto-edit",
        Mode::AutoEdit => "full-auto",
        Mode::FullAuto => "plan",
    }
}

async fn mode(shell: &mut Shell<'_>, name: &str) -> Result<()> {
    shell.session.survey(shell.console).await?;
    if !name.is_empty() {
        shell.change_config(|config| {
            config.set(keys::MODE, name, SET_BY).map_err(|_| misuse("mode", name))
        })?;
        shell.plan_review = name.eq_ignore_ascii_case("plan");
    }
    let others = if name.is_empty() { "\nmodes: suggest, auto-edit, full-auto, plan" } else { "" };
    shell.console.out.print(&(mode_line(shell) + others))?;
    shell.warn_if_unconfined();
    // The mode stays set even if the provider refuses it. Turns then fail, so none runs with looser permissions.
    shell.session.route().setup().check()
}

pub(super) fn mode_line(shell: &Shell) -> String {
    let setup = shell.session.route().setup();
    let review = if shell.plan_review { ", with plan review" } else { "" };
    format!("mode: {}{review} ({})", setup.policy.mode, setup.protection().mode())
}
