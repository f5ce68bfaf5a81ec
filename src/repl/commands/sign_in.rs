//! `/auth`, `/login` and `/logout`.

use super::misuse;
use super::providers::named_or_active;
use crate::agent::{driver, interface};
use crate::config::{Plugin, Provider};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;

/// The original Codexa stores one of these, and acts on none.
const AUTH_PREFERENCES: [&str; 3] = ["chatgpt-login-goal", "api-key-first", "runner-managed"];

pub async fn auth(shell: &mut Shell<'_>, argument: &str) -> Result<()> {
    if AUTH_PREFERENCES.contains(&argument) {
        shell.session.config_mut().settings.save("auth", "preference", argument.into())?;
        return shell.console.print(&format!(
            "Saved {argument} as a preference. The agent's own sign-in still decides."
        ));
    }
    if !["", "status"].contains(&argument) {
        return Err(misuse("auth", argument));
    }
    let account = shell.session.ready(shell.console).await?.account();
    shell.console.print(&format!("{}: {account}", shell.session.provider().name))
}

pub async fn change_sign_in(shell: &mut Shell<'_>, name: &str, signing_in: bool) -> Result<()> {
    let provider = named_or_active(shell, name)?;
    let line =
        if signing_in { driver(provider.plugin).login } else { driver(provider.plugin).logout };
    if line.is_empty() {
        let how = if provider.plugin == Plugin::Local {
            "CODEXA_LOCAL_API_KEY holds its key"
        } else {
            "see its own documentation"
        };
        return shell.console.print(&format!("{} has no such command; {how}.", provider.name));
    }
    if !shell.console.is_interactive() {
        return shell.console.print(&format!("Run `{line}` in a terminal."));
    }
    if crate::session::frontend::confirm(shell.console, &format!("This runs `{line}`.")).await?
        != Some(true)
    {
        return shell.console.print("Nothing was run.");
    }
    run_own(shell, &provider, line).await?;
    shell.console.print(&format!("`{line}` has finished; /auth shows the result."))
}

pub async fn sign_in(shell: &mut Shell<'_>, provider: &Provider) -> Result<()> {
    run_own(shell, provider, driver(provider.plugin).login).await
}

async fn run_own(shell: &mut Shell<'_>, provider: &Provider, line: &str) -> Result<()> {
    let mut command = interface::account_command(shell.session.config(), provider, line).await?;
    let code = shell.console.run_foreground(&mut command).await?;
    shell.session.restart_agent();
    if code != 0 {
        return Err(Error::failed(
            Code::AgentFailed,
            format!("`{line}` exited with status {code}"),
        )
        .hint("mend what it reports, and try again"));
    }
    Ok(())
}
