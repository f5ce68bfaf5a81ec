//! `codexa` with no command: the shell, a script, or one turn when stdin is piped.

use clap::Args;

use super::commands::exec::{self, ExecArgs};
use super::context::Context;
use super::flags::{ContinueArgs, TurnArgs};
use super::place::Needs;
use crate::config::Front;
use crate::error::{Code, Error, Result};
use crate::event::SessionKind;
use crate::repl::Shell;
use crate::repl::rejoin::{self, Opened};
use crate::session::Session;
use crate::term;

#[derive(Args)]
pub struct ShellArgs {
    /// A first prompt. With stdin piped, Codexa runs one turn, as `exec` does
    #[arg(value_name = "PROMPT")]
    words: Vec<String>,
    /// Take one shell input from each line of stdin
    #[arg(long, conflicts_with_all = ["no_stdin", "json"])]
    script: bool,
    /// Accepted for the original Codexa's users; the screen is never cleared
    #[arg(long, hide = true)]
    no_clear: bool,
    #[command(flatten)]
    resume: ContinueArgs,
    #[command(flatten)]
    turn: TurnArgs,
}

impl ShellArgs {
    pub async fn run(self, cx: &mut Context) -> Result<u8> {
        if !self.script && !term::stdin::is_terminal() {
            return self.run_once(cx).await;
        }
        if cx.console.out.json() {
            return Err(Error::usage(Code::Usage, "the shell has no JSON form")
                .hint("use `codexa exec --json PROMPT`"));
        }
        cx.go_to_session(self.resume.id(), Needs::Files)?;
        let mut config = cx.shell_config(&self.turn)?;
        config.invocation.front = if self.script { Front::OtherShell } else { Front::Terminal };
        if self.script {
            cx.console.begin_script();
        }
        let mut opened = match cx.session_to_continue(&config, &self.resume).await? {
            Some(found) => rejoin::open(&mut cx.console, config, found).await?,
            None => {
                Opened { session: Session::new(config, SessionKind::Chat)?, has_caught_up: false }
            }
        };
        opened.session = cx.announce(opened.session)?;
        let shell = Shell::new(opened, &mut cx.console);
        let first = Some(self.words.join(" ")).filter(|prompt| !prompt.trim().is_empty());
        if self.script { shell.run_script(first).await } else { shell.run_interactive(first).await }
    }

    async fn run_once(self, cx: &mut Context) -> Result<u8> {
        let turn = self.turn.clone();
        let args = ExecArgs {
            words: self.words,
            resume: self.resume,
            turn: self.turn,
            ..ExecArgs::default()
        };
        let result = exec::run(args, cx).await;
        if result.as_ref().is_err_and(|error| error.code == Code::NoPrompt) {
            // On a first start, a missing agent is the more useful news.
            let mut session = Session::new(cx.turn_config(&turn)?, SessionKind::Chat)?;
            if !session.route().seems_ready() {
                session.ready(&mut cx.console).await?;
            }
        }
        result
    }
}
