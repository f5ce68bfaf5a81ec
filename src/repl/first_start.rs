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
    let (codex, install) = (Provider::from(Plugin::Codex), driver(Plugin::Codex).install);
    if !locate::seems_installed(shell.session.config(), &codex) {
        if confirm(shell.console, &format!("Codexa can install Codex now, by running `{install}`."))
            .await?
            != Some(true)
        {
            return declined(shell);
        }
        // In the project, its `.npmrc` would choose where the program comes from.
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
        if confirm(
            shell.console,
            &format!("Codexa can sign you in now, by running `{}`.", driver(Plugin::Codex).login),
        )
        .await?
            != Some(true)
        {
            return declined(shell);
        }
        commands::sign_in(shell, &codex).await?;
        shell.session.ready(shell.console).await?;
    }
    shell.console.out.tell(Role::Success, &format!("{} is ready.", shell.session.provider().name));
    Ok(())
}

fn declined(shell: &mut Shell) -> Result<()> {
    shell.console.out.tell(Role::Muted, "Nothing was run. Once an agent is set up, just type a prompt; /providers shows where each stands.");
    Ok(())
}
