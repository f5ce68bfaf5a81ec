//! A turn that took place in an agent's own interface.

use super::Event;

#[derive(Clone, Debug, PartialEq)]
pub struct PastTurn {
    pub prompt: String,
    /// When it began, in RFC 3339. Empty if that is not known.
    pub at: String,
    /// Its messages and tool calls.
    pub events: Vec<Event>,
    /// The agent's name for its end.
    pub mark: Option<String>,
}

impl PastTurn {
    pub fn new(prompt: String, at: String) -> Self {
        Self { prompt, at, events: Vec::new(), mark: None }
    }
}
