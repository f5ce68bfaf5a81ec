//! The keyboard while work runs: interrupts, type-ahead, questions and the status line.

mod job_control;
mod leaving;
mod question;
mod status;
mod type_ahead;

use std::collections::VecDeque;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::{Instant, sleep_until};

use self::leaving::SeatWatch;
use self::question::OpenQuestion;
pub use self::type_ahead::{Onlooker, Printout, Showing, Urgent};
use super::draft::Draft;
use super::keyboard::Keyboard;
use super::keys::{self, KeyDecoder, Keypress};
use super::news::News;
use super::screen::Sink;
use super::signals::Activity;
use super::style::Role;
use super::{Console, signals};
use crate::config::OnHangup;
use crate::error::Result;
use crate::event::{Event, Usage};
use crate::session::{Ask, Control, Frontend, Stop};

const STATUS_DELAY: Duration = Duration::from_millis(400);
/// After this long with no text, a word that was held back for wrapping is shown.
const WORD_DELAY: Duration = Duration::from_millis(150);
/// `fg` sends no signal to a job that is running, so we look this often.
const FOREGROUND_POLL: Duration = Duration::from_millis(100);
const BACKLOG_POLL: Duration = Duration::from_millis(20);
const QUEUED: &str = "That is queued as your next input.";

#[derive(Clone, Copy)]
enum Listen {
    KeysAndSignals,
    SignalsOnly,
}

pub(super) enum AtPrompt {
    Key(Keypress),
    News(String),
    /// The terminal has gone.
    Gone,
}

/// The keyboard, and what has been typed on it and not yet used.
pub(super) struct Typing {
    pub keyboard: Option<Keyboard>,
    pub decoder: KeyDecoder,
    last_typed: Instant,
}

impl Typing {
    /// `None` when the terminal has gone. Safe to cancel.
    async fn next_key(&mut self, listen: Listen) -> Option<Keypress> {
        loop {
            if let Some(key) = self.decoder.keys.pop_front() {
                return Some(key);
            }
            let keyboard = match listen {
                Listen::KeysAndSignals => self.keyboard.as_mut(),
                Listen::SignalsOnly => None,
            };
            let read = async {
                match keyboard {
                    Some(keyboard) => keyboard.read().await,
                    None => std::future::pending().await,
                }
            };
            let pause = self.decoder.patience().map(|patience| self.last_typed + patience);
            tokio::select! {
                biased;
                () = signals::next() => return Some(keys::INTERRUPT),
                bytes = read => {
                    if bytes.is_empty() {
                        return None;
                    }
                    self.last_typed = Instant::now();
                    self.decoder.push(&bytes);
                }
                () = sleep_until_some(pause) => self.decoder.pause(),
            }
        }
    }

    /// Decodes all that has arrived.
    pub fn catch_up(&mut self) {
        loop {
            match self.keyboard.as_mut().and_then(Keyboard::read_ready) {
                Some(bytes) if !bytes.is_empty() => self.decoder.push(&bytes),
                None if self.decoder.patience().is_some_and(super::keyboard::has_input_within) => {}
                _ => return self.decoder.pause(),
            }
        }
    }
}

pub(super) struct WatchState {
    pub typing: Typing,
    pub unattended: bool,
    /// Whether the status line shows what the agent is doing.
    pub shows_activity: bool,
    /// How long work must take for its end to ring. `None` if nothing rings.
    pub bell_after: Option<Duration>,
    /// `None` where no other terminal can rejoin the work.
    pub on_hangup: Option<OnHangup>,
    seat: Option<SeatWatch>,
    pub news: News,
    pub draft: Draft,
    pub queue: VecDeque<String>,
    onlooker: Option<Box<dyn Onlooker>>,
    showing: VecDeque<Showing>,
    /// That of the active provider, for how full its context is.
    usage: Usage,
    question: Option<OpenQuestion>,
    /// Whether an approval has said how to answer it.
    has_explained: bool,
    /// After Ctrl-Z, until the keyboard is ours again.
    is_away: bool,
    was_interrupted: bool,
    busy_since: Option<Instant>,
    status_due: Instant,
    word_due: Option<Instant>,
}

impl WatchState {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            typing: Typing { keyboard: None, decoder: KeyDecoder::default(), last_typed: now },
            unattended: false,
            shows_activity: true,
            bell_after: None,
            on_hangup: None,
            seat: None,
            news: News::new(),
            draft: Draft::default(),
            queue: VecDeque::new(),
            onlooker: None,
            showing: VecDeque::new(),
            usage: Usage::default(),
            question: None,
            has_explained: false,
            is_away: false,
            was_interrupted: false,
            busy_since: None,
            status_due: now,
            word_due: None,
        }
    }

    fn has_type_ahead(&self) -> bool {
        !self.draft.is_empty() || !self.queue.is_empty()
    }
}

impl Console {
    pub(super) async fn next_at_prompt(&mut self) -> AtPrompt {
        let watch = &mut self.watch;
        if watch.typing.keyboard.is_none() {
            return AtPrompt::Gone;
        }
        tokio::select! {
            biased;
            key = watch.typing.next_key(Listen::KeysAndSignals) => match key {
                Some(key) => AtPrompt::Key(key),
                None => {
                    signals::note_hangup();
                    AtPrompt::Gone
                }
            },
            news = watch.news.next() => AtPrompt::News(news),
        }
    }

    /// Clears the footer and the stop signal once work has ended.
    pub(super) fn rest(&mut self) {
        // The terminal has gone, which the next read finds.
        let _ = self.out.screen.catch_up();
        self.out.screen.hide_footer();
        self.out.screen.stop = Stop::default();
        self.transcript.forget_turn();
        self.watch.busy_since = None;
        self.watch.was_interrupted = false;
        signals::set_listening(false);
    }

    /// Tells a user who has looked away that the prompt is back.
    pub(super) fn ring_after_long_work(&mut self) {
        let watch = &self.watch;
        let was_long = |(since, long): (Instant, Duration)| since.elapsed() >= long;
        if watch.busy_since.zip(watch.bell_after).is_some_and(was_long)
            && watch.queue.is_empty()
            && !watch.was_interrupted
        {
            self.ring();
        }
    }

    fn ring(&mut self) {
        if self.watch.bell_after.is_some() && self.out.screen.is_terminal(Sink::Prompt) {
            self.out.screen.control("\x07");
        }
    }

    fn note_busy(&mut self) {
        signals::set_listening(true);
        if self.watch.busy_since.is_none() {
            self.watch.busy_since = Some(Instant::now());
            self.watch.status_due = Instant::now() + STATUS_DELAY;
        }
    }

    fn take_key(&mut self, key: Option<Keypress>) -> Option<Control> {
        let Some(key) = key else {
            signals::note_hangup();
            self.watch.typing.keyboard = None;
            return (!signals::has_left()).then_some(Control::Interrupt);
        };
        let is_answering = self.watch.question.as_ref().is_some_and(OpenQuestion::is_open);
        match key {
            keys::SUSPEND => {
                self.suspend();
                None
            }
            Keypress::Escape if !is_answering && self.watch.draft.wants_escape() => {
                self.type_ahead(key)
            }
            key if key.stops_work() => {
                self.watch.was_interrupted = true;
                self.watch.showing.clear();
                Some(Control::Interrupt)
            }
            key if is_answering => self.answer_with(key),
            key => self.type_ahead(key),
        }
    }
}

#[async_trait(?Send)]
impl Frontend for Console {
    fn show(&mut self, event: &Event) -> Result<()> {
        if event.begins_work() {
            self.note_busy();
        }
        let watch = &mut self.watch;
        let now = Instant::now();
        if !matches!(event, Event::ToolOutput { .. }) && !watch.has_type_ahead() {
            watch.status_due = now + STATUS_DELAY;
        }
        match event {
            Event::TextDelta { .. } | Event::ReasoningDelta { .. } => {
                watch.word_due = Some(now + WORD_DELAY);
            }
            Event::Usage(used) => watch.usage.add(used),
            Event::Failover { .. } | Event::Compacted { .. } => watch.usage = Usage::default(),
            _ => {}
        }
        if let Some(onlooker) = &mut watch.onlooker {
            onlooker.note(event);
        }
        if self.out.json() {
            self.out.print_json(event)
        } else {
            self.transcript.render(&mut self.out, event)
        }
    }

    fn begin_work(&mut self, stop: &Stop) {
        self.out.screen.stop = stop.clone();
        if let Some(on_hangup) = self.watch.on_hangup
            && self.is_interactive()
        {
            signals::set_activity(Activity::Work(on_hangup));
            self.out.screen.run_ahead();
        }
    }

    fn end_work(&mut self) {
        signals::set_activity(Activity::Other);
        self.out.screen.wait_again();
    }

    fn has_left(&self) -> bool {
        signals::has_left()
    }

    fn pose(&mut self, ask: Ask) -> bool {
        self.put_question(ask)
    }

    fn withdraw(&mut self) {
        if self.watch.question.is_some() {
            self.close_question();
            self.out.tell(Role::Muted, "The question is withdrawn.");
        }
    }

    fn postpone(&mut self, steering: String) {
        self.watch.queue.push_back(format!("/steer {steering}"));
        self.out.tell(Role::Muted, QUEUED);
    }

    async fn control(&mut self) -> Control {
        self.note_busy();
        loop {
            if signals::has_left() {
                self.let_go();
                if !signals::is_in_work() {
                    return Control::Interrupt;
                }
            }
            let is_behind = self.out.screen.is_behind();
            let can_draw = !self.out.json() && self.out.screen.can_show_footer() && !is_behind;
            let watch = &mut self.watch;
            let is_answering = watch.question.as_ref().is_some_and(OpenQuestion::is_open);
            let status_due = (can_draw && !is_answering).then_some(watch.status_due);
            // Nobody may answer what they cannot have read.
            let question_due = if is_behind { None } else { watch.question_due() };
            let backlog_due = is_behind.then(|| Instant::now() + BACKLOG_POLL);
            let look_due = watch.is_away.then(|| Instant::now() + FOREGROUND_POLL);
            let listen = if Keyboard::READS_DURING_TURNS || is_answering {
                Listen::KeysAndSignals
            } else {
                Listen::SignalsOnly
            };
            if watch.is_away {
                self.take_keyboard();
            }
            let watch = &mut self.watch;
            let is_between_lines = watch.question.is_none() && !self.out.is_mid_message();
            tokio::select! {
                biased;
                key = watch.typing.next_key(listen) => {
                    if let Some(control) = self.take_key(key) {
                        return control;
                    }
                }
                shown = type_ahead::next_shown(&mut watch.showing), if !is_answering => {
                    self.print_shown(shown);
                }
                news = watch.news.next(), if is_between_lines => self.out.note(&news),
                () = sleep_until_some(question_due) => self.open_question(),
                () = sleep_until_some(status_due) => self.draw_footer(),
                () = sleep_until_some(watch.word_due) => {
                    self.watch.word_due = None;
                    self.out.release_word();
                }
                () = sleep_until_some(backlog_due) => drop(self.out.screen.catch_up()),
                () = sleep_until_some(look_due) => {}
            }
        }
    }
}

/// One that is due completes at once, even if a busy stream never lets it wait for the timer's next tick.
async fn sleep_until_some(due: Option<Instant>) {
    match due {
        Some(due) if due <= Instant::now() => {}
        Some(due) => sleep_until(due).await,
        None => std::future::pending().await,
    }
}
