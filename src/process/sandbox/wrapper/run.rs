//! The wrapper's own process. It runs no command that it cannot confine.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use super::{FOLDER_PREFIX, ORDERS_FILE, Orders, Report, SOCKET_FILE, relay};
use crate::process::Command;
use crate::process::sandbox::{Blocked, Caller, Restarts};
use crate::text;

/// Claude Code ends the line of a tool's command with this, and a file's name.
const CLAUDE_TOOL_ENDING: &str = "pwd -P >| ";

pub fn run_if_asked() {
    let mut arguments = std::env::args_os();
    let link = PathBuf::from(arguments.next().unwrap_or_default());
    let is_ours = |name: &OsStr| name.to_string_lossy().starts_with(FOLDER_PREFIX);
    let Some(folder) = link.parent().filter(|one| one.file_name().is_some_and(is_ours)) else {
        return;
    };
    let code = run(folder, &arguments.collect::<Vec<_>>()).unwrap_or_else(|cause| {
        tell(&format!("cannot start Codexa's sandbox: {cause}"));
        126
    });
    std::process::exit(code);
}

/// Our stderr is the command's, so the model reads this.
fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "[{text}]");
}

fn run(folder: &Path, arguments: &[OsString]) -> io::Result<i32> {
    let orders: Orders = serde_json::from_slice(&std::fs::read(folder.join(ORDERS_FILE))?)?;
    let line = arguments.last().map(|line| line.to_string_lossy()).unwrap_or_default();
    let mut command = shell(&orders.caller, arguments);
    if is_exempt(&orders, arguments, &line) {
        return Err(command.as_std_mut().exec());
    }
    let Orders { mechanism, rules, .. } = &orders;
    if io::stdout().is_terminal() {
        return Err(mechanism.confine(&command, rules).as_std_mut().exec());
    }
    let mut restarts = Restarts::default();
    let (code, output) = loop {
        let confined = mechanism.confine(&command, rules);
        let (code, output) = relay::run(&confined)?;
        if !restarts.is_due(&confined, &output) {
            break (code, output);
        }
    };
    let here = std::env::current_dir().unwrap_or_default();
    let Some(blocked) = Blocked::after(Some(code), &output, &here, rules) else { return Ok(code) };
    let can_retry = blocked.has_spoilt(code) && blocked.can_be_lifted(mechanism, rules);
    let report = Report { command: as_written(&orders.caller, &line), blocked, can_retry };
    let is_allowed = ask(folder, &report).unwrap_or(false);
    if !(is_allowed && report.can_retry) {
        tell(&report.blocked.note_for_model(code));
        return Ok(code);
    }
    tell("The sandbox stopped that. The user lets the command run again outside it:");
    if let Some(rules) = &rules.lifted() {
        command = mechanism.confine(&command, rules);
    }
    Err(command.as_std_mut().exec())
}

/// The command as the agent would have started it.
fn shell(caller: &Caller, arguments: &[OsString]) -> Command {
    match caller {
        Caller::Shell(shell) => {
            let mut command = Command::new(shell);
            command.args(arguments);
            command
        }
        Caller::Claude { users_prefix } => {
            let line = arguments.join(OsStr::new(" "));
            // For a tool's command, Claude Code sets `SHELL` to the shell that the line is written for.
            let is_tool = line.to_string_lossy().contains(CLAUDE_TOOL_ENDING);
            let shell = std::env::var_os("SHELL").filter(|_| is_tool);
            let mut command = Command::new(shell.unwrap_or_else(|| "/bin/sh".into()));
            command.arg("-c");
            match users_prefix {
                Some(prefix) if Path::new(prefix).is_file() => {
                    command.args([r#""$0" "$1""#, prefix]).arg(line)
                }
                Some(prefix) => command.args([&format!(r#"{prefix} "$1""#), "sh"]).arg(line),
                None => command.arg(line),
            };
            command
        }
    }
}

/// Whether it is the user's own program, or already confined. Whatever is not recognised gets the sandbox.
fn is_exempt(orders: &Orders, arguments: &[OsString], line: &str) -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    match orders.caller {
        // Vibe reads the login profile in this way, and starts the model's commands with `-c`.
        Caller::Shell(_) => arguments.first().is_some_and(|flag| flag == "-lc"),
        Caller::Claude { .. } => {
            let is_hook_or_server =
                is_set("CLAUDE_PROJECT_DIR") && !line.contains(CLAUDE_TOOL_ENDING);
            // Claude Code's own sandbox, which ours cannot start inside. It has been given our paths.
            let is_confined = is_set("SANDBOX_RUNTIME") && orders.rules.network;
            is_hook_or_server || is_confined
        }
    }
}

/// The model's command, without what the agent put around it.
fn as_written(caller: &Caller, line: &str) -> String {
    let evaluated = |line: &str| {
        let words = shlex::split(line)?;
        Some(words.windows(2).rfind(|pair| pair[0] == "eval")?[1].clone())
    };
    match caller {
        Caller::Claude { .. } => evaluated(line).unwrap_or_else(|| line.to_owned()),
        Caller::Shell(_) => {
            let snapshot = text::pattern(r"^\{ \[ -r '[^']*' \] && \. '[^']*'; \} 2>&-\n");
            let line = snapshot.replace(line, "");
            // Vibe gives zsh the command through `eval`.
            match shlex::split(&line).as_deref() {
                Some([eval, command]) if eval == "eval" => command.clone(),
                _ => line.into_owned(),
            }
        }
    }
}

fn ask(folder: &Path, report: &Report) -> io::Result<bool> {
    let mut stream = UnixStream::connect(folder.join(SOCKET_FILE))?;
    writeln!(stream, "{}", serde_json::to_string(report)?)?;
    let mut answer = [0];
    stream.read_exact(&mut answer)?;
    Ok(answer == [1])
}
