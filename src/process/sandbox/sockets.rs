//! The Unix sockets that a confined command must not reach. A read-only mount does not stop a connection, and the
//! service behind a socket can write anywhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::SandboxRules;
use crate::paths::{env_path, env_text};

/// The starts of names, in a socket's path, of services that run whatever they are asked to. With the network on,
/// the others stay: keyrings, `ssh-agent` and databases are part of daily work.
const RUNNERS: [&str; 25] = [
    "buildkit",
    "cc-socks",
    "codex-daemon",
    "codexa-sandbox",
    "app-server-control",
    "colima",
    "containerd",
    "crio",
    "docker",
    "emacs",
    "incus",
    "kitty",
    "libvirt",
    "lxd",
    "nvim",
    "podman",
    "private",
    "qwen-socks",
    "screen",
    "snapd",
    "system_bus_socket",
    "tmux-",
    "vscode-ipc",
    "wezterm",
    "zellij",
];

/// Those that exist, with their links resolved.
pub fn hidden(rules: &SandboxRules) -> BTreeSet<PathBuf> {
    if rules.is_open() {
        return BTreeSet::new();
    }
    let table = std::fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let bound = table.lines().filter_map(|row| Some(Path::new(&row[row.find(" /")? + 1..])));
    let mut paths: BTreeSet<PathBuf> =
        bound.filter(|path| !rules.network || runs_commands(path)).map(Path::to_owned).collect();
    paths.extend(unlisted());
    paths
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .filter(|path| is_socket(path))
        .collect()
}

/// The table leaves out a socket of another network namespace, as in a container. Only Linux has the table.
fn unlisted() -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::from("/var/run/docker.sock"), "/run/podman/podman.sock".into()];
    for variable in ["DOCKER_HOST", "CONTAINER_HOST"] {
        paths.extend(env_text(variable).and_then(|url| Some(url.strip_prefix("unix://")?.into())));
    }
    paths.extend(env_text("TMUX").and_then(|server| Some(server.split(',').next()?.into())));
    if let Some(home) = env_path("HOME") {
        let in_home = [".docker/run", ".docker/desktop", ".colima/default", ".orbstack/run"];
        paths.extend(in_home.map(|folder| home.join(folder).join("docker.sock")));
    }
    paths
}

/// Only the last names count, since a project's own folder can have any name.
fn runs_commands(socket: &Path) -> bool {
    let mut names = socket.iter().rev().take(3).map(|name| name.to_string_lossy());
    names.any(|name| RUNNERS.iter().any(|runner| name.trim_start_matches('.').starts_with(runner)))
}

fn is_socket(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|one| std::os::unix::fs::FileTypeExt::is_socket(&one.file_type()));
    #[cfg(not(unix))]
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn services_that_run_commands_are_told_from_the_rest() {
        for (socket, runs) in [
            ("/run/user/1000/docker.sock", true),
            ("/tmp/tmux-1000/default", true),
            ("/run/user/1000/systemd/private", true),
            ("/var/snap/lxd/common/lxd/unix.socket", true),
            ("/run/user/1000/bus", false),
            ("/run/user/1000/gnupg/S.gpg-agent", false),
            ("/var/run/postgresql/.s.PGSQL.5432", false),
            ("/home/me/docker-demo/app/tmp/sockets/puma.sock", false),
        ] {
            assert_eq!(runs_commands(Path::new(socket)), runs, "{socket}");
        }
    }
}
