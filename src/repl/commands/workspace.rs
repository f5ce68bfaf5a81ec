//! `/workspace`.

use super::{DuringTurn, SlashCommand, misuse, path_argument, split};
use crate::config::{Config, keys};
use crate::error::Result;
use crate::event::SessionKind;
use crate::paths;
use crate::paths::Paths;
use crate::repl::Shell;
use crate::repl::banner;
use crate::session::Session;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "workspace",
    aliases: &[],
    arguments: "[relaunch PATH]",
    about: "Show the workspace, or start a new session in another",
    complete: |typed| {
        if typed.before.is_empty() { typed.first(&["relaunch"]) } else { typed.paths() }
    },
    during_turn: DuringTurn::Waits,
    run: |shell, arguments| Box::pin(async move { workspace(shell, arguments) }),
};

fn workspace(shell: &mut Shell, arguments: &str) -> Result<()> {
    let config = shell.session.config();
    let folder = match split(arguments) {
        ("", _) => {
            return shell.console.out.print(&format!("workspace: {}", config.workspace.display()));
        }
        ("relaunch", path) if !path.is_empty() => {
            paths::existing_folder(&path_argument(config, path), "/workspace relaunch")?
        }
        _ => return Err(misuse("workspace", arguments)),
    };
    let mut next = Config::load(folder.clone(), Paths::new(&folder)?, config.invocation.clone());
    if let Some(error) = next.errors.first() {
        return Err(error.clone());
    }
    next.keep_set_in_shell(
        config,
        &[keys::MODE, keys::SANDBOX, keys::APPROVAL, keys::NETWORK, keys::TRACING],
    );
    shell.replace_session(Session::new(next, SessionKind::Chat)?);
    shell.plan_review |= crate::repl::starts_with_plan_review(&shell.session);
    shell.console.configure(shell.session.config());
    shell.console.out.print(&format!("New session in {}.", folder.display()))?;
    for notice in shell.session.config().notices(shell.session.provider()) {
        shell.console.out.warn(&notice);
    }
    if shell.console.is_interactive() {
        banner::show(shell);
    }
    Ok(())
}
