//! Watching, finding and signalling the processes that a test starts.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

/// Set to a world's root in its environment, and so inherited by all that runs there.
pub(super) const MARKER: &str = "CODEXA_TEST_WORLD";

#[derive(Debug)]
pub struct Process {
    pub pid: u32,
    /// The arguments, joined by spaces.
    pub command: String,
}

impl Process {
    pub fn signal(&self, signal: Signal) {
        send(self.pid, signal);
    }
}

/// The memory that a process holds, in KiB.
pub fn resident_memory(pid: u32) -> u64 {
    let listing = std::process::Command::new("ps")
        .args(["-o", "rss=", "-p", &pid.to_string()])
        .output()
        .unwrap();
    String::from_utf8_lossy(&listing.stdout).trim().parse().expect("the process has gone")
}

fn send(pid: u32, signal: Signal) {
    let _may_be_gone = kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal);
}

/// The live processes of the world at `root`. One that was given a fresh environment is known by
/// its home or working directory.
#[cfg(target_os = "linux")]
pub(super) fn under(root: &Path) -> Vec<Process> {
    let marks = [format!("{MARKER}={}", root.display()), format!("HOME={}/home", root.display())];
    let inspect = |folder: std::path::PathBuf| {
        let pid = folder.file_name()?.to_str()?.parse().ok()?;
        let read = |name| {
            Some(String::from_utf8_lossy(&std::fs::read(folder.join(name)).ok()?).into_owned())
        };
        let ours = read("environ")?.split('\0').any(|entry| marks.iter().any(|mark| mark == entry))
            || folder.join("cwd").read_link().ok()?.starts_with(root);
        ours.then_some(Process {
            pid,
            command: read("cmdline")?.trim_end_matches('\0').replace('\0', " "),
        })
    };
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| inspect(entry.path()))
        .collect()
}

/// The live processes of the world at `root`. Here `command` ends with the environment.
#[cfg(not(target_os = "linux"))]
pub(super) fn under(root: &Path) -> Vec<Process> {
    let listing =
        std::process::Command::new("ps").args(["-AEww", "-o", "pid=,command="]).output().unwrap();
    let mark = format!("{MARKER}={}", root.display());
    let parse = |line: &str| {
        let (pid, command) = line.trim().split_once(' ')?;
        Some(Process { pid: pid.parse().ok()?, command: command.into() })
    };
    String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter(|line| line.contains(&mark))
        .filter_map(parse)
        .collect()
}

/// Held while spawning: a new terminal is inheritable for a moment, and one that leaked into
/// another test's child could never hang up.
pub(super) fn spawning() -> MutexGuard<'static, ()> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    SPAWNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child that can be waited for with a limit. Dropping it kills it.
pub(super) struct Watched {
    pub pid: u32,
    exit: mpsc::Receiver<i32>,
    code: Option<i32>,
}

impl Watched {
    pub fn new(mut child: Child) -> Self {
        let (sender, exit) = mpsc::channel();
        let pid = child.id();
        std::thread::spawn(move || {
            let status = child.wait().unwrap();
            sender.send(status.code().unwrap_or_else(|| 128 + status.signal().unwrap()))
        });
        Self { pid, exit, code: None }
    }

    /// The exit code as a shell gives it: 128 plus the number of a fatal signal.
    pub fn wait(&mut self, limit: Duration) -> Option<i32> {
        self.code = self.code.or_else(|| self.exit.recv_timeout(limit).ok());
        self.code
    }

    pub fn signal(&mut self, signal: Signal) {
        if self.wait(Duration::ZERO).is_none() {
            send(self.pid, signal);
        }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}
