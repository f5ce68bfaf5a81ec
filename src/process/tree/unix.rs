//! Sessions and signals.

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::process::Command;

#[cfg(target_os = "linux")]
use super::linux::processes;
#[cfg(not(target_os = "linux"))]
use super::ps::processes;
use super::{MARK_VARIABLE, Orphan, Root, TreeMark};

/// How often to look for processes that were started during the last look.
const MAX_SWEEPS: usize = 16;

pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub marked: bool,
}

/// A new session has no terminal, so the child can neither read ours nor get its Ctrl-C.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn isolate(command: &mut Command, mark: TreeMark, orphan: Orphan) {
    // SAFETY: between fork and exec the closure makes only system calls, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            #[cfg(target_os = "linux")]
            {
                super::linux::set_mark(Some(mark));
                if orphan == Orphan::Signalled {
                    rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?;
                }
            }
            Ok(())
        });
    }
}

/// Takes the child off our terminal, and out of any tree that we are in ourselves.
pub fn detach(command: &mut Command) {
    command.env_remove(MARK_VARIABLE);
    // SAFETY: between fork and exec the closure makes only system calls, and allocates nothing.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            #[cfg(target_os = "linux")]
            super::linux::set_mark(None);
            Ok(())
        });
    }
}

fn pid(number: u32) -> Option<Pid> {
    Pid::from_raw(number.try_into().ok()?)
}

fn send(number: u32, signal: Signal) {
    if let Some(pid) = pid(number) {
        let _ = kill_process(pid, signal);
    }
}

pub fn terminate(number: u32) {
    send(number, Signal::TERM);
}

pub fn kill_tree(root: &Root) {
    kill_members(root.mark, (!root.reaped).then_some(root.pid));
    kill_group(root);
}

pub fn kill_group(root: &Root) {
    if let Some(group) = pid(root.pid) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

pub fn kill_members(mark: TreeMark, root: Option<u32>) {
    let mut stopped: Vec<u32> = Vec::new();
    // Stopping them first keeps parents from starting more, and children from losing their parents.
    for _ in 0..MAX_SWEEPS {
        let mut found = members(mark, root);
        found.retain(|member| !stopped.contains(member));
        if found.is_empty() {
            break;
        }
        for &member in &found {
            send(member, Signal::STOP);
        }
        stopped.extend(found);
    }
    for member in stopped {
        send(member, Signal::KILL);
    }
}

/// The root, every process with the mark, and all of their descendants.
pub fn members(mark: TreeMark, root: Option<u32>) -> Vec<u32> {
    let (seeds, others): (Vec<Process>, Vec<Process>) = processes(mark)
        .into_iter()
        .partition(|process| process.marked || Some(process.pid) == root);
    let mut members: Vec<u32> = seeds.iter().map(|process| process.pid).collect();
    let mut next = 0;
    while let Some(&parent) = members.get(next) {
        let children = others.iter().filter(|process| process.parent == parent);
        members.extend(children.map(|child| child.pid));
        next += 1;
    }
    members
}

pub fn has_strays(mark: TreeMark) -> bool {
    let mut all = processes(mark);
    all.retain(|process| process.marked);
    let is_known = |pid: u32| pid == std::process::id() || all.iter().any(|one| one.pid == pid);
    all.iter().any(|process| !is_known(process.parent))
}
