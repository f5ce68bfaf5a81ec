//! The keyboard while work runs: interrupts, type-ahead, questions, and the one status line.

use std::collections::VecDeque;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::{Instant, sleep_until};

use super::keyboard::Keyboard;
use super::keys::{self, KeyDecoder, Keypress};
use super::screen::Sink;
use super::style::{Role, shorten};
use super::{Console, signals};
use crate::error::Result;
use crate::event::{Approval, ApprovalKind, Event};
use crate::session::{Ask, Control, Frontend, Reply, Stop};
use crate::text;

/// An escape byte with nothing after it for this long is the Esc key.
const KEY_GAP: Duration = Duration::from_millis(50);
/// A question opens only after the keyboard has been quiet this long, so that type-ahead never answers it.
const QUIET: Duration = Duration::from_millis(300);
const STATUS_DELAY: Duration = Duration::from_millis(400);
const QUEUED: &str = "That is queued as your next input.";
const HOW_TO_ANSWER: &str =
    "`a` allows it for this session. `no, ADVICE` refuses and tells the agent.";

/// A line that acts at once when it is typed during a turn.
pub enum Urgent {
    Steer(String),
    /// Stops the turn, and then runs before anything else that is queued.
    Interrupt,
}

#[derive(Clone, Copy)]
enum Listen {
    KeysAndSignals,
    SignalsOnly,
}

/// What counts as an answer. Other text was meant for the next prompt.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    YesOrNo,
    /// Also a refusal with advice.
    Approval,
    AnyText,
}

impl Takes {
    fn accepts(self, typed: &str) -> bool {
        match (self, Reply::read(typed)) {
            (Self::AnyText, _) | (Self::Approval, Some(_)) => true,
            (_, reply) => reply.is_some_and(|reply| reply != Reply::Advice),
        }
    }
}

struct OpenQuestion {
    prompt: &'static str,
    takes: Takes,
    /// `None` once it is open.
    opens_at: Option<Instant>,
    answer: String,
}

pub(super) struct WatchState {
    pub keyboard: Option<Keyboard>,
    pub unattended: bool,
    /// Whether the status line shows what the agent is doing.
    pub shows_activity: bool,
    pub urgent: Option<fn(&str) -> Option<Urgent>>,
    pub draft: String,
    pub queue: VecDeque<String>,
    decoder: KeyDecoder,
    last_typed: Instant,
    question: Option<OpenQuestion>,
    /// Whether an approval has said how to answer it.
    has_explained: bool,
    busy_since: Option<Instant>,
    status_due: Instant,
}

impl WatchState {
    pub fn new() -> Self {
        Self {
            keyboard: None,
            unattended: false,
            shows_activity: true,
            urgent: None,
            draft: String::new(),
            queue: VecDeque::new(),
            decoder: KeyDecoder::default(),
            last_typed: Instant::now(),
            question: None,
            has_explained: false,
            busy_since: None,
            status_due: Instant::now(),
        }
    }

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
            let gap = sleep_until(self.last_typed + KEY_GAP);
            tokio::select! {
                biased;
                () = signals::next() => return Some(Keypress::Interrupt),
                bytes = read => {
                    if bytes.is_empty() {
                        return None;
                    }
                    self.last_typed = Instant::now();
                    self.decoder.push(&bytes);
                }
                () = gap, if self.decoder.is_undecided() => self.decoder.resolve_pending(),
            }
        }
    }
}

impl Console {
    /// The next key at a prompt.
    pub(super) async fn next_key(&mut self) -> Option<Keypress> {
        self.watch.keyboard.as_ref()?;
        loop {
            match self.watch.next_key(Listen::KeysAndSignals).await {
                Some(Keypress::Suspend) => self.suspend(),
                key => return key,
            }
        }
    }

    fn suspend(&mut self) {
        self.out.screen.hide_status();
        self.watch.keyboard = None;
        Keyboard::suspend();
        // Others have written to the screen since, so an open question is asked again.
        if let Some(question) = &mut self.watch.question {
            question.opens_at = Some(Instant::now() + QUIET);
            question.answer.clear();
            self.out.screen.note_line_ended();
        }
        self.take_keyboard();
    }

    /// Clears the status line and the stop signal once work has ended.
    pub(super) fn rest(&mut self) {
        self.out.screen.hide_status();
        self.out.screen.stop = Stop::default();
        self.watch.busy_since = None;
        signals::set_listening(false);
    }

    /// Moves whatever has been typed into the queue and the draft.
    pub(super) fn absorb_type_ahead(&mut self) {
        let watch = &mut self.watch;
        loop {
            // The work may have ended while an escape byte still waited for more.
            if watch.decoder.is_waiting() && super::keyboard::pending_bytes(50) == 0 {
                watch.decoder.resolve_pending();
            }
            match watch.keyboard.as_mut().and_then(Keyboard::read_ready) {
                Some(bytes) if !bytes.is_empty() => watch.decoder.push(&bytes),
                _ => break,
            }
        }
        for key in std::mem::take(&mut watch.decoder.keys) {
            match key {
                Keypress::Interrupt => self.watch.draft.clear(),
                key => self.type_ahead_quietly(key),
            }
        }
    }

    fn type_ahead_quietly(&mut self, key: Keypress) {
        let watch = &mut self.watch;
        match key {
            Keypress::Enter if watch.draft.trim().is_empty() => watch.draft.clear(),
            Keypress::Enter => watch.queue.push_back(std::mem::take(&mut watch.draft)),
            Keypress::EndOfFile if watch.draft.is_empty() && watch.urgent.is_some() => {
                watch.queue.push_back("/exit".to_owned())
            }
            key => drop(keys::edit(&mut watch.draft, &key)),
        }
    }

    fn type_ahead(&mut self, key: Keypress) -> Option<Control> {
        let urgent = match self.watch.urgent {
            Some(urgency_of) if key == Keypress::Enter => urgency_of(&self.watch.draft),
            _ => None,
        };
        self.watch.status_due = Instant::now();
        match urgent {
            Some(Urgent::Steer(text)) if self.transcript.in_turn => {
                self.watch.draft.clear();
                return Some(Control::Steer(text));
            }
            Some(Urgent::Interrupt) => {
                let line = self.take_draft();
                self.watch.queue.push_front(line);
                return Some(Control::Interrupt);
            }
            _ => self.type_ahead_quietly(key),
        }
        None
    }

    fn answer_with(&mut self, mut question: OpenQuestion, key: Keypress) -> Option<Control> {
        if key != Keypress::Enter && !(key == Keypress::EndOfFile && question.answer.is_empty()) {
            let is_refusing = !question.answer.trim().is_empty()
                && matches!(Reply::read(&question.answer), Some(Reply::No | Reply::Advice));
            if question.takes != Takes::AnyText && !is_refusing && matches!(key, Keypress::Paste(_))
            {
                self.type_ahead_quietly(key);
            } else {
                self.echo(&mut question.answer, &key);
            }
            self.watch.question = Some(question);
            return None;
        }
        self.end_typed_line(key == Keypress::Enter);
        let answer = std::mem::take(&mut question.answer);
        if !question.takes.accepts(&answer) {
            self.watch.draft.push_str(&answer);
            let control = self.type_ahead(Keypress::Enter);
            if control.is_none() && self.is_interactive() {
                self.out.tell(Role::Muted, QUEUED);
            }
            self.watch.question =
                Some(OpenQuestion { opens_at: Some(Instant::now() + QUIET), ..question });
            return control;
        }
        self.close_question();
        Some(Control::Answer(answer))
    }

    fn close_question(&mut self) {
        self.watch.question = None;
        if !self.is_interactive() {
            // What is typed from here on is for the user's own shell.
            self.watch.keyboard = None;
        }
    }

    fn describe(&mut self, approval: &Approval) {
        let what = match approval.kind {
            ApprovalKind::Command => "run this command",
            ApprovalKind::Edit => "change these files",
            ApprovalKind::Tool => "use this tool",
        };
        let reason = approval
            .reason
            .as_ref()
            .map(|reason| format!(" ({})", text::escape(reason).replace('\n', " ")))
            .unwrap_or_default();
        let who = approval.provider.as_deref().unwrap_or("the agent");
        self.out.tell(Role::Warning, &format!("approval: {who} wants to {what}{reason}"));
        if !matches!(&approval.changes[..], [only] if only.path == approval.subject) {
            self.out.tell(Role::Command, &text::escape(&approval.subject));
        }
        if self.out.screen.is_terminal(Sink::Aside) {
            self.transcript.tools.shown_for_approval.clone_from(&approval.changes);
        }
        for change in &approval.changes {
            let diff = text::escape(&format!("--- {}\n{}", change.path, change.diff));
            let _ = self.out.screen.line(Sink::Prompt, &self.out.prompt_theme.diff(&diff));
        }
    }

    fn draw_status(&mut self) {
        let watch = &mut self.watch;
        let now = Instant::now();
        let elapsed = now - *watch.busy_since.get_or_insert(now);
        watch.status_due = now + Duration::from_secs(1);
        let room = Some(self.out.screen.width()).filter(|width| *width > 0).unwrap_or(80) - 1;
        let queued = if watch.queue.is_empty() {
            String::new()
        } else {
            format!(", {} queued", watch.queue.len())
        };
        let stop =
            if watch.keyboard.is_some() && Keyboard::READS_DURING_TURNS { "Esc" } else { "Ctrl-C" };
        let detail = if !watch.draft.is_empty() {
            let last_line = watch.draft.rsplit('\n').next().unwrap_or_default();
            format!("next: {}", text::tail(last_line, room / 2))
        } else if watch.shows_activity && !self.out.is_mid_message() {
            self.transcript.tools.activity.clone()
        } else {
            return self.out.screen.hide_status();
        };
        let line =
            text::clean(&format!("working {}s ({stop} stops{queued}) {detail}", elapsed.as_secs()))
                .replace(['\n', '\t'], " ");
        self.out
            .screen
            .show_status(self.out.prompt_theme.paint(Role::Muted, &shorten(line.trim_end(), room)));
    }

    fn open_question_or_draw_status(&mut self) {
        match &mut self.watch.question {
            Some(_) if self.watch.last_typed.elapsed() < QUIET => {}
            Some(question) => {
                question.opens_at = None;
                let prompt = self.out.prompt_theme.paint(Role::Prompt, question.prompt);
                let _ = self.out.screen.write(Sink::Prompt, &prompt);
            }
            None => self.draw_status(),
        }
    }

    fn note_busy(&mut self) {
        signals::set_listening(true);
        if self.watch.busy_since.is_none() {
            self.watch.busy_since = Some(Instant::now());
            self.watch.status_due = Instant::now() + STATUS_DELAY;
        }
    }
}

#[async_trait(?Send)]
impl Frontend for Console {
    fn show(&mut self, event: &Event) -> Result<()> {
        if event.begins_work() {
            self.note_busy();
        }
        if !matches!(event, Event::ToolOutput { .. }) {
            self.watch.status_due = Instant::now() + STATUS_DELAY;
        }
        if self.out.json() {
            self.out.print_json(event)
        } else {
            self.transcript.render(&mut self.out, event)
        }
    }

    fn begin_work(&mut self, stop: &Stop) {
        self.out.screen.stop = stop.clone();
    }

    fn pose(&mut self, ask: Ask) -> bool {
        self.take_keyboard();
        if self.watch.keyboard.is_none() {
            return false;
        }
        if self.out.screen.is_terminal(Sink::Out) {
            let _ = self.out.end_text();
        }
        let prompt = match ask {
            Ask::Approval(approval) => {
                self.describe(approval);
                if self.transcript.in_turn
                    && !std::mem::replace(&mut self.watch.has_explained, true)
                {
                    self.out.tell(Role::Muted, HOW_TO_ANSWER);
                }
                "Allow? [y/N/a] "
            }
            Ask::Confirm(question) => {
                self.out.tell(Role::Warning, question);
                "Go ahead? [y/N] "
            }
            Ask::Question(question) => {
                self.out.tell(Role::Warning, &format!("question: {}", question.text));
                for (at, option) in question.options.iter().enumerate() {
                    self.out.tell(Role::Info, &format!("{:>2}. {option}", at + 1));
                }
                "Your answer: "
            }
        };
        let takes = match ask {
            Ask::Approval(_) => Takes::Approval,
            Ask::Confirm(_) => Takes::YesOrNo,
            Ask::Question(_) => Takes::AnyText,
        };
        self.watch.question = Some(OpenQuestion {
            prompt,
            takes,
            opens_at: Some(Instant::now() + QUIET),
            answer: String::new(),
        });
        true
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
            let opens_at = self.watch.question.as_ref().map(|question| question.opens_at);
            let shows_status =
                opens_at.is_none() && !self.out.json() && self.out.screen.can_show_status();
            let due = opens_at
                .flatten()
                .map(|at| at.max(self.watch.last_typed + QUIET))
                .or(shows_status.then_some(self.watch.status_due));
            let listen = if Keyboard::READS_DURING_TURNS || opens_at == Some(None) {
                Listen::KeysAndSignals
            } else {
                Listen::SignalsOnly
            };
            let key = tokio::select! {
                biased;
                key = self.watch.next_key(listen) => key,
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                    self.open_question_or_draw_status();
                    continue;
                }
            };
            let control = match key {
                None => {
                    signals::note_hangup();
                    self.watch.keyboard = None;
                    Some(Control::Interrupt)
                }
                Some(Keypress::Interrupt | Keypress::Escape) => Some(Control::Interrupt),
                Some(Keypress::Suspend) => {
                    self.suspend();
                    None
                }
                Some(key) => {
                    match self.watch.question.take_if(|question| question.opens_at.is_none()) {
                        Some(question) => self.answer_with(question, key),
                        None => self.type_ahead(key),
                    }
                }
            };
            if let Some(control) = control {
                return control;
            }
        }
    }
}
