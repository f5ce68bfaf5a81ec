//! Opening a stored session at a terminal: it shows what the user has missed, and takes over from another shell.

use super::commands::{DuringTurn, TurnChecks};
use super::during_turn::{self, View};
use super::follow::{Follower, Part};
use super::{complete, parse};
use crate::config::{Config, OnHangup, keys};
use crate::error::{Outcome, Result};
use crate::event::{Event, SessionKind, Usage};
use crate::session::{Announced, Frontend, Grants, Session};
use crate::store::live::Message;
use crate::store::log::Record;
use crate::store::resumable::Found;
use crate::store::sessions::Sessions;
use crate::term::style::Role;
use crate::term::{Console, Onlooker, Urgent, signals};

/// A session that a shell can go on with.
pub struct Opened {
    pub session: Session,
    /// Whether its last turn is on the screen already.
    pub has_caught_up: bool,
}

/// While the session's turn is running in another process, this follows it to its end.
pub async fn open(console: &mut Console, config: Config, found: Found) -> Result<Opened> {
    let sessions = Sessions::new(&config.paths);
    let id = found.id().to_owned();
    let live = sessions.live(&id);
    let has_host = live.has_host();
    let unseen = live.unseen();
    if !config.is_joinable() || sessions.is_apart(&id) || !(has_host || unseen.is_some()) {
        return Ok(Opened { session: Session::resume(config, found)?, has_caught_up: false });
    }
    console.begin_shell(&config);
    if !has_host {
        let grants = if live.was_left() { Grants::Kept } else { Grants::Dropped };
        let mut tail = live.tail(unseen.unwrap_or_default())?;
        tail.refresh();
        let session = Session::rejoin(config, &id, grants)?;
        console.out.tell(Role::Info, "Since you last typed in this session:");
        for record in tail {
            show(console, record)?;
        }
        live.mark_seen();
        return Ok(Opened { session, has_caught_up: true });
    }

    console.sit_at(live.clone(), Some(live.take_seat()?));
    let length = live.log_length();
    let is_running = sessions.summary(&id)?.outcome == Outcome::Running;
    let from = live.unseen().unwrap_or(if is_running { 0 } else { length });
    let state = if is_running { "Its turn is still running." } else { "The other shell is told." };
    console.out.tell(Role::Info, &format!("Rejoined {id}. {state}"));
    attend(console, &config, &id)?;
    let followed = Follower::new(console, &sessions, &id, Part::Successor).run(from, show).await;
    if signals::exit_code().is_some() {
        console.end_shell();
    }
    // Only a shell marks its work so. A detached run belongs to no terminal.
    let is_shells_turn = live.unseen().is_some();
    let stops = config.choice(keys::ON_HANGUP) == Some(OnHangup::Stop);
    if signals::has_hung_up() && stops && is_shells_turn {
        live.send(&Message::Interrupt)?;
    }
    if followed? == Outcome::Crashed {
        console.out.warn("the process that ran this turn has gone, so the turn did not end");
    }
    let has_caught_up = from < live.log_length();
    let session = Session::rejoin(config, &id, Grants::Kept)?;
    // What was followed live could have gone to a connection that has died too.
    if !is_running {
        live.mark_seen();
    }
    Ok(Opened { session, has_caught_up })
}

fn show(console: &mut Console, Record { event, .. }: Record) -> Result<()> {
    if let Event::TurnStarted { provider, prompt, command, .. } = &event {
        let prompt = command.as_ref().unwrap_or(prompt);
        console.out.tell(Role::Prompt, &format!("{provider}> {prompt}"));
    }
    console.show(&event)
}

/// Lets the console answer for a shell that has no session yet.
fn attend(console: &mut Console, config: &Config, id: &str) -> Result<()> {
    let setup = Session::new(config.clone(), SessionKind::Chat)?.route().setup();
    let onlooker = FromTheLog { config: config.clone(), id: id.to_owned() };
    let complete = complete::completer(setup, Announced::default());
    console.attend(Box::new(onlooker), complete, Usage::default());
    Ok(())
}

/// It reads the log only when a command needs it, so joining costs the same however long that is.
struct FromTheLog {
    config: Config,
    id: String,
}

impl Onlooker for FromTheLog {
    fn note(&mut self, _: &Event) {}

    fn urgency(&self, line: &str) -> Option<Urgent> {
        let Ok(parse::Line::Command(command, arguments)) = parse::line(line) else { return None };
        let DuringTurn::Shows(show) = command.during_turn else {
            return during_turn::control_of(command, arguments);
        };
        let session = Session::as_stored(self.config.clone(), &self.id);
        let arguments = arguments.to_owned();
        Some(Urgent::Show(Box::pin(async move {
            show(View::new(&session?, Announced::default(), TurnChecks::AsConfigured), arguments)
                .await
        })))
    }
}
