//! With no usable agent: says what was looked for, and offers to install Codex and sign in.

use super::{Shell, commands};
use crate::agent::{driver, locate};
use crate::config::{Plugin, Provider};
use crate::error::{Code, Error, Result};
use crate::process;
use crate::session::frontend::confirm;
use crate::term::style::Role;

pub async fn ensure_an_agent(shell: &mut Shell<'_>) -> Result<()> {
    if shell.session.route().seems_ready() {
        return Ok(());
    }
    match shell.session.ready(shell.console).await.map(drop) {
        Err(error) if error.code == Code::NoAgent => shell.console.error(&error),
        other => return other,
    }
    let codex = Provider::from(Plugin::Codex);
    let install = driver(Plugin::Codex).install;
    if !locate::seems_installed(shell.session.config(), &codex) {
        let offer = format!("Codexa can install Codex now, by running `{install}`.");
        if confirm(shell.console, &offer).await? != Some(true) {
            return declined(shell);
        }
        // Run it in the home folder, so that the project's `.npmrc` cannot choose the registry.
        let code = shell
            .console
            .run_foreground(process::shell(install).current_dir(&shell.session.config().paths.home))
            .await?;
        if code != 0 {
            return Err(Error::unavailable(
                Code::InstallFailed,
                format!("`{install}` exited with status {code}"),
            )
            .hint("install Node.js and npm, or install Codex another way"));
        }
    }
    if shell.session.ready(shell.console).await.is_err() {
        let login = driver(Plugin::Codex).login;
        let offer = format!("Codexa can sign you in now, by running `{login}`.");
        if confirm(shell.console, &offer).await? != Some(true) {
            return declined(shell);
        }
        commands::sign_in(shell, &codex).await?;
        shell.session.ready(shell.console).await?;
    }
    shell.console.out.tell(Role::Success, &format!("{} is ready.", shell.session.provider().name));
    Ok(())
}

fn declined(shell: &mut Shell) -> Result<()> {
    let message = "Nothing was run. Once an agent is set up, just type a prompt; \
                   /providers shows which are installed.";
    shell.console.out.tell(Role::Muted, message);
    Ok(())
}
