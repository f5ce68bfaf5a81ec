//! What `doctor` checks beside the agents.

use futures_util::future::join_all;

use super::{Check, Health, in_time, try_writing};
use crate::agent;
use crate::agent::locate::{self, Program};
use crate::config::{Config, LayerState, Plugin};
use crate::git;
use crate::process::sandbox;

pub fn codexa() -> Check {
    let path = std::env::current_exe().map(|path| path.display().to_string());
    Check::new("codexa", Health::Pass, env!("CARGO_PKG_VERSION")).details(path)
}

/// A warning for each program that is installed more than once.
pub async fn shadowed(config: &Config) -> Vec<Check> {
    let agents = Plugin::BUILT_IN.map(|plugin| agent::driver(plugin).program);
    let names = ["codexa"].into_iter().chain(agents).filter(|name| !name.is_empty());
    let found = join_all(names.map(|name| copies_of(config, name))).await;
    let warnings: Vec<Check> = found.into_iter().flatten().collect();
    if warnings.is_empty() {
        vec![Check::new("path", Health::Pass, "no program shadows another copy")]
    } else {
        warnings
    }
}

async fn copies_of(config: &Config, name: &str) -> Option<Check> {
    let copies =
        Some(Vec::from_iter(locate::copies(config, name))).filter(|copies| copies.len() > 1)?;
    let describe = async |path| {
        let program = Program { path, args: Vec::new() };
        let version = program.version(config).await.unwrap_or_else(|| "unknown version".to_owned());
        format!("{} ({version})", program.path.display())
    };
    let summary =
        format!("{name} is installed {} times, and the first shadows the rest", copies.len());
    let check = Check::new("path", Health::Warn, summary)
        .details(join_all(copies.into_iter().map(describe)).await);
    Some(check.remedy("uninstall the copies that you do not want, or reorder PATH"))
}

pub async fn sandbox(config: &Config) -> Check {
    let Some(mechanism) = sandbox::mechanism(&config.workspace).await else {
        let summary = "none works here, so nothing confines checks, or the commands of any provider but Codex";
        return Check::new("sandbox", Health::Warn, summary).remedy(sandbox::remedy());
    };
    let summary = format!(
        "{} confines checks, and the commands of every provider but Codex, which has its own",
        mechanism.name()
    );
    let gaps = mechanism.gaps();
    if gaps.is_empty() {
        return Check::new("sandbox", Health::Pass, summary);
    }
    Check::new("sandbox", Health::Warn, summary).details(gaps).remedy(sandbox::remedy())
}

pub async fn git(config: &Config) -> Check {
    let version = match in_time("git", git::version(&config.workspace)).await {
        Ok(version) => version,
        Err(problem) => {
            return Check::new("git", Health::Warn, problem)
                .remedy("install git; review, races and story commits need it");
        }
    };
    match in_time("git", git::top_level(&config.workspace)).await {
        Ok(top) => Check::new("git", Health::Pass, format!("{version}; the repository is {top}")),
        Err(problem) if git::is_repository(&config.project_root) => {
            Check::new("git", Health::Warn, problem)
                .remedy("run `git status` here, and fix the error that it reports")
        }
        Err(_) => {
            Check::new("git", Health::Pass, format!("{version}; this folder is in no repository"))
        }
    }
}

pub fn data_folder(config: &Config) -> Check {
    let paths = &config.paths;
    let nearest = paths.workspace_data.ancestors().find(|folder| folder.exists());
    match try_writing(nearest.unwrap_or(&paths.data)) {
        Ok(()) => Check::new("data", Health::Pass, format!("{} is writable", paths.data.display())),
        Err(problem) => Check::new("data", Health::Warn, problem)
            .remedy("make it writable, or set CODEXA_DATA_DIR; until then only --ephemeral works"),
    }
}

pub fn config(config: &Config) -> Vec<Check> {
    let paths_in = |state| {
        let layers = config.layers.iter().filter(move |layer| layer.state == state);
        layers.map(|layer| layer.path.display().to_string())
    };
    let errors = config.errors.iter().map(|error| Check::of_error("config", Health::Fail, error));
    let warnings =
        config.warnings.iter().map(|warning| Check::new("config", Health::Warn, warning));
    let blocked = paths_in(LayerState::Blocked).map(|path| {
        Check::new(
            "config",
            Health::Warn,
            format!("{path} is blocked: this project is not trusted"),
        )
        .remedy("read the file, then run `codexa config trust on`")
    });
    let sound = config.errors.is_empty().then(|| {
        Check::new("config", Health::Pass, "no errors").details(paths_in(LayerState::Loaded))
    });
    sound.into_iter().chain(errors).chain(warnings).chain(blocked).collect()
}
