//! `codexa discuss`.

use clap::Args;

use crate::agent::interface;
use crate::cli::context::Context;
use crate::cli::flags::{ContinueArgs, TurnArgs};
use crate::cli::place::Needs;
use crate::config::Front;
use crate::error::{Code, Error, Result};
use crate::term::{self, Console};

#[derive(Args)]
pub struct DiscussArgs {
    /// A first prompt
    #[arg(value_name = "PROMPT")]
    words: Vec<String>,
    #[command(flatten)]
    resume: ContinueArgs,
    #[command(flatten)]
    turn: TurnArgs,
}

pub async fn run(args: DiscussArgs, cx: &mut Context) -> Result<u8> {
    if !term::stdin::is_terminal() || cx.console.out.json() {
        return Err(Error::usage(Code::NoTerminal, "an agent's own interface needs a terminal")
            .hint("use `codexa exec` in a script"));
    }
    cx.go_to_session(args.resume.id(), Needs::Files)?;
    let mut config = cx.turn_config(&args.turn)?;
    config.invocation.front = Front::OtherShell;
    let mut session = cx.chat(config, &args.resume).await?;
    let prompt = args.words.join(" ");
    let prompt = if prompt.is_empty() { None } else { Some(prompt.as_str()) };
    let code = if args.resume.continue_newest || args.resume.resume.is_some() {
        let code = session.discuss(prompt, &mut cx.console, Console::run_foreground).await?;
        cx.console.out.note(&format!("to go on here: codexa --resume {}", session.id()));
        session.close().await;
        code
    } else {
        let setup = session.route().setup();
        let mut command = interface::discussion(&setup, None, prompt).await?;
        cx.console.out.note(&format!(
            "this is {}'s own interface; Codexa keeps no log or checkpoint of it",
            setup.driver().label
        ));
        cx.console.run_foreground(&mut command).await?
    };
    Ok(code.try_into().unwrap_or(1))
}
