//! What a server adds to an answer or a call, and wants back with the call's result: reasoning and its signatures.

use serde_json::Value;

use crate::agent::items;
use crate::files::Object;

/// Text that comes in pieces. DeepSeek and Kimi use the first name, and Ollama the second.
const REASONING: [&str; 2] = ["reasoning_content", "reasoning"];
/// OpenRouter's blocks of reasoning.
const DETAILS: &str = "reasoning_details";
/// Gemini's signature, where Google and the gateways before it put it.
const SIGNATURES: [&str; 3] = ["extra_content", "thought_signature", "provider_specific_fields"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Echo(Object);

impl Echo {
    /// Adds the fields of one fragment, and returns their size.
    pub fn push(&mut self, fragment: &Object) -> usize {
        let mut size = 0;
        for (name, value) in fragment.iter().filter(|(_, value)| !value.is_null()) {
            if let (true, Some(text)) = (REASONING.contains(&name.as_str()), value.as_str()) {
                append(&mut self.0, name, text);
                size += text.len();
            } else if name == DETAILS {
                items(value).filter_map(Value::as_object).for_each(|block| self.push_block(block));
                size += value.to_string().len();
            } else if SIGNATURES.contains(&name.as_str()) {
                self.0.insert(name.clone(), value.clone());
                size += value.to_string().len();
            }
        }
        size
    }

    /// A signature covers a whole block, so the pieces of one are joined.
    fn push_block(&mut self, piece: &Object) {
        let blocks = self.0.entry(DETAILS).or_insert(Value::Array(Vec::new()));
        let Value::Array(blocks) = blocks else { return };
        let continues = |last: &&mut Object| {
            !piece.contains_key("data")
                && ["type", "index"].iter().all(|key| last.get(*key) == piece.get(*key))
        };
        let Some(last) = blocks.last_mut().and_then(Value::as_object_mut).filter(continues) else {
            return blocks.push(piece.clone().into());
        };
        for (name, value) in piece.iter().filter(|(_, value)| !value.is_null()) {
            match (name.as_str(), value.as_str()) {
                ("text" | "summary", Some(text)) => append(last, name, text),
                (_, Some("")) => {}
                _ => drop(last.insert(name.clone(), value.clone())),
            }
        }
    }

    /// The bytes that take room in the model's context.
    pub fn weight(&self) -> usize {
        let texts = REASONING.iter().filter_map(|name| self.0.get(*name)?.as_str());
        texts.map(str::len).max().unwrap_or(0)
    }

    /// The signatures stay: they take no room, and a call is refused without its own.
    pub fn drop_reasoning(&mut self) {
        self.0.retain(|name, _| !REASONING.contains(&name.as_str()));
    }

    pub fn added_to(&self, mut message: Value) -> Value {
        for (name, value) in &self.0 {
            message[name] = value.clone();
        }
        message
    }

    /// For telling whether a refusal is about one of them. `reasoning` alone is too common a word.
    pub fn field_names() -> Vec<&'static str> {
        [REASONING[0], DETAILS, "'reasoning'", "\"reasoning\""]
            .into_iter()
            .chain(SIGNATURES)
            .collect()
    }
}

fn append(fields: &mut Object, name: &str, text: &str) {
    match fields.get_mut(name) {
        Some(Value::String(so_far)) => so_far.push_str(text),
        _ => drop(fields.insert(name.to_owned(), text.into())),
    }
}
