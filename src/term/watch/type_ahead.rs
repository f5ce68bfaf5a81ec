//! What is typed during work: edited as a draft, and then queued or acted on at once.

use std::collections::VecDeque;

use futures_util::future::LocalBoxFuture;
use rustyline::history::{History, MemHistory};
use tokio::time::Instant;

use super::Listen;
use crate::error::Result;
use crate::event::{Event, Usage};
use crate::session::Control;
use crate::term::draft::Line;
use crate::term::keys::{self, Keypress};
use crate::term::style::Role;
use crate::term::{Complete, Console, Printer, Shortcut, input, keyboard, one_line};

/// A line that acts at once when it is typed during a turn.
pub enum Urgent {
    Steer(String),
    /// Stops the turn, and then runs before anything else that is queued.
    Interrupt,
    Show(Showing),
}

/// The work of a command that only shows something. The turn goes on meanwhile.
pub type Showing = LocalBoxFuture<'static, Result<Printout>>;
pub type Printout = Box<dyn FnOnce(&mut Printer) -> Result<()>>;

/// Stands in for the shell while its session is busy.
pub trait Onlooker {
    fn note(&mut self, event: &Event);

    fn urgency(&self, line: &str) -> Option<Urgent>;
}

/// Safe to cancel.
pub async fn next_shown(showing: &mut VecDeque<Showing>) -> Result<Printout> {
    let Some(first) = showing.front_mut() else { return std::future::pending().await };
    let shown = first.await;
    showing.pop_front();
    shown
}

impl Console {
    /// Readies the console for the next input's work. `usage` is the active provider's.
    pub fn attend(&mut self, onlooker: Box<dyn Onlooker>, complete: Complete, usage: Usage) {
        self.watch.onlooker = Some(onlooker);
        self.watch.draft.complete_with(complete);
        self.watch.usage = usage;
    }

    /// Moves whatever has been typed into the queue and the draft.
    pub(in crate::term) fn absorb_type_ahead(&mut self) {
        self.watch.typing.catch_up();
        for key in std::mem::take(&mut self.watch.typing.decoder.keys) {
            if !key.stops_work() {
                self.queue_or_edit(key);
            }
        }
    }

    fn queue_or_edit(&mut self, key: Keypress) {
        if let Some(line) = self.edit_draft(key) {
            self.watch.queue.push_back(line);
        }
    }

    pub(super) fn type_ahead(&mut self, key: Keypress) -> Option<Control> {
        self.watch.status_due = Instant::now();
        if Shortcut::of(&key).is_some() {
            self.out.interject(|out| out.tell(Role::Muted, "That key works at the prompt."));
            return None;
        }
        let line = self.edit_draft(key)?;
        let queued = self.watch.queue.len();
        let control = self.enter(line);
        // The footer shows it where there is room for one.
        let is_unseen = !(self.out.screen.is_rich() && self.out.screen.can_show_footer());
        if let Some(line) = self.watch.queue.get(queued).filter(|_| is_unseen && control.is_none())
        {
            let notice = format!("queued: {}", one_line(line, 200));
            self.out.interject(|out| out.tell(Role::Muted, &notice));
        }
        if self.out.screen.can_show_footer() && !self.out.json() {
            self.draw_footer();
        }
        control
    }

    /// Returns the line that the key has finished.
    pub(super) fn edit_draft(&mut self, key: Keypress) -> Option<String> {
        let is_in_shell = self.is_interactive();
        let draft = &mut self.watch.draft;
        if key == keys::END_OF_FILE && draft.is_empty() {
            return is_in_shell.then(|| "/exit".to_owned());
        }
        if !self.is_enter(&key) {
            let listing = self.press_in_draft(key);
            self.print_listing(&listing);
            return None;
        }
        let mut line = self.take_line().text;
        if input::is_continued(&line) {
            line.pop();
            self.watch.draft.replace((line + "\n").into());
            return None;
        }
        Some(line).filter(|line| !line.trim().is_empty())
    }

    /// Returns what Tab has to list.
    pub(in crate::term) fn press_in_draft(&mut self, key: Keypress) -> Vec<String> {
        let none = MemHistory::new();
        let history: &dyn History = self.editor.as_ref().map_or(&none, |editor| editor.history());
        let watch = &mut self.watch;
        watch.draft.press(key, &mut watch.queue, history, keyboard::usable_columns())
    }

    pub(in crate::term) fn print_listing(&mut self, listing: &[String]) {
        if !listing.is_empty() {
            self.out.interject(|out| out.tell(Role::Info, &listing.join("\n")));
        }
    }

    /// If an earlier input stands in the draft's place, the draft goes into the history.
    pub(in crate::term) fn take_line(&mut self) -> Line {
        if let Some(displaced) = self.watch.draft.displaced() {
            self.remember_draft(displaced.to_owned());
        }
        self.watch.draft.take()
    }

    fn is_enter(&self, key: &Keypress) -> bool {
        *key == Keypress::Enter || (key.ends_line() && !self.out.screen.is_rich())
    }

    pub(super) fn enter(&mut self, line: String) -> Option<Control> {
        match self.watch.onlooker.as_ref().and_then(|onlooker| onlooker.urgency(&line)) {
            Some(Urgent::Steer(text)) if self.transcript.in_turn => {
                self.remember(&line);
                return Some(Control::Steer(text));
            }
            Some(Urgent::Interrupt) => {
                self.watch.queue.push_front(line);
                return Some(Control::Interrupt);
            }
            Some(Urgent::Show(showing)) => {
                self.remember(&line);
                self.out.interject(|out| out.tell(Role::Prompt, &line));
                self.watch.showing.push_back(showing);
            }
            _ => self.watch.queue.push_back(line),
        }
        None
    }

    pub(super) fn print_shown(&mut self, shown: Result<Printout>) {
        self.out.interject(|out| {
            if let Err(error) = shown.and_then(|print| print(out)) {
                out.error(&error);
            }
        });
    }

    /// For the commands that were still at work when the turn ended.
    pub(in crate::term) async fn finish_showing(&mut self) {
        while !self.watch.showing.is_empty() {
            let watch = &mut self.watch;
            tokio::select! {
                biased;
                shown = next_shown(&mut watch.showing) => self.print_shown(shown),
                key = watch.typing.next_key(Listen::KeysAndSignals) => match key {
                    Some(key) if !key.stops_work() => self.queue_or_edit(key),
                    _ => self.watch.showing.clear(),
                },
            }
        }
    }
}
