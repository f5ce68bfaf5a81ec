//! Starts Codexa again, in a process that outlives the terminal.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::process::Stdio;
use std::time::Duration;

use crate::config::Config;
use crate::error::{Code, Error, ErrorKind, IoContext, Result};
use crate::process::{self, Command};
use crate::session::{Frontend, frontend};
use crate::store::log::Reader;
use crate::store::sessions::Sessions;

const POLL: Duration = Duration::from_millis(10);

/// Returns once the work of session `id` has begun.
pub async fn start(
    config: &Config,
    id: &str,
    arguments: impl IntoIterator<Item = OsString>,
    stdin: &str,
    ui: &mut dyn Frontend,
) -> Result<()> {
    let folder = Sessions::new(&config.paths).folder(id);
    let mut log = Reader::open(&folder).ok();
    if let Some(log) = &mut log {
        // Skip the records of earlier work.
        log.seek_to_last(0);
    }

    let prepare = || {
        let mut input = tempfile::tempfile()?;
        let output = tempfile::tempfile()?;
        input.write_all(stdin.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(arguments).stdin(input).stdout(Stdio::null()).stderr(output.try_clone()?);
        std::io::Result::Ok((command, output))
    };
    let (mut command, mut stderr) = prepare().at("write to", &std::env::temp_dir())?;
    let mut child = process::foreground::detach(&mut command)?;
    let status = loop {
        let ended = child.try_wait().ok().flatten();
        log = log.or_else(|| Reader::open(&folder).ok());
        if let Some(log) = &mut log
            && log.any(|record| record.event.begins_work())
        {
            return Ok(());
        }
        if let Some(status) = ended {
            break status;
        }
        if let Err(interrupt) = frontend::interruptible(ui, tokio::time::sleep(POLL)).await {
            process::foreground::terminate(&child);
            return Err(interrupt);
        }
    };
    let mut said = String::new();
    let _ = stderr.rewind().and_then(|()| stderr.read_to_string(&mut said));
    let message = format!("the run did not start:\n{}", said.trim_end());
    let error = |kind| Error::new(kind, Code::NotStarted, &message);
    let mut likely = [ErrorKind::Usage, ErrorKind::Unavailable].into_iter().map(error);
    let same = likely.find(|error| status.code() == Some(error.exit_code().into()));
    Err(same.unwrap_or_else(|| error(ErrorKind::Failed)))
}
