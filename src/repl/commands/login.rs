//! `/login`.

use super::provider::{named_or_active, provider_names};
use super::{DuringTurn, SlashCommand};
use crate::agent::{Driver, driver, interface};
use crate::config::{Plugin, Provider};
use crate::error::{Code, Error, Result};
use crate::repl::Shell;
use crate::session::frontend::confirm;

pub const COMMAND: SlashCommand = SlashCommand {
    name: "login",
    aliases: &[],
    arguments: "[PROVIDER]",
    about: "Run the agent's own sign-in",
    complete: provider_names,
    during_turn: DuringTurn::Waits,
    run: |shell, name| Box::pin(offer(shell, name, |driver| driver.login)),
};

/// Offers to run one of the provider's own account commands.
pub(super) async fn offer(
    shell: &mut Shell<'_>,
    name: &str,
    command_of: fn(&Driver) -> &'static str,
) -> Result<()> {
    let provider = named_or_active(shell, name)?;
    let line = command_of(driver(provider.plugin));
    if line.is_empty() {
        let how = if provider.plugin == Plugin::Local {
            "CODEXA_LOCAL_API_KEY holds its key"
        } else {
            "see its own documentation"
        };
        return shell.console.out.print(&format!("{} has no such command; {how}.", provider.name));
    }
    if !shell.console.is_interactive() {
        return shell.console.out.print(&format!("Run `{line}` in a terminal."));
    }
    if confirm(shell.console, &format!("This runs `{line}`.")).await? != Some(true) {
        return shell.console.out.print("Nothing was run.");
    }
    run_own(shell, &provider, line).await?;
    shell.console.out.print(&format!("`{line}` has finished; /auth shows the result."))
}

pub async fn sign_in(shell: &mut Shell<'_>, provider: &Provider) -> Result<()> {
    run_own(shell, provider, driver(provider.plugin).login).await
}

async fn run_own(shell: &mut Shell<'_>, provider: &Provider, line: &str) -> Result<()> {
    let mut command = interface::account_command(shell.session.config(), provider, line).await?;
    let code = shell.console.run_foreground(&mut command).await?;
    shell.session.end_agent();
    if code != 0 {
        return Err(Error::failed(
            Code::AgentFailed,
            format!("`{line}` exited with status {code}"),
        )
        .hint("fix the error above, then try again"));
    }
    Ok(())
}
