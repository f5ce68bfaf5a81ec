//! Ends a child together with everything that it started.
//!
//! A process group is not enough: agents start commands in groups of their own, and those outlive a killed agent.
//! So each child's environment carries a mark that its descendants inherit.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Command;

pub const MARK_VARIABLE: &str = "CODEXA_PROCESS_TREE";

#[derive(Clone)]
struct Root {
    pid: u32,
    mark: String,
    /// Once reaped, its id can be another process's.
    reaped: bool,
}

static LIVE: Mutex<Vec<Root>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<Root>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn mark(command: &mut Command) -> String {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let started = jiff::Timestamp::now().as_microsecond();
    let mark =
        format!("{}-{started}-{}", std::process::id(), SERIAL.fetch_add(1, Ordering::Relaxed));
    command.env(MARK_VARIABLE, &mark);
    mark
}

/// Ends its processes when dropped.
pub struct Tree {
    mark: String,
}

impl Tree {
    pub fn register(pid: u32, mark: String) -> Self {
        live().push(Root { pid, mark: mark.clone(), reaped: false });
        Self { mark }
    }

    pub fn root_was_reaped(&self) {
        live().iter_mut().filter(|root| root.mark == self.mark).for_each(|root| root.reaped = true);
    }

    /// Asks the root alone to stop, so that it can save its state and end its own children.
    pub fn terminate_root(&self) {
        live()
            .iter()
            .filter(|root| root.mark == self.mark && !root.reaped)
            .for_each(|root| os::terminate(root.pid));
    }

    pub fn kill(&self) {
        let root = live().iter().find(|root| root.mark == self.mark).cloned();
        root.iter().for_each(os::kill_tree);
        self.release();
    }

    /// Lets whatever is left of the tree live on.
    pub fn release(&self) {
        live().retain(|root| root.mark != self.mark);
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.kill();
    }
}

/// For exits that run no destructors: a signal or a panic.
pub fn end_all() {
    let roots = std::mem::take(&mut *live());
    roots.iter().for_each(os::kill_tree);
}

/// What ends a child after our own SIGKILL, which no handler sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Orphan {
    /// SIGTERM, on Linux. It can come once for each of our threads.
    Signalled,
    /// Only the end of its stdin, for a program whose clean-up a signal would break.
    Unsignalled,
}

pub use os::isolate;

#[cfg(unix)]
mod os {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    use super::{Command, Orphan, Root};

    /// A new session has no terminal, so the child can neither read ours nor get its Ctrl-C.
    pub fn isolate(command: &mut Command, orphan: Orphan) {
        // SAFETY: between fork and exec the closure makes only system calls, and allocates nothing.
        unsafe {
            command.pre_exec(move || {
                rustix::process::setsid()?;
                if orphan == Orphan::Signalled {
                    #[cfg(target_os = "linux")]
                    rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?;
                }
                Ok(())
            });
        }
    }

    fn pid(number: u32) -> Option<Pid> {
        Pid::from_raw(number.try_into().ok()?)
    }

    pub fn terminate(number: u32) {
        if let Some(pid) = pid(number) {
            let _ = kill_process(pid, Signal::TERM);
        }
    }

    pub fn kill_tree(root: &Root) {
        let mut stopped: Vec<u32> = Vec::new();
        // Stopping them first keeps parents from starting more, and children from losing their parents.
        for _ in 0..16 {
            let found: Vec<u32> =
                members(root).into_iter().filter(|member| !stopped.contains(member)).collect();
            if found.is_empty() {
                break;
            }
            found
                .iter()
                .copied()
                .filter_map(pid)
                .for_each(|pid| _ = kill_process(pid, Signal::STOP));
            stopped.extend(found);
        }
        stopped.into_iter().filter_map(pid).for_each(|pid| _ = kill_process(pid, Signal::KILL));
        if let Some(group) = pid(root.pid) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    struct Process {
        pid: u32,
        parent: u32,
        marked: bool,
    }

    fn members(root: &Root) -> Vec<u32> {
        let all = processes(&format!("{}={}", super::MARK_VARIABLE, root.mark));
        let is_seed =
            |process: &&Process| process.marked || (process.pid == root.pid && !root.reaped);
        let mut members: Vec<u32> = all.iter().filter(is_seed).map(|process| process.pid).collect();
        let mut next = 0;
        while let Some(&parent) = members.get(next) {
            members.extend(
                all.iter()
                    .filter(|child| child.parent == parent && !is_seed(child))
                    .map(|child| child.pid),
            );
            next += 1;
        }
        members
    }

    /// Processes that are no older than ours; no other can be a descendant.
    #[cfg(target_os = "linux")]
    fn processes(mark: &str) -> Vec<Process> {
        let parent_and_start = |pid: u32| -> Option<(u32, u64)> {
            let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
            let stat = String::from_utf8_lossy(&stat);
            let mut fields = stat.rsplit_once(") ")?.1.split(' ');
            Some((fields.nth(1)?.parse().ok()?, fields.nth(17)?.parse().ok()?))
        };
        let our_start = parent_and_start(std::process::id()).map_or(0, |(_, start)| start);
        let read = |entry: std::fs::DirEntry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let (parent, _) = parent_and_start(pid).filter(|(_, start)| *start >= our_start)?;
            let variables = std::fs::read(entry.path().join("environ")).unwrap_or_default();
            Some(Process {
                pid,
                parent,
                marked: variables.split(|byte| *byte == 0).any(|one| one == mark.as_bytes()),
            })
        };
        std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
    }

    #[cfg(not(target_os = "linux"))]
    fn processes(mark: &str) -> Vec<Process> {
        let listing = std::process::Command::new("/bin/ps")
            .args(["-xwwE", "-o", "pid=,ppid=,command="])
            .output();
        let listing = listing.map(|output| output.stdout).unwrap_or_default();
        let read = |line: &str| {
            let mut words = line.split_whitespace();
            let (pid, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            Some(Process { pid, parent, marked: words.any(|word| word == mark) })
        };
        String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
    }
}

#[cfg(windows)]
mod os {
    use super::{Command, Orphan, Root};

    pub fn isolate(command: &mut Command, _: Orphan) {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    /// Windows has no gentle signal; a closed stdin is the request to stop.
    pub fn terminate(_: u32) {}

    pub fn kill_tree(root: &Root) {
        if !root.reaped {
            let _ = std::process::Command::new("taskkill")
                .args(["/T", "/F", "/PID", &root.pid.to_string()])
                .output();
        }
    }
}
