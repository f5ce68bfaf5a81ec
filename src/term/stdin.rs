//! Stdin as data: a prompt, its context, or a script.

use std::io::{BufRead, IsTerminal, Read};
use std::time::Duration;

use super::{Console, Printer};
use crate::error::{Code, Error, IoContext, Result};
use crate::session::MAX_PROMPT;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(3);

pub fn is_terminal() -> bool {
    std::io::stdin().is_terminal()
}

fn limited() -> std::io::Take<std::io::StdinLock<'static>> {
    std::io::stdin().lock().take(MAX_PROMPT as u64 + 1)
}

fn to_text(bytes: &[u8], out: &mut Printer) -> Result<String> {
    if bytes.len() > MAX_PROMPT {
        let message =
            format!("the input on stdin is larger than the limit of {} MiB", MAX_PROMPT >> 20);
        return Err(Error::usage(Code::TooLarge, message)
            .hint("put the text in a file, and name the file in the prompt"));
    }
    if text::is_binary(bytes) {
        return Err(Error::usage(
            Code::NotText,
            "stdin holds NUL bytes, so it is binary or UTF-16",
        )
        .hint("pipe UTF-8 text, or name the file in the prompt"));
    }
    if let Some(text) = text::decode_strictly(bytes) {
        return Ok(text.into_owned());
    }
    out.warn("stdin is not UTF-8, so some bytes are read as U+FFFD; convert it first, as with `iconv -f LATIN1 -t UTF-8`");
    Ok(text::decode(bytes).into_owned())
}

/// The next line of a script, without its ending.
fn next_line(out: &mut Printer) -> Option<Result<String>> {
    let mut line = Vec::new();
    match limited().read_until(b'\n', &mut line).at("read", "stdin".as_ref()) {
        Ok(0) => None,
        Ok(_) => {
            if line.len() > MAX_PROMPT && !line.ends_with(b"\n") {
                let _ = std::io::stdin().lock().skip_until(b'\n');
            }
            Some(to_text(&line, out).map(|line| line.trim_end_matches(['\r', '\n']).to_owned()))
        }
        Err(_) => None,
    }
}

impl Console {
    pub fn read_script_line(&mut self) -> Option<Result<String>> {
        self.rest();
        next_line(&mut self.out)
    }

    /// All of stdin. If nothing comes for a while, a notice says what we wait for.
    pub async fn read_stdin(&mut self) -> Result<String> {
        let (first_byte, heard) = tokio::sync::oneshot::channel();
        let reading = tokio::task::spawn_blocking(move || {
            let (mut stdin, mut bytes) = (limited(), Vec::new());
            stdin.fill_buf()?;
            let _ = first_byte.send(());
            stdin.read_to_end(&mut bytes).map(|_| bytes)
        });
        if tokio::time::timeout(PATIENCE, heard).await.is_err() {
            let how = if is_terminal() {
                "end it with Ctrl-D"
            } else {
                "pass --no-stdin if none is coming"
            };
            self.out.note(&format!("waiting for input on stdin; {how}"));
        }
        let read = reading.await.unwrap_or_else(|failure| Err(failure.into()));
        to_text(&read.at("read", "stdin".as_ref())?, &mut self.out)
    }
}
