//! Approvals and questions, which type-ahead never answers.

use std::collections::VecDeque;
use std::time::Duration;

use rustyline::history::MemHistory;
use tokio::time::Instant;

use super::{QUEUED, WatchState};
use crate::agent::{Choices, Question};
use crate::event::{Approval, ApprovalKind};
use crate::session::{Ask, Control, Reply};
use crate::term::draft::Draft;
use crate::term::keys::{self, Keypress};
use crate::term::screen::Sink;
use crate::term::style::Role;
use crate::term::{Console, signals};
use crate::text;

/// A question opens only after the keyboard has been quiet this long.
const QUIET: Duration = Duration::from_millis(300);
const GO_AHEAD: &str = "Go ahead? [y/N] ";
const HOW_TO_ANSWER: &str =
    "`a` allows it for this session. `no, ADVICE` refuses and tells the agent.";

/// What counts as an answer. Other text was meant for the next prompt.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    YesOrNo,
    /// Also a refusal with advice.
    Approval,
    /// Also feedback, but no command.
    Proposal,
    AnyText,
}

impl Takes {
    fn accepts(self, typed: &str) -> bool {
        match (self, Reply::read(typed)) {
            (Self::AnyText, _) | (Self::Approval, Some(_)) => true,
            (Self::Proposal, None) => is_more_than_a_slip(typed) && !typed.starts_with(['/', '!']),
            (Self::Proposal, Some(reply)) => reply != Reply::Always,
            (_, reply) => reply.is_some_and(|reply| reply != Reply::Advice),
        }
    }
}

fn is_more_than_a_slip(typed: &str) -> bool {
    typed.trim().chars().count() > 1
}

pub struct OpenQuestion {
    /// Styled.
    description: String,
    /// Whether the description has to be shown again, since others have used the terminal.
    is_out_of_sight: bool,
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

    pub fn describe_again(&mut self) {
        self.ask_again();
        self.is_out_of_sight = true;
    }

    /// A paste is no answer, unless it is the advice of a refusal.
    fn takes_paste(&self) -> bool {
        let typed = &self.answer.line().text;
        matches!(self.takes, Takes::AnyText | Takes::Proposal)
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
            // A user who has lost the terminal has not agreed to go on unasked.
            return signals::has_left();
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
        let warning = |question| self.painted(Role::Warning, question);
        let (description, prompt, takes) = match ask {
            Ask::Approval(approval) => {
                (self.describe_approval(approval), "Allow? [y/N/a] ", Takes::Approval)
            }
            Ask::Confirm(question) => (warning(question), GO_AHEAD, Takes::YesOrNo),
            Ask::Proposal(question) => (warning(question), GO_AHEAD, Takes::Proposal),
            Ask::Question(question) => {
                (self.describe_question(question), "Your answer: ", Takes::AnyText)
            }
        };
        let _ = self.out.screen.line(Sink::Prompt, &description);
        if !self.watch.draft.is_empty() {
            self.out.tell(Role::Muted, "What you were typing is kept until you have answered.");
        }
        self.watch.question = Some(OpenQuestion {
            description,
            is_out_of_sight: false,
            prompt,
            takes,
            opens_at: Some(Instant::now() + QUIET),
            answer: Draft::default(),
        });
        true
    }

    pub(super) fn open_question(&mut self) {
        let was_away = self.watch.typing.keyboard.is_none() && self.watch.is_away;
        self.wait_for_keyboard();
        let is_back = was_away && self.watch.typing.keyboard.is_some();
        let is_early = self.watch.question_due().is_some_and(|due| due > Instant::now());
        let Some(question) = &mut self.watch.question else { return };
        // What was typed behind `fg` is type-ahead too.
        if is_back || is_early {
            return question.ask_again();
        }
        question.opens_at = None;
        let screen = &mut self.out.screen;
        screen.hide_footer();
        if std::mem::take(&mut question.is_out_of_sight) {
            let _ = screen.line(Sink::Prompt, &question.description);
        }
        let _ =
            screen.write(Sink::Prompt, &self.out.prompt_theme.paint(Role::Prompt, question.prompt));
    }

    pub(super) fn answer_with(&mut self, key: Keypress) -> Option<Control> {
        let question = self.watch.question.as_mut()?;
        if let Keypress::Paste(pasted) = &key
            && !question.takes_paste()
        {
            // The question closes for a moment, so that the paste's own Enter does not answer it.
            let typed = question.answer.take().text + pasted;
            question.ask_again();
            self.out.screen.end_terminal_line();
            return self.type_ahead(Keypress::Paste(typed));
        }
        if !(key.ends_line() || (key == keys::END_OF_FILE && question.answer.is_empty())) {
            let before = question.answer.line().clone();
            question.answer.press(key, &mut VecDeque::new(), &MemHistory::new(), 0);
            let (prompt, after) = (question.prompt, question.answer.line().clone());
            self.echo(prompt, &before, &after);
            return None;
        }
        let answer = question.answer.take().text;
        // With a leading space, it is more likely the rest of a sentence that the question has cut into.
        let goes_on = !self.watch.draft.is_empty() && answer.starts_with(' ');
        let is_answer = question.takes.accepts(&answer) && !goes_on;
        question.ask_again();
        self.end_typed_line(&key);
        if is_answer {
            self.close_question();
            return Some(Control::Answer(answer));
        }
        if !goes_on && !is_more_than_a_slip(&answer) {
            self.out.tell(Role::Muted, "Answer y or n.");
            return None;
        }
        let begun = if answer.starts_with('/') { String::new() } else { self.take_draft() };
        let queued = self.watch.queue.len();
        let control = self.enter(begun + &answer);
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

    /// With a final newline.
    fn painted(&self, role: Role, line: &str) -> String {
        self.out.prompt_theme.paint(role, &text::clean(line.strip_suffix('\n').unwrap_or(line)))
            + "\n"
    }

    fn describe_question(&self, question: &Question) -> String {
        let mut lines = String::new();
        lines += &self.painted(Role::Warning, &format!("question: {}", question.text));
        for (at, option) in question.options.iter().enumerate() {
            lines += &self.painted(Role::Info, &format!("{:>2}. {option}", at + 1));
        }
        if question.choices == Choices::Several {
            lines += &self.painted(Role::Muted, "Choose any of them, as in 1,2.");
        }
        lines
    }

    fn describe_approval(&mut self, approval: &Approval) -> String {
        let mut lines = String::new();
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
        lines += &self.painted(Role::Warning, &format!("approval: {who} wants to {what}{reason}"));
        if !matches!(&approval.changes[..], [only] if only.path == approval.subject) {
            lines += &self.painted(Role::Command, &text::escape(&approval.subject));
        }
        if self.out.screen.is_terminal(Sink::Aside) {
            self.transcript.tools.shown_for_approval.clone_from(&approval.changes);
        }
        for change in &approval.changes {
            let diff = text::escape(&format!("--- {}\n{}", change.path, change.diff));
            lines += &(self.out.prompt_theme.diff(diff.strip_suffix('\n').unwrap_or(&diff)) + "\n");
        }
        if self.transcript.in_turn && !std::mem::replace(&mut self.watch.has_explained, true) {
            lines += &self.painted(Role::Muted, HOW_TO_ANSWER);
        }
        lines
    }
}
