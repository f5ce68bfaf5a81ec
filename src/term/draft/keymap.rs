//! What each key does to a draft: the Emacs and vi keys that rustyline gives the prompt.

use rustyline::{Anchor, At, CharSearch, EditMode, Movement, RepeatCount, Word};

use crate::term::keys::Keypress;

pub enum Edit {
    Insert(String),
    Move(Movement),
    /// Unlike `Cut`, it leaves what `Put` inserts alone.
    Delete(Movement),
    Cut(Movement),
    Copy(Movement),
    Put(Anchor),
    Overwrite(char),
    Transpose,
    Undo,
    /// A line up, or else an earlier input.
    Up,
    Down,
    Complete,
    Search,
}

#[derive(Default)]
pub enum Keymap {
    #[default]
    Emacs,
    ViInsert,
    /// With the keys of a command that is not whole yet.
    ViCommand(String),
}

enum Parsed<T> {
    Whole(T),
    Begun,
    Unknown,
}

impl Keymap {
    pub fn new(mode: EditMode) -> Self {
        if mode == EditMode::Vi { Self::ViInsert } else { Self::Emacs }
    }

    pub fn restart(&mut self) {
        if matches!(self, Self::ViCommand(_)) {
            *self = Self::ViInsert;
        }
    }

    pub fn edits(&mut self, key: Keypress) -> Vec<Edit> {
        match (&*self, key) {
            (Self::Emacs, key) => emacs(&key).or_else(|| common(key)).into_iter().collect(),
            (_, Keypress::Escape) => self.escape(),
            // Esc and a letter, typed quickly.
            (_, Keypress::Alt(letter)) => {
                let mut edits = self.escape();
                edits.extend(self.letter(letter));
                edits
            }
            (Self::ViCommand(_), Keypress::Text(text)) => {
                text.chars().flat_map(|letter| self.letter(letter)).collect()
            }
            (_, key) => common(key).into_iter().collect(),
        }
    }

    fn escape(&mut self) -> Vec<Edit> {
        match std::mem::replace(self, Self::ViCommand(String::new())) {
            Self::ViInsert => vec![Edit::Move(Movement::BackwardChar(1))],
            _ => Vec::new(),
        }
    }

    fn letter(&mut self, letter: char) -> Vec<Edit> {
        let Self::ViCommand(begun) = self else { return vec![Edit::Insert(letter.into())] };
        begun.push(letter);
        let (edits, inserts) = match vi_command(begun) {
            Parsed::Begun => return Vec::new(),
            Parsed::Unknown => (Vec::new(), false),
            Parsed::Whole(edits) => {
                (edits, counted(begun).1.starts_with(['i', 'I', 'a', 'A', 's', 'S', 'c', 'C']))
            }
        };
        *self = if inserts { Self::ViInsert } else { Self::ViCommand(String::new()) };
        edits
    }
}

fn common(key: Keypress) -> Option<Edit> {
    Some(match key {
        Keypress::Text(text) | Keypress::Paste(text) => Edit::Insert(text),
        Keypress::Newline | Keypress::LineFeed => Edit::Insert("\n".to_owned()),
        Keypress::Left => Edit::Move(Movement::BackwardChar(1)),
        Keypress::Right => Edit::Move(Movement::ForwardChar(1)),
        Keypress::Home => Edit::Move(Movement::BeginningOfLine),
        Keypress::End => Edit::Move(Movement::EndOfLine),
        Keypress::Up => Edit::Up,
        Keypress::Down => Edit::Down,
        Keypress::Backspace => Edit::Delete(Movement::BackwardChar(1)),
        Keypress::Delete => Edit::Delete(Movement::ForwardChar(1)),
        Keypress::Tab => Edit::Complete,
        Keypress::Ctrl('r') => Edit::Search,
        Keypress::Ctrl('t') => Edit::Transpose,
        Keypress::Ctrl('u') => Edit::Cut(Movement::BeginningOfLine),
        Keypress::Ctrl('w') => Edit::Cut(Movement::BackwardWord(1, Word::Big)),
        Keypress::Ctrl('y') => Edit::Put(Anchor::Before),
        Keypress::Ctrl('_') => Edit::Undo,
        _ => return None,
    })
}

fn emacs(key: &Keypress) -> Option<Edit> {
    let word_back = Movement::BackwardWord(1, Word::Emacs);
    let word_on = Movement::ForwardWord(1, At::AfterEnd, Word::Emacs);
    Some(match key {
        Keypress::Ctrl('a') => Edit::Move(Movement::BeginningOfLine),
        Keypress::Ctrl('e') => Edit::Move(Movement::EndOfLine),
        Keypress::Ctrl('b') => Edit::Move(Movement::BackwardChar(1)),
        Keypress::Ctrl('f') => Edit::Move(Movement::ForwardChar(1)),
        Keypress::Ctrl('d') => Edit::Delete(Movement::ForwardChar(1)),
        Keypress::Ctrl('k') => Edit::Cut(Movement::EndOfLine),
        Keypress::Ctrl('p') => Edit::Up,
        Keypress::Ctrl('n') => Edit::Down,
        Keypress::Alt('b' | 'B') => Edit::Move(word_back),
        Keypress::Alt('f' | 'F') => Edit::Move(word_on),
        Keypress::Alt('d' | 'D') => Edit::Cut(word_on),
        Keypress::AltBackspace => Edit::Cut(word_back),
        _ => return None,
    })
}

/// A leading count, and the rest. A leading `0` is a motion.
fn counted(keys: &str) -> (RepeatCount, &str) {
    let rest = if keys.starts_with('0') {
        keys
    } else {
        keys.trim_start_matches(|c: char| c.is_ascii_digit())
    };
    (keys[..keys.len() - rest.len()].parse().unwrap_or(1), rest)
}

fn vi_command(keys: &str) -> Parsed<Vec<Edit>> {
    let (count, keys) = counted(keys);
    let mut letters = keys.chars();
    let Some(first) = letters.next() else { return Parsed::Begun };
    let rest = letters.as_str();
    let edit = match first {
        'i' => return Parsed::Whole(Vec::new()),
        'I' => Edit::Move(Movement::BeginningOfLine),
        'a' => Edit::Move(Movement::ForwardChar(1)),
        'A' => Edit::Move(Movement::EndOfLine),
        'x' | 's' => Edit::Cut(Movement::ForwardChar(count)),
        'X' => Edit::Cut(Movement::BackwardChar(count)),
        'D' | 'C' => Edit::Cut(Movement::EndOfLine),
        'S' => Edit::Cut(Movement::WholeLine),
        'p' => Edit::Put(Anchor::After),
        'P' => Edit::Put(Anchor::Before),
        'u' => Edit::Undo,
        'k' | '-' => Edit::Up,
        'j' | '+' => Edit::Down,
        'r' => match letters.next() {
            Some(letter) => Edit::Overwrite(letter),
            None => return Parsed::Begun,
        },
        'd' | 'c' | 'y' => {
            let (more, motion) = counted(rest);
            let movement = match vi_motion(count.saturating_mul(more), motion) {
                _ if motion.starts_with(first) => Movement::WholeLine,
                // `cw` keeps the space after the word, and `de` takes the word's last letter.
                Parsed::Whole(Movement::ForwardWord(n, at, word))
                    if first == 'c' || at == At::BeforeEnd =>
                {
                    Movement::ForwardWord(n, At::AfterEnd, word)
                }
                Parsed::Whole(movement) => movement,
                Parsed::Begun => return Parsed::Begun,
                Parsed::Unknown => return Parsed::Unknown,
            };
            if first == 'y' { Edit::Copy(movement) } else { Edit::Cut(movement) }
        }
        _ => match vi_motion(count, keys) {
            Parsed::Whole(movement) => Edit::Move(movement),
            Parsed::Begun => return Parsed::Begun,
            Parsed::Unknown => return Parsed::Unknown,
        },
    };
    Parsed::Whole(vec![edit])
}

fn vi_motion(count: RepeatCount, keys: &str) -> Parsed<Movement> {
    let mut letters = keys.chars();
    let search = |search| Movement::ViCharSearch(count, search);
    Parsed::Whole(match (letters.next(), letters.next()) {
        (None, _) | (Some('f' | 'F' | 't' | 'T'), None) => return Parsed::Begun,
        (Some('h'), _) => Movement::BackwardChar(count),
        (Some('l' | ' '), _) => Movement::ForwardChar(count),
        (Some('0' | '^'), _) => Movement::BeginningOfLine,
        (Some('$'), _) => Movement::EndOfLine,
        (Some('b'), _) => Movement::BackwardWord(count, Word::Vi),
        (Some('B'), _) => Movement::BackwardWord(count, Word::Big),
        (Some('w'), _) => Movement::ForwardWord(count, At::Start, Word::Vi),
        (Some('W'), _) => Movement::ForwardWord(count, At::Start, Word::Big),
        (Some('e'), _) => Movement::ForwardWord(count, At::BeforeEnd, Word::Vi),
        (Some('E'), _) => Movement::ForwardWord(count, At::BeforeEnd, Word::Big),
        (Some('f'), Some(letter)) => search(CharSearch::Forward(letter)),
        (Some('F'), Some(letter)) => search(CharSearch::Backward(letter)),
        (Some('t'), Some(letter)) => search(CharSearch::ForwardBefore(letter)),
        (Some('T'), Some(letter)) => search(CharSearch::BackwardAfter(letter)),
        _ => return Parsed::Unknown,
    })
}
