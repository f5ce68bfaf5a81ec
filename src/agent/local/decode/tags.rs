//! Takes `<think>` and `<tool_call>` out of an answer's text, however the stream splits them.

use super::Pieces;
use super::calls::{self, Call, CallForm};

const THINK: &str = "<think>";
const THINK_END: &str = "</think>";

#[derive(Clone, Copy, Default, PartialEq)]
enum TagState {
    /// Only here does `<think>` count, so an answer can mention it.
    #[default]
    Start,
    Thinking,
    AfterThinking,
    Answer,
    /// After a call's tag, until the next character shows whether it is one.
    Tag,
    /// The rest is held to the end, since a call's arguments can contain any tag.
    Calls,
}

#[derive(Default)]
pub struct Tags {
    state: TagState,
    held: String,
    form: CallForm,
    /// An odd number of backticks has gone by.
    in_code: bool,
}

impl Tags {
    pub fn new(form: CallForm) -> Self {
        Self { form, ..Self::default() }
    }

    pub fn push(&mut self, text: &str, out: &mut Pieces) {
        self.held.push_str(text);
        // Blank text decides nothing in these states, and looking again at a long run of it would be quadratic.
        let waits = matches!(self.state, TagState::Start | TagState::AfterThinking | TagState::Tag);
        if !(waits && text.trim().is_empty()) {
            while let Some(next) = self.advance(out) {
                self.state = next;
            }
        }
    }

    /// Passes on what later text cannot change, and returns the next state if there is more to look at.
    fn advance(&mut self, out: &mut Pieces) -> Option<TagState> {
        match self.state {
            TagState::Start => {
                let start = self.held.trim_start();
                if let Some(rest) = start.strip_prefix(THINK) {
                    self.held = rest.to_owned();
                    return Some(TagState::Thinking);
                }
                if start.starts_with(calls::OPEN) {
                    return Some(TagState::AfterThinking);
                }
                (!THINK.starts_with(start) && !calls::OPEN.starts_with(start))
                    .then_some(TagState::Answer)
            }
            TagState::Thinking => {
                let (length, found) = length_before(&self.held, THINK_END);
                out.reasoning(&self.held[..length]);
                self.held.drain(..length + if found { THINK_END.len() } else { 0 });
                found.then_some(TagState::AfterThinking)
            }
            TagState::AfterThinking => {
                self.held = self.held.trim_start().to_owned();
                (!self.held.is_empty()).then_some(TagState::Answer)
            }
            TagState::Answer => {
                let (length, found) = length_before(&self.held, calls::OPEN);
                self.release(length, out);
                found.then_some(TagState::Tag)
            }
            TagState::Tag => {
                let first = self.held[calls::OPEN.len()..].trim_start().chars().next()?;
                // Models that were told this form often put it in a code block. For others, that is a quotation.
                if matches!(first, '{' | '<') && (self.form == CallForm::Text || !self.in_code) {
                    return Some(TagState::Calls);
                }
                self.release(calls::OPEN.len(), out);
                Some(TagState::Answer)
            }
            TagState::Calls => None,
        }
    }

    fn release(&mut self, length: usize, out: &mut Pieces) {
        let text = &self.held[..length];
        self.in_code ^= text.bytes().filter(|byte| *byte == b'`').count() % 2 == 1;
        out.text(text);
        self.held.drain(..length);
    }

    pub fn finish(&mut self, out: &mut Pieces) -> Vec<Call> {
        let calls =
            if self.state == TagState::Calls { calls::written_in(&self.held) } else { Vec::new() };
        match self.state {
            TagState::Thinking => out.reasoning(&self.held),
            TagState::Start | TagState::AfterThinking if self.held.trim().is_empty() => {}
            _ if calls.is_empty() => out.text(&self.held),
            _ => {}
        }
        calls
    }
}

/// How much of `text` lies before `tag`, or before an ending that may become it, and whether the tag is there.
fn length_before(text: &str, tag: &str) -> (usize, bool) {
    if let Some(at) = text.find(tag) {
        return (at, true);
    }
    let partial = text.rfind('<').filter(|at| tag.starts_with(&text[*at..]));
    (partial.unwrap_or(text.len()), false)
}
