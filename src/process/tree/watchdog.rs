//! Ends a tree after Codexa is killed by SIGKILL.
//!
//! The death signal reaches only the root, and even does harm: bubblewrap's child waits for ever if its parent dies
//! during set-up. So we start ourselves again, as a process that waits for its stdin to close and then ends the tree.

use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::process::{Child, Command};

use super::{TreeMark, unix};

/// Followed by the mark, and the seconds that the tree gets to end by itself.
const HELPER_FLAG: &str = "--watchdog";
const POLL: Duration = Duration::from_millis(50);

/// Start it before the tree's root, so that the root is never unwatched. Dropping the result ends the watch.
pub fn start(mark: TreeMark, grace: Duration) -> Option<Child> {
    let _spawning = crate::process::spawn_lock();
    // This name still works after an update has replaced our file.
    Command::new("/proc/self/exe")
        .arg0("codexa")
        .args([HELPER_FLAG, &mark.0.to_string(), &grace.as_secs().to_string()])
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .ok()
}

pub fn run_if_asked() {
    let Some((mark, grace)) = arguments() else { return };
    let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    let orphaned = Instant::now();
    while orphaned.elapsed() < grace && !unix::members(mark, None).is_empty() {
        std::thread::sleep(POLL);
    }
    unix::kill_members(mark, None);
    std::process::exit(0);
}

fn arguments() -> Option<(TreeMark, Duration)> {
    let mut words = std::env::args_os().skip(1);
    if words.next()? != HELPER_FLAG {
        return None;
    }
    let mut number = || words.next()?.to_str()?.parse().ok();
    Some((TreeMark(number()?), Duration::from_secs(number()?)))
}
