//! `codexa completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::cli::Cli;
use crate::cli::context::Context;
use crate::error::Result;

pub fn run(shell: Shell, cx: &mut Context) -> Result<u8> {
    let script = script(shell);
    cx.console.out.report(&json!({"shell": shell.to_string(), "script": script}), &script)?;
    Ok(0)
}

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "codexa", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
