//! Sends the memory entries that bear on a prompt along with it.

use std::collections::BTreeSet;
use std::time::Duration;

use super::frontend::Frontend;
use super::recorder::Recorder;
use crate::config::{Config, keys};
use crate::error::Result;
use crate::event::{Event, Recollection};
use crate::store::memory::{Entry, Memory};

const MAX_ENTRIES: usize = 5;
/// An entry that does not fit is cut, unless less than this would be left of it.
const SHORTEST_CUT: usize = 200;
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs before `turn_started` is logged. A recorded `Event::Recalled` goes to the agent with the prompt.
pub(super) fn before_turn(
    config: &Config,
    recorder: &mut Recorder,
    prompt: &str,
    ui: &mut dyn Frontend,
) -> Result<()> {
    if !config.switch(keys::MEMORY) {
        return Ok(());
    }
    let relevant = match relevant_to(prompt, config) {
        Ok(relevant) => relevant,
        Err(error) => return ui.show(&Event::warning(format!("memory is left out: {error}"))),
    };
    let room = config.number(keys::MEMORY_BYTES).try_into().unwrap_or(usize::MAX);
    let entries = choose(relevant, &recorder.conversation().recalled, room);
    if entries.is_empty() { Ok(()) } else { recorder.record(Event::Recalled { entries }, ui) }
}

fn relevant_to(prompt: &str, config: &Config) -> Result<Vec<Entry>> {
    match Memory::existing_within(&config.paths, Some(PATIENCE))? {
        Some(memory) => memory.relevant_to(prompt),
        None => Ok(Vec::new()),
    }
}

/// Those of the best few that have not been sent, in `room` bytes. Asking again does not reach for worse ones.
fn choose(relevant: Vec<Entry>, sent: &BTreeSet<i64>, mut room: usize) -> Vec<Recollection> {
    let mut texts = BTreeSet::new();
    let mut chosen = Vec::new();
    let best = relevant.into_iter().filter(|entry| texts.insert(entry.note.text.clone()));
    for Entry { id, note } in best.take(MAX_ENTRIES).filter(|entry| !sent.contains(&entry.id)) {
        let mut text = note.text;
        if text.len() > room {
            if room < SHORTEST_CUT {
                continue;
            }
            text.truncate(text.floor_char_boundary(room - "...".len()));
            text.push_str("...");
        }
        room -= text.len();
        chosen.push(Recollection { id, text });
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::memory::Note;

    #[test]
    fn what_is_sent_is_new_distinct_and_within_the_limit() {
        let texts = ["sent", "twice", "twice", &"é".repeat(500), "no room"];
        let entry = |(id, text)| Entry { id, note: Note::new(text, None, &[], None).unwrap() };
        let chosen = choose((1..).zip(texts).map(entry).collect(), &[1].into(), 300);
        assert_eq!(chosen.iter().map(|entry| entry.id).collect::<Vec<_>>(), [2, 4]);
        assert_eq!(chosen.iter().map(|entry| entry.text.len()).sum::<usize>(), 300);
    }
}
