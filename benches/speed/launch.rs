//! What Codexa costs before it is asked anything.

use std::time::{Duration, Instant};

use crate::aichat;
use crate::measure::{pair, since};
use crate::report::{Target, row};
use crate::support::command::Cmd;
use crate::support::processes::resident_memory;
use crate::support::pty::CTRL_D;
use crate::support::{Pty, World};

pub fn binary_size() {
    let mebibytes = World::binary().metadata().unwrap().len() as f64 / f64::from(1 << 20);
    row("Size of the binary", "the limit", [mebibytes, 20.0], "MiB", Target::Times(1.0));
}

pub fn time_and_memory() {
    let mut world = World::with_agents();
    let aichat = aichat::set_up(&mut world);
    #[cfg(target_os = "linux")]
    for program in [World::binary().as_ref(), aichat.as_ref()] {
        drop_from_cache(program);
    }
    let ours = world.codexa(&[]);
    let theirs = world.command(aichat, &[]);
    let times = pair(101, || to_prompt(&ours), || to_prompt(&theirs));
    row("Launch to prompt", "aichat", times, "ms", Target::LAUNCH);
    let memory = pair(3, || idle_memory(&ours), || idle_memory(&theirs));
    row("Idle memory of our process", "aichat", memory, "MiB", Target::Times(1.3));
}

/// A file that was just written can be cached in blocks of 2 MiB, each of which counts whole as resident.
#[cfg(target_os = "linux")]
fn drop_from_cache(program: &std::path::Path) {
    let file = std::fs::File::open(program).unwrap();
    file.sync_all().unwrap();
    rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed).unwrap();
}

pub fn to_prompt(shell: &Cmd) -> f64 {
    let start = Instant::now();
    let mut pty = shell.clone().pty();
    pty.wait_for_prompt();
    let time = since(start);
    leave(pty);
    time
}

fn idle_memory(shell: &Cmd) -> f64 {
    let mut pty = shell.clone().pty();
    pty.wait_for_prompt();
    // By then the agent has started and the update check has ended.
    std::thread::sleep(Duration::from_secs(2));
    let mebibytes = resident_memory(pty.pid()) as f64 / 1024.0;
    leave(pty);
    mebibytes
}

fn leave(mut pty: Pty) {
    pty.send(CTRL_D);
    pty.wait();
}
