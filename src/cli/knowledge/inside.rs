//! Use from inside an agent's own chat: `codexa setup`, `codexa claim`, and Codex's notify hook.

use std::ffi::OsString;
use std::path::Path;

use clap::Args;
use serde_json::json;

use super::text_of;
use crate::cli::sessions::lines_or;
use crate::cli::{Context, TurnArgs};
use crate::error::{Error, Result};
use crate::harness::integration::{self, InstallOptions, hook};
use crate::harness::shelf::{Scope, SkillHost};
use crate::paths::{self, Paths};
use crate::store::activity::{self, Claim};
use crate::{files, text};

#[derive(Args)]
pub struct SetupArgs {
    #[arg(value_name = "AGENT")]
    target: SkillHost,
    /// Where to install [default: project; with --remove, both]
    #[arg(long)]
    scope: Option<Scope>,
    /// Also add a marked block to AGENTS.md or CLAUDE.md
    #[arg(long)]
    always_on: bool,
    /// Also record the end of each Codex turn; a hook of your own still runs
    #[arg(long)]
    notify_hook: bool,
    /// Overwrite a skill named codexa that you wrote or edited
    #[arg(long)]
    force: bool,
    /// Take out the skill, the block and the hook
    #[arg(long)]
    remove: bool,
}

impl SetupArgs {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let Self { target, scope, always_on, notify_hook, force, remove } = self;
        // It reads no setting, and has to be able to take itself out of a config that is wrong.
        let config = cx.config_with_errors(&TurnArgs::default())?;
        let steps = if remove {
            let scopes = scope.map_or(vec![Scope::Project, Scope::User], |scope| vec![scope]);
            integration::remove(&config, target, &scopes)?
        } else {
            let scope = scope.unwrap_or(Scope::Project);
            integration::install(
                &config,
                target,
                &InstallOptions { scope, always_on, notify_hook, force },
            )?
        };
        let sandbox = (!remove && target == SkillHost::Codex).then(|| {
            let allow = integration::what_to_allow(&config.paths);
            format!("Codex's sandbox stops Codexa from recording until you {allow}.")
        });
        let lines = steps.iter().map(|step| {
            let path = files::relative(&config.workspace, &step.path);
            format!("{} {}: {path}", step.part, step.action)
        });
        let text = lines_or(lines.chain(sandbox.clone()), "There is nothing to remove.");
        cx.console.report(&json!({"agent": target, "steps": steps, "sandbox": sandbox}), text)
    }
}

#[derive(Args)]
pub struct ClaimArgs {
    /// The conclusion; `-` reads it from stdin
    #[arg(value_name = "TEXT", required_unless_present = "list")]
    words: Vec<String>,
    /// Who says so, such as reviewer
    #[arg(long)]
    role: Option<String>,
    /// List the claims, and the turn ends that the notify hook recorded
    #[arg(long, conflicts_with_all = ["words", "role"])]
    list: bool,
}

impl ClaimArgs {
    pub async fn run(self, cx: &mut Context) -> Result<()> {
        let paths = cx.config()?.paths;
        if !self.list {
            let said = text_of(&self.words, cx).await?;
            let claim = activity::claim(&paths, self.role.as_deref(), &said)?;
            let text = "Recorded the claim. It is not verification; `codexa verify` is.";
            return cx.console.report(&claim, text);
        }
        let found = activity::read(&paths)?;
        let line = |claim: &Claim| format!("{}  {claim}", text::local_time(&claim.at));
        let last_turn = found.turn_ends.last().map(|end| {
            format!("The last recorded Codex turn ended at {}.", text::local_time(&end.at))
        });
        let lines = found.claims.iter().map(line).chain(last_turn);
        cx.console.report(&found, lines_or(lines, "No claim is recorded in this folder."))
    }
}

#[derive(Args)]
pub struct HookArgs {
    arguments: Vec<OsString>,
}

impl HookArgs {
    /// Loads no config, so that no fault in one keeps the user's own hook from running.
    pub async fn run(self, cx: &Context) -> Result<u8> {
        let code = hook::run(&self.arguments, folder(cx)).await?;
        Ok(code.try_into().unwrap_or(1))
    }
}

fn folder(cx: &Context) -> &Path {
    cx.global.cd.as_deref().unwrap_or(Path::new("."))
}

/// Any command's error, with a hint that names what to allow if a sandbox caused it.
pub fn explain_sandbox(error: Error, cx: &Context) -> Error {
    match paths::existing_folder(folder(cx), "--cd").and_then(|found| Paths::new(&found)) {
        Ok(paths) => integration::explain_sandbox(error, &paths),
        Err(_) => error,
    }
}
