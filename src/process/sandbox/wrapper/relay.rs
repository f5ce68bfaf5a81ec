//! Runs a command, passes its output on unchanged, and keeps a part of it to look at.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::process::Stdio;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::process::child::exit_code;
use crate::process::{Bounded, Command};

const KEPT: usize = 16 << 10;
/// How often to look for the command's exit, while a job in the background holds its pipes.
const EXIT_POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// More than a pipe holds, in reads.
const READS_AFTER_EXIT: usize = 32;

struct Stream {
    from: PipeReader,
    to: File,
}

/// Returns the exit code, and the start and end of the output.
pub fn run(command: &Command) -> io::Result<(i32, String)> {
    let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let stderr = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    let identity = |file: &File| rustix::fs::fstat(file).map(|found| (found.st_dev, found.st_ino));
    let is_one_file = identity(&stdout)? == identity(&stderr)?;
    let (from, out_end) = io::pipe()?;
    let mut streams = vec![Stream { from, to: stdout }];
    // Two pipes into one file would change the order of the lines.
    let err_end = if is_one_file {
        out_end.try_clone()?
    } else {
        let (from, end) = io::pipe()?;
        streams.push(Stream { from, to: stderr });
        end
    };
    // A command of its own, so that our copies of the pipes' writing ends are closed with it.
    let mut child = std::process::Command::new(command.as_std().get_program())
        .args(command.as_std().get_args())
        .stdout(out_end)
        .stderr(err_end)
        .spawn()?;
    let mut kept = Bounded::new(KEPT);
    while !streams.is_empty() && child.try_wait()?.is_none() {
        pass_on(&mut streams, &EXIT_POLL, &mut kept)?;
    }
    let code = exit_code(child.wait()?);
    for _ in 0..READS_AFTER_EXIT {
        if !pass_on(&mut streams, &Timespec::default(), &mut kept)? {
            break;
        }
    }
    for Stream { from, to } in streams {
        // With no reader, the job in the background would die at its next write.
        let mut cat = std::process::Command::new("/bin/sh");
        cat.args(["-c", "command -p cat"]).stdin(from).stdout(to).stderr(Stdio::null()).spawn()?;
    }
    Ok((code, kept.text()))
}

/// Reads once from each stream that is ready, and drops those that have ended. Returns whether any was ready.
fn pass_on(streams: &mut Vec<Stream>, patience: &Timespec, kept: &mut Bounded) -> io::Result<bool> {
    let mut polled: Vec<PollFd> =
        streams.iter().map(|stream| PollFd::new(&stream.from, PollFlags::IN)).collect();
    let count = rustix::io::retry_on_intr(|| poll(&mut polled, Some(patience)))?;
    let ready: Vec<bool> = polled.iter().map(|one| !one.revents().is_empty()).collect();
    let mut ready = ready.into_iter();
    let mut buffer = [0; 64 << 10];
    streams.retain_mut(|stream| {
        if ready.next() != Some(true) {
            return true;
        }
        let length = stream.from.read(&mut buffer).unwrap_or(0);
        kept.push(&buffer[..length]);
        length > 0 && stream.to.write_all(&buffer[..length]).is_ok()
    });
    Ok(count > 0)
}
