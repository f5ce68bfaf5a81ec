//! Reports on the user's set-up. Each is a value that can be shown as text or JSON; nothing here prints.

mod agents;
mod diagnosis;
mod github;
mod inspect;
mod machine;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use self::diagnosis::Diagnosis;
use self::diagnosis::{Check, Health};
pub use self::github::github;
pub use self::inspect::inspect;
use crate::config::Config;
use crate::process::{self, Output};

const PROGRAM_TIMEOUT: Duration = Duration::from_secs(30);

/// It fails when no agent is usable, or the config has an error.
pub async fn doctor(config: &Arc<Config>) -> Diagnosis {
    let (agents, shadowed, sandbox, git) = tokio::join!(
        agents::probe_all(config, agents::Depth::Readiness),
        machine::shadowed(config),
        machine::sandbox(config),
        machine::git(config),
    );
    let usable = agents.iter().any(|check| check.status == Health::Pass);
    let checks = [
        vec![machine::codexa()],
        agents,
        shadowed,
        vec![sandbox, git, machine::data_folder(config)],
        machine::config(config),
    ];
    let verdict = match (usable, config.errors.is_empty()) {
        (true, true) => Ok("Codexa is ready."),
        (true, false) => Err("Codexa cannot run until the config is corrected."),
        (false, true) => Err("No agent is ready. One is enough."),
        (false, false) => Err("No agent is ready, and the config has to be corrected."),
    };
    Diagnosis::new(checks.into_iter().flatten().collect(), verdict)
}

/// Each provider's program, sign-in, models and limits. It fails when none is usable.
pub async fn providers(config: &Arc<Config>) -> Diagnosis {
    let checks = agents::probe_all(config, agents::Depth::Settings).await;
    let ready = checks.iter().filter(|check| check.status == Health::Pass).count();
    let verdict = format!("Ready: {ready} of {}.", checks.len());
    Diagnosis::new(checks, if ready > 0 { Ok(&verdict) } else { Err(&verdict) })
}

/// Runs a program that must not ask anything. The error says why it gave no result.
async fn run(program: &str, arguments: &[&str], folder: &Path) -> Result<Output, String> {
    let mut command = process::installed(program, Some(folder));
    command.args(arguments).current_dir(folder);
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("NO_COLOR", "1")]);
    in_time(program, process::output(&mut command)).await
}

/// The result of running `program`, or else the first line of why there is none.
async fn in_time<T>(
    program: &str,
    work: impl Future<Output = crate::error::Result<T>>,
) -> Result<T, String> {
    match process::timeout(PROGRAM_TIMEOUT, work).await {
        Ok(result) => {
            result.map_err(|error| error.message.lines().next().unwrap_or_default().to_owned())
        }
        Err(_) => Err(format!("{program} did not finish in {} seconds", PROGRAM_TIMEOUT.as_secs())),
    }
}

/// What a program prints when it succeeds, or else the first line of its complaint.
async fn ask(program: &str, arguments: &[&str], folder: &Path) -> Result<String, String> {
    let output = run(program, arguments, folder).await?;
    if output.code == 0 {
        return Ok(output.text());
    }
    let complaint = output.stderr.lines().find(|line| !line.trim().is_empty());
    Err(complaint.map_or_else(|| format!("{program} exited with {}", output.code), str::to_owned))
}

/// Whether a file can be made in `folder`. It has no name, or loses it at once, so nothing is left behind.
fn try_writing(folder: &Path) -> Result<(), String> {
    use std::io::Write;
    let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(b"\n"));
    written.map_err(|cause| format!("cannot write in {}: {cause}", folder.display()))
}
