//! What the user is typing while work runs. rustyline cannot draw below a stream, so this edits it meanwhile.

mod keymap;
mod line;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use rustyline::history::{History, SearchDirection};
use rustyline::{Anchor, EditMode, Movement};

use self::keymap::{Edit, Keymap};
pub use self::line::Line;
use super::completion::{Complete, Tabs};
use super::keys::Keypress;

const UNDO_STEPS: usize = 50;

/// An earlier input that stands in the draft's place.
struct Recalled {
    index: usize,
    own: Line,
}

#[derive(Default)]
pub struct Draft {
    line: Line,
    keymap: Keymap,
    tabs: Tabs,
    /// What was last cut or copied.
    clipping: String,
    earlier: VecDeque<Line>,
    /// A run of typing is undone as one step.
    is_typing: bool,
    recalled: Option<Recalled>,
    /// What Ctrl-R looks for.
    search: Option<String>,
}

impl Draft {
    pub fn use_keys(&mut self, mode: EditMode) {
        self.keymap = Keymap::new(mode);
    }

    pub fn complete_with(&mut self, complete: Complete) {
        self.tabs.complete = Some(complete);
    }

    pub fn line(&self) -> &Line {
        &self.line
    }

    pub fn search(&self) -> Option<&str> {
        self.search.as_deref()
    }

    /// The user's own text, while an earlier input stands in its place.
    pub fn displaced(&self) -> Option<&str> {
        self.recalled.as_ref().map(|recalled| recalled.own.text.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.line.text.is_empty() && self.search.is_none()
    }

    /// Whether Esc is meant for the draft, and not for the work.
    pub fn wants_escape(&self) -> bool {
        self.search.is_some() || (!matches!(self.keymap, Keymap::Emacs) && !self.is_empty())
    }

    /// Starts afresh from `line`, and returns what was there.
    pub fn replace(&mut self, line: Line) -> Line {
        self.keymap.restart();
        self.earlier.clear();
        self.is_typing = false;
        self.recalled = None;
        self.search = None;
        std::mem::replace(&mut self.line, line)
    }

    pub fn take(&mut self) -> Line {
        self.replace(Line::default())
    }

    /// Returns what Tab has to list. With an empty draft, Up takes the last of `queue` back.
    pub fn press(
        &mut self,
        key: Keypress,
        queue: &mut VecDeque<String>,
        history: &dyn History,
        width: usize,
    ) -> Vec<String> {
        if self.search_with(&key, history) {
            return Vec::new();
        }
        let mut listing = Vec::new();
        for edit in self.keymap.edits(key) {
            self.save_for_undo(&edit);
            match edit {
                Edit::Insert(text) => self.line.insert(&text),
                Edit::Move(movement) => self.line.go(&movement),
                Edit::Delete(movement) => drop(self.line.cut(&movement)),
                Edit::Cut(movement) => self.clipping = self.line.cut(&movement),
                Edit::Copy(movement) => self.clipping = self.line.clone().cut(&movement),
                Edit::Put(anchor) => {
                    if anchor == Anchor::After {
                        self.line.go(&Movement::ForwardChar(1));
                    }
                    self.line.insert(&self.clipping);
                }
                Edit::Overwrite(letter) => {
                    self.line.cut(&Movement::ForwardChar(1));
                    self.line.text.insert(self.line.cursor, letter);
                }
                Edit::Transpose => self.line.transpose(),
                Edit::Undo => {
                    if let Some(earlier) = self.earlier.pop_back() {
                        self.line = earlier;
                    }
                }
                Edit::Up => self.go_up(queue, history),
                Edit::Down => self.go_down(history),
                Edit::Search => self.search = Some(String::new()),
                Edit::Complete => {
                    if let Some(tab) = self.tabs.press(self.line.halves().0, width) {
                        self.line.replace_from(tab.start, &tab.replacement);
                        listing = tab.listing;
                    }
                }
            }
        }
        listing
    }

    fn save_for_undo(&mut self, edit: &Edit) {
        let is_typing = matches!(edit, Edit::Insert(_));
        let goes_on = std::mem::replace(&mut self.is_typing, is_typing) && is_typing;
        if goes_on || matches!(edit, Edit::Move(_) | Edit::Copy(_) | Edit::Undo) {
            return;
        }
        self.earlier.push_back(self.line.clone());
        if self.earlier.len() > UNDO_STEPS {
            self.earlier.pop_front();
        }
    }

    fn go_up(&mut self, queue: &mut VecDeque<String>, history: &dyn History) {
        if self.is_empty()
            && let Some(queued) = queue.pop_back()
        {
            self.line = queued.into();
        } else if !self.line.go_up()
            && queue.is_empty()
            && let Some(index) = self.place_in(history).checked_sub(1)
            && let Ok(Some(found)) = history.get(index, SearchDirection::Reverse)
        {
            self.recall(found.idx, found.entry.into_owned().into());
        }
    }

    fn go_down(&mut self, history: &dyn History) {
        if self.line.go_down() {
            return;
        }
        if let Ok(Some(found)) = history.get(self.place_in(history) + 1, SearchDirection::Forward) {
            self.recall(found.idx, found.entry.into_owned().into());
        } else if let Some(recalled) = self.recalled.take() {
            self.line = recalled.own;
        }
    }

    fn place_in(&self, history: &dyn History) -> usize {
        self.recalled.as_ref().map_or(history.len(), |recalled| recalled.index)
    }

    fn recall(&mut self, index: usize, line: Line) {
        let shown = std::mem::replace(&mut self.line, line);
        let own = self.recalled.take().map_or(shown, |recalled| recalled.own);
        self.recalled = Some(Recalled { index, own });
    }

    /// Returns whether a search took the key. Any other key ends the search, and then does its usual work.
    fn search_with(&mut self, key: &Keypress, history: &dyn History) -> bool {
        let Some(mut term) = self.search.take() else { return false };
        let mut start = self.place_in(history).min(history.len().saturating_sub(1));
        match key {
            Keypress::Text(text) | Keypress::Paste(text) => term.push_str(text),
            Keypress::Backspace => drop(term.pop()),
            Keypress::Ctrl('r') => start = start.saturating_sub(1),
            Keypress::Escape => {
                if let Some(recalled) = self.recalled.take() {
                    self.line = recalled.own;
                }
                return true;
            }
            _ => return false,
        }
        if let Ok(Some(found)) = history.search(&term, start, SearchDirection::Reverse) {
            self.recall(found.idx, Line { text: found.entry.into_owned(), cursor: found.pos });
        }
        self.search = Some(term);
        true
    }
}
