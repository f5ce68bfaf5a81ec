//! Runs a command to its end. Dropping the future, as a timeout does, ends the command's whole tree.

use std::collections::VecDeque;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::child::Child;
use super::{Command, Orphan};
use crate::error::{Code, Error, Result};

const MAX_OUTPUT: usize = 256 << 20;

pub struct Output {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).trim().to_owned()
    }
}

/// For a program that we know, such as git. What it leaves running after a normal exit lives on.
pub async fn output(command: &mut Command) -> Result<Output> {
    output_with_input(command, &[]).await
}

/// What a quick program prints, if it succeeds. It blocks the thread.
pub fn stdout_now(command: &mut Command) -> Option<Vec<u8>> {
    let output = command.as_std_mut().output().ok().filter(|output| output.status.success())?;
    Some(output.stdout)
}

pub async fn output_with_input(command: &mut Command, input: &[u8]) -> Result<Output> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = Child::spawn(command, stdin)?;
    let stdin = child.inner.stdin.take();
    let feed = async move {
        if let Some(mut stdin) = stdin {
            // A program that stops reading says why through its exit code.
            let _ = stdin.write_all(input).await;
        }
    };
    let mut stdout = Vec::new();
    let mut stderr = Bounded::new(64 << 10);
    let read = drain(&mut child, |pipe, bytes| {
        if pipe == Pipe::Stderr {
            stderr.push(bytes);
        } else if stdout.len() <= MAX_OUTPUT {
            stdout.extend_from_slice(bytes);
        }
    });
    let ((), code) = tokio::join!(feed, read);
    child.tree.release();
    if stdout.len() > MAX_OUTPUT {
        let program = command.as_std().get_program().display();
        return Err(Error::failed(
            Code::TooLarge,
            format!("{program} printed more than {} MiB", MAX_OUTPUT >> 20),
        ));
    }
    Ok(Output { code, stdout, stderr: stderr.text() })
}

/// For any command: passes on stdout and stderr as they come, and ends what the command leaves running.
pub async fn stream(command: &mut Command, sink: impl FnMut(&[u8])) -> Result<i32> {
    stream_to_exit(command, sink).await.map(|(code, _)| code)
}

async fn stream_to_exit(
    command: &mut Command,
    mut sink: impl FnMut(&[u8]),
) -> Result<(i32, Child)> {
    let mut child =
        Child::spawn_watched(command, Stdio::null(), Orphan::Signalled, Duration::ZERO)?;
    Ok((drain(&mut child, |_, bytes| sink(bytes)).await, child))
}

/// What a command left running. It ends when this is dropped.
pub struct Daemons {
    _child: Child,
}

/// Like `stream`, but daemons live on. A plain background job, such as a server on the old code, ends with it.
pub async fn stream_with_daemons(
    command: &mut Command,
    sink: impl FnMut(&[u8]),
) -> Result<(i32, Daemons)> {
    let (code, child) = stream_to_exit(command, sink).await?;
    child.tree.kill_group();
    Ok((code, Daemons { _child: child }))
}

#[derive(PartialEq)]
pub(super) enum Pipe {
    Stdout,
    Stderr,
}

pub(super) async fn drain(child: &mut Child, mut sink: impl FnMut(Pipe, &[u8])) -> i32 {
    let (Some(mut stdout), Some(mut stderr)) =
        (child.inner.stdout.take(), child.inner.stderr.take())
    else {
        return child.exit_code().await;
    };
    let mut out = vec![0; 64 << 10];
    let mut err = vec![0; 16 << 10];
    let mut out_open = true;
    let mut err_open = true;
    let mut code = None;
    // A background grandchild can hold the pipes for ever, so after the exit only what a pipe holds is read.
    let mut left_after_exit: usize = 2 << 20;
    let linger = tokio::time::sleep(Duration::ZERO);
    tokio::pin!(linger);
    while (out_open || err_open) && left_after_exit > 0 {
        let length = tokio::select! {
            biased;
            exited = child.exit_code(), if code.is_none() => {
                code = Some(exited);
                linger.as_mut().reset(tokio::time::Instant::now() + Duration::from_millis(200));
                0
            }
            read = stdout.read(&mut out), if out_open => {
                let length = read.unwrap_or(0);
                out_open = length > 0;
                sink(Pipe::Stdout, &out[..length]);
                length
            }
            read = stderr.read(&mut err), if err_open => {
                let length = read.unwrap_or(0);
                err_open = length > 0;
                sink(Pipe::Stderr, &err[..length]);
                length
            }
            () = &mut linger, if code.is_some() => break,
        };
        if code.is_some() {
            left_after_exit = left_after_exit.saturating_sub(length);
        }
    }
    child.exit_code().await
}

/// Keeps the start and the end of any amount of output.
pub struct Bounded {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Bounded {
    pub fn new(limit: usize) -> Self {
        Self { half: limit / 2, head: Vec::new(), tail: VecDeque::new(), dropped: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn text(&self) -> String {
        let gap = if self.dropped > 0 {
            format!("\n[{} bytes left out]\n", self.dropped)
        } else {
            String::new()
        };
        let (front, back) = self.tail.as_slices();
        String::from_utf8_lossy(&[&self.head, gap.as_bytes(), front, back].concat()).into_owned()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::process::shell;

    #[test]
    fn bounded_output_keeps_both_ends() {
        let mut output = Bounded::new(4);
        ["a", "bcd", "efg"].iter().for_each(|part| output.push(part.as_bytes()));
        assert_eq!(output.text(), "ab\n[3 bytes left out]\nfg");
    }

    #[tokio::test]
    async fn both_pipes_are_drained_while_input_is_fed() {
        let input = vec![b'x'; 1 << 20];
        let output =
            output_with_input(&mut shell("cat; echo bad >&2; exit 3"), &input).await.unwrap();
        assert_eq!(
            (output.code, output.stdout.len(), output.stderr.as_str()),
            (3, input.len(), "bad\n")
        );
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn an_orphan_in_its_own_session_ends_with_the_command() {
        let mut printed = Bounded::new(100);
        stream(&mut shell("setsid sleep 600 & echo $!"), |bytes| printed.push(bytes))
            .await
            .unwrap();
        let stat = format!("/proc/{}/stat", printed.text().trim());
        let gone = async {
            while std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z ")) {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(20), gone).await.expect("the orphan still runs");
    }
}
