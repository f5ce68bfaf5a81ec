//! The one module that runs git.

mod changes;
mod commit;
mod folders;
mod ignore_settings;
mod refs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use self::changes::{MAX_DIFF, Scope, changes, recent_subjects, scope_named};
pub use self::commit::{Committer, Preview, Staged};
pub use self::folders::Folders;
pub use self::ignore_settings::IgnoreSettings;
pub use self::refs::{RefChange, RefChangeKind, Refs};
use crate::error::{Code, Error, Result};
use crate::process::{self, Command};
use crate::text;

/// Git would otherwise run in each nested repository, under a config that an agent may have written.
const STAY_OUT_OF_SUBMODULES: &str = "--ignore-submodules=dirty";

/// Git with the user's config. It asks nothing, and a read takes no lock and starts no file watcher.
fn command(folder: &Path) -> Command {
    let mut git = process::installed("git", Some(folder));
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.quotePath=false"]);
    git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
    git.current_dir(folder);
    git
}

/// For what the user has not asked for: it runs no hook and reaches no other machine.
pub(crate) fn without_hooks(folder: &Path) -> Command {
    let mut git = command(folder);
    git.args(["-c", "core.hooksPath=/dev/null"]).env("GIT_ALLOW_PROTOCOL", "");
    git
}

/// What git prints. `args` starts with the subcommand.
async fn output(mut git: Command, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    printed(args[0], process::output_with_input(git.args(args), input).await?)
}

fn printed(subcommand: &str, output: process::Output) -> Result<Vec<u8>> {
    if output.code == 0 {
        return Ok(output.stdout);
    }
    let said = format!("{}{}", text::decode(&output.stdout), output.stderr);
    let message = format!("git {subcommand} failed: {}", text::abridge(said.trim(), 2000));
    Err(Error::failed(Code::Git, message).hint("fix the error above, then try again"))
}

async fn run(folder: &Path, args: &[&str]) -> Result<String> {
    Ok(text::decode(&output(command(folder), args, b"").await?).into_owned())
}

async fn run_trimmed(folder: &Path, args: &[&str]) -> Result<String> {
    Ok(run(folder, args).await?.trim().to_owned())
}

pub fn is_repository(root: &Path) -> bool {
    root.join(".git").exists()
}

pub async fn version(folder: &Path) -> Result<String> {
    run_trimmed(folder, &["--version"]).await
}

pub async fn top_level(folder: &Path) -> Result<String> {
    run_trimmed(folder, &["rev-parse", "--show-toplevel"]).await
}

/// The repository's own folder, and the one that its worktrees share.
pub async fn own_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    let printed = run(folder, &["rev-parse", "--git-dir", "--git-common-dir"]).await?;
    Ok(printed.lines().map(|line| folder.join(line)).collect())
}

/// As the user wrote it: `git remote get-url` would give a mirror's address instead.
pub async fn origin_url(folder: &Path) -> Result<String> {
    run_trimmed(folder, &["config", "--get", "remote.origin.url"]).await
}

pub async fn reach_origin(folder: &Path) -> Result<()> {
    run(folder, &["ls-remote", "origin", "HEAD"]).await.map(drop)
}

/// What git prints, if it succeeds. It blocks the thread.
fn ask_now(folder: &Path, args: &[&str]) -> Option<Vec<u8>> {
    process::stdout_now(without_hooks(folder).args(args))
}

/// The files under `folder` that differ from HEAD or are new, from that folder.
pub async fn uncommitted(folder: &Path) -> Result<HashSet<PathBuf>> {
    let listing = ["ls-files", "--modified", "--others", "--exclude-standard", "-z"];
    let listed = run(folder, &listing).await?;
    // Before the first commit, there is no HEAD to compare with.
    let mut all = staged(folder).await.unwrap_or_default();
    all.extend(listed.split_terminator('\0').map(PathBuf::from));
    Ok(all)
}

/// The paths under `folder` that have a change staged.
pub async fn staged(folder: &Path) -> Result<HashSet<PathBuf>> {
    let args = [
        "diff-index",
        "--cached",
        "--name-only",
        "--relative",
        "-z",
        STAY_OUT_OF_SUBMODULES,
        "HEAD",
    ];
    let listed = output(without_hooks(folder), &args, b"").await?;
    Ok(text::decode(&listed).split_terminator('\0').map(PathBuf::from).collect())
}

/// A time by which the file was committed as it is now. `None` if it was not. It blocks, for two quick runs of git.
pub fn committed_at(folder: &Path, file: &Path) -> Option<SystemTime> {
    let ask = |args: &[&str]| {
        let mut git = without_hooks(folder);
        git.arg("--literal-pathspecs").args(args).arg("--").arg(file);
        Some(text::decode(&process::stdout_now(&mut git)?).into_owned())
    };
    if !ask(&["status", "--porcelain", "--ignored", STAY_OUT_OF_SUBMODULES])?.is_empty() {
        return None;
    }
    let seconds: u64 =
        ask(&["log", "-1", "--no-show-signature", "--format=%ct"])?.trim().parse().ok()?;
    // Git rounds down.
    UNIX_EPOCH.checked_add(Duration::from_secs(seconds.checked_add(1)?))
}

pub async fn init(folder: &Path) -> Result<()> {
    output(without_hooks(folder), &["init", "--quiet"], b"").await.map(drop)
}

/// Gives the empty folder `copy` the history of `original`, with no files and no way to push.
pub async fn share_history(original: &Path, copy: &Path) -> Result<()> {
    let mut clone = without_hooks(copy);
    clone.env("GIT_ALLOW_PROTOCOL", "file");
    let original = original.to_string_lossy();
    let args =
        ["clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--", &original, "."];
    output(clone, &args, b"").await?;
    output(without_hooks(copy), &["remote", "remove", "origin"], b"").await?;
    // This fails before the first commit, when the empty index is right.
    let _ = output(without_hooks(copy), &["read-tree", "HEAD"], b"").await;
    Ok(())
}
