//! Linux's first choice: a read-only view of the whole file system, with the writable folders mounted over it.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Access, SandboxRules, sockets};

/// A copy in the workspace is one that an agent could have written.
pub fn installed(workspace: &Path) -> Option<PathBuf> {
    let mut copies = which::which_all_global("bwrap").ok()?;
    copies.find(|path| path.is_absolute() && !path.starts_with(workspace))
}

/// The devices for computing, such as GPUs, which tests may need.
pub fn accelerators() -> impl Iterator<Item = PathBuf> {
    let is_accelerator =
        |name: &str| ["dri", "dxg", "kfd", "kvm"].contains(&name) || name.starts_with("nvidia");
    let devices = std::fs::read_dir("/dev").into_iter().flatten().flatten();
    devices
        .filter(move |one| is_accelerator(&one.file_name().to_string_lossy()))
        .map(|one| one.path())
}

#[derive(Default)]
struct Words(Vec<OsString>);

impl Words {
    fn add<Word: AsRef<OsStr>>(&mut self, flag: &str, values: impl IntoIterator<Item = Word>) {
        self.0.push(flag.into());
        self.0.extend(values.into_iter().map(|value| value.as_ref().to_owned()));
    }

    fn flags(&mut self, flags: &str) {
        self.0.extend(flags.split(' ').map(OsString::from));
    }

    /// The mount allows no device, so opening the file fails.
    fn cover_file(&mut self, path: &Path) {
        self.add("--ro-bind", [Path::new("/dev/null"), path]);
    }
}

pub fn prefix(program: &Path, rules: &SandboxRules) -> Vec<OsString> {
    let mut words = Words(vec![program.into()]);
    if rules.is_open() {
        words.flags("--dev-bind / /");
    } else {
        words.flags("--unshare-ipc --ro-bind / / --dev /dev");
        for device in accelerators() {
            words.add("--dev-bind-try", [&device, &device]);
        }
    }
    if !rules.shares_processes {
        words.flags("--die-with-parent --unshare-pid");
    }
    for (path, access) in rules.layers(|path| path.exists()) {
        match access {
            Access::Write if path.parent().is_none() => {}
            Access::Write => words.add("--bind", [path, path]),
            Access::Read => words.add("--ro-bind", [path, path]),
            Access::Hidden if path.is_dir() => {
                // If it looked empty, `git add` would take its files as deleted.
                words.flags("--perms 0000");
                words.add("--tmpfs", [path]);
                words.add("--remount-ro", [path]);
            }
            Access::Hidden => words.cover_file(path),
        }
    }
    for socket in sockets::hidden(rules) {
        if rules.access(&socket) != Access::Hidden {
            words.cover_file(&socket);
        }
    }
    if !rules.network {
        words.flags("--unshare-net");
    }
    words.flags("--proc /proc");
    if rules.writable.is_empty() {
        // Scratch space that exists only inside the sandbox.
        words.flags("--setenv TMPDIR /dev/shm");
    }
    if rustix::process::geteuid().is_root() {
        // Root would keep the power to mount, and so to undo all of the above.
        words.flags("--cap-drop ALL");
        let any_file = (!hides_a_folder_of_root(rules)).then_some("DAC_OVERRIDE");
        for kept in ["FOWNER", "CHOWN", "NET_BIND_SERVICE"].into_iter().chain(any_file) {
            words.add("--cap-add", [format!("CAP_{kept}")]);
        }
    } else {
        // In the user's own namespace, `/proc/PID/root` of an unconfined process would lead outside.
        words.flags("--unshare-user-try");
    }
    words.flags("--");
    words.0
}

/// Root's power to open any file would show such a folder as empty. Root needs that power only in another user's project.
fn hides_a_folder_of_root(rules: &SandboxRules) -> bool {
    let mut inside = rules.hidden.iter().filter(|path| rules.lies_in_writable(path));
    inside.any(|path| path.metadata().is_ok_and(|found| found.is_dir() && found.uid() == 0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::sandbox::{Mechanism, lost_a_socket};

    #[test]
    fn only_a_complaint_about_a_hidden_socket_means_that_nothing_ran() {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().canonicalize().unwrap().join("service");
        let _listening = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        let make = crate::process::shell("make");
        let confined =
            Mechanism::Bubblewrap("bwrap".into()).confine(&make, &SandboxRules::default());
        let complaint =
            format!("bwrap: Can't create file {}: Read-only file system\n", socket.display());
        assert!(lost_a_socket(&confined, &complaint));
        assert!(!lost_a_socket(&confined, &format!("compiling\n{complaint}")));
        assert!(!lost_a_socket(&confined, "bwrap: Can't create file /elsewhere\n"));
    }
}
