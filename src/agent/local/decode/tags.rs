//! Takes `<think>` and tool calls out of an answer's text, however the stream splits them.

use super::calls::{Call, CallForm};
use super::written::MARKS;
use super::{Pieces, written};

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
    /// At a call's mark, until what follows shows whether it is one.
    Tag,
    /// The rest is held to the end, since a call's arguments can contain any tag.
    Calls,
    /// The answer starts as a call with no mark does, and is held until it can be read whole.
    BareJson,
}

#[derive(Default)]
pub struct Tags {
    state: TagState,
    held: String,
    form: CallForm,
    tools: Vec<String>,
    /// An odd number of backticks has gone by.
    in_code: bool,
}

impl Tags {
    pub fn new(form: CallForm, tools: Vec<String>) -> Self {
        Self { form, tools, ..Self::default() }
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
                if MARKS.iter().any(|mark| start.starts_with(mark)) {
                    return Some(TagState::AfterThinking);
                }
                if THINK.starts_with(start) || MARKS.iter().any(|mark| mark.starts_with(start)) {
                    return None;
                }
                self.start_of_answer()
            }
            TagState::Thinking => {
                let (length, found) = length_before(&self.held, &[THINK_END]);
                out.reasoning(&self.held[..length]);
                self.held.drain(..length + if found { THINK_END.len() } else { 0 });
                found.then_some(TagState::AfterThinking)
            }
            TagState::AfterThinking => {
                self.held = self.held.trim_start().to_owned();
                self.start_of_answer()
            }
            TagState::Answer => {
                let (length, found) = length_before(&self.held, &MARKS);
                self.release(length, out);
                found.then_some(TagState::Tag)
            }
            TagState::Tag => {
                // Models that were told this form often put it in a code block. For others, that is a quotation.
                if written::opens_call(&self.held)?
                    && (self.form == CallForm::Text || !self.in_code)
                {
                    return Some(TagState::Calls);
                }
                self.release(1, out);
                Some(TagState::Answer)
            }
            TagState::Calls | TagState::BareJson => None,
        }
    }

    fn start_of_answer(&self) -> Option<TagState> {
        let is_json = written::opens_bare_json(&self.held)?;
        Some(if is_json { TagState::BareJson } else { TagState::Answer })
    }

    fn release(&mut self, length: usize, out: &mut Pieces) {
        let text = &self.held[..length];
        self.in_code ^= text.bytes().filter(|byte| *byte == b'`').count() % 2 == 1;
        out.text(text);
        self.held.drain(..length);
    }

    pub fn finish(&mut self, out: &mut Pieces) -> Vec<Call> {
        let calls = match self.state {
            TagState::Calls => written::calls_in(&self.held),
            TagState::BareJson => Vec::from_iter(written::bare_json_call(&self.held, &self.tools)),
            _ => Vec::new(),
        };
        match self.state {
            TagState::Thinking => out.reasoning(&self.held),
            TagState::Start | TagState::AfterThinking if self.held.trim().is_empty() => {}
            _ if calls.is_empty() => out.text(&self.held),
            _ => {}
        }
        calls
    }
}

/// How much of `text` lies before one of `tags`, or before an ending that may become one, and whether a tag is there.
fn length_before(text: &str, tags: &[&str]) -> (usize, bool) {
    for (at, _) in text.match_indices(['<', '[']) {
        let rest = &text[at..];
        let found = tags.iter().any(|tag| rest.starts_with(tag));
        if found || tags.iter().any(|tag| tag.starts_with(rest)) {
            return (at, found);
        }
    }
    (text.len(), false)
}
