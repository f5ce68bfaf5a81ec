//! Finds a tree's processes where there is no `/proc`.

use super::unix::Process;
use super::{MARK_VARIABLE, TreeMark};

pub fn processes(mark: TreeMark) -> Vec<Process> {
    let wanted = format!("{MARK_VARIABLE}={}", mark.0);
    let listing =
        std::process::Command::new("/bin/ps").args(["-xwwE", "-o", "pid=,ppid=,command="]).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let read = |line: &str| {
        let mut words = line.split_whitespace();
        let pid = words.next()?.parse().ok()?;
        let parent = words.next()?.parse().ok()?;
        Some(Process { pid, parent, marked: words.any(|word| word == wanted) })
    };
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
