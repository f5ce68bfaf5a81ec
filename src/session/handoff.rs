//! Tells an agent what it has missed, newest turns kept first.

use super::conversation::Conversation;
use super::digest::{Digest, MAX_HISTORY};
use crate::agent::{Agent, Setup};
use crate::event::Event;
use crate::text;

/// Room for the sentences around the turns.
const FRAME: usize = 1000;

pub struct Handoff {
    pub text: String,
    turns: usize,
    omitted: usize,
}

impl Handoff {
    /// What `agent` has missed. `input` is the prompt that follows it.
    pub fn missed_by(
        agent: &dyn Agent,
        setup: &Setup,
        conversation: &Conversation,
        input: &str,
    ) -> Option<Self> {
        let mut budget = MAX_HISTORY;
        if let Some(tokens) = agent.context_window() {
            // At three to four bytes a token, this fills under half of the context.
            budget = budget.min(usize::try_from(tokens.saturating_mul(3) / 2).unwrap_or(budget));
        }
        if let Some(limit) = agent.input_limit(setup) {
            budget = budget.min(limit.room_beside(input)?.saturating_sub(FRAME));
        }
        let seen = match conversation.threads.get(&setup.provider.name) {
            Some(thread) if thread.is_known_to(agent) => thread.seen,
            _ => 0,
        };
        Self::since(seen, budget, conversation)
    }

    /// For an agent that has no part in the session.
    pub fn of_all(conversation: &Conversation) -> Option<Self> {
        Self::since(0, MAX_HISTORY, conversation)
    }

    fn since(seen: usize, budget: usize, conversation: &Conversation) -> Option<Self> {
        if budget == 0 {
            return None;
        }
        // An open turn's prompt is about to be sent, so the turn is told only if work was done in it.
        let skipped =
            usize::from(conversation.is_in_turn() && conversation.digests.latest_did_nothing());
        let missed = conversation
            .turn_count
            .saturating_sub(seen.max(conversation.summarised))
            .saturating_sub(skipped);
        let mut kept = Vec::new();
        let mut room = budget;
        let digests = conversation.digests.iter().rev().skip(skipped).take(missed);
        let total: usize = digests.clone().map(Digest::len).sum();
        for digest in digests {
            // One long turn leaves up to half of the room to the others.
            let share = budget.saturating_sub(total - digest.len()).max(budget / 2);
            let Digest { asked, done } = digest;
            let told = text::abridge(&text::mask_known(&format!("{asked}{done}")), share);
            let Some(left) = room.checked_sub(told.len().min(share)) else { break };
            kept.push(told);
            // A line break parts it from the next.
            room = left.saturating_sub(1);
        }
        let turns = kept.len();
        let omitted = missed - turns;
        if omitted > 0 {
            kept.push(format!("({} before these did not fit.)\n", text::count(omitted, "turn")));
        }
        kept.reverse();
        let text = format!(
            "<earlier_conversation>\nThis part of our conversation is not in your history. It is a record, so do not do its work again. \
             Its file changes are already in the workspace.\n\n{}</earlier_conversation>\n\n",
            kept.join("\n")
        );
        (turns > 0).then_some(Self { text, turns, omitted })
    }

    pub fn event(&self, to: &str) -> Event {
        Event::Handoff {
            to: to.to_owned(),
            turns: self.turns,
            omitted: self.omitted,
            bytes: self.text.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Mode;

    fn conversation_of(turns: usize) -> Conversation {
        let mut conversation = Conversation::default();
        for n in 1..=turns {
            let prompt = format!("question-{n}.");
            conversation.apply(&Event::TurnStarted {
                turn: Some(conversation.next_turn()),
                provider: "codex".to_owned(),
                model: None,
                mode: Mode::FullAuto,
                prompt,
                command: None,
            });
            conversation
                .apply(&Event::Message { text: format!("answer-{n}. {}", "x".repeat(1000)) });
        }
        conversation
    }

    #[test]
    fn only_what_is_new_is_sent() {
        let conversation = conversation_of(3);
        let handoff = Handoff::since(2, MAX_HISTORY, &conversation).unwrap();
        assert!(handoff.text.contains("answer-3.") && !handoff.text.contains("question-2."));
        assert!(Handoff::since(3, MAX_HISTORY, &conversation).is_none());
    }

    #[test]
    fn a_turn_that_never_finished_is_told_as_crashed() {
        let mut conversation = conversation_of(1);
        conversation.apply(&Event::Resumed { rejoined: false });
        let handoff = Handoff::since(0, MAX_HISTORY, &conversation).unwrap();
        assert!(handoff.text.contains("ended as crashed"), "{}", handoff.text);
    }

    #[test]
    fn the_newest_turns_are_kept_within_the_budget() {
        let conversation = conversation_of(2000);
        assert!(conversation.digests.iter().map(Digest::len).sum::<usize>() < MAX_HISTORY + 2000);
        let handoff = Handoff::since(0, 2500, &conversation).unwrap();
        assert_eq!((handoff.turns, handoff.omitted), (2, 1998));
        assert!(
            handoff.text.find("answer-1999.").unwrap() < handoff.text.find("answer-2000.").unwrap()
        );
    }

    #[test]
    fn a_summary_stands_in_for_earlier_turns() {
        let mut conversation = conversation_of(3);
        conversation.apply(&Event::Compacted {
            provider: "codex".to_owned(),
            summary: Some("gist".to_owned()),
        });
        let handoff = Handoff::since(0, MAX_HISTORY, &conversation).unwrap();
        assert!(
            handoff.text.contains("gist")
                && !handoff.text.contains("answer-")
                && handoff.omitted == 0
        );
    }
}
