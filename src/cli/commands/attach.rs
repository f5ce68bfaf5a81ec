//! `codexa attach`.

use crate::cli::context::Context;
use crate::cli::flags::Stored;
use crate::cli::follow::follow;
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::session::Frontend;
use crate::term::one_line;
use crate::term::style::Role;
use crate::text;

/// Exits with the run's exit code.
pub async fn run(stored: Stored, cx: &mut Context) -> Result<u8> {
    let (sessions, id) = stored.find(&cx.config()?)?;
    let outcome = follow(&sessions, &id, &mut cx.console, |console, record| {
        if let Event::TurnStarted { prompt, .. } = &record.event
            && !console.out.json()
        {
            console.out.labelled(Role::Prompt, "prompt", &one_line(&text::redact(prompt), 200));
        }
        console.show(&record.event)
    })
    .await?;
    if outcome == Outcome::Crashed {
        return Err(Error::failed(Code::Crashed, format!("{id} crashed: its process has gone"))
            .hint(format!("`codexa resume {id}` continues it")));
    }
    Ok(outcome.exit_code())
}
