//! The one module that spawns processes.
//!
//! A child gets its own session and never our stdin, and its whole tree ends when its handle is dropped.
//! The two exceptions are in `foreground`.

mod capture;
mod child;
mod clock;
pub mod foreground;
mod json_lines;
mod peer;
pub mod sandbox;
mod tree;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Describes a child; only this module spawns one.
pub use tokio::process::Command;

pub use self::capture::{
    Bounded, Daemons, Output, output, output_with_input, stdout_now, stream, stream_with_daemons,
};
pub use self::clock::{sleep_while_awake, timeout};
pub use self::json_lines::JsonLines;
pub use self::peer::Peer;
pub use self::tree::{Orphan, TreeMark, end_all};

/// If Codexa started this process as one of its helpers, does that job and never returns.
pub fn run_helper_if_asked() {
    #[cfg(unix)]
    sandbox::run_helper_if_asked();
    #[cfg(target_os = "linux")]
    tree::watchdog::run_if_asked();
}

/// Held while a child starts, and while we stop our own process group. A child is in that group for an instant, and one
/// that is stopped there never starts, which hangs the thread that waits for it.
pub fn spawn_lock() -> MutexGuard<'static, ()> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    SPAWNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A command line for the platform's shell.
pub fn shell(line: &str) -> Command {
    #[cfg(unix)]
    let mut command = Command::new("/bin/sh");
    #[cfg(unix)]
    command.arg("-c").arg(line);
    #[cfg(windows)]
    let mut command = Command::new("cmd.exe");
    #[cfg(windows)]
    command.raw_arg(cmd_arguments(line));
    command
}

/// `/D` skips the registry's AutoRun. `/S` strips exactly the quotes that are added here, and never the line's own.
#[cfg(any(windows, test))]
fn cmd_arguments(line: &str) -> String {
    format!("/D /S /C \"{line}\"")
}

/// A command line that the user typed, for the shell that they know.
pub fn users_shell(line: &str) -> Command {
    let Some(program) = crate::paths::env_text("SHELL").filter(|_| cfg!(unix)) else {
        return shell(line);
    };
    let mut command = Command::new(program);
    command.arg("-c").arg(line);
    command
}

/// Like `shell`, but a failure anywhere in a pipeline is the pipeline's.
pub fn shell_with_pipefail(line: &str, workspace: &Path) -> Command {
    if cfg!(windows) {
        return shell(line);
    }
    // Debian's `sh` lacks the option. These two make bash read a line as `sh` does.
    let mut command = match which::which_in("bash", Some(search_path(Some(workspace))), workspace) {
        Ok(bash) => {
            let mut command = Command::new(bash);
            command.args(["--posix", "-O", "xpg_echo"]);
            command
        }
        Err(_) => Command::new("/bin/sh"),
    };
    command.args(["-o", "pipefail", "-c", line, "sh"]);
    command
}

/// The absolute part of PATH. An agent can write to an entry in the `workspace`, such as `.venv/bin`, so those come last.
pub fn search_path(workspace: Option<&Path>) -> OsString {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<PathBuf> =
        std::env::split_paths(&inherited).filter(|folder| folder.is_absolute()).collect();
    if let Some(workspace) = workspace {
        folders.sort_by_cached_key(|folder| {
            folder.starts_with(workspace)
                || folder.canonicalize().is_ok_and(|real| real.starts_with(workspace))
        });
    }
    let joined = std::env::join_paths(folders).ok().filter(|path| !path.is_empty());
    joined.unwrap_or_else(|| "/usr/bin".into())
}

/// A program such as git, from `search_path`: a relative entry would let the project choose it.
pub fn installed(program: &str, workspace: Option<&Path>) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", search_path(workspace));
    // These are set inside a git hook, and would point git at another repository or index.
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(inherited);
    }
    command
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_for_cmd_keeps_its_own_outer_quotes() {
        let line = r#""C:\Program Files\node.exe" "a b.js""#;
        assert_eq!(
            super::cmd_arguments(line),
            r#"/D /S /C ""C:\Program Files\node.exe" "a b.js"""#
        );
    }
}
