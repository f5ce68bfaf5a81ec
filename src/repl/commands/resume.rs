//! `/resume`.

use super::{SlashCommand, Typed};
use crate::config::{Config, keys};
use crate::error::Result;
use crate::repl::Shell;
use crate::repl::banner;
use crate::session::Session;
use crate::store::sessions::Sessions;
use crate::term::style::Role;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "resume",
    aliases: &[],
    arguments: "[ID]",
    about: "Continue a stored session",
    complete: |typed: &Typed| Sessions::new(&typed.config.paths).ids(None, LISTED_SESSIONS),
    run: |shell, id| Box::pin(resume(shell, id)),
};

const LISTED_SESSIONS: usize = 20;

async fn resume(shell: &mut Shell<'_>, id: &str) -> Result<()> {
    let store = Sessions::new(&shell.session.config().paths);
    let id = if id.is_empty() {
        let mut stored = store.list(None, LISTED_SESSIONS + 1);
        stored.retain(|summary| summary.id != shell.session.id());
        if stored.is_empty() {
            return shell.console.out.print("There is no other session in this folder.");
        }
        let options: Vec<_> = stored
            .iter()
            .map(|summary| {
                (summary.id.clone(), shell.console.out.paint(Role::Muted, &summary.describe()))
            })
            .collect();
        let Some(picked) = shell.console.pick("session", &options).await? else { return Ok(()) };
        stored.swap_remove(picked).id
    } else {
        store.find(Some(id))?
    };
    if id != shell.session.id() {
        let mut config = Config::clone(shell.session.config());
        config.unset(keys::PROVIDER);
        shell.replace_session(Session::resume(config, &id)?);
    }
    shell.console.out.print(&banner::recap(shell))?;
    shell.warn_if_unconfined();
    Ok(())
}
