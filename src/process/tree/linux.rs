//! Finds a tree's processes in `/proc`.
//!
//! A daemon loses the mark in its environment when it clears that, or writes its title over it. So the mark is also
//! the soft limit on file locks, which every descendant inherits and Linux does not enforce. Adopting orphans as a
//! subreaper would not do: nothing would tell an agent's daemon from one that the user's own command left running.

use std::fs;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::unix::Process;
use super::{MARK_VARIABLE, TreeMark};

/// Marks this process, or with `None` clears its mark. It is safe between fork and exec.
pub fn set_mark(mark: Option<TreeMark>) {
    // Under a hard limit there is no room for a mark, and the environment has to do.
    if getrlimit(Resource::Locks).maximum.is_none() {
        let current = mark.map(|mark| mark.0);
        let _ = setrlimit(Resource::Locks, Rlimit { current, maximum: None });
    }
}

/// The processes that are no older than ours; no other can be in one of our trees.
pub fn processes(mark: TreeMark) -> Vec<Process> {
    let our_start = Stat::of(std::process::id()).map_or(0, |stat| stat.start);
    let read = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = Stat::of(pid).filter(|stat| stat.start >= our_start)?;
        let marked = limit_on_locks(pid) == Some(mark.0) || has_in_environment(pid, mark);
        Some(Process { pid, parent: stat.parent, marked })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

struct Stat {
    parent: u32,
    /// In clock ticks since boot.
    start: u64,
}

impl Stat {
    fn of(pid: u32) -> Option<Self> {
        let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let line = String::from_utf8_lossy(&bytes);
        let mut after_name = line.rsplit_once(") ")?.1.split(' ');
        let parent = after_name.nth(1)?.parse().ok()?;
        let start = after_name.nth(17)?.parse().ok()?;
        Some(Self { parent, start })
    }
}

fn limit_on_locks(pid: u32) -> Option<u64> {
    let limits = fs::read_to_string(format!("/proc/{pid}/limits")).ok()?;
    let row = limits.lines().find_map(|row| row.strip_prefix("Max file locks"))?;
    row.split_whitespace().next()?.parse().ok()
}

fn has_in_environment(pid: u32, mark: TreeMark) -> bool {
    let wanted = format!("{MARK_VARIABLE}={}", mark.0);
    let variables = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    variables.split(|byte| *byte == 0).any(|variable| variable == wanted.as_bytes())
}
