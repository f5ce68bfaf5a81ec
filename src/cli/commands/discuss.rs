//! `codexa discuss`.

use crate::agent::interface;
use crate::cli::context::Context;
use crate::cli::flags::TurnArgs;
use crate::error::{Code, Error, Result};
use crate::event::SessionKind;
use crate::term;

pub async fn run(words: &[String], turn: &TurnArgs, cx: &mut Context) -> Result<u8> {
    if !term::stdin::is_terminal() || cx.console.out.json() {
        return Err(Error::usage(Code::NoTerminal, "an agent's own interface needs a terminal")
            .hint("use `codexa exec` in a script"));
    }
    let config = cx.turn_config(turn)?;
    let setup = cx.new_session(config, SessionKind::Chat)?.route().setup();
    let prompt = words.join(" ");
    let prompt = if prompt.is_empty() { None } else { Some(prompt.as_str()) };
    let mut command = interface::discussion(&setup, prompt).await?;
    cx.console.out.note(&format!(
        "this is {}'s own interface; Codexa keeps no log or checkpoint of it",
        setup.driver().label
    ));
    Ok(cx.console.run_foreground(&mut command).await?.try_into().unwrap_or(1))
}
