//! `--detach`: the same command again, in a process that outlives the terminal.

use serde_json::json;

use crate::cli::context::Context;
use crate::config::{Config, Front};
use crate::error::{Outcome, Result};
use crate::harness::detach;
use crate::session::Session;
use crate::store;
use crate::store::sessions::Sessions;

#[derive(clap::Args)]
pub struct DetachArgs {
    /// Print the id and continue in the background, even if this terminal closes
    #[arg(long, conflicts_with = "ephemeral")]
    pub detach: bool,
    #[arg(long, hide = true, value_parser = session_id)]
    detached_as: Option<String>,
}

fn session_id(text: &str) -> std::result::Result<String, &'static str> {
    let is_one_name =
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_one_name { Ok(text.to_owned()) } else { Err("not a session's id") }
}

impl DetachArgs {
    /// In the background process, this is the id that the foreground process prints.
    pub fn id_for_new_run(&self, config: &Config) -> String {
        match &self.detached_as {
            Some(id) if !Sessions::new(&config.paths).folder(id).exists() => id.clone(),
            _ => store::id::generate(),
        }
    }

    /// In the background process, notes that the user is elsewhere.
    pub fn marked(&self, mut config: Config) -> Config {
        if self.detached_as.is_some() {
            config.invocation.front = Front::Detached;
        }
        config
    }

    /// In the background process, starts the agent first, so that a missing one is reported in the user's terminal.
    pub async fn start_agent_early(&self, session: &mut Session, cx: &mut Context) -> Result<()> {
        if self.detached_as.is_some() && session.config().fallbacks()?.is_empty() {
            session.ready(&mut cx.console).await?;
        }
        Ok(())
    }
}

/// Returns once the work has begun. `id` names a stored session; `stdin` is what this process has read.
pub async fn start(
    config: &Config,
    id: Option<String>,
    stdin: Option<&str>,
    cx: &mut Context,
) -> Result<u8> {
    let id = id.unwrap_or_else(store::id::generate);
    detach::start(config, &id, arguments(&id), stdin.unwrap_or_default(), &mut cx.console).await?;
    cx.console.out.report(&json!({"id": id, "outcome": Outcome::Running}), &id)?;
    if !cx.console.out.json() {
        cx.console
            .out
            .note(&format!("`codexa attach {id}` watches it, and `codexa cancel {id}` stops it"));
    }
    Ok(0)
}

/// Our own arguments. Without `--json`, an early error goes to stderr.
fn arguments(id: &str) -> impl Iterator<Item = std::ffi::OsString> {
    let mut are_flags = true;
    std::env::args_os().skip(1).filter_map(move |word| {
        are_flags &= word != "--";
        if !are_flags {
            return Some(word);
        }
        match word.to_str() {
            Some("--detach") => Some(format!("--detached-as={id}").into()),
            Some("--json") => None,
            _ => Some(word),
        }
    })
}
