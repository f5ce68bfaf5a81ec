//! `codexa setup`, and the hook that it installs in Codex.

use std::ffi::OsString;

use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::error::Result;
use crate::files;
use crate::harness::integration::{self, InstallOptions, hook};
use crate::harness::shelf::{Scope, SkillHost};
use crate::text::lines_or;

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
    /// Remove the skill, the block and the hook
    #[arg(long)]
    remove: bool,
}

pub fn run(args: SetupArgs, cx: &mut Context) -> Result<u8> {
    let SetupArgs { target, scope, always_on, notify_hook, force, remove } = args;
    // Setup reads no setting, and `--remove` must work even if the config is broken.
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
    cx.console.out.report(&json!({"agent": target, "steps": steps, "sandbox": sandbox}), text)?;
    Ok(0)
}

#[derive(Args)]
pub struct HookArgs {
    arguments: Vec<OsString>,
}

/// Loads no config, so that a broken one cannot keep the user's own hook from running.
pub async fn run_hook(args: HookArgs, cx: &Context) -> Result<u8> {
    let code = hook::run(&args.arguments, cx.folder()).await?;
    Ok(code.try_into().unwrap_or(1))
}
