//! What Tab does with the words that could follow, at the prompt and during a turn.

use std::collections::VecDeque;
use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::tool_lines::one_line;
use crate::text;

/// Takes the text before the cursor.
pub type Complete = Arc<dyn Fn(&str) -> Completions + Send + Sync>;

pub struct Completions {
    /// Where the word that they replace starts.
    pub start: usize,
    pub candidates: Vec<Candidate>,
    pub order: Order,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Tab types what they all begin with.
    Alphabetical,
    /// Tab types the first, and each further Tab the next.
    BestFirst,
}

pub struct Candidate {
    pub text: String,
    /// Empty if there is nothing to say.
    pub about: String,
}

impl From<String> for Candidate {
    fn from(text: String) -> Self {
        Self { text, about: String::new() }
    }
}

/// The effect of one Tab.
pub struct Tab {
    pub start: usize,
    pub replacement: String,
    /// What to show. It is empty unless there is a choice.
    pub listing: Vec<String>,
}

#[derive(Default)]
pub struct Tabs {
    pub complete: Option<Complete>,
    cycle: Option<Cycle>,
}

struct Cycle {
    lead: String,
    /// The first is on the line.
    words: VecDeque<String>,
}

impl Tabs {
    pub fn press(&mut self, before: &str, width: usize) -> Option<Tab> {
        if let Some(Cycle { lead, words }) = &mut self.cycle
            && before.strip_prefix(lead.as_str()) == words.front().map(String::as_str)
        {
            words.rotate_left(1);
            return Some(Tab {
                start: lead.len(),
                replacement: words[0].clone(),
                listing: Vec::new(),
            });
        }
        let Completions { start, mut candidates, order } = self.complete.as_ref()?(before);
        candidates.retain(|one| text::escape(&one.text) == one.text && !one.text.contains('\n'));
        let first = candidates.first()?.text.clone();
        if candidates.len() == 1 {
            return Some(Tab { start, replacement: first, listing: Vec::new() });
        }
        let is_bare =
            order == Order::Alphabetical && candidates.iter().all(|one| one.about.is_empty());
        let listing =
            if is_bare { packed(&candidates, width) } else { listing(&candidates, width) };
        let words: Vec<String> = candidates.into_iter().map(|one| one.text).collect();
        if order == Order::BestFirst {
            self.cycle = Some(Cycle { lead: before[..start].to_owned(), words: words.into() });
            return Some(Tab { start, replacement: first, listing });
        }
        let typed = &before[start..];
        let shared = rustyline::completion::longest_common_prefix(&words);
        let replacement = shared.filter(|shared| shared.len() > typed.len()).unwrap_or(typed);
        Some(Tab { start, replacement: replacement.to_owned(), listing })
    }
}

/// In columns.
fn packed(candidates: &[Candidate], width: usize) -> Vec<String> {
    let column = candidates.iter().map(|one| one.text.width()).max().unwrap_or(0) + 2;
    let padded = |one: &Candidate| format!("{}{}", one.text, " ".repeat(column - one.text.width()));
    let row = |row: &[Candidate]| row.iter().map(padded).collect::<String>().trim_end().to_owned();
    candidates.chunks((width / column).max(1)).map(row).collect()
}

fn listing(candidates: &[Candidate], width: usize) -> Vec<String> {
    let widest = candidates.iter().map(|one| one.text.width()).max().unwrap_or(0).min(width / 3);
    let row = |Candidate { text, about }: &Candidate| {
        if about.is_empty() {
            return text.clone();
        }
        let padding = " ".repeat(widest.saturating_sub(text.width()));
        let about = one_line(about, width.saturating_sub(widest.max(text.width()) + 3));
        format!("{text}{padding}  {about}")
    };
    candidates.iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tabs(order: Order) -> Tabs {
        let complete: Complete = Arc::new(move |_| {
            let candidates = ["@a/parser.rs", "@a/b/parser.rs"].map(|text| text.to_owned().into());
            Completions { start: 4, candidates: candidates.into(), order }
        });
        Tabs { complete: Some(complete), cycle: None }
    }

    #[test]
    fn tab_steps_through_ranked_words_and_never_shortens_what_was_typed() {
        let mut ranked = tabs(Order::BestFirst);
        let mut line = "see @parser".to_owned();
        for (expected, listed) in [("@a/parser.rs", 2), ("@a/b/parser.rs", 0), ("@a/parser.rs", 0)]
        {
            let tab = ranked.press(&line, 80).unwrap();
            assert_eq!((tab.replacement.as_str(), tab.listing.len()), (expected, listed));
            line.replace_range(tab.start.., &tab.replacement);
        }
        for (typed, expected) in [("see @", "@a/"), ("see @parser", "@parser")] {
            assert_eq!(tabs(Order::Alphabetical).press(typed, 80).unwrap().replacement, expected);
        }
    }
}
