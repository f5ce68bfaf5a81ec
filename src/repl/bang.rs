//! `!command` and `!!command`.

use super::Shell;
use crate::error::{Code, Error, Result};
use crate::process;
use crate::term::style::Role;
use crate::text;

const MAX_SHARED_OUTPUT: usize = 64 << 10;

pub async fn run(shell: &mut Shell<'_>, line: &str, shared: bool) -> Result<()> {
    if line.is_empty() {
        return Err(Error::usage(Code::Usage, "there is no command after the !")
            .hint("for example: !git status"));
    }
    let mut command = process::users_shell(line);
    command.current_dir(&shell.session.config().workspace);
    let code = if shared {
        let (code, output) = shell.console.run_captured(&mut command, MAX_SHARED_OUTPUT).await?;
        let transcript = text::redact(&format!("$ {line}\n{}\n(exit {code})", output.trim_end()));
        shell.session.add_context("a command that the user ran", &transcript)?;
        code
    } else {
        shell.console.run_foreground(&mut command).await?
    };
    let note = if shared { "; the output goes with your next prompt" } else { "" };
    let role = if code == 0 { Role::Muted } else { Role::Error };
    shell.console.out.aside(role, &format!("(exit {code}{note})"));
    shell.note_exit_code(u8::from(code != 0));
    Ok(())
}
