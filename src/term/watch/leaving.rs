//! A shell that loses its terminal: to a hang-up, or to another terminal that takes the session over.

use std::time::Duration;

use tokio_util::task::AbortOnDropHandle;

use crate::store::live::{Live, Seat};
use crate::term::{Console, signals};

const POLL: Duration = Duration::from_millis(100);

/// Runs on the worker thread, since the main one may be blocked in rustyline or on a dead terminal.
pub(in crate::term) struct SeatWatch {
    live: Live,
    _task: AbortOnDropHandle<()>,
}

impl Console {
    /// Gives way when another shell asks for this session. `seat` is this shell's own claim, if it has just made one.
    pub fn sit_at(&mut self, live: Live, seat: Option<Seat>) {
        let is_there = self.watch.seat.as_ref().is_some_and(|watch| watch.live == live);
        if is_there && seat.is_none() {
            return;
        }
        let watched = live.clone();
        let task = tokio::spawn(async move {
            loop {
                tokio::time::sleep(POLL).await;
                if watched.is_seat_taken(seat.as_ref()) && signals::give_way() {
                    break;
                }
            }
        });
        self.watch.seat = Some(SeatWatch { live, _task: AbortOnDropHandle::new(task) });
    }

    /// Stops reading a terminal that is no longer ours.
    pub(super) fn let_go(&mut self) {
        self.watch.unattended = true;
        self.watch.typing.keyboard = None;
        self.watch.is_away = false;
        self.watch.question = None;
        self.watch.showing.clear();
    }
}
