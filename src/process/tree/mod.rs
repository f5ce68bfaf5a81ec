//! Ends a child together with everything that it started.
//!
//! A process group is not enough: agents start commands in groups of their own, and those outlive a killed agent.
//! So each child carries a mark that its descendants inherit.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(all(unix, not(target_os = "linux")))]
mod ps;
#[cfg(unix)]
mod unix;
#[cfg(target_os = "linux")]
pub mod watchdog;
#[cfg(windows)]
mod windows;

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::process::{Child, Command};

#[cfg(unix)]
use self::unix as os;
#[cfg(windows)]
use self::windows as os;
pub use os::{detach, isolate, terminate};

const MARK_VARIABLE: &str = "CODEXA_PROCESS_TREE";

/// A random number that tells one tree's processes from all others.
#[derive(Clone, Copy, PartialEq)]
pub struct TreeMark(u64);

impl TreeMark {
    /// Puts a new mark in the command's environment.
    pub fn put_on(command: &mut Command) -> Self {
        // Linux also keeps it as a resource limit, where the highest numbers mean "unlimited".
        let number = uuid::Uuid::new_v4().as_u64_pair().0 >> 1;
        command.env(MARK_VARIABLE, number.to_string());
        Self(number)
    }

    /// Whether a process of the tree has outlived its parent, as one started with `&` does.
    pub fn has_strays(self) -> bool {
        os::has_strays(self)
    }
}

#[derive(Clone, Copy)]
struct Root {
    pid: u32,
    mark: TreeMark,
    /// Once reaped, its id can be another process's.
    reaped: bool,
}

static LIVE: Mutex<Vec<Root>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<Root>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends its processes when dropped.
pub struct Tree {
    mark: TreeMark,
}

impl Tree {
    pub fn register(root: &Child, mark: TreeMark) -> Self {
        // This fails for a child that has already ended.
        #[cfg(windows)]
        let _ = os::put_in_job(root, mark);
        live().push(Root { pid: root.id().unwrap_or_default(), mark, reaped: false });
        Self { mark }
    }

    pub fn mark(&self) -> TreeMark {
        self.mark
    }

    fn root(&self) -> Option<Root> {
        live().iter().find(|root| root.mark == self.mark).copied()
    }

    pub fn root_was_reaped(&self) {
        if let Some(root) = live().iter_mut().find(|root| root.mark == self.mark) {
            root.reaped = true;
        }
    }

    /// Asks the root alone to stop, so that it can save its state and end its own children.
    pub fn terminate_root(&self) {
        if let Some(root) = self.root()
            && !root.reaped
        {
            os::terminate(root.pid);
        }
    }

    /// Spares what has left the root's process group, as a daemon does.
    pub fn kill_group(&self) {
        if let Some(root) = self.root() {
            os::kill_group(&root);
        }
    }

    pub fn kill(&self) {
        if let Some(root) = self.root() {
            os::kill_tree(&root);
        }
        self.release();
    }

    /// Lets whatever is left of the tree live on.
    pub fn release(&self) {
        #[cfg(windows)]
        os::release(self.mark);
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
    for root in &roots {
        os::kill_tree(root);
    }
}

/// How a child learns that Codexa was killed by SIGKILL, which no handler sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Orphan {
    /// SIGTERM, on Linux. It can come once for each of our threads.
    Signalled,
    /// Only the end of its stdin, for a program whose clean-up a signal would break.
    Unsignalled,
}
