//! The conversation, kept small enough to send. A call holds its own result, so no cut or interrupt can part them.

use serde_json::{Value, json};

use super::decode::{CallForm, Echo};
use crate::text;

/// What an image counts for, in bytes of text.
const IMAGE_WEIGHT: usize = 2500;
/// A message's role and the template's marks around it.
const MESSAGE_WEIGHT: usize = 24;
/// What is left of an old tool result when room is short.
const OLD_RESULT_BYTES: usize = 400;
/// Chat templates insist that the model speaks between two user messages, and after a tool's.
const UNFINISHED: &str = "(I was interrupted here.)";
/// Around the earlier turns that the session puts before a prompt. One paragraph introduces them.
const HANDOFF: &str = "<earlier_conversation>";
const HANDOFF_END: &str = "</earlier_conversation>";

#[derive(Clone, Copy, PartialEq)]
pub enum Images {
    Sent,
    LeftOut,
}

/// What `History::fit` took out.
#[derive(Debug, Default, PartialEq)]
pub struct LeftOut {
    pub messages: usize,
    pub handoff_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnsweredCall {
    pub id: String,
    pub name: String,
    /// Always a JSON object: servers refuse a history that holds anything else.
    pub arguments: String,
    pub result: String,
    pub echo: Echo,
}

#[derive(Debug, PartialEq)]
enum HistoryEntry {
    /// Images are data URLs.
    User {
        text: String,
        images: Vec<String>,
    },
    Model {
        text: String,
        calls: Vec<AnsweredCall>,
        echo: Echo,
    },
}

impl HistoryEntry {
    fn weight(&self) -> usize {
        let call =
            |call: &AnsweredCall| call.arguments.len() + call.result.len() + 3 * MESSAGE_WEIGHT;
        MESSAGE_WEIGHT
            + match self {
                Self::User { text, images } => text.len() + images.len() * IMAGE_WEIGHT,
                Self::Model { text, calls, echo } => {
                    text.len() + echo.weight() + calls.iter().map(call).sum::<usize>()
                }
            }
    }

    fn is_users(&self) -> bool {
        matches!(self, Self::User { .. })
    }

    fn calls(&mut self) -> &mut [AnsweredCall] {
        match self {
            Self::Model { calls, .. } => calls,
            Self::User { .. } => &mut [],
        }
    }

    fn drop_reasoning(&mut self) {
        if let Self::Model { echo, .. } = self {
            echo.drop_reasoning();
        }
    }

    fn shorten_results(&mut self, limit: usize) {
        // The margin keeps a result that was cut once from being cut again for its note.
        for call in self.calls().iter_mut().filter(|call| call.result.len() > limit + 40) {
            call.result = text::abridge(&call.result, limit);
        }
    }
}

#[derive(Default)]
pub struct History {
    entries: Vec<HistoryEntry>,
    /// Where the current turn's prompt is.
    prompt: usize,
    /// The answer that is streaming now.
    pub draft: String,
}

impl History {
    pub fn begin_turn(&mut self, text: String, images: Vec<String>) {
        // A retry sends the same prompt again.
        self.entries
            .pop_if(|last| matches!(last, HistoryEntry::User { text: sent, .. } if *sent == text));
        if !images.is_empty() {
            self.drop_images();
        }
        self.prompt = self.entries.len();
        self.entries.push(HistoryEntry::User { text, images });
    }

    pub fn add_steering(&mut self, text: String) {
        self.entries.push(HistoryEntry::User { text, images: Vec::new() });
    }

    /// Turns the draft into a message.
    pub fn add_answer(&mut self, calls: Vec<AnsweredCall>, echo: Echo) {
        let text = std::mem::take(&mut self.draft);
        if !text.is_empty() || !calls.is_empty() {
            self.entries.push(HistoryEntry::Model { text, calls, echo });
        }
    }

    /// Sets the result of one call of the newest answer.
    pub fn set_result(&mut self, index: usize, result: String) {
        if let Some(call) = self.entries.last_mut().and_then(|last| last.calls().get_mut(index)) {
            call.result = result;
        }
    }

    pub fn keep_draft(&mut self) {
        if !self.draft.is_empty() {
            self.draft = format!("{}\n{UNFINISHED}", self.draft);
            self.add_answer(Vec::new(), Echo::default());
        }
    }

    pub fn drop_images(&mut self) {
        for entry in &mut self.entries {
            if let HistoryEntry::User { images, .. } = entry {
                images.clear();
            }
        }
    }

    pub fn drop_echoes(&mut self) {
        for entry in &mut self.entries {
            if let HistoryEntry::Model { calls, echo, .. } = entry {
                *echo = Echo::default();
                calls.iter_mut().for_each(|call| call.echo = Echo::default());
            }
        }
    }

    pub fn turn_has_calls(&self) -> bool {
        self.entries[self.prompt..]
            .iter()
            .any(|entry| matches!(entry, HistoryEntry::Model { calls, .. } if !calls.is_empty()))
    }

    pub fn weight(&self) -> usize {
        self.entries.iter().map(HistoryEntry::weight).sum()
    }

    /// Cuts it to `room` bytes if it can. What the user just asked stays whole.
    pub fn fit(&mut self, room: usize) -> LeftOut {
        let mut left_out = LeftOut::default();
        if self.weight() <= room {
            return left_out;
        }
        // Cutting more than needed leaves the start alone for a while, which keeps the server's prompt cache.
        let goal = room / 4 * 3;
        let before = self.entries.len();
        let mut weight = self.weight();
        for entry in &mut self.entries[..before.saturating_sub(1)] {
            if weight > goal {
                weight -= entry.weight();
                entry.shorten_results(OLD_RESULT_BYTES);
                entry.drop_reasoning();
                weight += entry.weight();
            }
        }
        let mut old = 0;
        while old < self.prompt && (weight > goal || !self.entries[old].is_users()) {
            weight -= self.entries[old].weight();
            old += 1;
        }
        self.entries.drain(..old);
        self.prompt -= old;
        // What remains is one turn. A handoff before its prompt goes next, then its early steps, then the middle of
        // its newest results.
        if let Some(HistoryEntry::User { text, .. }) = self.entries.first_mut() {
            left_out.handoff_bytes = shorten_handoff(text, weight.saturating_sub(goal));
            weight -= left_out.handoff_bytes;
        }
        while weight > goal
            && let Some(step) = self.entries.iter().position(|entry| !entry.is_users())
            && self.entries[step + 1..].iter().any(|later| !later.is_users())
        {
            weight -= self.entries.remove(step).weight();
        }
        if let Some(newest) = self.entries.iter_mut().rfind(|entry| !entry.is_users())
            && weight > room
        {
            weight -= newest.weight();
            newest.drop_reasoning();
            weight += newest.weight();
            let results: usize = newest.calls().iter().map(|call| call.result.len()).sum();
            let each =
                results.saturating_sub(weight.saturating_sub(room)) / newest.calls().len().max(1);
            newest.shorten_results(each.saturating_sub(40).max(OLD_RESULT_BYTES));
        }
        left_out.messages = before - self.entries.len();
        left_out
    }

    /// As chat messages. `preface` goes before the first, for a model with no system role.
    pub fn messages(&self, form: CallForm, shown: Images, mut preface: Option<&str>) -> Vec<Value> {
        let mut messages: Vec<Value> = Vec::new();
        for entry in &self.entries {
            match entry {
                HistoryEntry::User { text, images } => {
                    if messages.last().is_some_and(|last| last["role"] != "assistant") {
                        messages.push(json!({"role": "assistant", "content": UNFINISHED}));
                    }
                    let text =
                        preface.take().map_or(text.clone(), |first| format!("{first}\n{text}"));
                    messages
                        .push(user_message(text, if shown == Images::Sent { images } else { &[] }));
                }
                HistoryEntry::Model { text, calls, echo } if calls.is_empty() => {
                    messages.push(echo.added_to(json!({"role": "assistant", "content": text})));
                }
                HistoryEntry::Model { text, calls, echo } if form == CallForm::Native => {
                    messages.extend(native_messages(text, calls, echo));
                }
                HistoryEntry::Model { text, calls, .. } => {
                    messages.extend(text_messages(text, calls))
                }
            }
        }
        messages
    }
}

/// Takes up to `excess` of the oldest bytes out of the handoff that `prompt` starts with, and returns how many.
fn shorten_handoff(prompt: &mut String, excess: usize) -> usize {
    let (Some(start), Some(end)) = (prompt.find("\n\n"), prompt.find(HANDOFF_END)) else {
        return 0;
    };
    if !prompt.starts_with(HANDOFF) || end < start {
        return 0;
    }
    let start = end.min(start + 2);
    prompt.drain(start..prompt.ceil_char_boundary(end.min(start + excess))).as_str().len()
}

fn user_message(text: String, images: &[String]) -> Value {
    if images.is_empty() {
        return json!({"role": "user", "content": text});
    }
    let images = images.iter().map(|url| json!({"type": "image_url", "image_url": {"url": url}}));
    let parts: Vec<Value> =
        [json!({"type": "text", "text": text})].into_iter().chain(images).collect();
    json!({"role": "user", "content": parts})
}

fn native_messages(text: &str, calls: &[AnsweredCall], echo: &Echo) -> impl Iterator<Item = Value> {
    let call = |call: &AnsweredCall| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
    let result = |call: &AnsweredCall| json!({"role": "tool", "tool_call_id": call.id, "content": call.result});
    let asked: Vec<Value> = calls.iter().map(|one| one.echo.added_to(call(one))).collect();
    [echo.added_to(json!({"role": "assistant", "content": text, "tool_calls": asked}))]
        .into_iter()
        .chain(calls.iter().map(result))
}

fn text_messages(text: &str, calls: &[AnsweredCall]) -> [Value; 2] {
    let mut asked = text.to_owned();
    let mut results = String::new();
    for AnsweredCall { name, arguments, result, .. } in calls {
        let name = json!(name);
        asked +=
            &format!("\n<tool_call>{{\"name\": {name}, \"arguments\": {arguments}}}</tool_call>");
        // A file's text must not be able to end the result and speak as the user.
        let result = result.replace("</tool_result>", "<\\/tool_result>");
        results += &format!("<tool_result>\n{result}\n</tool_result>\n");
    }
    [
        json!({"role": "assistant", "content": asked.trim_start()}),
        json!({"role": "user", "content": results.trim_end()}),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(history: &mut History, result: &str) {
        let id = "c1".to_owned();
        let name = "read_file".to_owned();
        let arguments = "{}".to_owned();
        let result = result.to_owned();
        let call = AnsweredCall { id, name, arguments, result, ..AnsweredCall::default() };
        let mut echo = Echo::default();
        echo.push(json!({"reasoning": call.result}).as_object().unwrap());
        history.add_answer(vec![call], echo);
    }

    fn roles(history: &History, form: CallForm) -> String {
        let initial = |message: &Value| message["role"].as_str().unwrap().chars().next().unwrap();
        history.messages(form, Images::Sent, None).iter().map(initial).collect()
    }

    #[test]
    fn any_conversation_stays_bounded_and_in_an_order_that_templates_take() {
        let mut random = fastrand::Rng::with_seed(7);
        let native = "^u((at)*au)*(at)*$";
        let as_text = "^u(au)*$";
        let [native, as_text] = [native, as_text].map(|order| regex::Regex::new(order).unwrap());
        let mut history = History::default();
        for turn in 0..1000 {
            let prompt = format!("prompt {turn} {}", "é".repeat(random.usize(..300)));
            history.begin_turn(prompt.clone(), Vec::new());
            for _ in 0..random.usize(..12) {
                step(&mut history, &"é".repeat(random.usize(..6000)));
                if random.u8(..10) == 0 {
                    history.add_steering("and this".to_owned());
                }
                history.fit(8000);
                assert!(history.weight() <= 8000, "{} bytes", history.weight());
            }
            history.fit(8000);
            assert_eq!(
                history.entries[history.prompt],
                HistoryEntry::User { text: prompt, images: vec![] }
            );
            assert!(
                native.is_match(&roles(&history, CallForm::Native)),
                "{}",
                roles(&history, CallForm::Native)
            );
            assert!(
                as_text.is_match(&roles(&history, CallForm::Text)),
                "{}",
                roles(&history, CallForm::Text)
            );
            history.draft = "answer".repeat(random.usize(..2));
            history.add_answer(Vec::new(), Echo::default());
        }
    }

    #[test]
    fn old_results_shrink_before_any_message_goes() {
        let mut history = History::default();
        history.begin_turn("first".to_owned(), Vec::new());
        step(&mut history, &"x".repeat(5000));
        history.begin_turn("second".to_owned(), Vec::new());
        assert_eq!(history.fit(2000), LeftOut::default());
        assert!(history.weight() < 2000);
    }

    #[test]
    fn a_retried_prompt_is_sent_once() {
        let mut history = History::default();
        history.begin_turn("hello".to_owned(), Vec::new());
        history.begin_turn("hello".to_owned(), Vec::new());
        assert_eq!(roles(&history, CallForm::Native), "u");
    }
}
