//! Follows the prompts of one turn: the first, and any steering.

use super::messages::PromptState;

#[derive(Default)]
pub struct Prompts {
    first: Option<String>,
    unanswered: Vec<String>,
    /// The one that Claude Code took up last.
    latest: Option<String>,
    /// Whether one has ended without a `result` that names it.
    pub ended_unanswered: bool,
}

impl Prompts {
    pub fn sent(&mut self, id: String) {
        self.first.get_or_insert_with(|| id.clone());
        self.unanswered.push(id);
    }

    pub fn any_started(&self) -> bool {
        self.latest.is_some()
    }

    pub fn all_answered(&self) -> bool {
        self.unanswered.is_empty()
    }

    pub fn latest(&self) -> Option<&str> {
        self.latest.as_deref()
    }

    pub fn latest_is_steering(&self) -> bool {
        self.latest != self.first
    }

    pub fn state_changed(&mut self, id: String, state: &PromptState) {
        let Some(at) = self.unanswered.iter().position(|sent| *sent == id) else { return };
        match state {
            PromptState::Started => self.latest = Some(id),
            // It was blocked, was still queued at an interrupt, or has joined another prompt's turn.
            PromptState::Completed | PromptState::Cancelled => {
                self.unanswered.remove(at);
                self.ended_unanswered = true;
            }
            PromptState::Other => {}
        }
    }

    /// Returns whether any of `ids` is ours.
    pub fn answer(&mut self, ids: &[String]) -> bool {
        let before = self.unanswered.len();
        self.unanswered.retain(|id| !ids.contains(id));
        self.unanswered.len() < before
    }

    pub fn answer_all(&mut self) {
        self.unanswered.clear();
    }
}
