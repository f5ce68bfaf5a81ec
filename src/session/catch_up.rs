//! Brings the log up to date with what the user has done in an agent's own interface.

use std::collections::HashSet;

use super::conversation::Thread;
use super::state::Session;
use crate::error::Result;
use crate::event::{Event, PastTurn};
use crate::store::log::Record;
use crate::store::rewinds::Part;
use crate::store::sessions::Sessions;
use crate::store::transcripts::{Origin, Transcripts};
use crate::text;

impl Session {
    /// Follows the rewinds and the turns since `since` in the transcripts of Codex and Claude Code.
    ///
    /// After a crash, the first of those turns can be our own last one, whose prompt is `cut_off`.
    pub(super) fn catch_up(&mut self, since: &str, cut_off: Option<&str>) -> Result<()> {
        let mut transcripts = Transcripts::new(self.config());
        let mut found = Vec::new();
        for (name, thread) in &self.conversation().threads {
            // A thread that needs a branch holds turns which are not this conversation's.
            if !thread.needs_branch
                && let Ok(provider) = self.config().provider(name)
                && let Some(transcript) = transcripts.of_thread(provider.plugin, &thread.id)
            {
                found.push((
                    name.clone(),
                    thread.clone(),
                    transcripts.history_since(&transcript, since),
                ));
            }
        }
        self.notices.extend(transcripts.warnings.iter().map(Event::warning));
        found.sort_by_cached_key(|(.., history)| history.turns.first().map(|turn| turn.at.clone()));
        let cut_off = cut_off.map(|prompt| &prompt[..prompt.floor_char_boundary(200)]);
        for (provider, thread, mut history) in found {
            if history
                .turns
                .first()
                .zip(cut_off)
                .is_some_and(|(first, ours)| first.prompt.contains(ours))
            {
                history.turns.remove(0);
            }
            if thread.mark.as_ref().is_some_and(|mark| history.taken_back.contains(mark)) {
                self.follow_rewind(&provider, &thread, &history.taken_back)?;
            }
            self.add_past_turns(&provider, &thread.id, history.turns)?;
        }
        Ok(())
    }

    /// Rewinds to before the first turn that ended at one of `marks`. Files stay as they are.
    fn follow_rewind(
        &mut self,
        provider: &str,
        thread: &Thread,
        marks: &HashSet<String>,
    ) -> Result<()> {
        // Only the end of a conversation can be rewound, and only in a log.
        if thread.seen != self.conversation().turn_count || self.recorder.folder().is_none() {
            let warning =
                format!("what you rewound in {provider}'s own interface is still in this session");
            self.notices.push(Event::warning(warning));
            return Ok(());
        }
        let sessions = Sessions::new(&self.config().paths);
        let mut rewinds = sessions.rewinds(self.id())?;
        let mut turns = Vec::new();
        for record in sessions.records(self.id())? {
            let is_kept = rewinds.part_of(&record.event) != Part::Rewound;
            let is_taken_back = match &record.event {
                Event::Thread { mark: Some(mark), .. } if turns.is_empty() => marks.contains(mark),
                Event::TurnStarted { .. } => !turns.is_empty(),
                _ => false,
            };
            if is_kept && is_taken_back {
                turns.push(rewinds.latest_turn());
            }
        }
        let count = text::count(turns.len(), "turn");
        self.notices
            .push(Event::info(format!("you rewound {count} in {provider}'s own interface")));
        self.recorder.store_and_replay(&Event::Rewound { turns })
    }

    pub(super) fn add_past_turns(
        &mut self,
        provider: &str,
        thread: &str,
        turns: Vec<PastTurn>,
    ) -> Result<()> {
        if turns.is_empty() {
            return Ok(());
        }
        let count = text::count(turns.len(), "turn");
        self.notices
            .push(Event::info(format!("{count} came back from {provider}'s own interface")));
        let conversation = self.conversation();
        let known = conversation.threads.get(provider);
        // What it had missed, or what waited for the next prompt, it has still not seen.
        let has_seen_all = known.map_or(0, |known| known.seen) == conversation.turn_count
            && conversation.context().is_empty();
        let digest = known.and_then(|known| known.instructions_digest.clone());
        let origin = Origin {
            session: self.id().to_owned(),
            provider: provider.to_owned(),
            thread: has_seen_all.then(|| (thread.to_owned(), digest)),
            first_turn: conversation.next_turn(),
        };
        for Record { mut event, .. } in origin.records(turns) {
            // No check has passed on this work.
            if let Event::Result { outcome, session_outcome, .. } = &mut event {
                *session_outcome = self.conversation().oversight.session_outcome(*outcome);
            }
            self.recorder.store(&event)?;
        }
        Ok(())
    }
}
