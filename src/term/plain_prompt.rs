//! Typing with no escape byte: the prompt of a dumb terminal, and the answer to a question.
//!
//! The terminal's own line mode would cut a line at 4,095 bytes and ignore Ctrl-C.

use unicode_width::UnicodeWidthStr;

use super::draft::Line;
use super::keys::{self, Keypress};
use super::prompt::{Ending, Purpose, Typed};
use super::screen::Sink;
use super::watch::AtPrompt;
use super::{Console, Shortcut};
use crate::text;

impl Console {
    pub(super) async fn read_plainly(&mut self, prompt: &str, purpose: Purpose) -> Typed {
        let _ = self.out.screen.write(Sink::Prompt, prompt);
        let mut shown = Line::default();
        let ending = loop {
            let line = self.watch.draft.line().clone();
            self.echo(prompt, &shown, &line);
            shown = line;
            let key = match self.next_at_prompt().await {
                AtPrompt::Key(key) => key,
                AtPrompt::News(news) => break Ending::Listing(vec![format!("note: {news}")]),
                AtPrompt::Gone => break Ending::EndOfInput,
            };
            if let Some(shortcut) = Shortcut::of(&key) {
                break Ending::Shortcut(shortcut);
            }
            let key = match key {
                Keypress::Enter | Keypress::LineFeed => break Ending::Enter,
                keys::INTERRUPT => break Ending::Interrupt,
                Keypress::Escape if purpose == Purpose::Answer => break Ending::Interrupt,
                keys::END_OF_FILE if shown.text.is_empty() => break Ending::EndOfInput,
                keys::SUSPEND => break Ending::Suspend,
                // The line was edited elsewhere, and comes whole.
                Keypress::Tab if !self.echoes() => Keypress::Text("\t".to_owned()),
                key => key,
            };
            let listing = self.press_in_draft(key);
            if !listing.is_empty() {
                break Ending::Listing(listing);
            }
        };
        self.end_typed_line(if ending == Ending::Enter {
            &Keypress::Enter
        } else {
            &keys::INTERRUPT
        });
        Typed { ending, line: self.take_line() }
    }

    /// Shows a change to the line that follows `prompt`.
    pub(super) fn echo(&mut self, prompt: &str, before: &Line, after: &Line) {
        if self.echoes() {
            let afresh = || format!("\n{prompt}{}", text::clean(&after.text));
            let _ =
                self.out.screen.write(Sink::Prompt, &change(before, after).unwrap_or_else(afresh));
        }
    }

    /// A terminal that echoes typing itself has already echoed the Enter.
    pub(super) fn end_typed_line(&mut self, by: &Keypress) {
        if by.ends_line() && !self.echoes() {
            self.out.screen.note_line_ended();
        }
        let _ = self.out.screen.end_line(Sink::Prompt);
    }

    fn echoes(&self) -> bool {
        self.watch.typing.keyboard.as_ref().is_some_and(|keyboard| keyboard.echoes)
    }
}

/// The backspaces and text that turn one line into the other. `None` if they would have to go up a line.
fn change(before: &Line, after: &Line) -> Option<String> {
    if before == after {
        return Some(String::new());
    }
    let same = before.text.bytes().zip(after.text.bytes()).take_while(|(a, b)| a == b).count();
    let start = before.text.floor_char_boundary(same).min(before.cursor).min(after.cursor);
    let old = &before.text[start..];
    let new = &after.text[start..];
    if old.contains('\n') || after.halves().1.contains('\n') {
        return None;
    }
    let blanks = old.width().saturating_sub(new.width());
    let back = "\x08".repeat(before.text[start..before.cursor].width());
    let to_cursor = "\x08".repeat(blanks + after.halves().1.width());
    Some(format!("{back}{}{}{to_cursor}", text::clean(new), " ".repeat(blanks)))
}
