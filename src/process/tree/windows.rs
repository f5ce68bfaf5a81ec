//! A Job Object for each tree. Closing it ends every process in it, so the tree also ends if Codexa is killed.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job, JobError};

use super::{MARK_VARIABLE, Orphan, Root, TreeMark};

const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x100_0000;

static JOBS: Mutex<Vec<(TreeMark, Job)>> = Mutex::new(Vec::new());

fn jobs() -> MutexGuard<'static, Vec<(TreeMark, Job)>> {
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_job(mark: TreeMark) -> Option<Job> {
    jobs().extract_if(.., |(owner, _)| *owner == mark).next().map(|(_, job)| job)
}

pub fn isolate(command: &mut Command, _: TreeMark, _: Orphan) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Puts a child that has just started in a job, which its descendants inherit.
pub fn put_in_job(child: &Child, mark: TreeMark) -> Result<(), JobError> {
    let Some(process) = child.raw_handle() else { return Ok(()) };
    let mut limits = ExtendedLimitInfo::new();
    let job = Job::create_with_limit_info(limits.limit_kill_on_job_close().limit_breakaway_ok())?;
    job.assign_process(process as isize)?;
    jobs().push((mark, job));
    Ok(())
}

/// Closes the job without ending what is in it.
pub fn release(mark: TreeMark) {
    if let Some(job) = take_job(mark) {
        let _ = job.set_extended_limit_info(ExtendedLimitInfo::new().limit_breakaway_ok());
    }
}

pub fn detach(command: &mut Command) {
    let mut flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    // Another Codexa's job lets a child leave. Asking to leave one that does not would fail the start.
    if std::env::var_os(MARK_VARIABLE).is_some() {
        flags |= CREATE_BREAKAWAY_FROM_JOB;
    }
    command.env_remove(MARK_VARIABLE).creation_flags(flags);
}

/// Windows has no gentle signal; a closed stdin is the request to stop.
pub fn terminate(_: u32) {}

pub fn kill_tree(root: &Root) {
    drop(take_job(root.mark));
}

/// A job does not say which of its processes have lost their parent.
pub fn has_strays(_: TreeMark) -> bool {
    false
}

/// Windows has no groups that a daemon could leave.
pub fn kill_group(root: &Root) {
    kill_tree(root);
}
