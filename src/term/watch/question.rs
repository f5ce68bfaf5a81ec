//! Approvals and questions, which type-ahead never answers.

use std::collections::VecDeque;
use std::time::Duration;

use rustyline::history::MemHistory;
use tokio::time::Instant;

use super::{QUEUED, WatchState};
use crate::agent::{Choices, Question};
use crate::event::{Approval, ApprovalKind};
use crate::session::{Ask, Control, Reply};
use crate::term::Console;
use crate::term::draft::Draft;
use crate::term::keys::{self, Keypress};
use crate::term::screen::Sink;
use crate::term::style::Role;
use crate::text;

/// A question opens only after the keyboard has been quiet this long.
const QUIET: Duration = Duration::from_millis(300);
const HOW_TO_ANSWER: &str =
    "`a` allows it for this session. `no, ADVICE` refuses and tells the agent.";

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

pub struct OpenQuestion {
    prompt: &'static str,
    takes: Takes,
    /// `None` once it is open.
    opens_at: Option<Instant>,
    answer: Draft,
}

impl OpenQuestion {
    pub fn is_open(&self) -> bool {
        self.opens_at.is_none()
    }

    pub fn ask_again(&mut self) {
        self.opens_at = Some(Instant::now() + QUIET);
        self.answer.take();
    }

    /// A paste is no answer, unless it is the advice of a refusal.
    fn takes_paste(&self) -> bool {
        let typed = &self.answer.line().text;
        self.takes == Takes::AnyText
            || (!typed.trim().is_empty()
                && matches!(Reply::read(typed), Some(Reply::No | Reply::Advice)))
    }
}

impl WatchState {
    pub(super) fn question_due(&self) -> Option<Instant> {
        Some(self.question.as_ref()?.opens_at?.max(self.typing.last_typed + QUIET))
    }
}

impl Console {
    /// Returns whether there is somebody to ask.
    pub(super) fn put_question(&mut self, ask: Ask) -> bool {
        if self.watch.is_away {
            self.ring();
        }
        self.wait_for_keyboard();
        if self.watch.typing.keyboard.is_none() {
            return false;
        }
        if self.out.screen.is_terminal(Sink::Out) {
            let _ = self.out.end_text();
        }
        // Outside work, the user has only just asked for it.
        if self.transcript.in_turn {
            self.ring();
        } else {
            self.ring_after_long_work();
        }
        let (prompt, takes) = match ask {
            Ask::Approval(approval) => {
                self.describe_approval(approval);
                ("Allow? [y/N/a] ", Takes::Approval)
            }
            Ask::Confirm(question) => {
                self.out.tell(Role::Warning, question);
                ("Go ahead? [y/N] ", Takes::YesOrNo)
            }
            Ask::Question(question) => {
                self.describe_question(question);
                ("Your answer: ", Takes::AnyText)
            }
        };
        let opens_at = Some(Instant::now() + QUIET);
        self.watch.question =
            Some(OpenQuestion { prompt, takes, opens_at, answer: Draft::default() });
        true
    }

    pub(super) fn open_question(&mut self) {
        if self.watch.question_due().is_some_and(|due| due > Instant::now()) {
            return;
        }
        self.wait_for_keyboard();
        let Some(question) = &mut self.watch.question else { return };
        question.opens_at = None;
        let prompt = self.out.prompt_theme.paint(Role::Prompt, question.prompt);
        self.out.screen.hide_footer();
        let _ = self.out.screen.write(Sink::Prompt, &prompt);
    }

    pub(super) fn answer_with(&mut self, key: Keypress) -> Option<Control> {
        let question = self.watch.question.as_mut()?;
        if matches!(key, Keypress::Paste(_)) && !question.takes_paste() {
            self.edit_draft(key);
            return None;
        }
        if !(key.ends_line() || (key == keys::END_OF_FILE && question.answer.is_empty())) {
            let before = question.answer.line().clone();
            question.answer.press(key, &mut VecDeque::new(), &MemHistory::new(), 0);
            let (prompt, after) = (question.prompt, question.answer.line().clone());
            self.echo(prompt, &before, &after);
            return None;
        }
        let answer = question.answer.take().text;
        let is_answer = question.takes.accepts(&answer);
        question.ask_again();
        self.end_typed_line(key.ends_line());
        if is_answer {
            self.close_question();
            return Some(Control::Answer(answer));
        }
        let queued = self.watch.queue.len();
        let control = self.enter(answer);
        if self.watch.queue.len() > queued && control.is_none() && self.is_interactive() {
            self.out.tell(Role::Muted, QUEUED);
        }
        control
    }

    pub(super) fn close_question(&mut self) {
        self.watch.question = None;
        if !self.transcript.in_turn {
            // The user is here, so the time so far is no reason to ring.
            self.watch.busy_since = None;
        }
        if !self.is_interactive() {
            // What is typed from here on is for the user's own shell.
            self.watch.typing.keyboard = None;
        }
    }

    fn describe_question(&mut self, question: &Question) {
        self.out.tell(Role::Warning, &format!("question: {}", question.text));
        for (at, option) in question.options.iter().enumerate() {
            self.out.tell(Role::Info, &format!("{:>2}. {option}", at + 1));
        }
        if question.choices == Choices::Several {
            self.out.tell(Role::Muted, "Choose any of them, as in 1,2.");
        }
    }

    fn describe_approval(&mut self, approval: &Approval) {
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
        if self.transcript.in_turn && !std::mem::replace(&mut self.watch.has_explained, true) {
            self.out.tell(Role::Muted, HOW_TO_ANSWER);
        }
    }
}
