//! Linux's first choice: a read-only view of the whole file system, with the writable folders mounted over it.

use std::collections::BTreeSet;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::{Command, SandboxLimits};

pub fn installed() -> impl Iterator<Item = PathBuf> {
    which::which_all_global("bwrap").into_iter().flatten().filter(|path| path.is_absolute())
}

pub fn command(program: &Path, line: &str, limits: &SandboxLimits) -> Command {
    let mut command = Command::new(program);
    command.args(["--die-with-parent", "--unshare-pid", "--unshare-ipc", "--ro-bind", "/", "/"]);
    for folder in &limits.writable {
        command.arg("--bind").args([folder, folder]);
    }
    for path in &limits.protected {
        command.arg("--ro-bind").args([path, path]);
    }
    if !limits.network {
        command.arg("--unshare-net");
        for socket in service_sockets() {
            command.args(["--ro-bind", "/dev/null"]).arg(socket);
        }
    }
    command.args(["--dev", "/dev", "--proc", "/proc"]);
    if limits.writable.is_empty() {
        // Scratch space that exists only inside the sandbox.
        command.args(["--setenv", "TMPDIR", "/dev/shm"]);
    }
    if rustix::process::geteuid().is_root() {
        // Root would keep the power to mount, and so to undo all of the above.
        command.args(["--cap-drop", "ALL"]);
        for kept in ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"] {
            command.args(["--cap-add", kept]);
        }
    }
    command.args(["--", "/bin/sh", "-c", line]);
    command
}

/// A read-only mount does not stop a connection to a socket file, and the service behind one can write anywhere.
fn service_sockets() -> BTreeSet<PathBuf> {
    let table = std::fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let bound = table.lines().filter_map(|row| Some(&row[row.find(" /")? + 1..]));
    // In a container, the host's Docker socket is mounted but not listed.
    let paths: BTreeSet<&str> = bound.chain(["/var/run/docker.sock"]).collect();
    paths
        .into_iter()
        .filter_map(|path| Path::new(path).canonicalize().ok())
        .filter(|path| path.metadata().is_ok_and(|found| found.file_type().is_socket()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::sandbox::lost_a_socket;

    #[test]
    fn only_a_complaint_about_a_hidden_socket_means_that_nothing_ran() {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().canonicalize().unwrap().join("service");
        let _listening = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        let confined = command(Path::new("bwrap"), "make", &SandboxLimits::default());
        let complaint =
            format!("bwrap: Can't create file {}: Read-only file system\n", socket.display());
        assert!(lost_a_socket(&confined, &complaint));
        assert!(!lost_a_socket(&confined, &format!("compiling\n{complaint}")));
        assert!(!lost_a_socket(&confined, "bwrap: Can't create file /elsewhere\n"));
    }
}
