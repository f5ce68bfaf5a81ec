//! Finds an agent's program: an override, then PATH, then the current user's usual install folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::driver;
use crate::config::{Config, Provider};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::paths::{env_path, env_text};
use crate::process::{self, Command};
use crate::{files, text};

const VERSION_TIMEOUT: Duration = Duration::from_secs(30);
const CACHE_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub path: PathBuf,
    /// From a named agent's `command`; they go before the adapter's own.
    pub args: Vec<String>,
}

impl Program {
    /// A command that runs it in `folder`.
    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.args).current_dir(folder);
        // A launcher in a version manager's folder needs the `node` beside it.
        let mut search: Vec<PathBuf> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        if let Some(beside) =
            self.path.parent().filter(|beside| !search.iter().any(|known| known == beside))
        {
            search.push(beside.to_owned());
            if let Ok(path) = std::env::join_paths(search) {
                command.env("PATH", path);
            }
        }
        command
    }

    /// The first line of `--version`, cached until the file changes.
    pub async fn version(&self, config: &Config) -> Option<String> {
        let metadata = std::fs::metadata(&self.path).ok()?;
        let stamp = format!(
            "{} {:?} {:?}",
            metadata.len(),
            self.path.canonicalize().ok()?,
            metadata.modified().ok()?
        );
        let file = config.paths.data.join("agent-versions.json");
        let key = format!("{} {}", self.path.display(), self.args.join(" "));
        let cache: Value = files::read_json(&file).ok().flatten().unwrap_or_default();
        let cached = &cache["programs"][key.trim()];
        if cached["stamp"] == *stamp {
            return cached["says"].as_str().map(str::to_owned);
        }
        let mut command =
            self.command(config.paths.home.ancestors().find(|folder| folder.is_dir())?);
        let output = process::timeout(VERSION_TIMEOUT, process::output(command.arg("--version")))
            .await
            .ok()?
            .ok()?;
        if output.code != 0 {
            return None;
        }
        let printed = text::clean(&format!("{}\n{}", output.text(), output.stderr));
        let says = printed.trim().lines().next()?.to_owned();
        if !config.invocation.ephemeral {
            // Without the cache, the next start only asks again.
            let _ = files::update_json(&file, |cache| {
                cache.insert("version".to_owned(), CACHE_VERSION.into());
                files::object_at(cache, "programs")
                    .insert(key.trim().to_owned(), json!({"stamp": stamp, "says": says}));
            });
        }
        Some(says)
    }

    /// Turns a failure at start into `Unavailable`, with the version beside the agent's own words.
    pub async fn refused_to_start(
        &self,
        config: &Config,
        provider: &Provider,
        cause: Error,
    ) -> Error {
        // Such as a trace that cannot be written, which is no fault of the agent's.
        if cause.kind == ErrorKind::Usage {
            return cause;
        }
        let version = self.version(config).await.unwrap_or_else(|| "unknown version".to_owned());
        let install = driver(provider.plugin).install;
        let hint = match install {
            "" => "run `codexa doctor`".to_owned(),
            _ => format!(
                "fix the error above, or update it with `{install}`; `codexa doctor` checks the set-up"
            ),
        };
        Error::unavailable(
            Code::AgentStartFailed,
            format!("{} ({}, {version})", cause.message, self.path.display()),
        )
        .hint(hint)
    }
}

/// The program that the user named, and where they named it.
fn overridden(config: &Config, provider: &Provider) -> Option<(Vec<String>, String)> {
    if !provider.command.is_empty() {
        return Some((provider.command.clone(), format!("the command of agent {}", provider.name)));
    }
    let key = provider.plugin.command_key()?;
    let configured = || config.text(key).map(|path| (path.to_owned(), key.name.to_owned()));
    let saved = || {
        config
            .routes
            .text(&provider.plugin.into(), key.name)
            .map(|path| (path.to_owned(), format!("{} in providers.json", key.name)))
    };
    let variable = || {
        driver(provider.plugin)
            .program_variables
            .iter()
            .find_map(|name| Some((env_text(name)?, (*name).to_owned())))
    };
    let explicit = if config.is_explicit(key) { configured() } else { None };
    let (path, source) = explicit.or_else(saved).or_else(variable).or_else(configured)?;
    Some((vec![path], source))
}

/// Every installed copy of `program`, in the order that they are tried. It runs nothing.
pub fn copies(config: &Config, program: &str) -> impl Iterator<Item = PathBuf> {
    let on_path =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    // A relative entry would let the project choose the program.
    let folders = on_path
        .into_iter()
        .chain(install_folders(&config.paths.home))
        .filter(|folder| folder.is_absolute());
    let mut seen = HashSet::new();
    folders
        .filter_map(move |folder| which::which(folder.join(program)).ok())
        .filter(move |path| seen.insert(path.canonicalize().ok()))
}

fn install_folders(home: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = [
        ".local/bin",
        ".npm-global/bin",
        ".volta/bin",
        ".bun/bin",
        ".opencode/bin",
        ".kimi-code/bin",
    ]
    .map(|folder| home.join(folder))
    .into();
    if cfg!(windows) {
        folders.push(home.join(".npm-global"));
        folders.extend(env_path("LOCALAPPDATA").map(|local| local.join("Microsoft/WinGet/Links")));
        folders.extend(env_path("APPDATA").into_iter().flat_map(|roaming| {
            [vec![roaming.join("npm")], newest_first(&roaming.join("nvm"))].concat()
        }));
    } else {
        folders.extend(["/usr/local/bin", "/usr/bin", "/opt/homebrew/bin"].map(PathBuf::from));
        let managers = [".local/share/mise/installs/node", ".nvm/versions/node"];
        folders.extend(
            managers
                .iter()
                .flat_map(|manager| newest_first(&home.join(manager)))
                .map(|node| node.join("bin")),
        );
    }
    folders
}

fn newest_first(versions: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = std::fs::read_dir(versions)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    folders.sort_by_cached_key(|folder| {
        std::cmp::Reverse(version_in(&folder.file_name().unwrap_or_default().to_string_lossy()))
    });
    folders
}

/// The first version number in a line such as `codex-cli 0.177.3`.
pub fn version_in(line: &str) -> Option<semver::Version> {
    line.split([' ', '(', ')', ',', '/'])
        .find_map(|word| semver::Version::parse(word.trim_start_matches('v')).ok())
}

pub fn is_overridden(config: &Config, provider: &Provider) -> bool {
    overridden(config, provider).is_some()
}

/// Whether there is a program to try. It runs nothing.
pub fn seems_installed(config: &Config, provider: &Provider) -> bool {
    let program = driver(provider.plugin).program;
    is_overridden(config, provider)
        || (!program.is_empty() && copies(config, program).next().is_some())
}

/// An override is taken as it is. Any other copy has to answer `--version`.
pub async fn find(config: &Config, provider: &Provider) -> Result<Program> {
    let driver = driver(provider.plugin);
    if let Some((mut words, source)) = overridden(config, provider) {
        let name = words.remove(0);
        let path = if name.contains(['/', '\\']) {
            which::which(config.paths.expand(&name, &config.workspace)).ok()
        } else {
            copies(config, &name).next()
        };
        return path.map(|path| Program { path, args: words }).ok_or_else(|| {
            Error::unavailable(
                Code::AgentMissing,
                format!("{source} names {name}, which is not an executable file"),
            )
            .hint(format!("correct or remove {source}"))
        });
    }
    let copies: Vec<_> = copies(config, driver.program).collect();
    for path in &copies {
        let program = Program { path: path.clone(), args: Vec::new() };
        // Unrelated programs are called `codex` too.
        let genuine =
            |says: String| driver.program != "codex" || says.to_lowercase().contains("codex");
        if program.version(config).await.is_some_and(genuine) {
            return Ok(program);
        }
    }
    let message = match copies.first() {
        Some(path) => {
            format!("{} does not answer --version as {} does", path.display(), driver.label)
        }
        None => format!(
            "{} is not installed: `{}` is not on PATH or in the usual install folders",
            driver.label, driver.program
        ),
    };
    Err(Error::unavailable(Code::AgentMissing, message).hint(format!(
        "install it with `{}`, then sign in with `{}`",
        driver.install, driver.login
    )))
}
