//! Process groups and `taskkill`.

use tokio::process::Command;

use super::{MARK_VARIABLE, Orphan, Root, TreeMark};

const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub fn isolate(command: &mut Command, _: TreeMark, _: Orphan) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn detach(command: &mut Command) {
    command.env_remove(MARK_VARIABLE).creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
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

/// Windows does not show another process's environment, where the mark is.
pub fn has_strays(_: TreeMark) -> bool {
    false
}

/// Windows has no groups that a daemon could leave.
pub fn kill_group(root: &Root) {
    kill_tree(root);
}
