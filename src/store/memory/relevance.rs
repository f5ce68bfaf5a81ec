//! Which entries are relevant to a prompt.

use std::collections::HashMap;

use super::sqlite::{self, SqliteContext};
use super::{Entry, Memory, words};
use crate::error::Result;

/// These three bound the work of one turn, however large the prompt and the memory are.
const PROMPT_BYTES: usize = 8 << 10;
const PROMPT_WORDS: usize = 48;
const MAX_RANKED: usize = 1000;
const CANDIDATES: usize = 20;
/// With more significant words than these on both sides, a single shared one is likely chance.
const SHORT_PROMPT: usize = 12;
const SHORT_ENTRY: usize = 5;

impl Memory {
    /// Best first. A word counts only if it is common neither in English nor in this memory.
    pub fn relevant_to(&self, prompt: &str) -> Result<Vec<Entry>> {
        let start = &prompt[..prompt.floor_char_boundary(PROMPT_BYTES)];
        let wanted = first_words(start);
        let prompt_is_short = words::count(&wanted) <= SHORT_PROMPT;
        let phrases = wanted.iter().map(|word| sqlite::quote(word)).collect();
        // One read lock for all of the queries, in place of one each.
        let _snapshot = self.connection.unchecked_transaction().in_file(&self.path)?;
        let mut shared = HashMap::<i64, usize>::new();
        let mut rarest = Vec::new();
        let mut ranked = 0;
        for (phrase, holders) in self.rare(phrases).in_file(&self.path)? {
            ranked += holders.len();
            if ranked <= MAX_RANKED {
                rarest.push(phrase);
            }
            for id in holders {
                *shared.entry(id).or_default() += 1;
            }
        }
        let mut entries = self.ranked(&rarest, CANDIDATES)?;
        entries.retain(|entry| {
            prompt_is_short
                || shared.get(&entry.id).is_some_and(|count| *count > 1)
                || words::count(&first_words(&entry.note.text)) <= SHORT_ENTRY
        });
        Ok(entries)
    }

    /// The phrases that only a few entries hold, each with those entries, rarest first.
    fn rare(&self, phrases: Vec<String>) -> rusqlite::Result<Vec<(String, Vec<i64>)>> {
        let total: u32 = self.connection.query_row(
            "SELECT count(*) FROM (SELECT 1 FROM entries LIMIT 1000)",
            [],
            |row| row.get(0),
        )?;
        let most = (total / 4).max(20);
        let mut find = self.connection.prepare("SELECT rowid FROM words(?) LIMIT ?")?;
        let mut rare = Vec::new();
        for phrase in phrases {
            let holders: Vec<i64> = find
                .query_map((&phrase, most + 1), |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?;
            if (1..=most as usize).contains(&holders.len()) {
                rare.push((phrase, holders));
            }
        }
        rare.sort_by_key(|(_, holders)| holders.len());
        Ok(rare)
    }
}

fn first_words(text: &str) -> Vec<String> {
    let mut first = Vec::new();
    for word in words::significant(text) {
        if words::count(&first) == PROMPT_WORDS {
            break;
        }
        first.push(word);
    }
    first
}
