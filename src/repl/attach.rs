//! Watching a run or a job, on the command line or in the shell.

use super::follow::{Follower, Part};
use crate::error::{Code, Error, Outcome, Result};
use crate::event::Event;
use crate::session::Frontend;
use crate::store::sessions::Sessions;
use crate::term::style::Role;
use crate::term::{Console, one_line};
use crate::text;

/// Shows the session from its start until its work ends, and returns that outcome.
pub async fn attach(console: &mut Console, sessions: &Sessions, id: &str) -> Result<Outcome> {
    let is_at_terminal = console.is_attended() && !console.out.json();
    let part = if is_at_terminal { Part::Guest } else { Part::Reader };
    let following = Follower::new(console, sessions, id, part).run(0, |console, record| {
        if let Event::TurnStarted { prompt, .. } = &record.event
            && !console.out.json()
        {
            console.out.labelled(Role::Prompt, "prompt", &one_line(&text::redact(prompt), 200));
        }
        console.show(&record.event)
    });
    match following.await? {
        Outcome::Crashed => {
            Err(Error::failed(Code::Crashed, format!("{id} crashed: its process has gone"))
                .hint(format!("`codexa resume {id}` continues it")))
        }
        outcome => Ok(outcome),
    }
}
